"""A user's repository, set up by adtfuzz's commands, and the means to run things in it."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ADTFUZZ = ROOT / "target" / "debug" / "adtfuzz"
# Kept from run to run, so that only what has changed is compiled again.
WORK = ROOT / "target" / "embedded"
PROJECT = WORK / "planted"
ADAPTER = PROJECT / "ring"


@dataclass
class Ran:
    status: int
    log: str
    seconds: float

    def expect(self, *texts: str) -> "Ran":
        for text in texts:
            check(text in self.log, f"`{text}` is not in:\n{self.log[-6000:]}")
        return self

    def case(self) -> str:
        """The last case in the log."""
        self.expect("\nadtfuzz case 1\n")
        start = self.log.rindex("\nadtfuzz case 1\n") + 1
        return self.log[start : self.log.index("\nend\n", start)] + "\nend\n"


def check(holds: object, problem: str) -> None:
    if not holds:
        raise SystemExit(f"failed: {problem}")


def passed(what: str) -> None:
    print(f"ok: {what}", flush=True)


def run(*words: object, fails: bool = False, cwd: Path = PROJECT, env: Mapping[str, object] | None = None) -> Ran:
    """Run a command, which must succeed unless it `fails`."""
    shared = {"ADTFUZZ_BUILD_DIR": WORK / "engine", "CARGO_TARGET_DIR": WORK / "builds", "RUST_BACKTRACE": 0}
    variables = {name: str(value) for name, value in {**os.environ, **shared, **(env or {})}.items()}
    command, started = list(map(str, words)), time.monotonic()
    done = subprocess.run(
        command, cwd=cwd, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    log = done.stdout.decode(errors="replace")
    check((done.returncode != 0) == fails, f"{command} with {env} gave {done.returncode}:\n{log[-6000:]}")
    return Ran(done.returncode, log, time.monotonic() - started)


def forget_findings() -> None:
    saved = [ADAPTER / name for name in ("corpus", "crashes", "failures", "known", "unconfirmed")]
    for folder in [*saved, PROJECT / "fuzz" / "corpus", PROJECT / "fuzz" / "artifacts"]:
        shutil.rmtree(folder, ignore_errors=True)


def create() -> None:
    """Set the project up afresh, and leave in PROJECT only what a teammate's clone would have."""
    subprocess.run(["cargo", "build", "-q", "-p", "adtfuzz", "--target-dir", "target"], cwd=ROOT, check=True)
    old = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in PROJECT.rglob("*") if path.is_file()}
    shutil.rmtree(PROJECT, ignore_errors=True)
    shutil.copytree(Path(__file__).parent / "planted", PROJECT)
    run("git", "init", "-q")
    run(ADTFUZZ, "init", "deque", "planted::Ring<T>", "--dir", "ring")
    for addition in (["test", "ring"], ["fuzz", "ring"], ["clusterfuzzlite"]):
        run(ADTFUZZ, "add", *addition)
    run("git", "add", "--all")
    run("git", "clean", "-qdxf")
    run("git", "grep", "--fixed-strings", ROOT, fails=True)
    for path, (content, modified) in old.items():
        if path.is_file() and path.read_bytes() == content:
            os.utime(path, ns=(modified, modified))
    # Cargo goes by the times of folders too.
    for folder in (PROJECT / ".adtfuzz").glob("**/"):
        newest = max(path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file())
        os.utime(folder, ns=(newest, newest))


def scratch() -> Path:
    (WORK / "scratch").mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=WORK / "scratch"))
