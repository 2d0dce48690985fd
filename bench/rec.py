#!/usr/bin/env python3
"""`adtfuzz eval` against Maude on the heavy benchmarks of the Rewrite Engines Competition.

Whole process against whole process, by the clock, with the results printed to /dev/null.
Needs maude, GNU time, and the suite with its expected.tsv and rec2maude.py.
"""

import argparse
import csv
import hashlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import ADTFUZZ, ROOT, build_adtfuzz

MAUDE = ["maude", "-no-prelude", "-no-banner", "-no-advise", "-no-wrap", "-batch"]
HEAVY_MS = range(300, 15_001)
WARM_RUNS = 5


@dataclass(order=True)
class Run:
    seconds: float
    megabytes: float


def measure(command: list[str | Path]) -> Run:
    # A child of this process would start from Python's own peak, so GNU time stands between.
    started = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - started
    if done.returncode != 0 or not done.stderr.strip().isdigit():
        raise RuntimeError(f"{command}: {done.stderr}")
    return Run(seconds, int(done.stderr) / 1024)


def compare(suite: Path, name: str, sha256: str) -> tuple[Run, Run, Run]:
    """Maude, and adtfuzz with an empty cache and with a full one."""
    spec = suite / "specs" / f"{name}.rec"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ADTFUZZ_CACHE"] = str(Path(folder) / "cache")
        ours: list[str | Path] = [ADTFUZZ, "eval", spec]
        cold = measure(ours)
        if hashlib.sha256(subprocess.check_output(ours)).hexdigest() != sha256:
            raise RuntimeError(f"{name}: wrong normal forms")
        warm = sorted(measure(ours) for _ in range(WARM_RUNS))[WARM_RUNS // 2]
        module = Path(folder) / f"{name}.maude"
        module.write_bytes(subprocess.check_output([sys.executable, suite / "rec2maude.py", spec]))
        return measure([*MAUDE, module]), cold, warm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: the 20 heavy ones")
    parser.add_argument("--suite", type=Path, default=ROOT.parent / "shared" / "rec")
    parser.add_argument("--no-build", action="store_true")
    options = parser.parse_args()
    if not options.no_build:
        build_adtfuzz()
    # Maude recurses on the depth of a term.
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))
    with (options.suite / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    heavy = [row["name"] for row in rows if row["maude_ms"].isdigit() and int(row["maude_ms"]) in HEAVY_MS]
    hashes = {row["name"]: row["sha256"] for row in rows}

    print("| | Maude, ms | Cached, ms | Ratio | Cold, ms | Maude, MB | Cached, MB |\n|---|--:|--:|--:|--:|--:|--:|")
    speeds, cold_speeds, sizes = [], [], []
    for name in options.names or heavy:
        maude, cold, warm = compare(options.suite, name, hashes[name])
        speeds.append(maude.seconds / warm.seconds)
        cold_speeds.append(maude.seconds / cold.seconds)
        sizes.append(warm.megabytes / maude.megabytes)
        times = f"{maude.seconds * 1e3:,.0f} | {warm.seconds * 1e3:.1f} | {speeds[-1]:.0f} | {cold.seconds * 1e3:,.0f}"
        print(f"| {name} | {times} | {maude.megabytes:,.0f} | {warm.megabytes:,.0f} |", flush=True)
    print(f"\nCached: {statistics.geometric_mean(speeds):.1f}x by geometric mean, and at least {min(speeds):.1f}x.")
    print(f"Cold: {statistics.geometric_mean(cold_speeds):.1f}x. Memory: at most {max(sizes):.2f}x Maude's.")


if __name__ == "__main__":
    main()
