#![no_main]

adtfuzz_target::fuzz!(calls_adapter::Adapter);
