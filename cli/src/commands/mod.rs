//! One file a subcommand.

pub mod add;
pub mod build;
pub mod check;
pub mod corpus;
pub mod eval;
pub mod init;
pub mod known;
pub mod minimize;
pub mod replay;
pub mod run;
pub mod specs;
