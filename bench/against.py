#!/usr/bin/env python3
"""CPU seconds in which examples/roaring, run against croaring, hits each known bug of `RoaringBitmap` 0.11.

A hit counts if it shows the bug's symptom, blames roaring, and its case passes on the fixed version.
"""

import argparse
import functools
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from bugs import Task, read_tasks
from common import ROOT, adtfuzz, build_adtfuzz
from subjects import WORK

COPY = WORK / "examples" / "roaring"


@functools.cache
def library(side: str, version: str, build: bool) -> Path:
    """One of the two adapters; roaring's with that version."""
    built = COPY / f"{side}{version}.so"
    if build:
        shutil.copytree(ROOT / "examples" / "roaring", COPY, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
        for manifest in COPY.glob("*/Cargo.toml"):
            text = manifest.read_text().replace("../../../core", str(ROOT / "core"))
            manifest.write_text(re.sub(r'(?m)^roaring = ".*"', f'roaring = "={version}"', text) if version else text)
        adtfuzz("run", COPY / side, "--time", 0)
        libraries = WORK.glob(f"*/adtfuzz/lib{'c' * (side == 'c')}roaring_adapter.*")
        shutil.copy(next(path for path in libraries if path.suffix in (".so", ".dylib")), built)
    return built


def first_hit(task: Task, buggy: Path, fixed: Path, other: Path, seed: int, cap: int) -> float:
    """If another bug comes first, it runs again past that."""
    for flags in ([], ["--keep-going"]):
        with tempfile.TemporaryDirectory() as folder:
            options = ["--against", other, "--seed", seed, "--time", cap, f"--skip={task['skip'] or ''}", *flags]
            findings = adtfuzz("run", buggy, *options, corpus=Path(folder))["findings"]
            for finding in findings:
                wanted = [(task["kinds"], finding["kind"]), (task["operations"], finding["operation"])]
                if (
                    finding["blame"] == "subject"
                    and all(allowed == "*" or seen in allowed.split(",") for allowed, seen in wanted)
                    and adtfuzz("replay", fixed, finding["case"], "--against", other)["verdict"] == "pass"
                ):
                    return float(finding["cpu_seconds"])
            if not findings:
                break
    return cap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="0 only builds")
    parser.add_argument("--cap", type=int, default=20, help="seconds, at which a miss is counted")
    parser.add_argument("--built", action="store_true", help="time what the last run has built")
    options = parser.parse_args()
    tasks = {bug: task for bug, task in read_tasks("bugs").items() if task["adapter"] == "roaring_bitmap"}
    if not options.built:
        build_adtfuzz()
    other = library("c", "", not options.built)
    versions = {bug: [library("rust", task[key], not options.built) for key in ("version", "fixed")] for bug, task in tasks.items()}
    print("| Bug | Version | Median | Worst |\n|---|---|--:|--:|")
    for bug, (buggy, fixed) in versions.items() if options.seeds else []:
        times = [first_hit(tasks[bug], buggy, fixed, other, seed + 1, options.cap) for seed in range(options.seeds)]
        print(f"| {bug} | {tasks[bug]['version']} | {statistics.median(times):.2f} s | {max(times):.2f} s |", flush=True)


if __name__ == "__main__":
    main()
