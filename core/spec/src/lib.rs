//! The spec language: text in, a checked [`Spec`] out.
//!
//! ```
//! let mut spec = adtfuzz_spec::load("queue")?;
//! assert_eq!(adtfuzz_spec::eval(&mut spec, "new().push(1).push(2).pop()")?, "(new().push(2), Some(1))");
//! # Ok::<(), adtfuzz_spec::Error>(())
//! ```

mod check;
pub mod diagnostic;
pub mod ir;
pub mod library;
mod load;
mod reach;
mod rec;
pub mod rewrite;
pub mod syntax;

pub use diagnostic::Error;
pub use ir::Spec;
pub use load::{load, load_from, load_text, load_with};
pub use rec::goal;

/// The normal form of a ground term, written as a term.
pub fn eval(spec: &mut Spec, term: &str) -> Result<String, Error> {
    let (term, variables) = check::ground_term(spec, term)?;
    rewrite::normal_form(spec, &term, variables).map_err(|stop| stop.explain(spec))
}
