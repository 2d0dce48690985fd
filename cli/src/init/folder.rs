//! The adapter's folder. It replaces only what `init` wrote and nobody has changed since, and
//! puts everything back unless it is told to keep it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use adtfuzz_engine::stable_hash;
use anyhow::{Context, Result, ensure};

/// Holds a hash and a name for each file that `init` wrote.
const RECORD: &str = ".adtfuzz-init";

pub struct Folder {
    /// As the user named it.
    shown: PathBuf,
    path: PathBuf,
    hashes: BTreeMap<String, u32>,
    /// What each written file held before.
    before: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// The folders, and the files of cargo, that were not there before.
    created: Vec<PathBuf>,
}

impl Folder {
    /// Fails unless each of `files` is absent or as `init` left it.
    pub fn open(path: &Path, files: &[&str]) -> Result<Folder> {
        let record = fs::read_to_string(path.join(RECORD)).unwrap_or_default();
        let entry = |line: &str| {
            let (hash, file) = line.split_once(' ')?;
            Some((file.to_owned(), u32::from_str_radix(hash, 16).ok()?))
        };
        let mut folder = Folder {
            shown: path.to_owned(),
            path: path.to_owned(),
            hashes: record.lines().filter_map(entry).collect(),
            before: BTreeMap::new(),
            created: Vec::new(),
        };
        files.iter().try_for_each(|file| folder.ensure_ours(file))?;
        folder.create(&std::path::absolute(path)?)?;
        folder.path = path.canonicalize()?;
        Ok(folder)
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).symlink_metadata().is_ok()
    }

    /// Writes a file that is the user's to edit.
    pub fn write(&mut self, file: &str, text: &str) -> Result<()> {
        self.ensure_ours(file)?;
        self.replace(file, text.as_bytes())?;
        // Recorded at once, so that an interrupted `init` can be run again.
        self.hashes.insert(file.to_owned(), stable_hash(text.as_bytes()));
        let record: String = self.hashes.iter().map(|(file, hash)| format!("{hash:08x} {file}\n")).collect();
        self.replace(RECORD, record.as_bytes())
    }

    /// Writes a file that tools keep up.
    pub fn replace(&mut self, file: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(file);
        self.create(path.parent().unwrap_or(&path))?;
        let old = fs::read(&path).ok();
        // Left alone, an unchanged file is not compiled again.
        if old.as_deref() != Some(bytes) {
            self.before.entry(path.clone()).or_insert(old);
            fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    /// Writes a file that is the user's from then on, unless it is there. Says whether it now has this text.
    pub fn offer(&mut self, file: &str, text: &str) -> Result<bool> {
        if !self.has(file) {
            self.replace(file, text.as_bytes())?;
        }
        Ok(fs::read(self.path.join(file)).is_ok_and(|bytes| bytes == text.as_bytes()))
    }

    /// Removes a file that tools keep up.
    pub fn remove(&mut self, path: &Path) -> Result<()> {
        self.before.entry(path.to_owned()).or_insert(fs::read(path).ok());
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
    }

    /// Has a file or folder that cargo is about to write put back like the others.
    pub fn watch(&mut self, name: &str) {
        let path = self.path.join(name);
        if !self.has(name) {
            self.created.push(path);
        } else if let Ok(old) = fs::read(&path) {
            self.before.entry(path).or_insert(Some(old));
        }
    }

    pub fn keep(mut self) {
        self.before.clear();
        self.created.clear();
    }

    fn ensure_ours(&self, file: &str) -> Result<()> {
        let hash = fs::read(self.path.join(file)).ok().map(|bytes| stable_hash(&bytes));
        ensure!(
            !self.has(file) || hash.is_some() && hash == self.hashes.get(file).copied(),
            "{} {}, so it is left as it is; remove it, or choose another folder with `--dir`",
            self.shown.join(file).display(),
            if self.hashes.contains_key(file) { "has been edited" } else { "was not written by `init`" }
        );
        Ok(())
    }

    fn create(&mut self, folder: &Path) -> Result<()> {
        let missing =
            folder.ancestors().take_while(|folder| folder.symlink_metadata().is_err()).collect::<Vec<_>>();
        for folder in missing.into_iter().rev() {
            // `new/..` is there as soon as `new` is, and is not ours to remove.
            if !folder.exists() {
                fs::create_dir(folder).with_context(|| format!("cannot create {}", folder.display()))?;
                self.created.push(folder.canonicalize()?);
            }
        }
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for (path, old) in &self.before {
            _ = old.as_ref().map_or_else(|| fs::remove_file(path), |old| fs::write(path, old));
        }
        for path in &self.created {
            _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
        }
    }
}
