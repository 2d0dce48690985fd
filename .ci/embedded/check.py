#!/usr/bin/env python3
"""Runs a user's test and fuzz target on planted faults.

The parts are `test`, `fuzz` (needs cargo-fuzz), `bolero` (needs cargo-bolero) and `static`, which
runs natively the code that is compiled for Miri (needs strace). The default is the first two.
"""

import re
import shutil
import sys

from project import ADAPTER, ADTFUZZ, PROJECT, WORK, Ran, check, create, forget_findings, passed, run, scratch

STALE = 'adtfuzz case 1\nspec "deque"\na = new();\na.push_back(1);\na.rotate_left(1);\nend\n'


def cargo_test(fails: bool = False, **variables: object) -> Ran:
    defaults = {"ADTFUZZ_SEED": 1, "ADTFUZZ_TIME": 20 if fails else 0.3}
    return run("cargo", "test", "--lib", "--", "--show-output", fails=fails, cwd=ADAPTER, env=defaults | variables)


def mark_known(fault: str) -> None:
    run(ADTFUZZ, "known", "ring", *(ADAPTER / "failures").glob("*.case"), env={"FAULT": fault})


def test() -> None:
    cargo_test().expect("searched", "1 passed")
    for fault, headline in [("grow", "panics in push_"), ("segfault", "crashes in remove"), ("swap", "disagrees")]:
        forget_findings()
        cargo_test(fails=True, FAULT=fault).expect(headline, "ADTFUZZ_SEED=1")
        cargo_test(fails=True, FAULT=fault, ADTFUZZ_TIME=0).expect(headline, "replaying")
        check(len(list((ADAPTER / "failures").glob("*.case"))) == 1, "a finding is saved once")
    cargo_test().expect("replayed 1 file(s)")
    passed("the test finds, saves and replays faults, and passes without them")

    mark_known("swap")
    cargo_test(FAULT="swap")
    cargo_test(fails=True, FAULT="swap,grow").expect("panics in push_")
    cargo_test().expect("no longer fails")
    passed("a known finding neither fails it nor hides another")

    forget_findings()
    cargo_test(fails=True, ADTFUZZ_TIME=0).expect("inconclusive")
    cargo_test(fails=True, ADTFUZZ_TIME=0.1, ADTFUZZ_SKIP="push_back,push_front").expect("inconclusive")
    cargo_test(fails=True, ADTFUZZ_TIME="soon").expect("ADTFUZZ_TIME cannot be `soon`")
    run(ADTFUZZ, "run", "ring", "--time", 0.5)
    check(re.search(r"replayed [1-9]\d+ file", cargo_test().log), "it replays the CLI's corpus")
    (ADAPTER / "corpus" / "stale.case").write_text(STALE)
    cargo_test(fails=True, ADTFUZZ_TIME=0.1).expect("inconclusive", "rotate_left")
    passed("it shares the CLI's corpus, and gives no pass for what it has not tested")


def cargo_fuzz(command: str, *arguments: object, fault: str = "", fails: bool = False) -> Ran:
    return run("cargo", "fuzz", command, "-s", "none", "ring", *arguments, fails=fails, env={"FAULT": fault})


def last_path(ran: Ran, name: str) -> str:
    return str(re.findall(rf"\S*artifacts/ring/{name}-\S+", ran.log)[-1])


