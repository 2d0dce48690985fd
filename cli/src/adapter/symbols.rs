//! From addresses in an adapter's library to functions and lines, by its symbols and debug information.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use addr2line::gimli::{Dwarf, EndianSlice, NativeEndian};
use anyhow::{Context, Result};
use itertools::Itertools;
use object::{Object, ObjectSection, ObjectSymbol, ReadCache, ReadRef, SymbolKind};
use serde::Serialize;

/// A function of the source, with all its instantiations and inlined copies.
#[derive(Serialize)]
pub struct Function {
    pub name: String,
    /// `file:line`, or nothing without debug information.
    pub place: String,
    pub reached: bool,
    /// Whether it is the standard library's.
    pub is_std: bool,
}

pub struct Symbols<'a> {
    lines: addr2line::Context<EndianSlice<'a, NativeEndian>>,
    /// Each function's start, end and mangled name, by its start.
    functions: Vec<(u64, u64, &'a str)>,
}

/// One of the calls that an address is inside of.
struct Frame {
    name: String,
    file: String,
    line: u32,
}

/// What was added to the addresses of the library at `path`, which is `object`, when it was loaded.
pub fn load_address<'a>(path: &Path, object: &object::File<'a, impl ReadRef<'a>>) -> Result<usize> {
    const KNOWN: &str = "adtfuzz_adapter";
    let mut symbols = object.dynamic_symbols().chain(std::iter::once_with(|| object.symbols()).flatten());
    let symbol = symbols.find(|symbol| symbol.name().is_ok_and(|name| name.trim_start_matches('_') == KNOWN));
    // SAFETY: the library has been loaded for good, so this runs none of its code.
    let loaded =
        unsafe { *libloading::Library::new(std::path::absolute(path)?)?.get::<*const ()>(KNOWN.as_bytes())? };
    Ok(loaded.expose_provenance() - symbol.context("the adapter has no symbol table")?.address() as usize)
}

impl Symbols<'_> {
    pub fn read<R>(library: &File, then: impl FnOnce(&Symbols) -> R) -> Result<R> {
        let reader = ReadCache::new(library);
        let object = object::File::parse(&reader)?;
        let dwarf = Dwarf::load(|id| {
            let data = object.section_by_name(id.name()).map(|section| section.data()).transpose()?;
            anyhow::Ok(EndianSlice::new(data.unwrap_or_default(), NativeEndian))
        })?;
        let functions =
            object.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).filter_map(|symbol| {
                // Mach-O gives no sizes.
                let end = if symbol.size() == 0 { u64::MAX } else { symbol.address() + symbol.size() };
                Some((symbol.address(), end, symbol.name().ok()?))
            });
        Ok(then(&Symbols {
            lines: addr2line::Context::from_dwarf(dwarf)?,
            functions: functions.sorted().collect(),
        }))
    }

    fn function_at(&self, address: u64) -> Option<&(u64, u64, &str)> {
        let before = self.functions.partition_point(|function| function.0 <= address).checked_sub(1)?;
        Some(&self.functions[before]).filter(|function| address < function.1)
    }

    /// From the innermost inlined call outwards.
    fn frames(&self, address: u64) -> Vec<Frame> {
        let mut found = Vec::new();
        if let Ok(mut frames) = self.lines.find_frames(address).skip_all_loads() {
            while let Ok(Some(frame)) = frames.next() {
                let name = frame.function.as_ref().and_then(|function| function.demangle().ok());
                let (file, line) = frame.location.map_or((None, None), |place| (place.file, place.line));
                found.extend(name.zip(file).map(|(name, file)| Frame {
                    name: name.into_owned(),
                    file: file.to_owned(),
                    line: line.unwrap_or(0),
                }));
            }
        }
        if found.is_empty() {
            found.extend(self.function_at(address).map(|function| Frame {
                name: addr2line::demangle_auto(function.2.into(), None).into_owned(),
                file: String::new(),
                line: 0,
            }));
        }
        found
    }

    /// The functions that have code in these edges, each given with whether it was reached. Not
    /// every block has a counter, so an edge stands for the code up to the next one.
    pub fn functions(&self, mut edges: Vec<(u64, bool)>) -> Vec<Function> {
        edges.sort_unstable();
        let mut found = BTreeMap::<(String, String), (u32, bool)>::new();
        for (index, &(start, reached)) in edges.iter().enumerate() {
            let Some(function) = self.function_at(start) else { continue };
            let end = edges.get(index + 1).map_or(start + 1, |next| next.0).min(function.1);
            let rows = self.lines.find_location_range(start, end).into_iter().flatten();
            let addresses = std::iter::once(start).chain(rows.map(|row| row.0).filter(|&row| row > start));
            for frame in addresses.flat_map(|address| self.frames(address)) {
                // A closure counts with the function around it.
                if frame.name.contains("{closure") || frame.is_glue() {
                    continue;
                }
                let name = without_arguments(&frame.name);
                let entry = found.entry((frame.file, name)).or_insert((u32::MAX, false));
                *entry =
                    (entry.0.min(if frame.line == 0 { u32::MAX } else { frame.line }), entry.1 || reached);
            }
        }
        let functions = found.into_iter().sorted_by(|a, b| (&a.0.0, a.1.0).cmp(&(&b.0.0, b.1.0)));
        let function = |((file, name), (line, reached)): ((String, String), (u32, bool))| Function {
            is_std: is_std(&file, &name),
            place: if line == u32::MAX {
                short_path(&file).to_owned()
            } else {
                format!("{}:{line}", short_path(&file))
            },
            name,
            reached,
        };
        functions.map(function).collect()
    }
}

