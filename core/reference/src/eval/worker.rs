//! The thread on which compiled rules run. It has the large stack, and if the rules give up, it
//! is left where it is.

use std::ffi::c_void;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use adtfuzz_spec::ir::Goal;
use anyhow::{Context, Result};

use super::Budget;
use crate::runtime::job::{Evaluate, Halt, Job};

/// Stack below the floor, for functions that do not recurse and for showing a call.
const STACK_MARGIN: usize = 8 << 20;
/// Short results are sent together.
const BATCH: usize = 32 << 10;

/// Why a goal has no normal form.
pub struct Stopped {
    pub goal: usize,
    pub halt: Halt,
    pub call: String,
}

enum Message {
    Text(Vec<u8>),
    End(Option<Stopped>),
}

struct Host {
    sender: SyncSender<Message>,
    text: Vec<u8>,
    goal: usize,
    /// Set when the output can take no more.
    unwanted: Arc<AtomicBool>,
}

/// Evaluates the goals from `first` on, up to one that has no normal form.
pub fn run(
    evaluate: Evaluate,
    goals: Arc<[Goal]>,
    first: usize,
    budget: Budget,
    out: &mut dyn Write,
) -> Result<Option<Stopped>> {
    static TURN: Mutex<()> = Mutex::new(());
    let _alone = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let ((sender, receiver), unwanted) = (sync_channel(4), Arc::new(AtomicBool::new(false)));
    let mut host = Host { sender, text: Vec::new(), goal: first, unwanted: unwanted.clone() };
    let work = move || {
        let stack_floor = (&raw const budget).addr().saturating_sub(budget.stack);
        for (index, Goal { calls }) in goals.iter().enumerate().skip(first) {
            host.goal = index;
            let (Budget { steps, memory, .. }, len, calls) = (budget, calls.len(), calls.as_ptr());
            let job =
                Job { calls, len, steps, stack_floor, memory, host: (&raw mut host).cast(), write, halt };
            // SAFETY: the goal is well sorted for the spec that was compiled, and `TURN` is held
            // until this thread has sent its last message.
            unsafe { evaluate(&job) };
            host.write(b"\n");
        }
        host.end(None);
    };
    let thread = std::thread::Builder::new().stack_size(budget.stack.saturating_add(STACK_MARGIN));
    thread.spawn(work).with_context(|| format!("cannot reserve {} MiB of stack", budget.stack >> 20))?;
    let mut written = Ok(());
    loop {
        match receiver.recv().expect("the thread ends with a message") {
            Message::Text(text) => written = written.and_then(|()| out.write_all(&text)),
            Message::End(stopped) => return written.map(|()| stopped).context("cannot write the result"),
        }
        unwanted.store(written.is_err(), Relaxed);
    }
}

impl Host {
    fn write(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
        if self.text.len() >= BATCH {
            _ = self.sender.send(Message::Text(std::mem::take(&mut self.text)));
        }
        if self.unwanted.load(Relaxed) {
            self.end(None);
            stay();
        }
    }

    fn end(&mut self, stopped: Option<Stopped>) {
        _ = self.sender.send(Message::Text(std::mem::take(&mut self.text)));
        _ = self.sender.send(Message::End(stopped));
    }
}

fn stay() -> ! {
    loop {
        std::thread::park();
    }
}

unsafe extern "C" fn write(host: *mut c_void, text: *const u8, len: usize) {
    // SAFETY: the library passes the job's host, and text of its own.
    unsafe { (*host.cast::<Host>()).write(std::slice::from_raw_parts(text, len)) }
}

unsafe extern "C" fn halt(host: *mut c_void, halt: Halt, call: *const u8, len: usize) -> ! {
    // SAFETY: as for `write`.
    let (host, call) = unsafe { (&mut *host.cast::<Host>(), std::slice::from_raw_parts(call, len)) };
    host.end(Some(Stopped { goal: host.goal, halt, call: String::from_utf8_lossy(call).into_owned() }));
    stay()
}
