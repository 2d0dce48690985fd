//! All that depends on the operating system: shared memory, forks, signals and CPU clocks.

mod interrupts;
pub mod supervise;

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use interrupts::INTERRUPTED;
pub use interrupts::{catch_interrupts, interrupted, uninterrupted};

/// How often a child's watchdog looks, in CPU time.
pub const TICK: Duration = Duration::from_millis(20);
/// A child's exit code when one call has passed its CPU limit.
pub const EXIT_HANG: i32 = 97;
/// A child's exit code when it has passed [`MEMORY_LIMIT`].
pub const EXIT_MEMORY: i32 = 98;
/// The most memory that a child may hold, in bytes.
pub const MEMORY_LIMIT: u64 = 2 << 30;

/// Zeroed words that forked children share with their parent. Untouched pages cost nothing.
pub struct SharedWords(&'static [AtomicU64]);

impl SharedWords {
    /// Maps `len` words.
    pub fn new(len: usize) -> SharedWords {
        // Miri has neither forks nor shared mappings.
        let sharing = if cfg!(miri) { libc::MAP_PRIVATE } else { libc::MAP_SHARED };
        let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, sharing | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping is aligned, zeroed and ours until `drop`.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), len * 8, protection, flags, -1, 0);
            assert!(start != libc::MAP_FAILED, "cannot map memory: {}", io::Error::last_os_error());
            SharedWords(std::slice::from_raw_parts(start.cast(), len))
        }
    }
}

impl std::ops::Deref for SharedWords {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        self.0
    }
}

impl Drop for SharedWords {
    fn drop(&mut self) {
        // SAFETY: `new` mapped exactly this, and every borrow of it is tied to `self`.
        unsafe { libc::munmap(self.0.as_ptr().cast_mut().cast(), self.0.len() * 8) };
    }
}

/// A forked child, which is killed when this is dropped.
pub struct Child {
    pid: libc::pid_t,
    status: Option<ExitStatus>,
}

static PARENT: AtomicI32 = AtomicI32::new(0);
static PULSE: AtomicPtr<AtomicU64> = AtomicPtr::new(std::ptr::null_mut());
static LAST_PULSE: AtomicU64 = AtomicU64::new(0);
static STALLED_TICKS: AtomicU64 = AtomicU64::new(0);
static TICK_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
static MEMORY_AT_FORK: AtomicU64 = AtomicU64::new(0);
static MEMORY_ALLOWED: AtomicU64 = AtomicU64::new(MEMORY_LIMIT);