impl Frame {
    /// Whether it is in the crate that adapters depend on, wherever a copy of that stands.
    fn is_glue(&self) -> bool {
        thread_local!(static FOLDERS: RefCell<HashMap<PathBuf, bool>> = RefCell::default());
        let Some(folder) = Path::new(&self.file).parent() else {
            return self.name.contains("adtfuzz_adapter::");
        };
        let is_ours = || folder.join("abi.rs").is_file() && folder.join("watched.rs").is_file();
        FOLDERS.with_borrow_mut(|known| *known.entry(folder.to_owned()).or_insert_with(is_ours))
    }
}

fn is_std(file: &str, name: &str) -> bool {
    let by_name = ["core::", "alloc::", "std::"]
        .iter()
        .any(|known| name.trim_start_matches(['<', '&']).starts_with(known));
    file.starts_with("/rustc/")
        || file.starts_with("/rust/deps/")
        || file.contains("/rustlib/src/")
        || file.is_empty() && by_name
}

/// `push<u8>` as `push`, so that instantiations count as one.
fn without_arguments(name: &str) -> String {
    name.split_once('<')
        .filter(|(bare, _)| !bare.is_empty() && !bare.contains("::"))
        .map_or(name, |split| split.0)
        .to_owned()
}

/// A path from the folder of its crate.
fn short_path(file: &str) -> &str {
    let before = file.rfind("/src/").and_then(|src| file[..src].rfind('/'));
    before.map_or(file, |slash| &file[slash + 1..])
}

/// A sanitizer's report with names and lines for its frames, such as `#0 0x7f12  (/lib.so+0x12e4)`.
/// The frames of adtfuzz itself and of the runtime are left out.
pub fn name_frames(log: &str) -> String {
    fn frame(line: &str) -> Option<(&str, u64)> {
        let (library, rest) = line.trim_start().strip_prefix('#')?.split_once(" (")?.1.split_once("+0x")?;
        Some((library, u64::from_str_radix(rest.split_once(')')?.0, 16).ok()?))
    }
    let program = std::env::current_exe().unwrap_or_default();
    let (mut named, frames) = (BTreeMap::new(), log.lines().filter_map(frame).into_group_map());
    for (library, addresses) in frames.into_iter().filter(|(library, _)| Path::new(library) != program) {
        let name = |symbols: &Symbols| {
            for &address in &addresses {
                let frames = symbols
                    .frames(address)
                    .into_iter()
                    .filter(|frame| !frame.file.is_empty() && !frame.is_glue());
                let frames =
                    frames.enumerate().filter(|(depth, frame)| *depth == 0 || !is_std(&frame.file, ""));
                let lines = frames.map(|(_, frame)| {
                    format!(
                        "    in {} at {}:{}",
                        without_arguments(&frame.name),
                        short_path(&frame.file),
                        frame.line
                    )
                });
                named.insert((library, address), lines.collect_vec());
            }
        };
        _ = File::open(library).map(|file| Symbols::read(&file, name));
    }
    if named.values().all(Vec::is_empty) {
        return log.to_owned();
    }
    let lines = log.lines().take_while(|line| !line.starts_with("Shadow bytes"));
    let lines = lines.filter(|line| !line.trim_matches('=').is_empty());
    let rewritten = |line: &str| match frame(line) {
        Some(key) => named.get(&key).cloned().unwrap_or_default(),
        None => vec![line.to_owned()],
    };
    lines.flat_map(rewritten).join("\n")
}
