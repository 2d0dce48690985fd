#!/bin/bash -eu
# Builds every cargo fuzz target into $OUT, each of adtfuzz's with its seeds and known findings.

cd "$SRC/@NAME@"/@FUZZ@
cargo fuzz build --fuzz-dir . -O --debug-assertions

metadata=$(cargo metadata --no-deps --format-version 1)
built=$(jq -r .target_directory <<<"$metadata")/x86_64-unknown-linux-gnu/release
targets=$(jq -r --arg manifest "$(pwd -P)/Cargo.toml" \
  '.packages[] | select(.manifest_path == $manifest) | .targets[] | select(.kind == ["bin"]) | .name' <<<"$metadata")

for target in $targets; do
  cp "$built/$target" "$OUT/"
  seeds=("corpus/$target")
  if grep -qa ADTFUZZ_PRINT_FOLDER "$OUT/$target"; then
    saved=$(ADTFUZZ_PRINT_FOLDER=1 "$OUT/$target")
    seeds+=("$saved/corpus" "$saved/failures")
    rm -rf "$OUT/${target}_known"
    if [ -d "$saved/known" ]; then
      cp -rL "$saved/known" "$OUT/${target}_known"
    fi
  fi

  rm -f "$OUT/${target}_seed_corpus.zip"
  for folder in "${seeds[@]}"; do
    [ -d "$folder" ] || continue
    while IFS= read -r seed; do
      # A known crash would stop every run at its start.
      [ -e "$OUT/${target}_known/${seed##*/}" ] || printf '%s\n' "$seed"
    done < <(find -L "$folder" -maxdepth 1 -type f ! -name '.*' ! -name '*.rs' ! -name '*.c' ! -name '*.cpp') >"$WORK/seeds"
    if [ -s "$WORK/seeds" ]; then
      zip -qj "$OUT/${target}_seed_corpus.zip" -@ <"$WORK/seeds"
    fi
  done
done
