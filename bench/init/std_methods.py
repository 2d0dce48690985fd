"""Which methods of a std collection take or give elements, read from the installed rust-docs."""

import html
import re
import subprocess
from pathlib import Path

PAGES = {
    "Vec": "vec/struct.Vec.html",
    "String": "string/struct.String.html",
    "BinaryHeap": "collections/struct.BinaryHeap.html",
    "BTreeMap": "collections/struct.BTreeMap.html",
    "BTreeSet": "collections/struct.BTreeSet.html",
    "HashMap": "collections/struct.HashMap.html",
    "HashSet": "collections/struct.HashSet.html",
    "LinkedList": "collections/struct.LinkedList.html",
    "VecDeque": "collections/struct.VecDeque.html",
}
# Elements, borrowed keys, text and its encodings, other collections and views of them.
ELEMENTS = re.compile(r"\b(T|K|V|Q|char|str|u8|u16|String|Self|Drain)\b")
# Raw pointers and uninitialised memory are not elements, and only unsafe code can use them.
MEMORY = re.compile(r"\*const|\*mut|MaybeUninit")
# These name the type, but take and give no element.
EMPTY_CONSTRUCTORS = {"new", "with_capacity", "with_hasher", "with_capacity_and_hasher"}


def element_methods(name: str) -> list[str]:
    """The stable, safe, inherent methods of `name` whose signatures mention its elements."""
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    page = Path(sysroot, "share/doc/rust/html/std", PAGES[name]).read_text()
    inherent = re.split(r'id="(?:deref-methods|trait-implementations)', page.split('id="implementations-list"')[1])[0]
    methods = set()
    for section in inherent.split('<section id="method.')[1:]:
        header = re.search(r'<h4 class="code-header">(.*?)</h4>', section, re.DOTALL)
        if header is None or 'class="stab unstable"' in section.split("</summary>")[0]:
            continue
        signature = html.unescape(re.sub(r"<[^>]*>", "", header[1]))
        method, rest = re.split(r"[<(]", signature.split("fn ", 1)[1], maxsplit=1)
        is_safe = "unsafe fn" not in signature and not MEMORY.search(rest)
        if is_safe and method not in EMPTY_CONSTRUCTORS and ELEMENTS.search(rest):
            methods.add(method)
    return sorted(methods)


def uncovered(methods: list[str], adapter: str) -> list[str]:
    """Those of `methods` that no binding in the source `adapter` calls on the type or an object."""
    bodies = re.sub(r"//.*", "", adapter.split("bindings {")[1])
    called = set(re.findall(r"(?:\b[ab]\.|\(a\)\.|\ba\.clone\(\)\.|\bSubject::|\bString::)(\w+)", bodies))
    return [method for method in methods if method not in called]
