//! The reference: a [`Spec`](adtfuzz_spec::Spec) becomes Rust source, and then a table of C
//! functions, one for each operation.

mod cache;
mod generate;
#[doc(hidden)]
pub mod runtime;

pub use cache::{cache_folder, load};
pub use generate::generate;
pub use runtime::abi;
