//! One file a subcommand.

pub mod eval;
pub mod minimize;
pub mod replay;
pub mod run;
pub mod specs;
