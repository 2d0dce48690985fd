#!/usr/bin/env python3
"""Which of the real bugs in bugs/tasks.tsv a plain `cargo test` finds: a debug build, and the default time."""

import argparse
import csv
import os
import shutil
import subprocess

from common import ROOT

WORK = ROOT / "bench" / "target" / "debug-test"


def failures(task: dict[str, str], seeds: int) -> int:
    """In how many runs the test has a finding. As for the peers, any finding counts."""
    package = WORK / task["bug"]
    shutil.copytree(ROOT / "bench" / "bugs" / task["adapter"], package, dirs_exist_ok=True)
    manifest = package / "Cargo.toml"
    text = manifest.read_text().replace("../../../core", str(ROOT / "core"))
    manifest.write_text(text.replace('name = "', f'name = "{task["bug"]}-', 1))
    with (package / "src" / "lib.rs").open("a") as source:
        source.write("#[cfg(test)]\nadtfuzz_target::test!(matches_its_spec, Adapter);\n")
    variables = {"CARGO_TARGET_DIR": str(WORK / "target"), "ADTFUZZ_SKIP": task["skip"] or "", **os.environ}
    for command in (
        ["add", f"{task['crate']}@={task['version']}"],
        ["add", "--dev", "--path", str(ROOT / "core" / "target"), "--features", "test"],
        ["test", "--lib", "--no-run"],
    ):
        subprocess.run(["cargo", "-q", *command], cwd=package, env=variables, check=True)

    def finds(seed: int) -> bool:
        shutil.rmtree(package / "failures", ignore_errors=True)
        seeded = variables | {"ADTFUZZ_SEED": str(seed)}
        done = subprocess.run(["cargo", "test", "--lib"], cwd=package, env=seeded, capture_output=True, check=False)
        if done.returncode != 0 and b"adtfuzz has a finding" not in done.stdout:
            raise RuntimeError(done.stdout.decode())
        return done.returncode != 0

    return sum(map(finds, range(1, seeds + 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take only every nth bug")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    tasks = list(csv.DictReader((ROOT / "bench" / "bugs" / "tasks.tsv").read_text().splitlines(), delimiter="\t"))
    for task in tasks[:: options.every]:
        print(f"{task['bug']}: {failures(task, options.seeds)} of {options.seeds}", flush=True)


if __name__ == "__main__":
    main()
