#!/usr/bin/env python3
"""Drafts a spec for each type of drafts.tsv, runs it unedited, and prints a table.

A row with a second version runs against that version.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import ADTFUZZ, ROOT, adtfuzz, build_adtfuzz

os.environ.setdefault("CARGO_TARGET_DIR", str(ROOT / "bench" / "target"))


def measure(row: dict[str, str], seconds: float) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder, other = Path(scratch) / row["name"], row["against"]
        command = [str(ADTFUZZ), "init", row["type"], "--dep", f"{row['crate']}@={row['version']}", "--dir", str(folder)]
        command += ["--against-dep", f"{row['crate']}@={other}"] if other else []
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        against = ["--against", folder / "against"] if other else []
        summary = adtfuzz("run", folder, *against, "--seed", 1, "--time", seconds)
    drafted, left_out = re.findall(r"drafted (\d+)", printed)[0], printed.count("left out `")
    found = [f"{it['kind']} in `{it['operation']}`, {it['calls']} calls" for it in summary["findings"]]
    versions = f"{row['version']} against {other}" if other else row["version"]
    return f"| `{row['type']}` | {versions} | {drafted} | {left_out} | {'; '.join(found) or summary['verdict']} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="rows of drafts.tsv [default: all]")
    parser.add_argument("--time", type=float, default=5)
    options = parser.parse_args()
    build_adtfuzz()
    print("| Type | Version | Operations | Methods left out | `run` |\n|---|---|--:|--:|---|")
    with Path(__file__).with_suffix(".tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t", restval=""):
            if row["name"] in (options.names or [row["name"]]):
                print(measure(row, options.time), flush=True)


if __name__ == "__main__":
    main()
