//! What a method's docs say: its summary, and whether it may panic.

use itertools::Itertools;

use super::Reader;
use crate::init::source::api::Method;
use crate::init::source::ty::Ty;
use crate::init::words::{has_part, mentions, words};

/// Shortly before "panic", these deny one.
const DENIALS: [&str; 10] =
    ["not", "never", "no", "non", "t", "cannot", "without", "instead", "rather", "avoid"];
/// No search gets near these, unless it passes a huge number.
const EXHAUSTION: [&str; 5] =
    ["isize::max", "usize::max", "overflows `usize`", "overflows usize", "allocation fail"];

/// The prose of `docs` as paragraphs on one line each. A heading starts the one after it.
fn paragraphs(docs: &str) -> Vec<String> {
    let prose = docs.split("```").step_by(2).join("\n\n");
    let mut paragraphs = vec![String::new()];
    for line in prose.lines().map(str::trim) {
        let last = paragraphs.last_mut().expect("there is one from the start");
        match line.strip_prefix('#') {
            Some(heading) => paragraphs.push(format!("{}:", heading.trim_matches(['#', ' ', ':']))),
            None if !line.is_empty() => *last += &format!(" {line}"),
            None if !last.ends_with(':') => paragraphs.push(String::new()),
            None => {}
        }
    }
    paragraphs.iter().map(|text| text.split_whitespace().join(" ")).filter(|text| !text.is_empty()).collect()
}

pub fn summary(docs: &str) -> String {
    let first = paragraphs(docs).into_iter().next().unwrap_or_default();
    first.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
}

/// The paragraphs that speak of a panic, and do not deny it.
fn promises(docs: &str) -> impl Iterator<Item = String> + use<> {
    let promises = |paragraph: &String| {
        let lower = paragraph.to_lowercase();
        let sentences =
            lower.split([':', '.', ',', ';']).map(|sentence| words(sentence).collect_vec()).collect_vec();
        let is_denied = sentences.get(1).is_some_and(|next| matches!(next[..], ["never" | "none"]));
        // A heading says nothing if the text under it speaks of panics itself.
        let has_heading = sentences[0] == ["panics"] && lower.matches("panic").count() > 1;
        let promising = sentences.iter().skip(usize::from(has_heading)).any(|words| {
            let mut places = words.iter().positions(|word| word.starts_with("panic"));
            places.any(|at| !words[at.saturating_sub(2)..at].iter().any(|word| DENIALS.contains(word)))
        });
        promising && !is_denied
    };
    paragraphs(docs).into_iter().filter(promises)
}

/// The words by which `method`, whose parameters have these `sorts`, is allowed to panic.
pub(super) fn panic(reader: &Reader, method: &Method, sorts: &[String]) -> Option<String> {
    let declared = reader.outline.needed_by(&sorts.join(" ")).into_iter().map(|it| &it.sort);
    let takes_any_number =
        declared.chain(sorts).flat_map(|it| words(it)).any(|it| mentions("Nat Index Int", it));
    let is_reachable = |text: &String| {
        let lower = text.to_lowercase();
        takes_any_number || lower.contains(" or ") || !EXHAUSTION.iter().any(|words| lower.contains(words))
    };
    let own = |method: &Method| promises(&method.docs).find(is_reachable);
    let of_type = || {
        let Ty::Named(named) = reader.subject else { return None };
        let names = |text: &str, method: &Method| {
            text.split('`').skip(1).step_by(2).any(|code| mentions(code, &method.name))
        };
        let is_for_all = |text: &str| {
            let is_general = text.starts_with("Panics:")
                || words(text).any(|word| ["methods", "operations"].contains(&word));
            is_general
                && method.params.iter().any(|it| it.0 != "self")
                && !reader.methods.iter().any(|it| names(text, it))
        };
        let (docs, around) = reader.sources.docs_of(named);
        let general = promises(&docs).filter(is_reachable).find(|text| is_for_all(text));
        general.or_else(|| {
            promises(&format!("{docs}\n{around}")).filter(is_reachable).find(|text| names(text, method))
        })
    };
    // "Like `insert`, but…" takes over what `insert` promises, unless it is the form that gives an error.
    let borrowed = || {
        let is_checked = method.output.foreign().is_some_and(|it| it.0 == "Result")
            || has_part(&method.name, "try checked");
        let cited = method
            .docs
            .split("```")
            .step_by(2)
            .flat_map(|prose| prose.split('`').skip(1).step_by(2))
            .join(" ");
        let is_cited = |other: &&Method| mentions(&cited, &other.name) && mentions(&method.body, &other.name);
        reader.methods.iter().filter(|_| !is_checked).filter(is_cited).find_map(own)
    };
    let by_custom = || {
        let indexes = method.via.as_ref().is_some_and(|via| via.name() == "Index");
        let should = method.docs.contains("should_panic") || has_part(&method.name, "unwrap expect panic");
        // It is the short form of a method that gives an error.
        let is_tried = |other: &Method| {
            other.output.foreign().is_some_and(|it| it.0 == "Result")
                && method.body.contains(&format!(". {} (", other.name))
        };
        let unwraps = words(&method.body).any(|word| mentions("unwrap expect", word))
            && !method.body.trim_end_matches([' ', ';', '}']).contains(';')
            && reader.methods.iter().any(is_tried);
        (indexes || should || unwraps).then(|| "Methods of its kind may panic.".to_owned())
    };
    own(method).or_else(of_type).or_else(borrowed).or_else(by_custom).or_else(|| precondition(method))
}

/// What the docs say that an argument must be, or else an assertion about the arguments with which
/// the body starts, which is how private code states its terms.
fn precondition(method: &Method) -> Option<String> {
    let demands = |text: &String| method.params.iter().any(|it| text.contains(&format!("`{}` must", it.0)));
    let gives_error = method.output.foreign().is_some_and(|it| it.0 == "Result");
    if let Some(demand) = paragraphs(&method.docs).into_iter().find(demands).filter(|_| !gives_error) {
        return Some(demand);
    }
    let first = method.body.trim_start_matches(['{', ' ']).split(" ;").next()?;
    let asserts =
        words(first).next().is_some_and(|word| word.trim_start_matches("debug_").starts_with("assert"));
    let is_about_arguments = method.params.iter().any(|(name, _)| name != "self" && mentions(first, name));
    (asserts && is_about_arguments).then(|| "It starts with an assertion about its arguments.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_promise_is_told_from_a_denial() {
        let promising = [
            "Removes it.\n\n# Panics\n\nIf `i` is out of bounds.",
            "Removes it.\r\n\r\n## Panics\r\nPanics if `i` is not there.",
            "**Panics** if any of the nodes don't exist.",
            "If the key is not there, this will panic.",
            "If it does not, panics.",
        ];
        let denying = [
            "Removes it.",
            "This never panics, and won't panic later.",
            "Gives `None` instead of panicking.",
            "The non-panicking form of `remove`.",
            "# Panics\n\nNever.",
            "# Panics\n\nThis function does not panic.",
            "Gets it.\n```\nlet Some(x) = a.get(0) else { panic!() };\n```",
        ];
        promising.iter().for_each(|docs| assert_eq!(promises(docs).count(), 1, "{docs}"));
        denying.iter().for_each(|docs| assert_eq!(promises(docs).count(), 0, "{docs}"));
    }
}
