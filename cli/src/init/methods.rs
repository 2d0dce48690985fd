//! The type's methods that are left to bind. Macros are not expanded, so the list can fall short.

use std::path::Path;

use itertools::Itertools;

use super::candidate::Candidate;
use super::locate::Library;
use super::source::Sources;
use super::source::api::Method;
use super::subject::Subject;
use super::words::mentions;

/// The safe methods of the type, and of the traits in `imports`, that none of `bindings` calls.
pub fn unbound(
    library: &Library,
    subject: &Subject,
    imports: &[String],
    bindings: &[Candidate],
) -> Vec<String> {
    let methods =
        library.type_of(subject).map_or(Vec::new(), |ty| library.sources.methods(&ty, library.vantage));
    let is_in_scope = |method: &Method| {
        method.via.as_ref().is_none_or(|via| imports.iter().any(|import| mentions(import, via.name())))
    };
    let is_called = |method: &Method| bindings.iter().any(|binding| mentions(&binding.body, &method.name));
    let left =
        methods.into_iter().filter(|method| !method.is_unsafe && is_in_scope(method) && !is_called(method));
    left.map(|method| method.name).sorted().dedup().collect()
}

/// Whether the crate whose root is `file` declares a type of this name.
pub fn declares(file: &Path, name: &str) -> bool {
    !Sources::read(file, Vec::new()).types_named(name).is_empty()
}
