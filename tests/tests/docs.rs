//! The specs and cases in the docs are real.

use adtfuzz_engine::case::CaseFile;
use adtfuzz_spec::diagnostic::Source;

fn blocks<'a>(page: &'a str, language: &'a str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

#[test]
fn the_specs_load_and_do_what_the_page_says() {
    let specs = blocks(include_str!("../../docs/spec-language.md"), "adt\n");
    let terms = [("new.push(1).pop.len", "0"), ("from_iter([1, 2]).roll.head", "Some(2)")];
    assert_eq!(specs.len(), terms.len());
    for (text, (term, value)) in specs.into_iter().zip(terms) {
        let mut spec = adtfuzz_spec::load_text("page.adt", text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(adtfuzz_spec::eval(&mut spec, term).unwrap(), value);
    }
}

#[test]
fn the_case_parses() {
    let text = blocks(include_str!("../../docs/formats.md"), "case\n")[0].to_owned();
    assert_eq!(CaseFile::parse(Source { name: "page".to_owned(), text }).unwrap().spec, "vec");
}

#[test]
fn the_specs_with_domain_values_and_open_operations_load() {
    let pages = [include_str!("../../docs/values.md"), include_str!("../../docs/against.md")];
    let specs: Vec<&str> = pages.into_iter().flat_map(|page| blocks(page, "adt\n")).collect();
    assert_eq!(specs.len(), 4);
    for text in specs {
        adtfuzz_spec::load_text("page.adt", text).unwrap_or_else(|error| panic!("{error}"));
    }
}
