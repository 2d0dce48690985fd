#!/bin/bash -eu
# Builds C and C++ adapters into $OUT, each with its seeds and known findings.

cd "$SRC/@NAME@"
built=$WORK
targets=

build() {
  # The engine is not under test, so it gets no sanitizer.
  flags=$(CARGO_ENCODED_RUSTFLAGS= cargo run --quiet --manifest-path .adtfuzz/adtfuzz-c/Cargo.toml -- \
    .adtfuzz/adtfuzz-target "$2" "$built/$1.a")
  (cd "$2" && eval '$CXX $CXXFLAGS $LIB_FUZZING_ENGINE "$built/$1.a" -o "$built/$1"' "$flags")
  targets="$targets $1"
}

