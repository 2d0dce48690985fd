name: ClusterFuzzLite
on:
  pull_request:
  schedule:
    - cron: "17 2 * * *" # Fuzz every night.
    - cron: "17 14 * * 0" # Prune the corpus once a week.
permissions: read-all
jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ github.token }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ github.token }}
          mode: ${{ github.event_name == 'pull_request' && 'code-change' || github.event.schedule == '17 14 * * 0' && 'prune' || 'batch' }}
          fuzz-seconds: ${{ github.event_name == 'pull_request' && 300 || 3600 }}
