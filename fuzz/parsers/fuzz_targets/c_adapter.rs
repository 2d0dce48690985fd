#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    adtfuzz_c::scan(text);
});
