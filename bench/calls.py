#!/usr/bin/env python3
"""Checked calls per CPU second on imbl's OrdMap<u8, u16>: adtfuzz against a hand-written harness.

Needs cargo-fuzz. Each figure is the median over the seeds, from an empty corpus.
"""

import argparse
import os
import re
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import ROOT, adtfuzz, build_adtfuzz, timed

FOLDER = ROOT / "bench" / "calls"


def build_target(crate: str, name: str, *flags: str) -> Path:
    """A cargo fuzz target. RUSTC_BOOTSTRAP lets stable Rust use a sanitizer."""
    target = FOLDER / "target" / "".join(["with", *flags])
    command = ["cargo", "fuzz", "build", *flags, "--fuzz-dir", crate, "--target-dir", str(target)]
    subprocess.run(command, cwd=FOLDER, check=True, env=os.environ | {"RUSTC_BOOTSTRAP": "1"})
    return next(target.glob(f"*/release/{name}"))


def target_rate(target: Path, seed: int, seconds: int) -> float:
    command = [str(target), f"-seed={seed}", f"-max_total_time={seconds}"]
    log, cpu_seconds = timed(command, {"ASAN_OPTIONS": "detect_odr_violation=0"})
    return int(re.findall(r"(\d+) calls checked", log)[0]) / cpu_seconds


def our_rate(seed: int, seconds: int, *flags: str) -> float:
    summary = adtfuzz("run", FOLDER / "adapter", "--seed", seed, "--time", seconds, *flags)
    if summary["verdict"] != "pass":
        raise RuntimeError(summary)
    return float(summary["calls"] / summary["cpu_seconds"])


def compare(rates: dict[str, Callable[[int, int], float]], seeds: int, seconds: int) -> None:
    """Print a row for each, with its ratio to the first. They take turns."""
    rounds = [[rate(seed, seconds) for rate in rates.values()] for seed in range(1, seeds + 1)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, median in zip(rates, medians, strict=True):
        print(f"| {name} | {median / 1e6:.1f} | {median / medians[0]:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cargo-fuzz", action="store_true", help="measure our fuzz target, and not the CLI")
    options = parser.parse_args()
    tables: list[dict[str, Callable[[int, int], float]]] = []
    if options.cargo_fuzz:
        os.environ.setdefault("ADTFUZZ_BUILD_DIR", str(FOLDER / "target" / "engine"))
        for flags in ([], ["-s", "none"]):
            command = " ".join(["cargo fuzz run", *flags])
            peer, ours = build_target("peer", "ordmap", *flags), build_target("fuzz", "adapted", *flags)
            sides = {"Hand-written": peer, "adtfuzz": ours}
            tables.append({f"{side}, `{command}`": partial(target_rate, built) for side, built in sides.items()})
    else:
        build_adtfuzz()
        peer = build_target("peer", "ordmap", "-O", "-s", "none")
        tables.append(
            {
                "Hand-written, `cargo fuzz run -O -s none`": partial(target_rate, peer),
                "`adtfuzz run --no-bursts`": lambda seed, seconds: our_rate(seed, seconds, "--no-bursts"),
                "`adtfuzz run`": our_rate,
            }
        )
    print("| | Million calls per CPU second | Ratio |\n|---|--:|--:|")
    for rates in tables:
        compare(rates, options.seeds, options.seconds)


if __name__ == "__main__":
    main()
