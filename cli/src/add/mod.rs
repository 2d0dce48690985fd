//! Puts adtfuzz into the user's own project: a [`test`](mod@test), a [`fuzz`] target, and the files for
//! [`clusterfuzz`]. Each can be run again, which renews the copy of our sources, and each puts
//! everything back if it fails.

pub mod clusterfuzz;
pub mod fuzz;
pub mod test;

use std::path::{Path, PathBuf};

use adtfuzz_engine::target::Adapter;
use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, InlineTable, Value};

use crate::adapter;
use crate::edit::table;
use crate::init::manifest::relative;
use crate::progress::say;

/// The crate of ours that tests and fuzz targets depend on.
const TARGET_CRATE: &str = "adtfuzz-target";

/// An adapter that builds and fits its spec.
pub struct Adapted {
    /// The canonical folder that the user named, which holds what is saved.
    folder: PathBuf,
    /// Its bindings may be in another crate, whose private types they reach.
    adapter: Adapter,
}

impl Adapted {
    pub fn load(folder: &Path) -> Result<Adapted> {
        let adapter = adapter::load(&adapter::build(folder)?)?.adapter;
        Ok(Adapted { folder: folder.canonicalize()?, adapter })
    }

    /// The folder of the crate that has the bindings.
    fn home(&self) -> Result<PathBuf> {
        self.adapter.folder.canonicalize().context("cannot find the adapter's crate")
    }

    /// The macros' option that leads from the crate in `from` to what is saved, if it is needed.
    fn folder_option(&self, from: &Path) -> Result<String> {
        let is_usual = self.folder == self.home()?;
        Ok(if is_usual { String::new() } else { format!(", folder = {:?}", relative(from, &self.folder)) })
    }
}

/// Makes the manifest in the folder `from` depend on the crate in `to`, unless it names that already.
fn depend(
    manifest: &mut DocumentMut,
    (heading, name): (&str, &str),
    (from, to): (&Path, &Path),
    feature: Option<&str>,
) -> Result<()> {
    let mut entry = InlineTable::from_iter([("path", relative(from, to))]);
    entry.extend(feature.map(|feature| ("features", Value::from(Array::from_iter([feature])))));
    table(manifest, &[heading])?.entry(name).or_insert(entry.into());
    Ok(())
}

/// A path as the user would type it.
fn shown(path: &Path) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize());
    here.map_or_else(|_| path.display().to_string(), |here| relative(&here, path))
}

fn say_next(words: &[&str]) -> Result<()> {
    say(format_args!("next: {}", shlex::try_join(words.iter().copied())?));
    Ok(())
}

fn say_sources(copy: &Path) {
    let shared = copy.parent().unwrap_or(copy);
    say(format_args!("  adtfuzz's sources are in {}; commit that too", shown(shared)));
}
