//! Our crates are not published, so a user's project gets a copy of those that it needs.
//!
//! `cli/sources` links to their files, which `cargo package` follows. It would pass over a folder
//! with a `Cargo.toml`, so the manifests have other names there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use adtfuzz_engine::stable_hash;
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};
use toml::{Table, Value, toml};
use walkdir::WalkDir;

use crate::edit::{edit_manifest, exclude};
use crate::init::folder::Folder;
use crate::init::manifest::relative;

/// The folder in a project that holds the copies.
pub const SHARED: &str = ".adtfuzz";
const MANIFEST: &str = "manifest.toml";
static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sources");

const NOTICE: &str =
    "# Copied here by adtfuzz, since its crates are not published. Commit it, and do not edit it.\n";
/// Common patterns, such as `target` and `Cargo.lock`, would leave out files that are needed.
const GITIGNORE: &str = "!*\n/*/target/\n/*/Cargo.lock\n";

/// The folder whose [`SHARED`] serves the crate in `folder`, which is canonical: the nearest that has
/// one, or else the outermost crate or workspace around it in its repository.
pub fn project_root(folder: &Path) -> &Path {
    let depth = folder.ancestors().position(|above| above.join(".git").exists());
    let around = folder.ancestors().take(depth.map_or(usize::MAX, |depth| depth + 1));
    let outermost = around.clone().filter(|above| above.join("Cargo.toml").is_file()).last();
    around.clone().find(|above| above.join(SHARED).is_dir()).or(outermost).unwrap_or(folder)
}

/// Copies a crate, such as `adtfuzz-target`, and those that it needs into the project at `root`.
/// Gives the crate's folder.
pub fn install(folder: &mut Folder, root: &Path, name: &str) -> Result<PathBuf> {
    let shared = root.join(SHARED);
    // The engine is built apart from `adtfuzz-target`, whose manifest therefore does not name it.
    let mut pending = Vec::from_iter((name == "adtfuzz-target").then(|| "adtfuzz-libfuzzer".to_owned()));
    pending.push(name.to_owned());
    let mut copied = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if copied.insert(name.clone()) {
            pending.extend(copy(folder, &name, &shared.join(&name))?);
        }
    }
    let files = [
        (".gitignore", GITIGNORE),
        ("rustfmt.toml", "disable_all_formatting = true\n"),
        ("Cargo.lock", text("lock.toml")?),
        ("LICENSE-MIT", text("LICENSE-MIT")?),
        ("LICENSE-APACHE", text("LICENSE-APACHE")?),
    ];
    for (file, text) in files {
        folder.replace(&relative(folder.path(), &shared.join(file)), text.as_bytes())?;
    }
    if root.join("Cargo.toml").is_file() {
        edit_manifest(folder, root, |manifest| exclude(manifest, SHARED))?;
    }
    Ok(shared.join(name))
}

/// Copies one crate to the folder `to`, in place of any earlier copy. Gives those of ours that it
/// needs beside it.
pub fn copy(folder: &mut Folder, name: &str, to: &Path) -> Result<Vec<String>> {
    let old = std::fs::read_to_string(to.join("Cargo.toml"));
    ensure!(
        old.is_err() || old.is_ok_and(|old| old.starts_with("# Copied here by")),
        "{} is not adtfuzz's copy of `{name}`, so it is left as it is",
        to.display()
    );
    let (manifest, needed) = manifest(name, to)?;
    let mut files = vec![(to.join("Cargo.toml"), manifest.as_bytes())];
    let mut entries = Vec::from_iter(SOURCES.get_dir(name).into_iter().flat_map(Dir::entries));
    while let Some(entry) = entries.pop() {
        entries.extend(entry.children());
        if let (DirEntry::File(file), false) = (entry, entry.path().ends_with(MANIFEST)) {
            files.push((to.join(file.path().strip_prefix(name)?), file.contents()));
        }
    }
    // An earlier release's `x.rs` would clash with this one's `x/mod.rs`.
    for old in ["src", "specs"].into_iter().flat_map(|part| WalkDir::new(to.join(part))).flatten() {
        if old.file_type().is_file() && files.iter().all(|(path, _)| path != old.path()) {
            folder.remove(old.path())?;
        }
    }
    files.iter().try_for_each(|(path, bytes)| folder.replace(&relative(folder.path(), path), bytes))?;
    Ok(needed)
}

