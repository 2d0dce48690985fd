//! What generated code calls. These files are pasted into every reference, so they use only std
//! and one another; they are compiled here too, so that the engine shares `abi` and lints see them.

pub mod abi;
pub mod entry;
pub mod map;
pub mod node;
pub mod seq;
pub mod value;