impl Child {
    /// Runs `work` in a child, with its output going to `log`. The child exits if its parent does,
    /// if it takes too much memory, or if `pulse` stays odd for longer than [`limit_calls`] allows.
    pub fn fork(log: &File, pulse: &AtomicU64, work: impl FnOnce()) -> io::Result<Child> {
        // SAFETY: the child uses only its own copy of memory and the allocator, which libc keeps
        // consistent across a fork, and it leaves by `_exit`, so that no destructor runs twice.
        // `pulse` outlives it, since this frame is never left.
        unsafe {
            let parent = libc::getpid();
            match libc::fork() {
                -1 => return Err(io::Error::last_os_error()),
                0 => {}
                pid => return Ok(Child { pid, status: None }),
            }
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            PARENT.store(parent, Relaxed);
            // The parent may have died before it was watched.
            exit_if_orphaned();
            PULSE.store(std::ptr::from_ref(pulse).cast_mut(), Relaxed);
            MEMORY_AT_FORK.store(peak_memory(), Relaxed);
            libc::dup2(log.as_raw_fd(), 1);
            libc::dup2(log.as_raw_fd(), 2);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            // The parent decides what Ctrl-C and SIGTERM do; and under libFuzzer, its handlers would save an artifact.
            libc::signal(libc::SIGINT, libc::SIG_IGN);
            libc::signal(libc::SIGTERM, libc::SIG_IGN);
            for signal in [libc::SIGABRT, libc::SIGILL, libc::SIGFPE, libc::SIGALRM] {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::signal(libc::SIGPROF, watchdog as *const () as libc::sighandler_t);
            let tick = libc::timeval { tv_sec: 0, tv_usec: TICK.as_micros() as _ };
            libc::setitimer(
                libc::ITIMER_PROF,
                &libc::itimerval { it_interval: tick, it_value: tick },
                std::ptr::null_mut(),
            );
            let finished = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_ok();
            libc::_exit(if finished { 0 } else { 101 })
        }
    }

    /// Waits for the child to end.
    pub fn wait(&mut self) -> ExitStatus {
        *self.status.get_or_insert_with(|| {
            let mut status = 0;
            // SAFETY: `pid` is our child, and has not been waited for.
            while unsafe { libc::waitpid(self.pid, &mut status, 0) } == -1
                && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
            {}
            ExitStatus::from_raw(status)
        })
    }

    /// Ends the child.
    pub fn kill(&mut self) {
        if self.status.is_none() {
            // SAFETY: until it is waited for, `pid` names our child and no other process.
            unsafe { libc::kill(self.pid, libc::SIGKILL) };
            self.wait();
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// In a child: sets how much CPU time one call may take.
pub fn limit_calls(limit: Duration) {
    TICK_LIMIT.store((limit.as_millis() / TICK.as_millis()) as u64, Relaxed);
}

/// Sets how much memory the children that are forked from now on may take.
pub fn limit_memory(bytes: u64) {
    MEMORY_ALLOWED.store(bytes, Relaxed);
}

fn exit_if_orphaned() {
    // SAFETY: the call has no preconditions.
    if unsafe { libc::getppid() } != PARENT.load(Relaxed) {
        exit_now(0);
    }
}

/// In a child: returns once `pipe` can be read, and exits if the parent dies first. Linux sees to that by itself.
pub fn await_parent(pipe: &dyn AsRawFd) {
    while !cfg!(target_os = "linux") && first_readable(&[pipe], Duration::from_secs(1)).is_none() {
        exit_if_orphaned();
    }
}

extern "C" fn watchdog(_: libc::c_int) {
    // SAFETY: `fork` set `PULSE` before the timer, and these are plain system calls.
    unsafe {
        let pulse = (*PULSE.load(Relaxed)).load(Relaxed);
        let stalled = if LAST_PULSE.swap(pulse, Relaxed) == pulse && pulse % 2 == 1 {
            STALLED_TICKS.load(Relaxed) + 1
        } else {
            0
        };
        STALLED_TICKS.store(stalled, Relaxed);
        exit_if_orphaned();
        if peak_memory() > MEMORY_AT_FORK.load(Relaxed) + MEMORY_ALLOWED.load(Relaxed) {
            libc::_exit(EXIT_MEMORY);
        } else if stalled >= TICK_LIMIT.load(Relaxed) {
            libc::_exit(EXIT_HANG);
        }
    }
}

fn usage(who: libc::c_int) -> libc::rusage {
    // SAFETY: all zeros is a valid `rusage`, which the call only fills in.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    }
}

fn bytes(max_rss: libc::c_long) -> u64 {
    max_rss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

/// The most memory that this process has held, in bytes.
pub fn peak_memory() -> u64 {
    bytes(usage(libc::RUSAGE_SELF).ru_maxrss)
}

/// The memory that this process holds now, in bytes; or at most, where the system does not tell.
pub fn resident_memory() -> u64 {
    let pages = std::fs::read_to_string("/proc/self/statm").ok();
    let pages = pages.and_then(|fields| fields.split(' ').nth(1)?.parse::<u64>().ok());
    // SAFETY: the call has no preconditions.
    pages.map_or_else(peak_memory, |pages| pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64)
}

/// The CPU time of this process so far.
pub fn cpu_time() -> Duration {
    cpu_of(libc::RUSAGE_SELF)
}

/// The CPU time of this thread so far, which is finer and quicker to read.
pub fn thread_cpu_time() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only fills in `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

/// The CPU time of the children that have ended.
pub fn children_cpu_time() -> Duration {
    cpu_of(libc::RUSAGE_CHILDREN)
}

fn cpu_of(who: libc::c_int) -> Duration {
    let usage = usage(who);
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
        .sum()
}

/// Waits until one of `pipes` can be read or has closed, and returns its position.
pub fn first_readable(pipes: &[&dyn AsRawFd], timeout: Duration) -> Option<usize> {
    let mut polled: Vec<_> = pipes
        .iter()
        .map(|pipe| libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 })
        .collect();
    // SAFETY: the pointer and the length describe `polled`.
    unsafe {
        libc::poll(
            polled.as_mut_ptr(),
            polled.len() as _,
            timeout.as_micros().div_ceil(1000).min(60_000) as _,
        )
    };
    polled.iter().position(|entry| entry.revents != 0)
}

/// Ends the process at once, past the exit handlers with which libFuzzer reports a crash.
pub fn exit_now(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}

/// Calls `farewell` when the process exits normally.
pub fn at_exit(farewell: impl Fn() + Send + Sync + 'static) {
    static FAREWELL: std::sync::OnceLock<Box<dyn Fn() + Send + Sync>> = std::sync::OnceLock::new();
    extern "C" fn call() {
        FAREWELL.get().inspect(|farewell| farewell());
    }
    if FAREWELL.set(Box::new(farewell)).is_ok() {
        // SAFETY: `call` is a plain function that lives as long as the process.
        unsafe { libc::atexit(call) };
    }
}
