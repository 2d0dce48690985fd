#!/usr/bin/env python3
"""The worked examples against the same tests in proptest-state-machine: lines, and CPU time to each planted fault.

An example is a folder in bench/examples/ with the peer's test, `state_machine.rs`, and `example.toml`:

    source   the example's folder, which is copied
    adapter  what to pass to `adtfuzz run`, within it
    lines    its files that are written by hand for adtfuzz
    subject  the file in which faults are planted
    peer     `package` and `manifest` of the crate that holds the peer's test, the `path` that the test gets,
             and for a test inside the crate, the `module` file that is to declare it
    faults   for each, the `old` text in `subject` and the `new`

Everything is built first and then timed. Writes examples.md into the output folder.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import ROOT, adtfuzz, build_adtfuzz, timed

WORK = ROOT / "bench" / "target"
os.environ["CARGO_TARGET_DIR"] = str(WORK)
PEER_DEPENDENCIES = """
[dev-dependencies.proptest]
version = "=1.12.0"

[dev-dependencies.proptest-state-machine]
version = "=0.9.0"
"""
CORRECT = "none"
CAP = 20
ENDLESS = 10**9

Example = dict[str, Any]


@dataclass
class Built:
    library: Path
    peer: Path


def programs(folder: Path, example: Example) -> dict[str, Built]:
    """Where both tools' programs are for each fault, and for the code as it is."""
    built = WORK / "examples" / "built" / folder.name
    built.mkdir(parents=True, exist_ok=True)
    return {name: Built(built / f"{at}.so", built / f"peer{at}") for at, name in enumerate([CORRECT, *example["faults"]])}


def count_lines(paths: list[Path]) -> int:
    """Those that are neither blank nor comments."""
    lines = (line.strip() for path in paths for line in path.read_text().splitlines())
    return sum(bool(line) and not line.startswith("//") for line in lines)


def copy_with_peer(folder: Path, example: Example) -> Path:
    copy, peer = WORK / "examples" / folder.name, example["peer"]
    shutil.copytree(ROOT / example["source"], copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    for manifest in copy.rglob("Cargo.toml"):
        manifest.write_text(re.sub(r'"(\.\./)+core/', f'"{ROOT}/core/', manifest.read_text()))
    with (copy / peer["manifest"]).open("a") as manifest_text:
        manifest_text.write(PEER_DEPENDENCIES)
    (copy / peer["path"]).parent.mkdir(exist_ok=True)
    shutil.copy(folder / "state_machine.rs", copy / peer["path"])
    if "module" in peer:
        with (copy / peer["module"]).open("a") as module:
            module.write("\n#[cfg(test)]\nmod state_machine;\n")
    return copy


def build_peer(copy: Path, peer: dict[str, str]) -> Path:
    which = ["--lib"] if "module" in peer else ["--test", "state_machine"]
    command = ["cargo", "test", "-q", "--release", "--no-run", "--message-format=json", "-p", peer["package"], *which]
    messages = subprocess.run(command, cwd=copy, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return next(Path(path) for message in map(json.loads, messages) if (path := message.get("executable")))


def build(folder: Path, example: Example) -> None:
    copy = copy_with_peer(folder, example)
    subject, adapter = copy / example["subject"], copy / example["adapter"]
    correct, name = subject.read_text(), tomllib.loads((adapter / "Cargo.toml").read_text())["package"]["name"]
    for fault, built in programs(folder, example).items():
        change = example["faults"].get(fault)
        if change and correct.count(change["old"]) != 1:
            raise RuntimeError(f"{example['subject']} does not have exactly one place for: {fault}")
        subject.write_text(correct.replace(change["old"], change["new"]) if change else correct)
        adtfuzz("run", adapter, "--time", 0)
        libraries = WORK.glob(f"*/adtfuzz/lib{name.replace('-', '_')}.*")
        shutil.copy(next(path for path in libraries if path.suffix in (".so", ".dylib")), built.library)
        shutil.copy(build_peer(copy, example["peer"]), built.peer)


def our_seconds(built: Built, seed: int) -> float:
    findings = adtfuzz("run", built.library, "--seed", seed, "--time", CAP)["findings"]
    return min((float(finding["cpu_seconds"]) for finding in findings), default=CAP)


def peer_seconds(built: Built, seed: int, cases: int = ENDLESS) -> float | None:
    """Up to its first failure, which it does not shrink."""
    settings = {"RNG_SEED": seed, "CASES": cases, "MAX_SHRINK_ITERS": 0, "DISABLE_FAILURE_PERSISTENCE": 1}
    environment = {f"PROPTEST_{name}": str(value) for name, value in settings.items()} | {"RUST_BACKTRACE": "0"}
    limited = f'ulimit -t {CAP}; exec "$0" state_machine --nocapture >/dev/null'
    log, seconds = timed(["sh", "-c", limited, str(built.peer)], environment)
    if "panicked at" not in log and cases == ENDLESS and seconds < CAP - 1:
        raise RuntimeError(f"{built.peer} stopped without a failure:\n{log}")
    return seconds if "panicked at" in log else None


def measure(folder: Path, example: Example, seeds: int) -> str:
    built = programs(folder, example)
    correct = built.pop(CORRECT)
    if adtfuzz("run", correct.library, "--time", 1)["verdict"] != "pass" or peer_seconds(correct, 1, 3000):
        raise RuntimeError(f"{folder.name} fails with no fault planted")
    ours = count_lines([ROOT / example["source"] / path for path in example["lines"]])
    theirs = count_lines([folder / "state_machine.rs"])
    lines = [f"| {folder.name} | adtfuzz | proptest-state-machine | Ratio |", "|---|--:|--:|--:|"]
    lines.append(f"| Lines | {ours} | {theirs} | {theirs / ours:.1f} |")
    ratios = []
    for fault, faulty in built.items():
        our = statistics.median(our_seconds(faulty, seed) for seed in range(1, seeds + 1))
        their = statistics.median(peer_seconds(faulty, seed) or CAP for seed in range(1, seeds + 1))
        ratios.append(their / our)
        lines.append(f"| {fault} | {1000 * our:.1f} ms | {1000 * their:.1f} ms | {ratios[-1]:.1f} |")
        print(lines[-1], file=sys.stderr)
    return "\n".join([*lines, f"| Geometric mean of the faults | | | {statistics.geometric_mean(ratios):.1f} |\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("examples", nargs="*", help="folders' names [default: all]")
    parser.add_argument("--seeds", type=int, default=21, help="0 only builds")
    parser.add_argument("--built", action="store_true", help="time what the last run has built")
    parser.add_argument("--out", type=Path, default=WORK)
    options = parser.parse_args()
    folders = [path.parent for path in sorted((ROOT / "bench" / "examples").glob("*/example.toml"))]
    examples = {
        folder: tomllib.loads((folder / "example.toml").read_text())
        for folder in folders
        if folder.name in (options.examples or [folder.name])
    }
    if not options.built:
        build_adtfuzz()
        for folder, example in examples.items():
            build(folder, example)
    examples = {folder: example for folder, example in examples.items() if programs(folder, example)[CORRECT].peer.exists()}
    if options.seeds:
        tables = "\n".join(measure(folder, example, options.seeds) for folder, example in examples.items())
        (options.out / "examples.md").write_text(tables)
        print(tables)


if __name__ == "__main__":
    main()