fn text(path: &str) -> Result<&'static str> {
    let text = SOURCES.get_file(path).and_then(|file| file.contents_utf8());
    text.with_context(|| format!("this adtfuzz was built without cli/sources/{path}"))
}

/// Goes into versions, since cargo mixes up crates of one name and version that share a target folder.
pub fn build_mark(here: &Path) -> String {
    format!("{:08x}", stable_hash(here.as_os_str().as_encoded_bytes()))
}

/// A manifest that inherits nothing and has no tests or warnings, and the crates of ours that it names.
fn manifest(name: &str, to: &Path) -> Result<(String, Vec<String>)> {
    let workspace = &text("workspace.toml")?.parse::<Table>()?["workspace"];
    let (mut manifest, mut needed): (Table, _) = (text(&format!("{name}/{MANIFEST}"))?.parse()?, Vec::new());
    manifest.retain(|key, _| !["dev-dependencies", "test", "bench", "example"].contains(&key));
    let mut tables: Vec<(&str, &mut Value)> =
        manifest.iter_mut().map(|(key, value)| (&**key, value)).collect();
    while let Some((heading, table)) = tables.pop() {
        for (key, value) in table.as_table_mut().into_iter().flatten() {
            let inherits = value.as_table_mut().is_some_and(|own| own.remove("workspace").is_some());
            match (heading, inherits) {
                ("package", true) => *value = workspace["package"][key].clone(),
                ("dependencies" | "build-dependencies", true) => {
                    let mut entry = match workspace["dependencies"][key].clone() {
                        Value::Table(entry) => entry,
                        version => Table::from_iter([("version".to_owned(), version)]),
                    };
                    if let Some(path) = entry.get_mut("path") {
                        *path = format!("../{key}").into();
                        needed.push(key.clone());
                    }
                    entry.extend(value.as_table().cloned().unwrap_or_default());
                    *value = entry.into();
                }
                _ => tables.push((key, value)),
            }
        }
    }
    manifest["package"]["version"] = format!("{}+{}", env!("CARGO_PKG_VERSION"), build_mark(to)).into();
    manifest.extend(toml! {
        [lib]
        test = false
        doctest = false

        [lints.rust]
        warnings = "allow"
    });
    Ok((format!("{NOTICE}\n{manifest}"), needed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files_below(folder: &Path) -> BTreeSet<PathBuf> {
        let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned()).collect()
    }

    /// If this fails after a crate has gained a folder or a dependency, link that in `cli/sources`.
    #[test]
    fn a_copy_has_every_file_of_its_crate_and_none_of_an_earlier_copy() {
        let project = tempfile::tempdir().unwrap();
        let mut folder = Folder::open(project.path(), &[]).unwrap();
        let root = folder.path().to_owned();
        folder.replace(".adtfuzz/adtfuzz-engine/src/gone.rs", b"").unwrap();
        install(&mut folder, &root, "adtfuzz-target").unwrap();

        let copies = std::fs::read_dir(root.join(SHARED)).unwrap().flatten();
        let copies = Vec::from_iter(copies.filter(|entry| entry.path().is_dir()));
        assert!(copies.iter().any(|copy| copy.file_name() == "adtfuzz-spec"));
        for copy in copies {
            let original = copy.file_name().to_string_lossy().replace("adtfuzz-", "../core/");
            let mut expected = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join(original));
            expected
                .retain(|file| !["tests", "benches", "examples"].iter().any(|part| file.starts_with(part)));
            assert_eq!(files_below(&copy.path()), expected);
            crate::init::dependency::members(&copy.path()).unwrap();
        }
    }
}
