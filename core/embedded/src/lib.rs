//! The engine inside a user's own program, where no CLI stands by.
//!
//! 1. [`setup`] makes a target of a linked adapter, and reads the `ADTFUZZ_*` variables.
//! 2. [`known`] keeps known findings from failing a search, and from hiding others.
//! 3. [`here`] replays a case in the calling process.
//! 4. [`test`](mod@test) is what `cargo test` does.

pub mod here;
pub mod known;
pub mod setup;
pub mod test;

pub use adtfuzz_adapter::abi::Table;
pub use adtfuzz_reference::linked;
