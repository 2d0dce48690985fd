fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // These folders are embedded.
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=sources");
    println!("cargo::rustc-env=HOST_TUPLE={}", std::env::var("TARGET").expect("cargo sets it"));
    // An adapter calls libFuzzer's coverage hooks, which it finds in this program when it is loaded.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos") {
        println!("cargo::rustc-link-arg-bins=-Wl,-export_dynamic");
    } else {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=__sanitizer_*");
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=__sancov_*");
    }
}
