#!/usr/bin/env python3
"""Builds a user's project as OSS-Fuzz does, less the container, and drives it with ClusterFuzz's engine.

Needs cargo-fuzz, clang with its runtimes, llvm-symbolizer, jq and zip, and from PyPI
`clusterfuzz 'protobuf<3.21' 'setuptools<80'`.
"""

import importlib
import os
import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

from project import ADAPTER, ADTFUZZ, PROJECT, WORK, Ran, check, create, passed, run, scratch

REPORTED = ["pop", "swap", "grow", "truncate"]
SANITIZED = ["overflow", "segfault"]
SEEDS = 3


def build() -> Path:
    """Run build.sh with the variables of OSS-Fuzz's `compile`. Gives the folder that $OUT was moved to."""
    out, flags = scratch(), "-O1 -fno-omit-frame-pointer -fsanitize=address -fsanitize=fuzzer-no-link"
    libfuzzer = run("clang", f"-print-file-name=libclang_rt.fuzzer-{os.uname().machine}.a").log.strip()
    variables = {
        "SRC": WORK,
        "OUT": out,
        "WORK": scratch(),
        "SANITIZER": "address",
        "FUZZING_ENGINE": "libfuzzer",
        "FUZZING_LANGUAGE": "rust",
        "CC": "clang",
        "CXX": "clang++",
        "CFLAGS": flags,
        "CXXFLAGS": flags,
        "RUSTFLAGS": "--cfg fuzzing -Zsanitizer=address -Cdebuginfo=1 -Cforce-frame-pointers",
        "CUSTOM_LIBFUZZER_PATH": libfuzzer,
        "CUSTOM_LIBFUZZER_STD_CXX": "stdc++",
        # The image has nightly.
        "RUSTC_BOOTSTRAP": 1,
    }
    run("bash", "-eux", PROJECT / ".clusterfuzzlite" / "build.sh", env=variables)
    return out.rename(scratch() / "moved")


def refuse_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise SystemExit(f"ClusterFuzz must stay on this machine, and tried {event}{arguments}")


class Bot:
    """ClusterFuzz's local engine and stack parser. Strategies and dictionaries, which use cloud storage, are off."""

    def __init__(self, out: Path) -> None:
        symbolizer = shutil.which("llvm-symbolizer")
        os.environ.clear()
        os.environ.update(PATH="/usr/bin:/bin", JOB_NAME="libfuzzer_asan", BUILD_DIR=str(out))
        os.environ.update(FUZZ_INPUTS_DISK=str(scratch()), ASAN_SYMBOLIZER_PATH=str(symbolizer))
        os.environ["ASAN_OPTIONS"] = "handle_abort=2:handle_segv=2:handle_sigill=2:detect_leaks=1"
        os.chdir("/")
        sys.addaudithook(refuse_network)
        fuzz = importlib.import_module("clusterfuzz.fuzz")
        self.engine, self.out, self.target = fuzz.get_engine("libFuzzer"), out, str(out / "ring")
        self.parser = importlib.import_module("clusterfuzz.stacktraces").StackParser(fuzz_target="ring")
        self.comparer = importlib.import_module("clusterfuzz._internal.crash_analysis.crash_comparer").CrashComparer
        check(fuzz.get_fuzz_targets(str(out)) == [self.target], "ClusterFuzz finds the one target")

    def fuzz(self, corpus: Path, seconds: int, *flags: str, seeded: bool = False) -> Any:
        options = self.engine.prepare(str(corpus), self.target, str(self.out))
        options.analyze_dictionary = False
        options.arguments += flags
        if not seeded:
            for seed in corpus.iterdir():
                seed.unlink()
        return self.engine.fuzz(self.target, options, str(scratch()), seconds)

    def state(self, log: str) -> str:
        crash = self.parser.parse(log)
        check(crash.crash_type, f"no crash is recognized in:\n{log[-3000:]}")
        return str(crash.crash_state)

    def reproduce(self, path: object) -> Ran:
        result = self.engine.reproduce(self.target, str(path), ["-timeout=25", "-rss_limit_mb=2560"], 120)
        return Ran(result.return_code, result.output, result.time_executed)


