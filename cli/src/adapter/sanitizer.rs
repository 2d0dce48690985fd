//! AddressSanitizer for a library that is loaded into a program built without it.
//!
//! Its runtime must be in the process before anything allocates, so the command starts again with
//! the compiler's own copy preloaded.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use adtfuzz_engine::stable_hash;
use anyhow::{Context, Result, ensure};

const PRELOAD: &str = if cfg!(target_os = "macos") { "DYLD_INSERT_LIBRARIES" } else { "LD_PRELOAD" };
/// Set once the command has started again, to what [`PRELOAD`] was before.
const RESTARTED: &str = "ADTFUZZ_PRELOAD_BEFORE";
/// Minimizing crashes hundreds of times, so only the final report gets its functions' names. The
/// default quarantine alone would take 256 MB a worker.
const OPTIONS: [(&str, &str); 2] = [
    (
        "ASAN_OPTIONS",
        "symbolize=0:print_legend=0:detect_leaks=0:detect_odr_violation=0:allocator_may_return_null=1:\
    quarantine_size_mb=32:malloc_context_size=6:handle_abort=0:abort_on_error=0",
    ),
    ("UBSAN_OPTIONS", "symbolize=0:print_stacktrace=1:print_summary=1:report_error_type=1"),
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Sanitizer {
    /// Finds reads and writes out of bounds or after a free
    Address,
}

impl Sanitizer {
    /// The one that a library was built with.
    pub fn of_library(library: &Path) -> Result<Option<Sanitizer>> {
        Ok(super::mentions(library, "__asan_init")?.then_some(Sanitizer::Address))
    }

    /// Returns only in a process that has a runtime for it.
    pub fn load_runtime(self) -> Result<()> {
        if is_preloaded() { Ok(()) } else { preload(&runtime()?) }
    }
}

/// Whether this process has a runtime. From then on, the programs that it starts get none.
pub fn is_preloaded() -> bool {
    static PRELOADED: LazyLock<bool> = LazyLock::new(|| {
        let Some(before) = std::env::var_os(RESTARTED) else { return false };
        // SAFETY: only commands that have one thread start again.
        unsafe {
            std::env::set_var(PRELOAD, before);
            std::env::remove_var(RESTARTED);
        }
        true
    });
    *PRELOADED
}

/// Starts the command again with `runtime` loaded, unless it has one.
pub fn preload(runtime: &Path) -> Result<()> {
    if is_preloaded() {
        return Ok(());
    }
    let runtime = runtime.to_str().filter(|path| !path.contains([' ', ':'])).with_context(|| {
        format!("{} cannot be preloaded, since its path has a space or a colon", runtime.display())
    })?;
    let given = |name: &str| std::env::var(name).unwrap_or_default();
    let error = Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .env(PRELOAD, format!("{runtime}:{}", given(PRELOAD)).trim_end_matches(':'))
        .env(RESTARTED, given(PRELOAD))
        .envs(OPTIONS.map(|(name, ours)| (name, format!("{ours}:{}", given(name)))))
        .exec();
    Err(error).context("cannot start again with AddressSanitizer")
}

/// rustc's runtime as a shared library. On Linux it ships as an archive, which is linked once.
fn runtime() -> Result<PathBuf> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let libraries = output_of(Command::new(rustc).args(["--print", "target-libdir"]))?;
    let is_runtime =
        |path: &PathBuf| path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("_rt.asan"));
    let shipped = std::fs::read_dir(libraries.trim())?.flatten().map(|entry| entry.path()).find(is_runtime);
    let shipped =
        shipped.with_context(|| format!("this Rust has no AddressSanitizer in {}", libraries.trim()))?;
    if shipped.extension().is_some_and(|extension| extension != "a") {
        return Ok(shipped);
    }
    let (cache, archive) = (adtfuzz_reference::cache_folder()?, std::fs::read(&shipped)?);
    let library = cache.join(format!("asan-{:08x}.so", stable_hash(&archive)));
    if !library.is_file() {
        let scratch = tempfile::tempdir_in(&cache)?;
        std::fs::write(scratch.path().join("asan.a"), archive)?;
        // That member has a `.preinit_array`, which only a program may have.
        output_of(Command::new("ar").args(["d", "asan.a", "asan_preinit.cpp.o"]).current_dir(&scratch))?;
        let link =
            "-shared -o asan.so -Wl,--whole-archive asan.a -Wl,--no-whole-archive -ldl -lm -lpthread -lrt";
        output_of(Command::new("cc").args(link.split(' ')).current_dir(&scratch))?;
        std::fs::File::open(scratch.path().join("asan.so"))?.sync_all()?;
        std::fs::rename(scratch.path().join("asan.so"), &library)?;
    }
    Ok(library)
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output =
        command.output().with_context(|| format!("cannot run {name}, which AddressSanitizer needs"))?;
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
