//! The candidates for a spec, from `cli/templates/`, whose format `docs/init.md` gives.

use std::path::Path;

use adtfuzz_spec::diagnostic::Source;
use adtfuzz_spec::ir::Function;
use adtfuzz_spec::{Spec, library};
use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use itertools::Itertools;

use super::candidate::Candidate;
use super::outline::Outline;
use super::signature;
use super::words::replace_words;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The candidates of each operation, the preferred ones first, in the order of the operations.
pub fn candidates(spec: &Spec, outline: &Outline) -> Result<Vec<Candidate>> {
    let operations = spec.operations().into_iter().map(|id| &spec.functions[id]).collect_vec();
    let own = operations.iter().filter(|function| !is_shipped(&spec.sources[function.span.file]));
    let offers = |function: &&Function| {
        let read = outline.operations.iter().filter(|it| it.binding.name == function.name).collect_vec();
        // A drafted signature has no other reading.
        let is_drafted =
            read.iter().any(|it| spec.sources[function.span.file].text.contains(&it.declaration()));
        let guessed = if is_drafted { Vec::new() } else { signature::candidates(spec, function) };
        read.into_iter().map(|it| it.binding.clone()).chain(guessed)
    };
    let mut all = own.flat_map(offers).collect_vec();
    let mut groups = 1..;
    for file in children_first(spec).into_iter().filter(|&file| is_shipped(&spec.sources[file])) {
        let source = &spec.sources[file];
        for (number, line) in (1..).zip(template(source).lines().map(str::trim)) {
            if line.is_empty() || line.starts_with("//") {
                continue;
            }
            let further = line.strip_prefix("+ ");
            let group = further.and_then(|_| groups.next()).unwrap_or(0);
            let line = replace_words(further.unwrap_or(line), |word| own_parameter(spec, word));
            let parsed = Candidate::parse_all(&line, group);
            let parsed = parsed
                .with_context(|| format!("line {number} of the template of {} is no binding", source.name))?;
            all.extend(parsed.into_iter().filter_map(|candidate| {
                Some(Candidate { name: operation(spec, file, &candidate.name)?.name.clone(), ..candidate })
            }));
        }
    }
    let position = |name: &str| operations.iter().position(|function| function.name == name);
    let sorted = all.into_iter().sorted_by_key(|candidate| (position(&candidate.name), candidate.group));
    Ok(sorted.unique_by(Candidate::to_string).collect())
}

/// The spec that a line `// or: NAME` offers to types with more element types than `spec` has parameters.
pub fn alternative(spec: &Spec) -> Option<&'static str> {
    let own = spec
        .sources
        .iter()
        .find(|source| source.name == format!("{}.adt", spec.name) && is_shipped(source))?;
    template(own).lines().find_map(|line| line.strip_prefix("// or: "))
}

/// The further types to try for the first parameter, if a line `// integer: K TYPE…` allows only integers.
pub fn integer_keys(spec: &Spec) -> Vec<&'static str> {
    let mut lines = spec.sources.iter().flat_map(|source| template(source).lines());
    match lines.find_map(|line| line.strip_prefix("// integer: ")).map(|rest| rest.split_once(' ')) {
        Some(Some((_, types))) => types.split(' ').collect(),
        Some(None) => vec!["usize"],
        None => Vec::new(),
    }
}

fn template(source: &Source) -> &'static str {
    let file = TEMPLATES.get_file(Path::new(&source.name).with_extension("bindings"));
    file.and_then(|file| file.contents_utf8()).unwrap_or_default()
}

fn is_shipped(source: &Source) -> bool {
    let shipped = source.name.strip_suffix(".adt").and_then(|name| library::source(name).ok());
    shipped.is_some_and(|shipped| shipped.text == source.text)
}

/// The spec's files, each before those that it uses.
fn children_first(spec: &Spec) -> Vec<usize> {
    fn visit(spec: &Spec, file: usize, seen: &mut Vec<usize>, order: &mut Vec<usize>) {
        if seen.contains(&file) {
            return;
        }
        seen.push(file);
        let lines = spec.sources[file].text.lines();
        for import in lines.filter_map(|line| line.trim().strip_prefix("use ")?.split(';').next()) {
            let name = format!("{import}.adt");
            if let Some(used) = spec.sources.iter().position(|source| source.name == name) {
                visit(spec, used, seen, order);
            }
        }
        order.insert(0, file);
    }
    let (mut seen, mut order) = (Vec::new(), Vec::new());
    (0..spec.sources.len()).for_each(|file| visit(spec, file, &mut seen, &mut order));
    order
}

/// The operation that `name` means in the template of `file`. What that file declared is followed
/// through a `rename`, since the name may have gone to something else.
fn operation<'a>(spec: &'a Spec, file: usize, name: &str) -> Option<&'a Function> {
    let functions = spec.functions.iter().filter(|function| function.sort == Some(spec.main));
    let mut declared = functions.filter(|function| spec.text(function.span) == name);
    let current = |name: &str| spec.subject().scope.get(name).map(|&id| &spec.functions[id]);
    // A template does not know what a user's spec has since declared under the name.
    let is_known = |function: &&Function| is_shipped(&spec.sources[function.span.file]);
    let function = match declared.clone().find(|function| function.span.file == file) {
        Some(own) => current(&own.name),
        None => current(name)
            .filter(is_known)
            .or_else(|| current(&declared.rfind(is_known)?.name))
            .or_else(|| current(name)),
    };
    function.filter(|function| !function.hidden)
}

/// What a user's spec calls the parameter that templates call `word`.
fn own_parameter<'a>(spec: &'a Spec, word: &str) -> Option<&'a str> {
    match (word, &spec.subject().params[..]) {
        (_, params) if params.iter().any(|param| param == word) => None,
        ("T" | "K" | "V", [only]) if !["T", "K", "V"].contains(&only.as_str()) => Some(only),
        ("K", [first, _]) => Some(first),
        ("V", [_, second]) => Some(second),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shipped_spec_has_candidates_that_parse_as_rust() {
        for (name, _) in library::list() {
            let all = candidates(&adtfuzz_spec::load(name).unwrap(), &Outline::default()).unwrap();
            assert!(all.len() > 5, "{name} has {} candidates", all.len());
            for candidate in all {
                let function = candidate.as_function("f");
                assert!(syn::parse_str::<syn::ItemFn>(&function).is_ok(), "{name}: {candidate}");
            }
        }
    }

    #[test]
    fn each_template_belongs_to_a_spec() {
        for file in TEMPLATES.files() {
            let stem = file.path().file_stem().unwrap().to_string_lossy();
            assert!(library::source(&stem).is_ok(), "{stem}");
        }
    }

    #[test]
    fn a_renamed_operation_keeps_its_candidates() {
        let text =
            "use vec; spec Mine<X>: Vec<X> { rename push as put; fn push(&self) -> Nat; v.push() = 0; }";
        let all =
            candidates(&adtfuzz_spec::load_text("mine.adt", text).unwrap(), &Outline::default()).unwrap();
        let of = |name: &str| all.iter().filter(|it| it.name == name).map(Candidate::to_string).collect_vec();
        assert!(of("put").contains(&"put(a: &mut Subject, x: X) => a.push(x)".to_owned()));
        let receivers = ["&Subject", "&mut Subject", "Subject"];
        assert_eq!(of("push"), receivers.map(|ty| format!("push(a: {ty}) => a.push()")));
    }
}
