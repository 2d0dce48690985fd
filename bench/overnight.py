#!/usr/bin/env python3
"""What a long run depends on: each bug once, nothing lost to a kill, flat memory, steady speed, jobs and replays.

Each check prints its figures, and the exit status is 1 if one misses its target. Linux only: it reads /proc.
"""

import argparse
import hashlib
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from common import ADTFUZZ, ROOT, adtfuzz, build_adtfuzz

WORK = ROOT / "bench" / "target"
os.environ.setdefault("CARGO_TARGET_DIR", str(WORK))
SIX_FAULTS = ROOT / "bench" / "overnight" / "six_faults"
HEAPLESS = ROOT / "bench" / "bugs" / "heapless_deque"
CORRECT = ROOT / "adapters" / "std-btreemap"
WINDOWS = 10

Options = argparse.Namespace


def library(adapter: Path) -> Path:
    adtfuzz("run", adapter, "--time", 0)
    name = re.findall(r'^name = "(.*)"', (adapter / "Cargo.toml").read_text(), re.MULTILINE)[0].replace("-", "_")
    return next(Path(os.environ["CARGO_TARGET_DIR"]).glob(f"*/adtfuzz/lib{name}.so"))


def start(log: Path, *arguments: object) -> subprocess.Popen[bytes]:
    """A run in a process group of its own, with its JSON in a file beside its log."""
    with log.open("w") as errors, log.with_suffix(".json").open("w") as output:
        command = list(map(str, [ADTFUZZ, "run", *arguments, "--json"]))
        return subprocess.Popen(command, stdout=output, stderr=errors, start_new_session=True)


def group(leader: int) -> dict[int, int]:
    """The resident bytes of each living process in a group."""
    members = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(") ")[2].split()
        except OSError:
            continue
        if int(fields[2]) == leader and fields[0] != "Z":
            members[int(stat.parent.name)] = int(fields[21]) * os.sysconf("SC_PAGESIZE")
    return members


def findings(options: Options) -> bool:
    """One --keep-going run reports each planted or listed bug once."""
    met = True
    for adapter, wanted in [(SIX_FAULTS, 6), (HEAPLESS, 3)]:
        found = adtfuzz("run", library(adapter), "--keep-going", "--time", options.seconds or 60, "--seed", options.seed)
        print(f"{adapter.name}: {len(found['findings'])} findings, of {wanted} bugs")
        for finding in found["findings"]:
            print("  {seconds:5.1f} s  {kind:8}  {steps} steps  met {hits:6} times  {cause}".format(**finding))
        met &= len(found["findings"]) == wanted
    return met


def kills(options: Options) -> bool:
    """Runs that are killed at random moments lose no announced finding, tear no file and leave no worker."""
    adapter, chance = library(SIX_FAULTS), random.Random(options.seed)
    announced = lost = torn = left = unreadable = entries = 0
    for _ in range(0, options.runs, 10):
        with tempfile.TemporaryDirectory() as folder:
            data, log, paths = Path(folder) / "data", Path(folder) / "log", set[str]()
            # Ten runs in turn share a folder. With fewer faults in the way, they get further with the corpus.
            skipped = ["swap", *chance.sample(["insert", "remove", "reverse", "truncate", "clear"], chance.randint(2, 4))]
            for _ in range(10):
                run = start(log, adapter, "--keep-going", "--corpus", data, "--skip", ",".join(skipped))
                time.sleep(chance.uniform(0, options.seconds or 1))
                run.send_signal(signal.SIGKILL)
                run.wait()
                time.sleep(0.05)
                left += len(group(run.pid))
                paths |= set(re.findall(r"(?:test|replay \S+) (\S+/failures/\S+\.(?:rs|case))\s", log.read_text()))
                lost += sum(not Path(path).is_file() for path in paths)
            plans = list(data.glob("corpus/[!.]*"))
            torn += sum(hashlib.sha1(plan.read_bytes()).hexdigest() != plan.name for plan in plans)
            cases = [path for path in paths if path.endswith(".case")]
            command = list(map(str, [ADTFUZZ, "replay", adapter, data, "--skip", ",".join(skipped), "--corpus", folder]))
            replay = subprocess.run(command, capture_output=True, text=True, check=False)
            # Runs that were all killed before they saved anything leave nothing to replay.
            if replay.returncode not in (0, 1) and (plans or list(data.glob("*/*.case"))):
                print(replay.stdout, replay.stderr)
                unreadable += 1
            lost += sum(f"{case} fails" not in replay.stderr for case in cases)
            announced, entries = announced + len(cases), entries + len(plans)
    print(f"{options.runs} kills: {announced} findings announced, {lost} lost; {entries} corpus entries, {torn} torn;")
    print(f"{unreadable} folders that do not replay whole; {left} workers left")
    return announced > 0 and entries > 0 and lost + torn + left + unreadable == 0


