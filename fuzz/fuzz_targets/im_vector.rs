#![no_main]

adtfuzz_target::fuzz!(im_vector::Adapter);
