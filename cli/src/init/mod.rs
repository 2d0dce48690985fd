//! Writes an adapter for a type. The compiler and the engine decide what is bound; nothing here
//! calls the type.
//!
//! 1. [`subject`] reads the TYPE argument, and [`dependency`] finds its crate and workspace.
//! 2. [`folder`] guards the user's files, and [`manifest`] makes a crate among them.
//! 3. [`templates`] and [`signature`] offer each operation some [`candidate`]s.
//! 4. [`probe`] asks rustc which compile, and the engine which fit.
//! 5. [`select`] keeps the best, for the element types that [`elements`] and the bound that [`limit`] choose.
//! 6. [`draft`] runs steps 3 to 5, and [`render`] writes the adapter, with the type's other [`methods`] in a comment.

pub mod candidate;
pub mod dependency;
pub mod draft;
pub mod elements;
pub mod folder;
pub mod limit;
pub mod manifest;
pub mod methods;
pub mod probe;
pub mod render;
pub mod select;
pub mod signature;
pub mod subject;
pub mod templates;
mod words;
