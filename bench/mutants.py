#!/usr/bin/env python3
"""Mutants killed and regions covered in a B-tree and a hash table: adtfuzz, libFuzzer and proptest.

Needs cargo-mutants, and llvm-cov and llvm-profdata of rustc's LLVM version. Everything is built
first and then timed.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import schemata
from common import adtfuzz, build_adtfuzz
from subjects import PEERS, WORK, adapter_library, peer_binary, peers

TOOLS = ["adtfuzz", *PEERS]
# Counters live in a mapped file, since workers are killed and never write theirs.
COVERAGE = "-Cinstrument-coverage -Cllvm-args=-runtime-counter-relocation"


@dataclass(frozen=True)
class Subject:
    """`harness` names both the adapter and the peers' subject, which know the crate as `alias`."""

    harness: str
    alias: str
    crate: str
    version: str
    files: list[str]


SUBJECTS = [
    Subject("im_ordmap", "im", "imbl", "7.1.0", ["src/nodes/btree.rs"]),
    Subject("heapless_map", "heapless", "heapless", "0.9.4", ["src/index_map.rs"]),
]


def build(subject: Subject, source: Path, flags: str = "") -> dict[str, Path]:
    """Each tool against the copy of the crate in `source`."""
    dependency = f'package = "{subject.crate}", path = {json.dumps(str(source))}'
    built = {"adtfuzz": adapter_library(subject.harness, source.name, subject.alias, dependency, flags)}
    return built | {peer: peer_binary(subject.harness, source.name, subject.alias, dependency, peer, flags) for peer in PEERS}


def run(tool: str, program: Path, seconds: int, seed: int, environment: dict[str, str]) -> tuple[bool, int]:
    """Whether it failed, and how many operations a peer made."""
    os.environ.update(environment)
    if tool == "adtfuzz":
        return adtfuzz("run", program, "--time", seconds, "--seed", seed)["verdict"] == "fail", 0
    with tempfile.TemporaryDirectory() as folder:
        found, _, operations, *_ = peers.run(program, "", seed, seconds, Path(folder) / "out")
    return bool(found), int(str(operations))


def killers(programs: dict[str, Path], number: int, usual: dict[str, int], seconds: int, seed: int) -> list[str]:
    """The peers have no limit on a call, so one that makes a tenth of its usual operations is taken to have seen a hang."""
    results = {tool: run(tool, program, seconds, seed, {"MUTANT": str(number)}) for tool, program in programs.items()}
    return [tool for tool, (failed, operations) in results.items() if failed or 10 * operations < usual[tool]]


def llvm(tool: str) -> str:
    version = re.findall(r"LLVM version: (\d+)", subprocess.check_output(["rustc", "-vV"], text=True))[0]
    return shutil.which(f"{tool}-{version}") or tool


def regions(tool: str, program: Path, source: Path, seconds: int, seed: int) -> int:
    """How many of the crate's regions a run covers."""
    with tempfile.TemporaryDirectory() as folder:
        if run(tool, program, seconds, seed, {"LLVM_PROFILE_FILE": f"{folder}/%c%m.profraw"})[0]:
            raise RuntimeError(f"{tool} fails on {source.name}")
        merged = f"{folder}/merged.profdata"
        subprocess.run([llvm("llvm-profdata"), "merge", "-o", merged, *Path(folder).glob("*.profraw")], check=True)
        report = subprocess.check_output([llvm("llvm-cov"), "export", "-summary-only", f"-instr-profile={merged}", program, source])
    return int(json.loads(report)["data"][0]["totals"]["regions"]["covered"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=60, help="mutants of each crate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=2, help="for each mutant and tool")
    parser.add_argument("--coverage-seconds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once; give each a core")
    parser.add_argument("--build-only", action="store_true")
    options = parser.parse_args()

    build_adtfuzz()
    os.environ["LLVM_PROFILE_FILE"] = os.devnull
    prepared = []
    for subject in SUBJECTS:
        name = f"{subject.crate}-{subject.version}"
        plain, mutated = WORK / "crates" / name, WORK / "crates" / f"{name}-mutants-{options.count}-{options.seed}"
        drawn = mutated / "mutants.json"
        if not drawn.exists():
            schemata.fetch(subject.crate, subject.version, plain)
            mutants = schemata.draw(schemata.fetch(subject.crate, subject.version, mutated), subject.files, options.count, options.seed)
            drawn.write_text(json.dumps([(mutant.number, mutant.name) for mutant in mutants]))
        prepared.append((name, plain, json.loads(drawn.read_text()), build(subject, mutated), build(subject, plain, COVERAGE)))
    if options.build_only:
        return

    rows, differences = [], []
    with ProcessPoolExecutor(options.jobs) as pool:
        for name, plain, numbered, programs, instrumented in prepared:
            limits = (options.seconds, options.seed)
            unmutated = {tool: pool.submit(run, tool, programs[tool], *limits, {"MUTANT": "0"}) for tool in TOOLS}
            if failing := [tool for tool, result in unmutated.items() if result.result()[0]]:
                sys.exit(f"{failing} fail on {name} without a mutant")
            usual = {tool: result.result()[1] for tool, result in unmutated.items()}
            kills = {mutant: pool.submit(killers, programs, number, usual, *limits) for number, mutant in numbered}
            covered = [pool.submit(regions, tool, instrumented[tool], plain, options.coverage_seconds, options.seed) for tool in TOOLS]
            rows.append([f"{name}: of {len(kills)} mutants, killed", *(sum(tool in by.result() for by in kills.values()) for tool in TOOLS)])
            rows.append([f"{name}: regions covered", *(count.result() for count in covered)])
            differences += [f"- {name} `{mutant}`: {', '.join(by.result())}" for mutant, by in kills.items() if 0 < len(by.result()) < len(TOOLS)]
    print(f"| | {' | '.join(TOOLS)} |\n|---|" + "--:|" * len(TOOLS))
    print(*(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n")
    print("\nKilled by only some:\n", *differences, sep="\n")


if __name__ == "__main__":
    main()
