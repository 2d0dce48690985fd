//! Adapters in C and C++. One is plain functions; the table that the engine loads is written here.
//!
//! 1. [`project`] reads the folder, [`compiler`] chooses a compiler, and [`make`] runs it when needed.
//! 2. [`scan`] finds the functions, and [`declarator`] reads their parameters.
//! 3. [`layout`] fits each to its operation; [`stubs`] writes signatures that fit.
//! 4. [`glue`] wraps each, and [`table`] puts them, the [`pieces`] for tests and `source/` in one file.
//! 5. [`build`] compiles that with the code under test, and [`init`] starts a folder.

mod build;
mod compiler;
mod declarator;
mod glue;
mod init;
mod layout;
mod make;
mod pieces;
mod project;
mod scan;
mod stubs;
mod table;

use std::path::{Path, PathBuf};

use adtfuzz_engine::target::Adapter;
use anyhow::{Context, Result};

pub use init::InitArgs;

use crate::adapter::{mentions, sanitizer};
use build::Build;
use compiler::Compiler;
use project::{Project, SETTINGS};

/// If `adapter` is a folder of C or C++, builds it and gives its library. If that or a built
/// library needs its compiler's sanitizer runtime, the command starts again with that loaded.
pub fn library(adapter: &Path, must_sanitize: bool) -> Result<Option<PathBuf>> {
    if adapter.is_file() && mentions(adapter, table::MARK)? && mentions(adapter, "__asan_init")? {
        let by_gcc = mentions(adapter, "libasan.so")? || mentions(adapter, "libubsan.so")?;
        Compiler::for_library(by_gcc)?.runtime.map(|runtime| sanitizer::preload(&runtime)).transpose()?;
    }
    if !Project::is_in(adapter) {
        return Ok(None);
    }
    // The compilers must not inherit a runtime.
    sanitizer::is_preloaded();
    let project = Project::open(adapter)?;
    let compiler =
        Compiler::find(project.language(), must_sanitize || project.settings.sanitize != Some(false))?;
    compiler.runtime.as_deref().map(sanitizer::preload).transpose()?;
    let instrumentation = compiler.sanitizer_flags().into_iter().chain([compiler.coverage_flag()]).collect();
    let library = Build::new(&project, &compiler, "run", instrumentation)?.shared_library()?;
    Adapter::open(&library)
        .with_context(|| format!("{} may lack a source or a library", adapter.join(SETTINGS).display()))?;
    Ok(Some(library))
}
