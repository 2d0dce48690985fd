#![no_main]

adtfuzz_target::fuzz!(std_btreemap::Adapter);
