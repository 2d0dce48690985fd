//! For a program whose `main` is not ours: a fork after which the child goes on as the program,
//! and the parent stands by and ends as the child did.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};

use super::{Child, INTERRUPTED, exit_now};

static WARD: AtomicI32 = AtomicI32::new(0);
static WAS_SIGNALLED: AtomicBool = AtomicBool::new(false);
const PASSED_ON: [libc::c_int; 5] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGUSR1, libc::SIGUSR2];

/// The child that goes on as the program.
pub struct Ward(Child);

/// Returns in both processes, and gives nothing in the child. Signals that ask the parent to stop
/// are passed on.
pub fn split() -> io::Result<Option<Ward>> {
    extern "C" fn pass_on(signal: libc::c_int) {
        WAS_SIGNALLED.store(true, Relaxed);
        // SAFETY: the handler is removed when the child has been waited for.
        unsafe { libc::kill(WARD.load(Relaxed), signal) };
    }
    // SAFETY: callers have started no thread that could hold a lock, and the handler only makes a
    // system call.
    unsafe {
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(None)
            }
            pid => {
                WARD.store(pid, Relaxed);
                for signal in PASSED_ON {
                    libc::signal(signal, pass_on as *const () as libc::sighandler_t);
                }
                Ok(Some(Ward(Child { pid, status: None })))
            }
        }
    }
}

impl Ward {
    /// Waits for its end. Also says whether it was asked to stop.
    pub fn wait(mut self) -> (ExitStatus, bool) {
        let status = self.0.wait();
        for signal in PASSED_ON {
            // SAFETY: restoring the default has no preconditions.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        (status, WAS_SIGNALLED.load(Relaxed))
    }
}

/// Ends this process with the same code or signal.
pub fn exit_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // SAFETY: these calls have no preconditions. The child's core dump is the one to keep.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    exit_now(status.code().unwrap_or(1))
}

/// Runs `work`, for which [`interrupted`](super::interrupted) holds after so many seconds. Also
/// says whether it came to that.
pub fn within<R>(seconds: u32, work: impl FnOnce() -> R) -> (R, bool) {
    extern "C" fn expire(_: libc::c_int) {
        INTERRUPTED.store(true, Relaxed);
    }
    // SAFETY: the handler only stores a flag.
    let before = unsafe {
        let before = libc::signal(libc::SIGALRM, expire as *const () as libc::sighandler_t);
        libc::alarm(seconds);
        before
    };
    let result = work();
    // SAFETY: this puts back the handler that was there.
    unsafe {
        libc::alarm(0);
        libc::signal(libc::SIGALRM, before);
    }
    (result, INTERRUPTED.swap(false, Relaxed))
}
