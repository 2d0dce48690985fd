//! The engine inside a fuzz target, where no CLI stands by.
//!
//! The process splits before libFuzzer starts. The child is the [`fuzzer`]; the parent is its
//! [`supervisor`], which minimizes and reports whatever fails, even if that has killed the child.

mod arguments;
mod fuzzer;
mod supervisor;
mod tools;

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use adtfuzz_embedded::known::Known;
use adtfuzz_embedded::setup;
pub use adtfuzz_embedded::{Table, linked::Linked};
use adtfuzz_engine::corpus::Folders;
use adtfuzz_engine::oracle::{Count, Journal};
use adtfuzz_engine::platform::{self, supervise};
use adtfuzz_engine::target::Target;
use anyhow::Result;

use arguments::Arguments;
use fuzzer::Fuzzer;
use supervisor::Supervisor;

/// So few cases may observe nothing by chance.
const FEW_CASES: u64 = 100;

/// Whether this process, and any that it forks, only replays what has failed.
static IS_REPLAYING: AtomicBool = AtomicBool::new(false);

/// Sets up the callbacks for an adapter, or exits with status 2. With nothing `linked`, rustc
/// compiles the spec.
///
/// # Safety
/// `folder` is a C string that names the folder of the adapter's saved files, or null for its own.
pub unsafe fn start(adapter: &'static Table, folder: *const c_char, linked: &[Linked]) {
    // SAFETY: the caller makes that promise.
    let folder = (!folder.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(folder) }.to_bytes()));
    split(adapter, folder.map(Path::new), linked).unwrap_or_else(|error| give_up(&error))
}

fn split(adapter: &'static Table, folder: Option<&Path>, linked: &[Linked]) -> Result<()> {
    IS_REPLAYING.store(true, Relaxed);
    let linked = (!linked.is_empty()).then_some((linked, "name it in build.rs"));
    let target: &'static Target = Box::leak(Box::new(setup::target(adapter, linked)?));
    let journal: &'static Journal = Box::leak(Box::new(Journal::new(target)));
    let folder = folder.unwrap_or(target.adapter.folder);
    // The script that packs a target for ClusterFuzz asks this.
    if std::env::var_os("ADTFUZZ_PRINT_FOLDER").is_some() {
        println!("{}", folder.display());
        platform::exit_now(0);
    }
    let folders = folder.canonicalize().ok().map(Folders);
    // On ClusterFuzz the sources are gone, and the build has put the known findings beside the program.
    let beside =
        std::env::current_exe().map(|program| PathBuf::from(format!("{}_known", program.display()))).ok();
    let known = beside.filter(|beside| beside.is_dir()).or(folders.as_ref().map(Folders::known));
    let known = Known::load(target, &known.unwrap_or_default())?;

    let arguments = Arguments::of_this_process();
    let mut supervisor = Supervisor { known, journal, folders };
    let smaller = tools::serve(&mut supervisor, &arguments)?;
    let (parent_end, child_end) = UnixStream::pair()?;
    if let Some(ward) = supervise::split()? {
        drop(child_end);
        supervise::exit_like(supervisor.watch(ward, parent_end)?);
    }
    drop(parent_end);
    IS_REPLAYING.store(false, Relaxed);
    Fuzzer::install(supervisor.known, journal, child_end, arguments.only_replays(), smaller);
    platform::at_exit(move || {
        eprintln!("adtfuzz: {} calls checked", journal.calls());
        if journal.get(Count::Cases) > FEW_CASES && journal.get(Count::Observations) == 0 {
            eprintln!("warning: no observer was compared on a changed object, so this has tested little");
        }
    });
    Ok(())
}

fn give_up(error: &anyhow::Error) -> ! {
    eprintln!("error: {error:#}");
    platform::exit_now(2)
}

/// AddressSanitizer calls this before it reports. Naming a stack's functions takes a second, which
/// a minimizer cannot spend on each try; the fuzzer's own report has them.
#[unsafe(no_mangle)]
extern "C" fn __asan_on_error() {
    if IS_REPLAYING.load(Relaxed) {
        eprintln!("the sanitizer found a memory error");
        platform::exit_now(1)
    }
}

/// # Safety
/// `input` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn adtfuzz_run(input: *const u8, len: usize) {
    // SAFETY: the caller passes a slice's parts, though C may pass null for an empty one.
    fuzzer::run(if len == 0 { &[] } else { unsafe { from_raw_parts(input, len) } });
}

/// # Safety
/// `buffer` has `len` and `max_len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn adtfuzz_mutate(buffer: *mut u8, len: usize, max_len: usize, seed: u32) -> usize {
    // SAFETY: the caller passes a slice's parts.
    fuzzer::mutate(unsafe { from_raw_parts_mut(buffer, len.max(max_len)) }, len, max_len, seed)
}

/// # Safety
/// Each pointer has the bytes that follow it, and `buffer` overlaps neither input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn adtfuzz_cross(
    first: *const u8,
    first_len: usize,
    second: *const u8,
    second_len: usize,
    buffer: *mut u8,
    max_len: usize,
    seed: u32,
) -> usize {
    if first_len == 0 || second_len == 0 {
        return 0;
    }
    // SAFETY: the caller passes three slices' parts.
    let (first, second, buffer) = unsafe {
        (
            from_raw_parts(first, first_len),
            from_raw_parts(second, second_len),
            from_raw_parts_mut(buffer, max_len),
        )
    };
    fuzzer::cross(first, second, buffer, seed)
}
