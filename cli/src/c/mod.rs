//! The commands' side of adapters in C and C++, which `adtfuzz-c` builds.

mod init;
mod service;

use std::path::{Path, PathBuf};

use adtfuzz_c::{Build, Compiler, MARK, Project, SETTINGS};
use adtfuzz_engine::target::Adapter;
use anyhow::{Context, Result};

pub use init::InitArgs;
pub use service::Targets;

use crate::adapter::{mentions, sanitizer};

/// If `adapter` is a folder of C or C++, builds it and gives its library. If that or a built
/// library needs its compiler's sanitizer runtime, the command starts again with that loaded.
pub fn library(adapter: &Path, must_sanitize: bool) -> Result<Option<PathBuf>> {
    if adapter.is_file() && mentions(adapter, MARK)? && mentions(adapter, "__asan_init")? {
        let by_gcc = mentions(adapter, "libasan.so")? || mentions(adapter, "libubsan.so")?;
        Compiler::for_library(by_gcc)?.runtime.map(|runtime| sanitizer::preload(&runtime)).transpose()?;
    }
    if !Project::is_in(adapter) {
        return Ok(None);
    }
    // The compilers must not inherit a runtime.
    sanitizer::is_preloaded();
    let project = Project::open(adapter)?;
    let compiler = Compiler::find(project.language(), must_sanitize || project.sanitizes())?;
    compiler.runtime.as_deref().map(sanitizer::preload).transpose()?;
    let library = Build::for_runs(&project, &compiler)?.shared_library()?;
    Adapter::open(&library)
        .with_context(|| format!("{} may lack a source or a library", adapter.join(SETTINGS).display()))?;
    Ok(Some(library))
}
