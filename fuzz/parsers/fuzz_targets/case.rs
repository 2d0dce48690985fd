//! Any text is refused, or is a case that decodes to well-sorted calls and reads back as it is printed.
#![no_main]

use adtfuzz_engine::case::CaseFile;
use adtfuzz_spec::diagnostic::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parse = |text: String| CaseFile::parse(Source { name: "fuzz.case".to_owned(), text });
    let Ok(file) = parse(text.to_owned()) else { return };
    let target = adtfuzz_fuzz_parsers::target();
    let (case, _) = file.for_instance(target, 0);
    let Some(words) = case.to_words(target) else { return };
    let mut at = 0;
    while at < words.len() {
        assert!(target.instances[0].call.admits(&words, &mut at));
    }
    let printed = case.to_text(target, "");
    let (again, skipped) = parse(printed.clone()).expect("a printed case parses").for_instance(target, 0);
    assert!(skipped.is_empty(), "{skipped:?} in {printed}");
    assert_eq!(again.calls(), case.calls(), "{printed}");
});
