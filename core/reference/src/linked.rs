//! References that are compiled into a program, for where neither rustc nor the spec's files are
//! at hand when it runs.

use std::cell::RefCell;
use std::path::{Component, Path};

use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::{Error, Source};
use anyhow::Result;

use crate::abi::Table;

/// A spec and its reference, as [`source`] declares them.
pub struct Linked {
    spec: &'static str,
    /// The path and the text of each of its files that does not ship with adtfuzz.
    files: &'static [(&'static str, &'static str)],
    table: &'static Table,
}

/// The source of `fn linked() -> Vec<Linked>` for these specs, each a shipped name or a path, and
/// the paths of the files that went into it. It needs `Linked` in scope.
pub fn source(specs: &[String]) -> Result<(String, Vec<String>)> {
    let (mut modules, mut entries, mut paths) = (String::new(), String::new(), Vec::new());
    for (index, name) in specs.iter().enumerate() {
        let name =
            if is_path(name) { std::path::absolute(name)?.display().to_string() } else { name.clone() };
        let files = RefCell::new(Vec::new());
        let spec = adtfuzz_spec::load_with(&name, &|path| {
            let note = |source: &Source| files.borrow_mut().push((source.name.clone(), source.text.clone()));
            Source::read(path).inspect(note)
        })?;
        let files = files.into_inner();
        modules += &format!("#[allow(warnings)]\nmod spec{index} {{\n{}}}\n", crate::generate(&spec));
        entries += &format!(
            "unsafe {{ Linked::new({name:?}, &{files:?}, (&raw const spec{index}::TABLE).cast()) }},\n"
        );
        paths.extend(files.into_iter().map(|file| file.0));
    }
    Ok((format!("{modules}fn linked() -> Vec<Linked> {{ vec![{entries}] }}\n"), paths))
}

fn is_path(spec: &str) -> bool {
    spec.contains(['.', '/'])
}

/// A path's parts from the last to the first, with each `..` taken.
fn parts_backwards(path: &Path) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = parts.pop() } else { parts.push(part) }
    }
    parts.reverse();
    parts
}

impl Linked {
    /// # Safety
    /// `table` is the `TABLE` that was generated from the spec which `spec` and `files` make.
    pub unsafe fn new(
        spec: &'static str,
        files: &'static [(&'static str, &'static str)],
        table: *const Table,
    ) -> Linked {
        // SAFETY: a generated table is a static, of the same layout.
        Linked { spec, files, table: unsafe { &*table } }
    }

    /// The one that an adapter in `folder` means by `spec`. Links may lead to one file by two
    /// paths, so of those with its name, the one whose path ends most like it is taken.
    pub fn find<'a>(all: &'a [Linked], spec: &str, folder: &Path) -> Option<&'a Linked> {
        if !is_path(spec) {
            return all.iter().find(|linked| linked.spec == spec);
        }
        let wanted = folder.join(spec);
        let shared = |linked: &&Linked| {
            let pairs = parts_backwards(Path::new(linked.spec)).into_iter().zip(parts_backwards(&wanted));
            pairs.take_while(|(a, b)| a == b).count()
        };
        all.iter().filter(|linked| is_path(linked.spec) && shared(linked) > 0).max_by_key(shared)
    }

    /// Its spec and its reference.
    pub fn load(&self) -> Result<(Spec, &'static Table)> {
        let spec = adtfuzz_spec::load_with(self.spec, &|path| {
            let file = self.files.iter().find(|file| Path::new(file.0) == path);
            let (name, text) = file.ok_or_else(|| Error::new("a spec's file is not linked"))?;
            Ok(Source { name: (*name).to_owned(), text: (*text).to_owned() })
        })?;
        Ok((spec, self.table))
    }
}
