#![no_main]

adtfuzz_target::fuzz!(std_vecdeque::Adapter);
