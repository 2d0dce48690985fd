#![no_main]

adtfuzz_target::fuzz!(im_ordmap::Adapter);
