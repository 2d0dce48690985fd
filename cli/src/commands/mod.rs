//! One file a subcommand.

pub mod eval;
pub mod init;
pub mod minimize;
pub mod replay;
pub mod run;
pub mod specs;
