# This works once OSS-Fuzz has accepted the project.
name: CIFuzz
on: pull_request
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - id: build
        uses: google/oss-fuzz/infra/cifuzz/actions/build_fuzzers@master
        with:
          oss-fuzz-project-name: "@NAME@"
          language: rust
      - uses: google/oss-fuzz/infra/cifuzz/actions/run_fuzzers@master
        with:
          oss-fuzz-project-name: "@NAME@"
          language: rust
          fuzz-seconds: 300
      - if: failure() && steps.build.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: crashes
          path: out/artifacts
