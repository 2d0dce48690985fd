//! Moves libFuzzer's new entries into the corpus.
//!
//! libFuzzer writes in place and ignores errors, so a kill or a full disk would leave a part of a
//! file. It gets a hidden folder of its own, through which the jobs also share their entries, and
//! only what matches the hash in its name goes on to the corpus.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use adtfuzz_engine::corpus::{Folders, write_whole_lazily};
use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::progress::tell;

const PREFIX: &str = ".incoming";
/// Other jobs look for new entries every second.
const KEPT: Duration = Duration::from_secs(4);

/// The name that libFuzzer gives an entry.
pub fn entry_name(bytes: &[u8]) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}

pub struct Inbox {
    folder: TempDir,
    /// Tells other runs that the folder is in use.
    _lock: File,
    corpus: PathBuf,
    /// When each entry was first seen, and whether it is in the corpus.
    seen: HashMap<OsString, (Instant, bool)>,
    /// How many entries it has added to the corpus.
    pub added: u64,
    has_warned: bool,
}

impl Inbox {
    /// Also takes over what killed runs have left.
    pub fn open(folders: &Folders) -> Result<Inbox> {
        let corpus = folders.corpus();
        let made = fs::create_dir_all(&corpus).and_then(|()| TempDir::with_prefix_in(PREFIX, &folders.0));
        let folder = match made {
            Err(error) if error.kind() == std::io::ErrorKind::StorageFull => TempDir::with_prefix("adtfuzz-"),
            made => made,
        };
        let folder = folder.with_context(|| format!("cannot create {}", corpus.display()))?;
        let lock = File::open(folder.path())?;
        _ = lock.lock();
        // Another run may have taken it for a killed one's before it was locked.
        if !folder.path().is_dir() {
            return Inbox::open(folders);
        }
        adopt_abandoned(folders);
        Ok(Inbox { folder, _lock: lock, corpus, seen: HashMap::new(), added: 0, has_warned: false })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Copies the entries that are whole, and deletes those that every job has had the time to read.
    pub fn collect(&mut self) {
        for entry in fs::read_dir(self.folder.path()).into_iter().flatten().flatten() {
            let (first_seen, is_saved) =
                self.seen.entry(entry.file_name()).or_insert((Instant::now(), false));
            let (is_old, mut trouble) = (first_seen.elapsed() > KEPT, None);
            if !*is_saved {
                match save_if_whole(&entry.path(), &self.corpus) {
                    Ok(saved) => (*is_saved, self.added) = (saved, self.added + u64::from(saved)),
                    Err(error) => trouble = Some(format!("{error:#}")),
                }
            }
            // A worker that is stopped leaves one torn entry at most; a full disk leaves many.
            if !*is_saved && self.seen.values().filter(|seen| !seen.1).nth(8).is_some() {
                trouble =
                    trouble.or_else(|| Some(format!("cannot write in {}", self.folder.path().display())));
            }
            if let Some(trouble) = trouble.filter(|_| !self.has_warned) {
                tell(format_args!(
                    "warning: {trouble}; the search goes on, but new corpus entries are not saved"
                ));
                self.has_warned = true;
            }
            if is_old && fs::remove_file(entry.path()).is_ok() {
                self.seen.remove(&entry.file_name());
            }
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.collect();
    }
}

fn save_if_whole(entry: &Path, corpus: &Path) -> Result<bool> {
    let bytes = fs::read(entry)?;
    let name = entry_name(&bytes);
    if !entry.ends_with(&name) {
        return Ok(false);
    }
    write_whole_lazily(&corpus.join(name), &bytes).map(|()| true)
}

/// Saves the entries that killed runs had not got to, and deletes their folders.
pub fn adopt_abandoned(folders: &Folders) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    for folder in entries(&folders.0).filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
    {
        if let Ok(lock) = File::open(folder.path())
            && lock.try_lock().is_ok()
            && entries(&folder.path()).all(|entry| save_if_whole(&entry.path(), &folders.corpus()).is_ok())
        {
            _ = fs::remove_dir_all(folder.path());
        }
    }
}
