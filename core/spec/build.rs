fn main() {
    // `include_dir!` does not notice new files by itself.
    println!("cargo::rerun-if-changed=specs");
}
