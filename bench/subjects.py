"""Builds copies of the adapters in bugs/ and of the peers' harnesses against other releases of a crate."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

from common import ROOT, adtfuzz

WORK = ROOT / "bench" / "target"
os.environ["CARGO_TARGET_DIR"] = str(WORK)
sys.path.insert(0, str(ROOT / "bench" / "peers"))
import run as peers

__all__ = ["PEERS", "WORK", "adapter_library", "peer_binary", "peers"]

PEERS = ["libfuzzer", "proptest"]


def copy(original: Path, package: Path, crate: str, dependency: str) -> None:
    """Copy a package, with `dependency` in the place of its requirement on `crate`."""
    manifest = (original / "Cargo.toml").read_text().replace("../../../core", str(ROOT / "core"))
    pin = re.search(rf'^{crate} = (?:"[^"]*"|\{{ version = "[^"]*"(.*) \}})$', manifest, re.MULTILINE)
    if pin is None:
        raise RuntimeError(f"{original} does not depend on {crate}")
    shutil.copytree(original, package, dirs_exist_ok=True)
    (package / "Cargo.toml").write_text(manifest.replace(pin[0], f"{crate} = {{ {dependency}{pin[1] or ''} }}"))


@functools.cache
def adapter_library(adapter: str, label: str, crate: str, dependency: str, flags: str = "") -> Path:
    package = WORK / "adapters" / f"{adapter}@{label}"
    copy(ROOT / "bench" / "bugs" / adapter, package, crate, dependency)
    name, manifest = re.sub(r"\W", "_", package.name), package / "Cargo.toml"
    manifest.write_text(re.sub(r'^name = ".*"', f'name = "{name}"', manifest.read_text(), count=1, flags=re.MULTILINE))
    with mock.patch.dict(os.environ, RUSTFLAGS=flags):
        adtfuzz("run", package, "--time", 0)
    return next(path for path in WORK.glob(f"*/adtfuzz/lib{name}.*") if path.suffix in (".so", ".dylib"))


def peer_binary(subject: str, label: str, crate: str, dependency: str, engine: str, flags: str) -> Path:
    """As the peers' own script builds it, but against any copy of the crate."""
    package = WORK / "packages" / f"{subject}-{label}"
    copy(ROOT / "bench" / "peers", package, crate, dependency)
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    command = ["cargo", "build", "-q", "--release", "--target", host, "--bin", engine, "--features", f"{engine},{subject}"]
    own_flags = peers.FUZZ_FLAGS if engine == "libfuzzer" else ""
    subprocess.run(command, cwd=package, env=os.environ | {"RUSTFLAGS": f"{own_flags} {flags}"}, check=True)
    return Path(shutil.copy(WORK / host / "release" / engine, package))
