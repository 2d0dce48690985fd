#!/usr/bin/env python3
"""Runs `adtfuzz init` and then `run`, with no edit, on each type of types.tsv. Prints Markdown rows."""

import argparse
import csv
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

from std_methods import element_methods, uncovered

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
COLUMNS = ["Type", "Crate", "Picked", "Spec", "Operations bound", "Instances", "Lines edited"]
COLUMNS += ["`init` wall s", "`init` CPU s", "`run`", "std methods covered"]


@dataclass(frozen=True)
class Subject:
    """A row of types.tsv. `group` is std, or says whether it was picked before or after `init` was written."""

    group: str
    spec: str
    type: str
    dep: str
    features: str

    @property
    def name(self) -> str:
        return self.type.split("<")[0].split("::")[-1]

    @property
    def folder(self) -> str:
        return f"{self.dep or 'std'}-{self.name.lower()}"


@dataclass(frozen=True)
class Outcome:
    process: subprocess.CompletedProcess[str]
    wall: float
    cpu: float


def timed(command: list[str], log: Path) -> Outcome:
    """Runs a command, and adds what it prints to `log`."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    wall, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    with log.open("a") as file:
        file.write(process.stderr + process.stdout)
    return Outcome(process, wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def version(subject: Subject, adapter: Path) -> str:
    if not subject.dep:
        return "std"
    packages = tomllib.loads((adapter / "Cargo.lock").read_text())["package"]
    return f"{subject.dep} {[package['version'] for package in packages if package['name'] == subject.dep][-1]}"


def verdict(run: Outcome) -> str:
    if not run.process.stdout:
        return "error"
    result = json.loads(run.process.stdout)
    return ", ".join(f"{it['kind']} in `{it['operation']}`" for it in result["findings"]) or str(result["verdict"])


def coverage(subject: Subject, source: str) -> str:
    if subject.group != "std":
        return ""
    methods = element_methods(subject.name)
    missing = uncovered(methods, source)
    covered = len(methods) - len(missing)
    return f"{covered}/{len(methods)} ({covered / len(methods):.0%})" + (f", not {', '.join(missing)}" * bool(missing))


def measure(subject: Subject, binary: str, work: Path, run_flags: list[str]) -> list[str]:
    adapter, log = work / subject.folder, work / f"{subject.folder}.log"
    shutil.rmtree(adapter, ignore_errors=True)
    log.unlink(missing_ok=True)
    command = [binary, "init", subject.spec, subject.type, "--dir", str(adapter)]
    command += ["--dep", f"{subject.dep}@*"] if subject.dep else []
    command += ["--features", subject.features] if subject.features else []
    init = timed(command, log)
    bound = re.search(r"bound (\d+) of (\d+)", init.process.stdout)
    if init.process.returncode != 0 or bound is None:
        return [f"`{subject.type}`", subject.dep, subject.group, subject.spec, f"`init` failed: see {log}"]
    source = (adapter / "src/lib.rs").read_text()
    run = timed([binary, "run", str(adapter), *run_flags, "--seed", "1", "--json"], log)
    return [
        f"`{subject.type.removeprefix('std::collections::')}`",
        version(subject, adapter),
        "" if subject.group == "std" else subject.group,
        subject.spec,
        f"{bound[1]}/{bound[2]}",
        str(max(1, source.count("  { type "))),
        "0",
        f"{init.wall:.1f}",
        f"{init.cpu:.1f}",
        verdict(run),
        coverage(subject, source),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="groups (std, before, after) or folders (std-vec) [default: all]")
    parser.add_argument("--time", type=float, default=2, help="seconds of each run")
    parser.add_argument("--skip", default="", help="passed on to each run")
    parser.add_argument("--binary", default=str(ROOT / "target/release/adtfuzz"))
    parser.add_argument("--work", type=Path, default=ROOT / "target/bench-init", help="holds adapters, logs and builds")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    # With one target folder, a second pass times `init` with each crate already built.
    os.environ.setdefault("CARGO_TARGET_DIR", str(work / "target"))
    with (HERE / "types.tsv").open() as file:
        subjects = [Subject(**row) for row in csv.DictReader(file, delimiter="\t", restval="")]
    chosen = [it for it in subjects if not options.only or {it.group, it.folder} & set(options.only)]
    if not chosen:
        sys.exit("no type matches")
    run_flags = ["--time", str(options.time), "--skip", options.skip]
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for subject in chosen:
        print(f"| {' | '.join(measure(subject, options.binary, work, run_flags))} |", flush=True)


if __name__ == "__main__":
    main()
