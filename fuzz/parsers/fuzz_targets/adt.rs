//! Any text is refused, or is a spec from which a reference can be generated.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(spec) = adtfuzz_spec::load_text("fuzz.adt", text) {
        adtfuzz_reference::generate(&spec);
    }
});
