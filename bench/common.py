"""What the benchmarks share: building adtfuzz, running it, and timing other programs."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ADTFUZZ = ROOT / "target" / "release" / "adtfuzz"


def build_adtfuzz() -> None:
    subprocess.run(["cargo", "build", "-q", "--release", "--target-dir", "target"], cwd=ROOT, check=True)


def adtfuzz(*arguments: object, corpus: Path | None = None) -> dict[str, Any]:
    """Run a command that takes --json, from an empty corpus unless one is given."""
    with tempfile.TemporaryDirectory() as empty:
        command = [ADTFUZZ, *arguments, "--json", "--corpus", corpus or empty]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode == 2:
        raise RuntimeError(done.stderr)
    summary: dict[str, Any] = json.loads(done.stdout)
    return summary


def timed(command: list[str], environment: dict[str, str] | None = None) -> tuple[str, float]:
    """A program's standard error, and its CPU seconds."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as log:
        child = subprocess.Popen(command, cwd=folder, stderr=log, env=os.environ | (environment or {}))
        usage = os.wait4(child.pid, 0)[2]
        log.seek(0)
        return log.read(), usage.ru_utime + usage.ru_stime
