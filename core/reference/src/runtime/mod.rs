//! What generated code calls. These files are pasted into it, so they use only std and one
//! another; they are compiled here too, so that the engine shares `abi` and lints see them.
//!
//! `node`, `seq`, `map`, `show` and `steps` serve both kinds of library. A reference adds `abi`, `entry`,
//! `heap`, `value` and at times `trace`. For `eval`, `job`, `machine` and `pool` take their places.

pub mod abi;
pub mod entry;
pub mod heap;
pub mod job;
pub mod machine;
pub mod map;
pub mod node;
pub mod pool;
pub mod seq;
pub mod show;
pub mod steps;
pub mod trace;
pub mod value;

use abi::Context;
