#![no_main]

use adtfuzz_engine::case::CaseFile;
use adtfuzz_spec::diagnostic::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = CaseFile::parse(Source { name: "fuzz.case".to_owned(), text: text.to_owned() });
});
