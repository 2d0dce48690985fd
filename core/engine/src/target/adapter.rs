//! Reads an adapter's C table. Nothing here calls the implementation.

use std::path::{Path, PathBuf};

use adtfuzz_adapter::abi;
use anyhow::{Context, Result, anyhow, ensure};

/// An adapter, loaded or linked.
#[derive(Clone, Copy)]
pub struct Adapter {
    /// A shipped spec's name, or a path from `folder`.
    pub spec: &'static str,
    /// The folder in which it was built.
    pub folder: &'static Path,
    pub(crate) table: &'static abi::Table,
    pub(super) instances: &'static [abi::Instance],
}

impl Adapter {
    /// Loads a shared library, for good: libFuzzer keeps pointers into it.
    pub fn open(library: &Path) -> Result<Adapter> {
        let name = library.display();
        // SAFETY: the user asked for this library to be run, and it is never unloaded. Whatever
        // exports `adtfuzz_adapter` returns a table that starts with its version.
        let table = unsafe {
            let library = libloading::Library::new(std::path::absolute(library)?)
                .with_context(|| format!("cannot load {name} as an adapter"))?;
            let table = Box::leak(Box::new(library))
                .get::<extern "C" fn() -> &'static abi::Table>(b"adtfuzz_adapter");
            table.map_err(|_| {
                anyhow!(
                    "{name} is not an adapter: it does not export `adtfuzz_adapter`, which `adapter!` defines"
                )
            })?()
        };
        Adapter::from_table(table).with_context(|| format!("cannot use {name}"))
    }

    /// An adapter that is linked into this program.
    pub fn from_table(table: &'static abi::Table) -> Result<Adapter> {
        ensure!(
            table.version == abi::VERSION,
            "the adapter has table version {}, and this adtfuzz reads {}",
            table.version,
            abi::VERSION
        );
        ensure!(table.instances.len > 0, "the adapter has no instance");
        // An empty case lets the adapter set itself up before any fork, when no lock is held for good.
        (table.begin)();
        (table.end)();
        Ok(Adapter {
            spec: text(&table.spec)?,
            folder: Path::new(text(&table.folder)?),
            table,
            instances: items(&table.instances),
        })
    }

    /// Its source file.
    pub fn file(&self) -> PathBuf {
        let file = text(&self.table.file).unwrap_or_default();
        // `file!()` starts at the workspace's root, which is the folder or above it.
        let mut paths = self.folder.ancestors().map(|root| root.join(file));
        paths.find(|path| path.is_file()).unwrap_or_else(|| file.into())
    }

    /// `file:line` of the binding at `index`, or of the whole adapter if its source is not there.
    pub fn place(&self, index: usize) -> String {
        if let Some(place) = self.c_program().and_then(|program| program.place(index)) {
            return place;
        }
        let (path, start) = (self.file(), self.table.line as usize);
        let source = std::fs::read_to_string(&path).unwrap_or_default();
        let mut lines = (1..)
            .zip(source.lines())
            .skip(start)
            .skip_while(|(_, line)| !line.trim_start().starts_with("bindings"));
        let mut names = items(&self.instances[0].bindings)
            .iter()
            .take(index + 1)
            .map(|binding| text(&binding.name).unwrap_or_default());
        let starts = |line: &str, name: &str| {
            line.trim_start().strip_prefix(name).is_some_and(|rest| rest.starts_with('('))
        };
        let line = names.try_fold(start, |_, name| Some(lines.find(|(_, line)| starts(line, name))?.0));
        let here = std::env::current_dir().unwrap_or_default();
        format!("{}:{}", path.strip_prefix(here).unwrap_or(&path).display(), line.unwrap_or(start))
    }
}

pub(super) fn items<T>(slice: &'static abi::Slice<T>) -> &'static [T] {
    // SAFETY: in a table of our version, a slice's items live as long as the process.
    if slice.len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(slice.start, slice.len) } }
}

pub(super) fn text(slice: &'static abi::Slice<u8>) -> Result<&'static str> {
    std::str::from_utf8(items(slice)).context("the adapter's table holds text that is not UTF-8")
}
