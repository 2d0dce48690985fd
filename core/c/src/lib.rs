//! Adapters in C and C++. One is plain functions; the table that the engine loads is written here.
//!
//! 1. `project` reads the folder, `compiler` chooses a compiler, and `make` runs it when needed.
//! 2. `scan` finds the functions, and `declarator` reads their parameters.
//! 3. `layout` fits each to its operation, by the `kind` of each type; `stubs` writes signatures that fit.
//! 4. `glue` wraps each, and `table` puts them, the `pieces` for tests and `source/` in one file.
//! 5. `build` compiles that with the code under test, and `fuzzer` adds the engine for fuzzing services.

mod build;
mod compiler;
mod declarator;
mod fuzzer;
mod glue;
mod kind;
mod layout;
mod make;
mod pieces;
mod project;
mod scan;
mod stubs;
mod table;

pub use build::Build;
pub use compiler::Compiler;
pub use fuzzer::fuzz_library;
pub use project::{ADAPTERS, HEADER, Language, Project, SETTINGS, pkg_config};
pub use scan::scan;
pub use stubs::{adapter, header};
pub use table::MARK;
