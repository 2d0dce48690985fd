//! The `limit` of a bounded type, from its name and its API.

use adtfuzz_spec::Spec;
use anyhow::Result;

use super::probe::{Probe, Scope};
use super::subject::Subject;

/// A type with one of these has a bound, unless it can also grow.
const BOUNDED: [&str; 4] = ["a.is_full()", "a.capacity()", "a.remaining_capacity()", "Subject::CAPACITY"];
/// With one of these, the number is only an inline size or a fan-out.
const GROWS: [&str; 6] = [
    "a.reserve(1)",
    "a.shrink_to_fit()",
    "a.spilled()",
    "a.is_heap()",
    "a.is_inline()",
    "Subject::with_capacity(1)",
];

pub fn find(probe: &Probe, spec: &Spec, subject: &Subject, setup: &str) -> Result<Option<u64>> {
    let has_limit = spec.options.iter().any(|option| option.name == "limit");
    let Some(size) = size(subject).filter(|_| has_limit) else { return Ok(None) };
    let calls = BOUNDED.iter().chain(&GROWS).enumerate();
    let items = calls.map(|(at, call)| format!("fn item_{at}(a: &mut Subject) {{ {call}; }}")).collect();
    let errors = probe.check(&[Scope { setup: setup.to_owned(), items }])?.concat();
    let (bounded, grows) = errors.split_at(BOUNDED.len());
    Ok((bounded.contains(&None) && !grows.contains(&None)).then_some(size))
}

/// A const argument (`8`, or typenum's `U8`), or else the length of an array argument.
fn size(subject: &Subject) -> Option<u64> {
    let number = |text: &str| {
        let literal = syn::parse_str::<syn::LitInt>(text.trim_matches(['{', '}', ' '])).ok()?;
        literal.base10_parse().ok()
    };
    let arguments = subject.arguments();
    let constant =
        arguments.iter().find_map(|argument| number(argument.rsplit("::").next()?.trim_start_matches('U')));
    constant.or_else(|| {
        arguments.iter().find_map(|argument| number(argument.strip_suffix(']')?.rsplit_once(';')?.1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_a_const_argument_before_an_array_length() {
        let cases = [
            ("ArrayVec<T, 8>", Some(8)),
            ("Ring<1_024, T>", Some(1024)),
            ("ArrayVec<[T; 4]>", Some(4)),
            ("ArrayVec<[u8; 3], 16>", Some(16)),
            ("Chunk<T, typenum::U64>", Some(64)),
            ("Vec<u8>", None),
        ];
        for (ty, expected) in cases {
            assert_eq!(size(&Subject::parse(ty).unwrap()), expected, "{ty}");
        }
    }
}
