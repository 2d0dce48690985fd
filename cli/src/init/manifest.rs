//! Makes the adapter's folder a crate that builds anywhere: a manifest with relative paths, the
//! workspace's lock file and patches, and a copy of `adtfuzz-adapter`.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use toml::{Table, Value};

use super::dependency::{Dependency, Origin, members, nearest_crate};
use super::folder::Folder;
use crate::sources::{self, build_mark};

pub const SUPPORT: &str = "adtfuzz-adapter";

/// What goes into the manifest.
pub struct Manifest<'a> {
    pub dependency: Option<&'a Dependency>,
    pub features: &'a [String],
    /// A copy of `adtfuzz-adapter` to use, instead of one in the folder.
    pub support: Option<&'a Path>,
}

impl Manifest<'_> {
    pub fn write(&self, folder: &mut Folder) -> Result<()> {
        let here = folder.path().to_owned();
        folder.watch("Cargo.lock");
        folder.watch("target");
        if !folder.has(".gitignore") {
            folder.replace(".gitignore", b"/target/\n")?;
        }
        if let Some(workspace) = claiming_workspace(folder)? {
            return self.write_member(folder, &workspace);
        }

        let around = || members(nearest_crate(here.parent()?)?).ok();
        let workspace = match self.dependency.map(|dependency| &dependency.origin) {
            Some(Origin::Folder { workspace, .. }) => Some(workspace.clone()),
            Some(Origin::Registry(_)) => around().map(|around| around.workspace_root.into()),
            None => None,
        };
        let mut text = self.package(folder, None)?;
        text += "\n# A workspace of its own, so that it leaves any other alone.\n[workspace]\n";
        if let Some(workspace) = workspace {
            text += &patches(&workspace, &here)?;
            if let Ok(lock) = fs::read(workspace.join("Cargo.lock")) {
                folder.replace("Cargo.lock", &lock)?;
            }
        }
        folder.write("Cargo.toml", &text)
    }

    fn write_member(&self, folder: &mut Folder, workspace: &Metadata) -> Result<()> {
        // One workspace cannot hold two copies.
        let dependencies = workspace.packages.iter().flat_map(|package| &package.dependencies);
        let copy = dependencies.filter(|known| known.name == SUPPORT).find_map(|known| known.path.clone());
        let text = self.package(folder, copy.as_ref().map(AsRef::as_ref))?;
        folder.write("Cargo.toml", &text)
    }

    /// Also copies `adtfuzz-adapter` into the folder, unless there is a `copy` to share.
    fn package(&self, folder: &mut Folder, copy: Option<&Path>) -> Result<String> {
        let here = &folder.path().to_owned();
        let support = &self.support.or(copy).map_or(here.join(SUPPORT), PathBuf::from);
        if support.starts_with(here) {
            sources::copy(folder, SUPPORT, support)?;
        }
        let name = here.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let dependency = self.dependency.map_or(String::new(), |Dependency { name, alias, origin }| {
            let mut fields = Table::new();
            match origin {
                Origin::Registry(requirement) => fields.insert("version".into(), requirement.as_str().into()),
                Origin::Folder { folder, .. } => fields.insert("path".into(), relative(here, folder).into()),
            };
            fields.extend(alias.as_ref().map(|_| ("package".into(), name.as_str().into())));
            if !self.features.is_empty() {
                fields.insert("features".into(), self.features.to_vec().into());
            }
            let only_version = fields.get("version").filter(|_| fields.len() == 1).cloned();
            format!("{} = {}\n", alias.as_ref().unwrap_or(name), only_version.unwrap_or(fields.into()))
        });
        Ok(format!(
            r#"[package]
name = "{name}-adtfuzz"
version = "0.0.0+{build}"
edition = "2024"
publish = false

[lib]
crate-type = ["cdylib", "rlib"]

[dependencies]
{SUPPORT} = {{ path = {support} }}
{dependency}
[lints.rust]
deprecated = "allow"
unexpected_cfgs = {{ level = "warn", check-cfg = ["cfg(fuzzing)"] }}
unstable_name_collisions = "allow"
"#,
            name = if name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
                name
            } else {
                format!("x{name}")
            },
            build = build_mark(here),
            support = Value::from(relative(here, support)),
        ))
    }
}

/// The workspace that counts the folder as a member, as `members = ["crates/*"]` may. A second root
/// there would break it. Cargo can say so only once the folder has a manifest.
fn claiming_workspace(folder: &mut Folder) -> Result<Option<Metadata>> {
    folder.write("Cargo.toml", "[package]\nname = \"unfinished-adtfuzz\"\n")?;
    Ok(members(folder.path()).ok().filter(|workspace| workspace.workspace_root != folder.path()))
}

/// The `[patch]` and `[replace]` tables of the workspace at `root`, with paths that start at `here`.
pub fn patches(root: &Path, here: &Path) -> Result<String> {
    let manifest = root.join("Cargo.toml");
    let tables: Table = fs::read_to_string(&manifest)?
        .parse()
        .with_context(|| format!("cannot read {}", manifest.display()))?;
    let by_source = tables.get("patch").and_then(Value::as_table).into_iter().flatten();
    let by_source = by_source.map(|(source, entries)| (format!("patch.{}", key(source)), entries));
    let mut text = String::new();
    for (header, entries) in by_source.chain(tables.get("replace").map(|entries| ("replace".into(), entries)))
    {
        text += &format!("\n[{header}]\n");
        for (name, mut entry) in entries.as_table().cloned().unwrap_or_default() {
            if let Some(Value::String(path)) = entry.get_mut("path") {
                let folder = root.join(&*path);
                *path = relative(here, &folder.canonicalize().unwrap_or(folder));
            }
            text += &format!("{} = {entry}\n", key(&name));
        }
    }
    Ok(text)
}

fn key(name: &str) -> String {
    let is_bare = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_bare { name.to_owned() } else { Value::from(name).to_string() }
}

/// The way from one canonical path to another.
pub fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() }
}
