//! Runs one [`Job`]: its budgets, its goal and its output.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use super::job::{Halt, Job, Status};
use super::pool;
use super::show::{Printer, Show};

static JOB: AtomicPtr<Job> = AtomicPtr::new(std::ptr::null_mut());
static STACK_FLOOR: AtomicUsize = AtomicUsize::new(0);

fn job<'a>() -> &'a Job {
    // SAFETY: only code under `run` comes here, and the job outlives that call.
    unsafe { &*JOB.load(Relaxed) }
}

/// What every function is passed.
pub struct Context {
    steps_left: i64,
    stack_floor: usize,
    /// The guard that applied.
    pub rule: usize,
}

/// Prints what `evaluate` shows, as the job's result.
///
/// # Safety
/// The job is as its docs say, and no other thread is running in this library.
pub unsafe fn run(job: &Job, evaluate: impl FnOnce(&mut Context, &mut Printer)) {
    let halted = !JOB.swap(std::ptr::from_ref(job).cast_mut(), Relaxed).is_null();
    // SAFETY: a thread that has halted never touches its cells again.
    unsafe { pool::begin(job.memory, halted) };
    STACK_FLOOR.store(job.stack_floor, Relaxed);
    let steps_left = job.steps.try_into().unwrap_or(i64::MAX);
    let mut printer = Printer { sink: Some(write), ..Printer::default() };
    evaluate(&mut Context { steps_left, stack_floor: job.stack_floor, rule: 0 }, &mut printer);
    printer.flush();
    drop(printer);
    JOB.store(std::ptr::null_mut(), Relaxed);
}

fn write(text: &str) {
    // SAFETY: the host reads these bytes during the call.
    unsafe { (job().write)(job().host, text.as_ptr(), text.len()) }
}

#[cold]
pub fn halt(status: Status) -> ! {
    halt_in(Halt { status, function: usize::MAX, rule: 0 }, "")
}

fn halt_in(halt: Halt, call: &str) -> ! {
    // SAFETY: the host reads these bytes during the call.
    unsafe { (job().halt)(job().host, halt, call.as_ptr(), call.len()) }
}

/// The address of a local would keep a function from ending in a jump to another.
#[inline(always)]
fn stack_pointer() -> usize {
    let address: usize;
    // SAFETY: it only reads a register.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!("mov {}, rsp", out(reg) address, options(nomem, nostack, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        let marker = 0u8;
        address = (&raw const marker).addr();
    }
    address
}

#[inline(always)]
pub fn check_stack() {
    if stack_pointer() < STACK_FLOOR.load(Relaxed) {
        halt(Status::Stack);
    }
}

impl Context {
    /// Counts a round of a loop, and says whether it is one too many.
    #[inline(always)]
    pub fn repeat(&mut self) -> bool {
        self.steps_left -= 1;
        self.steps_left < 0
    }

    /// The same for a recursive call.
    #[inline(always)]
    pub fn recurse(&mut self) -> bool {
        self.repeat() || stack_pointer() < self.stack_floor
    }

    /// Counts work on `items` items.
    #[inline(always)]
    pub fn spend(&mut self, items: usize) {
        self.steps_left -= (items / 4) as i64;
        // The slack lets the next `recurse` name the term.
        if self.steps_left < -(1 << 20) {
            halt(Status::Exhausted);
        } else if items > isize::MAX as usize >> 16 {
            halt(Status::Memory);
        }
    }

    #[cold]
    #[inline(never)]
    pub fn show_call(&mut self, name: &str, method: bool, arguments: &[&dyn Show]) -> String {
        // The host leaves room below the floor for this.
        STACK_FLOOR.store(0, Relaxed);
        let mut printer = Printer::default();
        printer.call(name, method, arguments);
        printer.text
    }

    #[cold]
    #[inline(never)]
    pub fn fail_in(&mut self, status: Status, function: usize, call: &str) -> ! {
        let status = if status == Status::Exhausted && self.steps_left >= 0 { Status::Stack } else { status };
        halt_in(Halt { status, function, rule: self.rule }, call)
    }

    #[inline(always)]
    pub fn checked(&mut self, left: i128, mark: &str, right: i128, result: Option<i128>) -> i128 {
        result.unwrap_or_else(|| {
            self.fail_in(Status::Arithmetic, usize::MAX, &format!("{left} {mark} {right}"))
        })
    }
}

/// The values of a goal's finished subterms, of any types.
pub struct Operands(*mut MaybeUninit<u8>);

/// Takes a function's arguments off the operands, and puts its value there.
pub type Apply = unsafe fn(&mut Context, &mut Operands);

impl Operands {
    /// # Safety
    /// There is room.
    #[inline(always)]
    pub unsafe fn push<T>(&mut self, value: T) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.0.cast::<T>().write_unaligned(value);
            self.0 = self.0.add(size_of::<T>());
        }
    }

    /// # Safety
    /// The last value is of this type.
    #[inline(always)]
    pub unsafe fn pop<T>(&mut self) -> T {
        // SAFETY: passed on to the caller.
        unsafe {
            self.0 = self.0.sub(size_of::<T>());
            self.0.cast::<T>().read_unaligned()
        }
    }
}

/// Makes the job's calls, and lets `finish` take the value of the last.
///
/// # Safety
/// The calls are a well-sorted term, `functions` starts at the function `first`, and no value is
/// larger than `widest`.
pub unsafe fn reduce(
    cx: &mut Context,
    (first, functions): (usize, &[Apply]),
    widest: usize,
    finish: impl FnOnce(usize, &mut Operands),
) {
    // SAFETY: the caller vouches for the job and the types. Each call finds room for one more value.
    unsafe {
        let (calls, mut bytes) = (std::slice::from_raw_parts(job().calls, job().len), Vec::new());
        for &id in calls {
            bytes.reserve(widest);
            let mut operands = Operands(bytes.as_mut_ptr_range().end);
            functions[id - first](cx, &mut operands);
            bytes.set_len(operands.0.offset_from_unsigned(bytes.as_ptr()));
        }
        finish(calls[calls.len() - 1], &mut Operands(bytes.as_mut_ptr_range().end));
    }
}
