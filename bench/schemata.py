"""Draws mutants of a crate with cargo-mutants, and compiles them all into one copy of it.

Each mutated function chooses its body by the environment variable MUTANT, so that a tool is built
once, and not once for each mutant.
"""

import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SWITCH = """
#[doc(hidden)]
#[inline(always)]
pub(crate) fn chosen_mutant() -> i32 {
    use core::sync::atomic::{AtomicI32, Ordering::Relaxed};
    static CHOSEN: AtomicI32 = AtomicI32::new(-1);
    #[cold]
    fn read() -> i32 {
        unsafe extern "C" {
            fn getenv(name: *const u8) -> *const u8;
            fn atoi(text: *const u8) -> i32;
        }
        // SAFETY: the name ends in NUL, and so does what getenv gives.
        let chosen = unsafe { getenv(b"MUTANT\\0".as_ptr()).as_ref().map_or(0, |text| atoi(text)) };
        CHOSEN.store(chosen, Relaxed);
        chosen
    }
    match CHOSEN.load(Relaxed) {
        -1 => read(),
        chosen => chosen,
    }
}
"""


@dataclass(frozen=True)
class Mutant:
    """Positions count the characters of the original file."""

    number: int
    name: str
    file: str
    body: tuple[int, int]
    span: tuple[int, int]
    replacement: str


def fetch(crate: str, version: str, folder: Path) -> Path:
    """A fresh copy of a published crate, with its lints off."""
    with tempfile.TemporaryDirectory() as probe:
        manifest = f'[package]\nname = "probe"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[dependencies]\n{crate} = "={version}"\n'
        (Path(probe) / "Cargo.toml").write_text(manifest)
        metadata = json.loads(subprocess.check_output(["cargo", "metadata", "-q", "--format-version=1"], cwd=probe))
    source = next(Path(package["manifest_path"]).parent for package in metadata["packages"] if package["name"] == crate)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    with (folder / "Cargo.toml").open("a") as file:
        file.write("\n[workspace]\n")
    root = folder / "src" / "lib.rs"
    root.write_text(re.sub(r"#!\[(deny|forbid|warn)\(", "#![allow(", root.read_text()))
    return folder


def listed(folder: Path, files: list[str]) -> list[Mutant]:
    """Every mutant inside a function."""
    options = [f"--file={file}" for file in files]
    found = json.loads(subprocess.check_output(["cargo", "mutants", "--list", "--json", *options], cwd=folder))
    texts = {file: (folder / file).read_text() for file in files}

    def span(file: str, place: dict[str, Any]) -> tuple[int, int]:
        lines = texts[file].split("\n")
        start, end = (sum(len(line) + 1 for line in lines[: at["line"] - 1]) + at["column"] - 1 for at in (place["start"], place["end"]))
        return start, end

    mutants = []
    for number, mutant in enumerate((mutant for mutant in found if mutant["function"]), 1):
        file = mutant["file"]
        start, end = span(file, mutant["function"]["span"])
        # Doc comments and attributes come first, and may have braces of their own.
        signature = re.compile(r"^[ \t]*(?:[\w()]+ )*fn \w+", re.MULTILINE).search(texts[file], texts[file].rfind("\n", 0, start) + 1)
        body = (texts[file].index("{", signature.end() if signature else start), end)
        mutants.append(Mutant(number, mutant["name"], file, body, span(file, mutant["span"]), mutant["replacement"]))
    return mutants


def weave(text: str, mutants: list[Mutant]) -> tuple[str, dict[int, set[Mutant]]]:
    """The file with the mutants in it, and the mutants that an error on each line is due to."""
    by_body = defaultdict(list)
    for mutant in mutants:
        by_body[mutant.body].append(mutant)
    pieces: list[tuple[str, set[Mutant]]] = []
    done = 0
    for (start, end), group in sorted(by_body.items()):
        pieces += [(text[done:start], set()), ("{ match crate::chosen_mutant() {\n", set(group))]
        for mutant in group:
            body = text[start : mutant.span[0]] + mutant.replacement + text[mutant.span[1] : end]
            pieces.append((f"{mutant.number} => {body}\n", {mutant}))
        pieces.append((f"_ => {text[start:end]} }} }}\n", set(group)))
        done = end
    owners = dict(enumerate((owner for piece, owner in pieces for _ in range(piece.count("\n"))), 1))
    return "".join(piece for piece, _ in pieces) + text[done:], owners


def draw(folder: Path, files: list[str], count: int, seed: int) -> list[Mutant]:
    """Leave in `folder` the first `count` mutants that compile, of all in an order that `seed` gives."""
    order = listed(folder, files)
    # A function inside another cannot be woven along with it.
    order = [a for a in order if not any(a.file == b.file and b.body[0] < a.body[0] < b.body[1] for b in order)]
    random.Random(seed).shuffle(order)
    texts = {file: (folder / file).read_text() for file in files}
    with (folder / "src" / "lib.rs").open("a") as root:
        root.write(SWITCH)
    while True:
        owners = {}
        for file, text in texts.items():
            woven, owners[file] = weave(text, [mutant for mutant in order[:count] if mutant.file == file])
            (folder / file).write_text(woven)
        checked = subprocess.run(["cargo", "check", "-q", "--message-format=json"], cwd=folder, capture_output=True, text=True, check=False)
        if checked.returncode == 0:
            return sorted(order[:count], key=lambda mutant: mutant.number)
        messages = (json.loads(line).get("message") for line in checked.stdout.splitlines())
        places = [place for message in messages if message and message["level"] == "error" for place in message["spans"] if place["is_primary"]]
        broken = {mutant for place in places for mutant in owners.get(place["file_name"], {}).get(place["line_start"], set())}
        if not broken:
            raise RuntimeError(f"{folder} does not compile:\n{checked.stdout[-4000:]}{checked.stderr}")
        order = [mutant for mutant in order if mutant not in broken]
