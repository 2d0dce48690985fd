fn main() {
    adtfuzz_target::link(&["ordered-map"]).unwrap();
}
