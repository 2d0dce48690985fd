//! Writes an adapter for a type. The compiler and the engine decide what is bound; nothing here
//! calls the type.
//!
//! 1. [`subject`] reads the TYPE argument, and [`dependency`] finds its crate and workspace.
//! 2. [`source`] reads that crate, and [`locate`] finds the type in it.
//! 3. A [`site`] is where an adapter is made: [`folder`] guards the user's files, [`manifest`] makes a
//!    crate among them, and [`private`] a module inside the user's.
//! 4. [`outline`] turns the type's methods into operations, for a drafted spec or one of the user's own.
//! 5. The outline, [`templates`] and [`signature`] offer each operation some [`candidate`]s.
//! 6. [`probe`] asks [`rustc`] which compile, and the engine which fit.
//! 7. [`select`] keeps the best, for the element types that [`elements`] and the bound that [`limit`] choose.
//! 8. [`draft`] runs steps 5 to 7, and [`render`] writes the adapter, with the type's other [`methods`] in a comment.
//! 9. A [`job`] does all that for one type or two, and ends in a [`summary`].

pub mod candidate;
pub mod dependency;
pub mod draft;
pub mod elements;
pub mod folder;
pub mod job;
pub mod limit;
pub mod locate;
pub mod manifest;
pub mod methods;
pub mod outline;
pub mod private;
pub mod probe;
pub mod render;
pub mod rustc;
pub mod select;
pub mod signature;
pub mod site;
pub mod source;
pub mod subject;
pub mod summary;
pub mod templates;
mod words;