def states_of(bot: Bot, fault: str) -> set[str]:
    """The state of each crash, as it is found, reproduced, minimized and read back from its log."""
    states, slowest, crashes = set(), 0.0, []
    for seed in range(1, SEEDS + 1):
        crashes += bot.fuzz(scratch(), 60, f"-seed={seed}").crashes
        check(len(crashes) == seed, f"`{fault}` is not found")
        again = bot.reproduce(crashes[-1].input_path)
        states |= {bot.state(crashes[-1].stacktrace), bot.state(again.log)}
        slowest = max(slowest, again.seconds)
    largest = max((Path(crash.input_path) for crash in crashes), key=lambda path: path.stat().st_size)
    smaller, logged = scratch() / "smaller", scratch() / "logged"
    bot.engine.minimize_testcase(bot.target, [], str(largest), str(smaller), 120)
    logged.write_text(again.case())
    states |= {bot.state(bot.reproduce(path).log) for path in (smaller, logged)}
    sizes = largest.stat().st_size, smaller.stat().st_size
    check(sizes[1] < min(sizes[0], 200), f"`{fault}` is minimized from {sizes[0]} to {sizes[1]} bytes")
    check(slowest < 12, f"an input with `{fault}` takes {slowest} s")
    passed(f"{fault}: {sizes[0]} to {sizes[1]} bytes, reported within {slowest:.1f} s, as {states}")
    return states


def drive(bot: Bot) -> None:
    os.environ["FAULT"] = "segfault"
    run(bot.target, "-runs=4", cwd=Path("/")).expect("Done")
    corpus, pruned = scratch(), scratch()
    result = bot.fuzz(corpus, 3, seeded=True)
    check(not result.crashes and result.stats["new_units_added"] > 0, f"past a known crash:\n{result.logs[-3000:]}")
    # ClusterFuzz keeps 100 s of the time for ending.
    check(not bot.fuzz(scratch(), 102, "-fork=2").crashes, "fork mode finds no crash either")
    bot.engine.minimize_corpus(bot.target, [], [str(corpus)], str(pruned), str(scratch()), 120)
    counts = [len(list(folder.iterdir())) for folder in (corpus, pruned)]
    check(0 < counts[1] < counts[0], f"pruning leaves {counts[1]} of {counts[0]}")
    passed(f"it fuzzes past a known crash, and prunes {counts[0]} inputs to {counts[1]}")

    shutil.rmtree(bot.out / "ring_known")
    found: dict[str, set[str]] = {}
    for fault in REPORTED + SANITIZED:
        os.environ["FAULT"] = fault
        states = states_of(bot, fault)
        state = min(states)
        if fault in REPORTED:
            check(len(states) == 1, f"`{fault}` has several states")
        else:
            # A sanitizer's stack names the element type.
            check(all(bot.comparer(state, other).is_similar() for other in states), f"`{fault}` is not one group")
        for other, known in found.items():
            check(known.isdisjoint(states), f"`{fault}` shares a state with `{other}`")
            is_grouped = other in REPORTED and bot.comparer(min(known), state).is_similar()
            check(not is_grouped, f"`{fault}` would be grouped with `{other}`")
        found[fault] = states
    passed("no two bugs share a state, and each bug's states are one group")


def main() -> None:
    create()
    run(ADTFUZZ, "run", "ring", "--time", 0.3)
    run(ADTFUZZ, "run", "ring", "--time", 60, fails=True, env={"FAULT": "segfault"})
    run(ADTFUZZ, "known", "ring", *(ADAPTER / "failures").glob("*.case"), env={"FAULT": "segfault"})
    out = build()
    with zipfile.ZipFile(out / "ring_seed_corpus.zip") as seeds:
        check(seeds.namelist(), "the corpus is among the seeds")
    away = PROJECT.rename(scratch() / "away")
    try:
        drive(Bot(out))
    finally:
        away.rename(PROJECT)
    shutil.rmtree(WORK / "scratch")


if __name__ == "__main__":
    main()