def fuzz() -> None:
    searched = cargo_fuzz("run", "--", "-seed=1", "-runs=10000").expect("calls checked")
    counters = max(map(int, re.findall(r"(\d+) \[0x", searched.log)))
    check(counters < 20_000, f"{counters} counters are too many for the adapter alone")
    corpus = PROJECT / "fuzz" / "corpus" / "ring"
    before = len(list(corpus.iterdir()))
    cargo_fuzz("cmin")
    check(0 < len(list(corpus.iterdir())) < before, "cmin keeps a part of the corpus")
    cargo_fuzz("fmt", max(corpus.iterdir(), key=lambda path: path.stat().st_size)).expect("adtfuzz case 1", "new()")
    run(ADTFUZZ, "replay", "ring", corpus)
    passed(f"run, cmin and fmt; {counters} counters")

    for fault, call in [("grow", "push_"), ("segfault", "remove(4)"), ("hang", "remove(3)"), ("swap", "swap(")]:
        forget_findings()
        limits = ["-timeout=1" if fault == "hang" else "-timeout=25", "-max_total_time=60"]
        crashed = cargo_fuzz("run", "--", "-seed=1", *limits, fault=fault, fails=True)
        case = scratch() / "logged.case"
        case.write_text(crashed.case())
        check(call in crashed.case() and crashed.case().count(";") < 9, f"not minimal:\n{crashed.case()}")
        run(ADTFUZZ, "replay", "ring", case, "--corpus", scratch(), fails=True, env={"FAULT": fault})
        cargo_fuzz("run", case)
        if fault != "hang":
            smaller = last_path(cargo_fuzz("tmin", last_path(crashed, "crash"), fault=fault), "minimized-from")
            size = (PROJECT / smaller).stat().st_size
            check(size < 200 and call in cargo_fuzz("run", smaller, fault=fault, fails=True).case(), "tmin keeps it")
        passed(f"{fault}: the log has the minimized case, {crashed.seconds:.1f} s after the start")

    mark_known("swap")
    cargo_fuzz("run", "--", "-seed=1", "-runs=10000", fault="swap")
    crashed = cargo_fuzz("run", "--", "-seed=1", "-max_total_time=60", fault="swap,grow", fails=True)
    cargo_fuzz("run", last_path(crashed, "crash"), fault="swap,grow", fails=True).expect("panics in push_")
    (stale := scratch() / "stale.case").write_text(STALE)
    cargo_fuzz("run", stale, fails=True).expect("inconclusive", "rotate_left")
    passed("a known finding neither stops the target nor hides another")


def bolero() -> None:
    command = ["cargo", "bolero", "test", "matches_its_spec", "--sanitizer", "NONE", "--target-dir", WORK / "bolero"]
    run(*command, "--runs", 10000, cwd=ADAPTER).expect("calls checked")
    check(any((ADAPTER / "corpus").iterdir()), "bolero adds to the CLI's corpus")
    run(*command, "-T", "60s", cwd=ADAPTER, fails=True, env={"FAULT": "truncate"}).expect("too long").case()
    cargo_test(fails=True, FAULT="truncate", ADTFUZZ_TIME=0).expect("panics in truncate")
    passed("the same test runs under cargo bolero")


def static() -> None:
    cargo_test(fails=True, FAULT="swap")
    trace = scratch() / "calls"
    runner = f"target.'cfg(unix)'.runner=['strace', '-fo', '{trace}']"
    command = ["cargo", "test", "--lib", "--target-dir", WORK / "static", "--config", runner, "--", "--ignored"]
    variables = {"RUSTFLAGS": "--cfg miri", "ADTFUZZ_SPECS": "deque"}
    run(*command, cwd=ADAPTER, env=variables).expect("1 passed")
    run(*command, cwd=ADAPTER, env=variables | {"FAULT": "swap"}, fails=True).expect("disagrees with deque")
    calls = trace.read_text()
    forks = [line for line in calls.splitlines() if re.search(r"(clone3?|fork)\(", line) and "THREAD" not in line]
    check(calls.count("execve(") == 1 and not forks and "MAP_SHARED" not in calls, "it is one plain process")
    passed("a case replays with everything linked statically")


def main() -> None:
    parts = {part.__name__: part for part in (test, fuzz, bolero, static)}
    chosen = [parts[name] for name in sys.argv[1:] or ["test", "fuzz"]]
    create()
    for part in chosen:
        forget_findings()
        part()
    shutil.rmtree(WORK / "scratch", ignore_errors=True)


if __name__ == "__main__":
    main()