def endurance(options: Options) -> bool:
    """Memory, as /proc has it, and calls per CPU second over a long run."""
    adapter, seconds = library(options.adapter), options.seconds or 1800
    with tempfile.TemporaryDirectory() as folder:
        log, memory = Path(folder) / "log", list[tuple[float, int, int]]()
        arguments = ["--time", seconds, "--seed", options.seed, "--corpus", folder, "--html", WORK / "endurance.html"]
        run, started = start(log, adapter, "--keep-going", *arguments), time.monotonic()
        while run.poll() is None:
            members = group(run.pid)
            own = members.pop(run.pid, 0)
            memory.append((time.monotonic() - started, max(members.values(), default=0), own))
            time.sleep(min(1, seconds / 200))
        summary = json.loads(log.with_suffix(".json").read_text())
    timeline, speeds, workers = summary["timeline"], [], []
    marks = [min(timeline, key=lambda at: abs(at["seconds"] - seconds * part / WINDOWS)) for part in range(WINDOWS + 1)]
    print("| Until (s) | M calls per CPU second | Worker (MB) | Main process (MB) | Edges |\n|--:|--:|--:|--:|--:|")
    for before, after in pairwise(marks):
        within = [sample for sample in memory if before["seconds"] <= sample[0] <= after["seconds"]]
        speeds.append((after["calls"] - before["calls"]) / (after["cpu_seconds"] - before["cpu_seconds"]) / 1e6)
        workers.append(max(sample[1] for sample in within) / 1e6)
        main = max(sample[2] for sample in within) / 1e6
        print(f"| {after['seconds']:.0f} | {speeds[-1]:.2f} | {workers[-1]:.0f} | {main:.0f} | {after['edges']} |")
    drift = statistics.mean(speeds[-3:]) / statistics.mean(speeds[1:4])
    growth = max(workers[WINDOWS // 2 :]) - max(workers[: WINDOWS // 2])
    print(f"{summary['verdict']}; late speed is {drift:.2f} of early; the second half adds {growth:.0f} MB")
    return max(workers) < 500 and growth < 50 and drift > 0.85


def jobs(options: Options) -> bool:
    """Calls with two jobs, over those with one."""
    adapter, seconds = library(options.adapter), options.seconds or 10
    one, two = (adtfuzz("run", adapter, "--time", seconds, "--seed", options.seed, "--jobs", n)["calls"] for n in (1, 2))
    print(f"calls in {seconds} s: {one / 1e6:.0f} M with one job, {two / 1e6:.0f} M with two: {two / one:.2f}x")
    return bool(two >= 1.8 * one)


def replay(options: Options) -> bool:
    """The whole command's time, for folders of cases of ten calls."""
    adapter, chance, times = library(CORRECT), random.Random(options.seed), []
    with tempfile.TemporaryDirectory() as folder:
        for written, count in [(0, 10_000), (10_000, 100_000)]:
            for number in range(written, count):
                calls = [chance.choice(["insert({}, 1)", "remove({})", "get({})"]) for _ in range(9)]
                steps = "".join(f"a.{call.format(chance.randrange(16))};\n" for call in calls)
                Path(folder, f"{number}.case").write_text(f"adtfuzz case 1\nspec ordered-map\na = new();\n{steps}end\n")
            runs = []
            for _ in range(3):
                started = time.monotonic()
                summary = adtfuzz("replay", adapter, folder)
                runs.append(time.monotonic() - started)
                if summary["verdict"] != "pass" or summary["cases"] < count:
                    raise RuntimeError(summary)
            times.append(statistics.median(runs))
            print(f"{count} cases: {times[-1]:.2f} s")
    return times[0] < 1 and times[1] <= 10 * times[0]


def main() -> None:
    checks: list[Callable[[Options], bool]] = [findings, kills, endurance, jobs, replay]
    by_name = {check.__name__: check for check in checks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="+", choices=by_name)
    parser.add_argument("--seconds", type=float, help="of each run [default: 60, up to 1, 1800 and 10]")
    parser.add_argument("--runs", type=int, default=200, help="for kills")
    parser.add_argument("--adapter", type=Path, default=CORRECT, help="for endurance and jobs")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    build_adtfuzz()
    missed = [name for name in options.checks if not by_name[name](options)]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
