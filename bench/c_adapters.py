#!/usr/bin/env python3
"""Checked calls per CPU second on the C and C++ examples, with ASan and UBSan and without.

Needs clang and Debian's libglib2.0-dev and libjudy-dev. Each figure is the median over the seeds,
from an empty corpus.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from common import ROOT, adtfuzz, build_adtfuzz


def rate(adapter: Path, seed: int, seconds: float) -> float:
    summary = adtfuzz("run", adapter, "--seed", seed, "--time", seconds)
    if summary["verdict"] != "pass":
        raise RuntimeError(summary)
    return float(summary["calls"] / summary["cpu_seconds"])


def unsanitized(adapter: Path, scratch: Path) -> Path:
    copy = scratch / adapter.name
    shutil.copytree(adapter, copy, ignore=shutil.ignore_patterns("target", "corpus"))
    with (copy / "adapter.toml").open("a") as settings:
        settings.write("sanitize = false\n")
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    build_adtfuzz()
    print("| Adapter | With ASan and UBSan | `sanitize = false` |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for adapter in sorted(settings.parent for settings in ROOT.glob("adapters/*/adapter.toml")):
            medians = [
                statistics.median(rate(build, seed, options.seconds) for seed in range(1, options.seeds + 1))
                for build in (adapter, unsanitized(adapter, Path(scratch)))
            ]
            print(f"| `{adapter.name}` | {medians[0] / 1e6:.1f} | {medians[1] / 1e6:.1f} |", flush=True)


if __name__ == "__main__":
    main()
