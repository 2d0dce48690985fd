#!/usr/bin/env python3
"""CPU seconds to the first hit of 40 real bugs: adtfuzz, and a hand-written harness under libFuzzer and proptest.

Everything is built first and then timed. Writes bugs.md, bugs.json and bugs.svg into the output folder.
"""

import argparse
import csv
import functools
import json
import multiprocessing
import statistics
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from common import ROOT, adtfuzz, build_adtfuzz
from subjects import PEERS, WORK, adapter_library, peers

CAP = 20
# Those that take the better peer over a second.
HARD = """roaring-remove-smallest-run roaring-run-nth roaring-run-iter-ends-cross roaring-run-nth-large
    im-ordmap-remove-overflow im-vector-get-wrong im-vector-append-unwrap ropey-eq-multibyte""".split()  # noqa: SIM905

Task = dict[str, str]
Hit = dict[str, Any]


def read_tasks(folder: str) -> dict[str, Task]:
    rows = csv.DictReader((ROOT / "bench" / folder / "tasks.tsv").read_text().splitlines(), delimiter="\t")
    return {row["bug"]: row for row in sorted(rows, key=lambda row: row["bug"])}


def libraries(task: Task) -> list[Path]:
    """The buggy version's, and the fixed one's if there is one. That may be `fork@version`."""
    releases = [task[which] for which in ("version", "fixed") if task[which]]
    pins = ['package = "{}", version = "={}"'.format(*f"{task['crate']}@{release}".split("@")[-2:]) for release in releases]
    return [adapter_library(task["adapter"], release, task["crate"], pin) for release, pin in zip(releases, pins, strict=True)]


def is_the_bug(task: Task, finding: Hit) -> bool:
    """It shows the bug's symptom, and its case passes on the fixed version."""
    wanted = [(task["kinds"], finding["kind"]), (task["operations"], finding["operation"])]
    return (
        all(allowed == "*" or seen in allowed.split(",") for allowed, seen in wanted)
        and (finding["kind"] != "panic" or (task["place"] or "") in Path(finding["case"]).read_text())
        and all(adtfuzz("replay", fixed, finding["case"])["verdict"] == "pass" for fixed in libraries(task)[1:])
    )


def our_hit(task: Task, seed: int, cap: int) -> Hit:
    """If another bug comes first, run again past it; minimizing the others then counts as our time."""
    for flags in ([], ["--keep-going"]):
        with tempfile.TemporaryDirectory() as folder:
            options = ["--seed", seed, "--time", cap, f"--skip={task['skip'] or ''}", *flags]
            findings = adtfuzz("run", libraries(task)[0], *options, corpus=Path(folder))["findings"]
            for finding in findings:
                if finding["cpu_seconds"] < cap and is_the_bug(task, finding):
                    lines = Path(finding["case"]).read_text().splitlines()[2:-1]
                    return {**finding, "case": " ".join(line for line in lines if not line.startswith("//"))}
            if not findings:
                break
    return {"cpu_seconds": cap}


@functools.cache
def peer_binary(subject: str, version: str, engine: str) -> Path:
    return peers.build(subject, version, engine)


def peer_hit(task: Task, engine: str, seed: int, cap: int) -> Hit:
    """Any failure counts for a peer."""
    binary, out = peer_binary(task["subject"], task["version"], engine), WORK / "runs" / f"{task['bug']}-{engine}"
    found, cpu_seconds, *_ = peers.run(binary, task["skip"] or "", seed, cap, out)
    return {"cpu_seconds": min(float(str(cpu_seconds)), cap) if found else cap}


def measure(task: Task, tool: str, seeds: int, cap: int) -> list[Hit]:
    hits: list[Hit] = []
    for seed in range(1, seeds + 1):
        # Once most seeds have missed, the median is the cap.
        if 2 * sum(hit["cpu_seconds"] >= cap for hit in hits) > seeds:
            hits.append({"cpu_seconds": cap})
        else:
            hits.append(our_hit(task, seed, cap) if tool == "adtfuzz" else peer_hit(task, tool, seed, cap))
    print(task["bug"], tool, *(f"{hit['cpu_seconds']:.3f}" for hit in hits), file=sys.stderr)
    return hits


def median(hits: list[Hit]) -> float:
    return float(statistics.median(hit["cpu_seconds"] for hit in hits))


def table(results: dict[str, dict[str, list[Hit]]], cap: int) -> str:
    tools = list(next(iter(results.values())))
    lines = [f"| Bug | {' | '.join(tools)} | Ratio | Steps | Minimizing | Same case |", "|---|" + "--:|" * (len(tools) + 4)]
    ratios = {}
    for bug, hits in results.items():
        times = {tool: median(hits[tool]) for tool in tools}
        ratios[bug] = min((times[tool] for tool in tools[1:]), default=cap) / times["adtfuzz"]
        cells = [f"**{bug}**" if bug in HARD else bug, *(f"{t:.3f}" if t < cap else f">{cap}" for t in times.values())]
        found = [hit for hit in hits["adtfuzz"] if "case" in hit]
        columns = [("steps", "d"), ("minimize_seconds", ".2f")]
        worst = [format(max(hit[key] for hit in found), style) if found else "" for key, style in columns]
        same = max(Counter(hit["case"] for hit in found).values(), default=0)
        lines.append(f"| {' | '.join(cells + [f'{ratios[bug]:.1f}' if tools[1:] else '', *worst, str(same)])} |")
    if hard := [ratio for bug, ratio in ratios.items() if bug in HARD and tools[1:]]:
        lines.append(f"\nGeometric mean of the ratio on the hard bugs (bold): {statistics.geometric_mean(hard):.1f}")
    return "\n".join(lines) + "\n"


def plot(results: dict[str, dict[str, list[Hit]]], cap: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for tool in next(iter(results.values())):
        times = sorted(time for hits in results.values() if (time := median(hits[tool])) < cap)
        axes.step([0.0005, *times, cap], [*range(len(times) + 1), len(times)], where="post", label=tool)
    axes.set(xscale="log", xlim=(0.0005, cap), xlabel="CPU seconds (median of the seeds)", ylabel="Bugs found")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", nargs="*", help="parts of bugs' names [default: all]")
    parser.add_argument("--seeds", type=int, default=5, help="0 only builds")
    parser.add_argument("--cap", type=int, default=CAP, help="seconds, at which a miss is counted")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once; give each a core")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--out", type=Path, default=WORK)
    options = parser.parse_args()
    tasks = {bug: task for bug, task in read_tasks("bugs").items() if any(part in bug for part in options.bugs or [""])}
    peer_tasks, engines, cap = read_tasks("peers"), [] if options.no_peers else PEERS, options.cap

    build_adtfuzz()
    for bug, task in tasks.items():
        libraries(task)
        for engine in engines:
            peer_binary(peer_tasks[bug]["subject"], peer_tasks[bug]["version"], engine)
    if options.seeds == 0:
        return

    # Forked, so that the workers know what has been built.
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        tables = {"adtfuzz": tasks} | dict.fromkeys(engines, peer_tasks)
        pending = {
            bug: {tool: pool.submit(measure, rows[bug], tool, options.seeds, cap) for tool, rows in tables.items()}
            for bug in tasks
        }
    results = {bug: {tool: hits.result() for tool, hits in tools.items()} for bug, tools in pending.items()}
    (options.out / "bugs.json").write_text(json.dumps(results, indent=1))
    (options.out / "bugs.md").write_text(table(results, cap))
    print(table(results, cap))
    plot(results, cap, options.out / "bugs.svg")


if __name__ == "__main__":
    main()
