//! The folders in which runs keep what they find, and the files in them.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// How the name of a file starts until it is whole.
pub const PARTIAL: &str = ".partial";
/// Files in a folder of inputs that are not inputs.
const SOURCES: [&str; 12] = ["rs", "c", "cc", "cpp", "h", "toml", "lock", "md", "adt", "html", "xml", "json"];

/// All that is saved for one adapter. No folder need exist.
#[derive(Debug, Clone)]
pub struct Folders(pub PathBuf);

impl Folders {
    /// Plans that reached new code, and cases written by hand.
    pub fn corpus(&self) -> PathBuf {
        self.0.join("corpus")
    }

    /// A case and a test for each finding.
    pub fn failures(&self) -> PathBuf {
        self.0.join("failures")
    }

    /// A case for each finding that is not to fail a run.
    pub fn known(&self) -> PathBuf {
        self.0.join("known")
    }

    /// Crashes, hangs and leaks that no replay met.
    pub fn unconfirmed(&self) -> PathBuf {
        self.0.join("unconfirmed")
    }
}

/// The inputs at or below `path`, in order. In a folder, those are all but sources, reports, hidden
/// files and build folders.
pub fn inputs_in(path: &Path) -> Result<Vec<PathBuf>> {
    let visible = |entry: &walkdir::DirEntry| {
        let is_build = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_build())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(visible) {
        let entry = entry.map_err(|error| {
            error.into_io_error().unwrap_or_else(|| std::io::Error::other("its links form a loop"))
        });
        let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
        let is_source =
            entry.path().extension().is_some_and(|extension| SOURCES.iter().any(|known| extension == *known));
        if !entry.file_type().is_dir() && (entry.depth() == 0 || !is_source) {
            files.push(entry.into_path());
        }
    }
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

/// The inputs in a folder that need not exist.
pub fn saved_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.is_dir() { inputs_in(folder) } else { Ok(Vec::new()) }
}

/// Whether a file is named as cases are.
pub fn is_named_case(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "case")
}

/// Writes a file, and its folder if need be, so that no reader ever sees a part of it.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_by_rename(path, bytes, true)
}

/// The same for a file that may be lost in a power cut, which spares waiting for the disk.
pub fn write_whole_lazily(path: &Path, bytes: &[u8]) -> Result<()> {
    write_by_rename(path, bytes, false)
}

fn write_by_rename(path: &Path, bytes: &[u8], durable: bool) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file = tempfile::Builder::new().prefix(PARTIAL).permissions(readable).tempfile_in(folder)?;
        file.as_file_mut().write_all(bytes)?;
        durable.then(|| file.as_file().sync_data()).transpose()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
