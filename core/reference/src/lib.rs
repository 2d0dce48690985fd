//! The reference: a [`Spec`](adtfuzz_spec::Spec) becomes Rust source, and then a table of C
//! functions, one for each operation. The same compiler gives `eval` its [`Evaluator`].

mod cache;
mod eval;
mod generate;
pub mod linked;
#[doc(hidden)]
pub mod runtime;
mod traced;
mod unwatched;

pub use cache::{cache_folder, load};
pub use eval::{Budget, Evaluator};
pub use generate::{for_goals as goal_source, generate};
pub use runtime::abi;
pub use traced::Traced;
