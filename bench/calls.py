#!/usr/bin/env python3
"""Checked calls per CPU second on imbl's OrdMap<u8, u16>: adtfuzz against a hand-written harness.

Needs cargo-fuzz. Each figure is the median over the seeds, from an empty corpus.
"""

import argparse
import re
import statistics
import subprocess
from pathlib import Path

from common import ROOT, adtfuzz, build_adtfuzz, timed

FOLDER = ROOT / "bench" / "calls"


def build_peer() -> Path:
    target = FOLDER / "peer" / "target"
    command = ["cargo", "fuzz", "build", "-O", "-s", "none", "--fuzz-dir", "peer", "--target-dir", str(target)]
    subprocess.run(command, cwd=FOLDER, check=True)
    return next(target.glob("*/release/ordmap"))


def peer_rate(peer: Path, seed: int, seconds: int) -> float:
    log, cpu_seconds = timed([str(peer), f"-seed={seed}", f"-max_total_time={seconds}"])
    return int(re.findall(r"(\d+) calls checked", log)[0]) / cpu_seconds


def our_rate(seed: int, seconds: int, *flags: str) -> float:
    summary = adtfuzz("run", FOLDER / "adapter", "--seed", seed, "--time", seconds, *flags)
    if summary["verdict"] != "pass":
        raise RuntimeError(summary)
    return float(summary["calls"] / summary["cpu_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    build_adtfuzz()
    peer, seconds = build_peer(), options.seconds
    rounds = [
        (peer_rate(peer, seed, seconds), our_rate(seed, seconds, "--no-bursts"), our_rate(seed, seconds))
        for seed in range(1, options.seeds + 1)
    ]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    names = ["Hand-written, `cargo fuzz run -O -s none`", "`adtfuzz run --no-bursts`", "`adtfuzz run`"]
    print("| | Million calls per CPU second | Ratio |\n|---|--:|--:|")
    for name, rate in zip(names, medians, strict=True):
        print(f"| {name} | {rate / 1e6:.1f} | {rate / medians[0]:.2f} |")


if __name__ == "__main__":
    main()
