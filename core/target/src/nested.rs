//! Compiles the engine as a static library with a cargo of its own, so that it is optimized and
//! uninstrumented whatever the outer build is.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// What a build script's `main` can return.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// This crate's folder, beside which the others stand.
const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// Writes the source of the specs' references, and prints the files that went into it.
const GENERATOR: &str = r#"fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (source, files) = adtfuzz_embedded::linked::source(&arguments[1..]).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        std::process::exit(2)
    });
    files.iter().for_each(|file| println!("{file}"));
    Ok(std::fs::write(&arguments[0], source)?)
}
"#;

const CALLBACKS: &str = r#"use adtfuzz_libfuzzer::standalone::*;
#[unsafe(no_mangle)]
unsafe extern "C" fn adtfuzz_start(adapter: &'static Table, folder: *const std::ffi::c_char) {
    unsafe { start(adapter, folder, &linked()) }
}
#[unsafe(no_mangle)]
extern "C" fn adtfuzz_ignore() {}
"#;

const FUZZ_TARGET: &str = r#"unsafe extern "C" { safe fn adtfuzz_adapter() -> &'static Table; }
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerInitialize(_: *mut i32, _: *mut u8) -> i32 {
    unsafe { adtfuzz_start(adtfuzz_adapter(), std::ptr::null()) };
    0
}
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerTestOneInput(input: *const u8, len: usize) -> i32 {
    unsafe { adtfuzz_run(input, len) };
    0
}
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerCustomMutator(buffer: *mut u8, len: usize, max: usize, seed: u32) -> usize {
    unsafe { adtfuzz_mutate(buffer, len, max, seed) }
}
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerCustomCrossOver(
    a: *const u8, a_len: usize, b: *const u8, b_len: usize, buffer: *mut u8, max: usize, seed: u32,
) -> usize {
    unsafe { adtfuzz_cross(a, a_len, b, b_len, buffer, max, seed) }
}
"#;

/// What a library exports.
#[derive(Clone, Copy, Hash, PartialEq)]
pub enum Entry {
    /// `adtfuzz_test`.
    Test,
    /// `adtfuzz_start`, and what libFuzzer's callbacks call.
    Callbacks,
    /// libFuzzer's callbacks themselves, for the adapter that `adtfuzz_adapter` gives.
    FuzzTarget,
}

/// A place to build the engine in.
pub struct Engine {
    folder: PathBuf,
    host: String,
    target: String,
}

impl Engine {
    /// Builds in `$ADTFUZZ_BUILD_DIR`, or else in a folder of its own in `target_folder`.
    pub fn new(target_folder: &Path, host: String, target: String) -> Result<Engine> {
        let chosen = env::var_os("ADTFUZZ_BUILD_DIR").filter(|folder| !folder.is_empty());
        let folder = chosen.map_or_else(|| target_folder.join("adtfuzz-engine"), PathBuf::from);
        fs::create_dir_all(&folder)?;
        Ok(Engine { folder: folder.canonicalize()?, host, target })
    }

    /// One engine serves every profile and sanitizer, so it is built beside them.
    pub fn in_build_script() -> Result<Engine> {
        let (out, target) = (PathBuf::from(env::var("OUT_DIR")?), env::var("TARGET")?);
        // That is TARGET_FOLDER[/TUPLE]/PROFILE/build/…/out.
        let mut above = out.ancestors().skip_while(|folder| !folder.ends_with("build")).skip(2);
        let target_folder = above.find(|folder| !folder.ends_with(&target)).unwrap_or(&out);
        Engine::new(target_folder, env::var("HOST")?, target)
    }

    /// In a build script: builds a library, and lets `#[link]` find it under `name`.
    pub fn link(&self, entry: Entry, specs: &[&str], name: &str) -> Result<()> {
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let files = self.build(entry, specs, &out.join(format!("lib{name}.a")))?;
        println!("cargo::rustc-link-search=native={}", out.display());
        let sources = sibling("engine").and_then(|engine| Some(engine.parent()?.display().to_string()));
        files.iter().chain(&sources).for_each(|path| println!("cargo::rerun-if-changed={path}"));
        Ok(())
    }

