//! Compiles references with rustc, and keeps them in a private folder.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use adtfuzz_spec::Spec;
use anyhow::{Context, Result, ensure};
use libloading::Library;
use sha2::{Digest, Sha256};

use crate::abi::Table;

const FLAGS: [&str; 6] = [
    "--edition=2024",
    "--crate-type=cdylib",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Ccodegen-units=1",
    "-Cstrip=debuginfo",
];
const EXPORT: &str =
    "#[unsafe(no_mangle)] pub extern \"C\" fn adtfuzz_reference() -> &'static Table { &TABLE }\n";

/// `$ADTFUZZ_CACHE`, or `adtfuzz` in the user's cache folder. Only its owner can write to it.
pub fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("ADTFUZZ_CACHE").map(PathBuf::from);
    let folder = chosen
        .or_else(|| Some(dirs::cache_dir()?.join("adtfuzz")))
        .context("there is no cache folder; set ADTFUZZ_CACHE")?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    ensure!(
        folder.metadata()?.permissions().mode() & 0o022 == 0,
        "others can write to {}, and code is loaded from it; run `chmod go-w` on it",
        folder.display()
    );
    Ok(std::path::absolute(folder)?)
}

/// The compiled reference for `spec`, from the cache if it is there. It is never unloaded.
pub fn load(spec: &Spec) -> Result<&'static Table> {
    let library = library(&spec.name, &(crate::generate(spec) + EXPORT), &[])?;
    // SAFETY: the source ends in `EXPORT`, and the library is leaked.
    Ok(unsafe { library.get::<extern "C" fn() -> &'static Table>(b"adtfuzz_reference") }?())
}

/// The library that rustc makes of `source`, which was generated from the spec `name`.
pub(crate) fn library(name: &str, source: &str, more_flags: &[&str]) -> Result<&'static Library> {
    let flags = [&FLAGS, more_flags].concat();
    // The source holds the spec, its imports and the generator's work. Which rustc compiled it does
    // not matter behind a C interface, and asking would take longer than most searches.
    let platform = [std::env::consts::ARCH, std::env::consts::OS];
    let key = Sha256::new()
        .chain_update(source)
        .chain_update(flags.join(" "))
        .chain_update(platform.join(" "))
        .finalize();
    let folder = cache_folder()?;
    let path = folder.join(format!("{key:x}{}", std::env::consts::DLL_SUFFIX));
    // A library that does not open, as after a power cut, is compiled again.
    open(&path).or_else(|_| {
        let scratch =
            tempfile::tempdir_in(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        let (input, output) = (scratch.path().join("reference.rs"), scratch.path().join("reference.out"));
        fs::write(&input, source)?;
        compile(&flags, &input, &output).with_context(|| format!("cannot compile the spec `{name}`"))?;
        fs::File::open(&output)?.sync_all()?;
        fs::rename(&output, &path)?;
        open(&path)
    })
}

fn compile(flags: &[&str], input: &Path, output: &Path) -> Result<()> {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let output = rustc.args(flags).arg(input).arg("-o").arg(output).output().context("cannot run rustc")?;
    ensure!(output.status.success(), "rustc failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn open(path: &Path) -> Result<&'static Library> {
    // SAFETY: the file is named after the source that we generated for it, in a folder that only
    // this user can write to. Only words cross its interface.
    Ok(Box::leak(Box::new(unsafe { crate::unwatched::open(path) }?)))
}
