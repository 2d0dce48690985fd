//! The spec language: text in, a checked [`Spec`] out.
//!
//! ```
//! let mut spec = adtfuzz_spec::load("queue")?;
//! assert_eq!(adtfuzz_spec::eval(&mut spec, "new().push(1).push(2).pop()")?, "(new().push(2), Some(1))");
//! # Ok::<(), adtfuzz_spec::Error>(())
//! ```

mod check;
pub mod diagnostic;
mod instances;
pub mod ir;
pub mod library;
mod load;
mod reach;
mod rec;
pub mod rewrite;
pub mod syntax;

use ir::{Dialect, Query};
use rewrite::{Limits, Rewriter};

pub use diagnostic::Error;
pub use ir::Spec;
pub use load::{load, load_from, load_text, load_with};

/// Reads and checks a ground term, in the spec's own syntax.
pub fn query(spec: &mut Spec, term: &str) -> Result<Query, Error> {
    match spec.dialect {
        Dialect::Adt => check::ground_term(spec, term).map(|(term, variables)| Query::Term(term, variables)),
        Dialect::Rec => rec::goal(spec, term).map(Query::Goal),
    }
}

/// The normal form of a ground term by the plain rewriter, written as a term. Options have their
/// defaults, or are false.
pub fn eval(spec: &mut Spec, term: &str) -> Result<String, Error> {
    let query = query(spec, term)?;
    rewrite::with_stack(|| match Rewriter::new(spec, Limits::LARGE).query(&query) {
        Ok(value) => Ok(spec.show_value(&value, usize::MAX)),
        Err(stop) => Err(stop.explain(spec)),
    })
}
