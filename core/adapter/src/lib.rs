//! Binds a type's methods to the operations of an adtfuzz spec, one line each.
//!
//! ```
//! adtfuzz_adapter::adapter! {
//!     spec = "stack";
//!     setup {
//!         type T = u32;
//!         type Subject = Vec<T>;
//!     }
//!     bindings {
//!         new() => Subject::new();
//!         push(a: &mut Subject, x: T) => a.push(x);
//!         pop(a: &mut Subject) => a.pop();
//!         top(a: &Subject) => a.last();
//!     }
//! }
//! # fn main() { assert_eq!(<Adapter as adtfuzz_adapter::Adapter>::table().instances.len, 1); }
//! ```

pub mod abi;
mod argument;
mod data;
#[doc(hidden)]
pub mod dispatch;
mod element;
#[doc(hidden)]
pub mod fixture;
mod handle;
mod macros;
mod script;
#[doc(hidden)]
pub mod session;
mod strings;
#[doc(hidden)]
pub mod values;
mod watched;

pub use argument::Argument;
pub use data::Data;
pub use script::Move;
pub use strings::{MAX_STRING_WORD, string_for};
pub use values::Field;

/// The source of [`prelude::Watched`] and its kin, for tests that must stand alone.
pub const WATCHED_SOURCE: &str = include_str!("watched.rs");
/// The source of [`string_for`], for the same purpose.
pub const STRINGS_SOURCE: &str = include_str!("strings.rs");
/// The source of [`prelude::Handle`], for the same purpose.
pub const HANDLE_SOURCE: &str = include_str!("handle.rs");

/// What [`adapter!`] implements. The engine reads the same table whether the adapter is loaded or
/// linked.
pub trait Adapter {
    /// The adapter's table, which lives as long as the process.
    fn table() -> &'static abi::Table;
}

/// The types that a binding's parameters can name without importing them.
pub mod prelude {
    pub use std::ops::{Bound, Range, RangeInclusive};

    pub use crate::argument::{Bounds, Bytes, List, Pred, Text};
    pub use crate::handle::Handle;
    #[doc(hidden)]
    pub use crate::values::AdtfuzzValues;
    pub use crate::watched::{Colliding, Tagged, Watched};
}