    /// Builds a library with these specs, each a shipped name or a path. Gives the specs' files.
    pub fn build(&self, entry: Entry, specs: &[&str], library: &Path) -> Result<Vec<String>> {
        let lock = fs::File::create(self.folder.join("lock"))?;
        lock.lock()?;
        // Cargo mixes up packages of one name that share a target folder.
        let mut hasher = DefaultHasher::new();
        (HERE, env::current_dir()?, entry, specs).hash(&mut hasher);
        let name = format!("adtfuzz_{:x}", hasher.finish());

        let (references, files) = match specs {
            [] => ("fn linked() -> Vec<Linked> { Vec::new() }\n".to_owned(), Vec::new()),
            specs => self.generate(&format!("{name}_generator"), specs)?,
        };
        let (dependency, source) = match entry {
            Entry::Test => ("embedded", "extern crate adtfuzz_embedded;\n".to_owned()),
            Entry::Callbacks => ("libfuzzer", [CALLBACKS, &references].concat()),
            Entry::FuzzTarget => ("libfuzzer", [CALLBACKS, FUZZ_TARGET, &references].concat()),
        };
        let kind = "[lib]\ncrate-type = [\"staticlib\"]";
        self.cargo(&name, kind, dependency, &source, &self.target)?;
        fs::copy(self.folder.join(&self.target).join(format!("release/lib{name}.a")), library)?;
        Ok(files)
    }

    /// The generator shares the library's compiled dependencies, as a build dependency would not.
    fn generate(&self, name: &str, specs: &[&str]) -> Result<(String, Vec<String>)> {
        self.cargo(name, &format!("[[bin]]\nname = \"{name}\""), "embedded", GENERATOR, &self.host)?;
        let source = self.folder.join("references.rs");
        let mut generator = Command::new(self.folder.join(&self.host).join("release").join(name));
        let output = generator.arg(&source).args(specs).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err("a spec cannot be linked; the reason is above".into());
        }
        let files = String::from_utf8(output.stdout)?.lines().map(String::from).collect();
        Ok((fs::read_to_string(source)?, files))
    }

    /// Builds a package of one file, which depends on one of our crates.
    fn cargo(&self, name: &str, kind: &str, dependency: &str, source: &str, tuple: &str) -> Result<()> {
        let package = self.folder.join("packages").join(name);
        fs::create_dir_all(&package)?;
        let origin = match sibling(dependency) {
            Some(folder) => format!("path = {}", toml_string(&folder.to_string_lossy())),
            None => format!("version = \"={}\"", env!("CARGO_PKG_VERSION")),
        };
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\nrust-version = \"{}\"\n{kind}\npath = \"source.rs\"\n\
             [dependencies]\nadtfuzz-{dependency} = {{ {origin} }}\n[workspace]\n",
            env!("CARGO_PKG_RUST_VERSION")
        );
        write_if_changed(&package.join("Cargo.toml"), &manifest)?;
        write_if_changed(&package.join("source.rs"), &format!("#![allow(warnings)]\n{source}"))?;
        // The versions that adtfuzz is tested with.
        let mut pins = Path::new(HERE).ancestors().skip(1).take(2).map(|folder| folder.join("Cargo.lock"));
        if let Some(pins) = pins.find(|pins| pins.is_file()) {
            fs::write(package.join("Cargo.lock"), fs::read(pins)?)?;
        }

        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.args(["build", "--release", "--config=profile.release.panic='unwind'", "--target", tuple]);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.ends_with("FLAGS") && text != "CARGO_MAKEFLAGS"
                || text.starts_with("CARGO_PROFILE_")
                || text.starts_with("CARGO_CFG_")
                || ["RUSTC_WORKSPACE_WRAPPER", "RUSTC_BOOTSTRAP"].contains(&&*text)
            {
                cargo.env_remove(name);
            }
        }
        // The outer cargo holds the lock on its own folders.
        cargo.env("CARGO_TARGET_DIR", &self.folder).env("CARGO_BUILD_BUILD_DIR", &self.folder);
        let status = cargo.env("CARGO_ENCODED_RUSTFLAGS", "").current_dir(package).status()?;
        if status.success() { Ok(()) } else { Err("cannot build adtfuzz's engine".into()) }
    }
}

/// One of our crates, in the checkout or in a user's `.adtfuzz`. Elsewhere it is in a registry.
fn sibling(name: &str) -> Option<PathBuf> {
    let folders =
        [name.to_owned(), format!("adtfuzz-{name}")].map(|name| Path::new(HERE).with_file_name(name));
    folders.into_iter().find(|folder| folder.join("Cargo.toml").is_file())
}

fn toml_string(text: &str) -> String {
    let escape = |letter: char| match letter.is_control() || "\"\\".contains(letter) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Left alone, an unchanged file is not compiled again.
fn write_if_changed(path: &Path, text: &str) -> std::io::Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) { Ok(()) } else { fs::write(path, text) }
}
