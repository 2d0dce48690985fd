//! Adds a target to a cargo fuzz folder, which is made if need be.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Metadata, Package};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{Adapted, TARGET_CRATE, depend, say_next, say_sources, shown};
use crate::edit::{edit, edit_manifest, exclude, include, table, with_line_ends_of};
use crate::init::dependency::{library, members};
use crate::init::folder::Folder;
use crate::init::manifest::{patches, relative};
use crate::progress::say;
use crate::sources;

const MACRO: &str = "adtfuzz_target::fuzz!";
const LINK: &str = "adtfuzz_target::link(";

/// The nearest `fuzz` folder that is a crate, in `start` or around it in its project.
pub fn nearest(start: &Path) -> Option<PathBuf> {
    let root = sources::project_root(start);
    let mut folders = start.ancestors().take_while(|above| above.starts_with(root)).map(|it| it.join("fuzz"));
    folders.find(|folder| folder.join("Cargo.toml").is_file())
}

/// The package in a canonical `folder`.
pub fn package_in<'a>(workspace: &'a Metadata, folder: &Path) -> Result<&'a Package> {
    let is_it = |package: &&Package| package.manifest_path.parent().is_some_and(|own| own == folder);
    workspace.packages.iter().find(is_it).with_context(|| format!("{} is not a package", shown(folder)))
}

/// Fails unless cargo fuzz would take the package.
pub fn ensure_fuzzes(package: &Package) -> Result<()> {
    ensure!(
        package.metadata["cargo-fuzz"] == true,
        "{} is not cargo fuzz's, since it lacks `cargo-fuzz = true`; name another folder with `--fuzz-dir`",
        shown(package.manifest_path.as_ref())
    );
    Ok(())
}

pub fn add(adapted: &Adapted, name: Option<String>, chosen: Option<PathBuf>) -> Result<()> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let own_name = adapted.folder.file_name().unwrap_or_default().to_string_lossy();
    let name = name.unwrap_or_else(|| {
        own_name.trim_start_matches("fuzz-").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
    });
    ensure!(
        name.chars().all(is_plain) && name.starts_with(|letter| letter != '-'),
        "a target's name has letters, digits, `_` and `-`, and `{}` will not do",
        name.escape_debug()
    );
    let usual = || sources::project_root(&adapted.folder).join("fuzz");
    let mut folder = Folder::open(&chosen.or_else(|| nearest(&adapted.folder)).unwrap_or_else(usual), &[])?;
    let (here, adapters) = (folder.path().to_owned(), members(&adapted.folder)?);
    let adapter = package_in(&adapters, &adapted.folder)?;
    let source = format!(
        "#![no_main]\n\n{MACRO}({}::Adapter{});\n",
        library(adapter).context("the adapter has no library")?.name.replace('-', "_"),
        adapted.folder_option(&here)?
    );

    let file = format!("fuzz_targets/{name}.rs");
    if !folder.has("Cargo.toml") {
        create(&mut folder, adapters.workspace_root.as_ref())?;
    }
    let is_new = !folder.has(&file);
    folder.offer(&file, &source)?;
    let taken = || format!("{} has another target named `{name}`; choose one with `--name`", shown(&here));
    let call = source.lines().last().unwrap_or_default().split("::Adapter").next().unwrap_or_default();
    ensure!(fs::read_to_string(here.join(&file))?.contains(&format!("{call}::")), taken());
    let copy = sources::install(&mut folder, sources::project_root(&here), TARGET_CRATE)?;
    edit_manifest(&mut folder, &here, |manifest| {
        ensure!(add_bin(manifest, &name, &file)? || !is_new, taken());
        Ok(())
    })?;

    // Cargo can read the folder only now that it has a target, and only until the adapter is among
    // its dependencies, unless the workspace then leaves that out.
    let workspace = members(&here)?;
    let (package, root) = (package_in(&workspace, &here)?, workspace.workspace_root.as_std_path());
    ensure_fuzzes(package)?;
    if adapters.workspace_root != root && adapted.folder.starts_with(root) {
        edit_manifest(&mut folder, root, |manifest| exclude(manifest, &relative(root, &adapted.folder)))?;
    }
    edit_manifest(&mut folder, &here, |manifest| {
        table(manifest, &["dependencies"])?.entry("libfuzzer-sys").or_insert("0.4".into());
        depend(manifest, ("dependencies", &adapter.name), (&here, &adapted.folder), None)?;
        depend(manifest, ("dependencies", TARGET_CRATE), (&here, &copy), None)?;
        depend(manifest, ("build-dependencies", TARGET_CRATE), (&here, &copy), Some("build"))
    })?;
    if library(adapter).is_some_and(|library| !library.is_lib() && !library.is_rlib()) {
        edit_manifest(&mut folder, &adapted.folder, |it| {
            include(table(it, &["lib"])?, "crate-type", "rlib")
        })?;
    }
    let script = package.targets.iter().find(|target| target.is_custom_build());
    let script = script.map_or(here.join("build.rs"), |script| script.src_path.clone().into());
    folder.offer(&relative(&here, &script), "fn main() {\n}\n")?;
    let spec = spec_from(&here, adapted)?;
    edit(&mut folder, &script, |text| linking(text, &spec))?;
    members(&here)?;
    folder.keep();

    say(format_args!("the target is {}", shown(&here.join(file))));
    say_sources(&copy);
    let place = shown(&here);
    let option = if place == "fuzz" { &[][..] } else { &["--fuzz-dir", &place] };
    say_next(&[&["cargo", "fuzz", "run", "-s", "none"], option, &[&name]].concat())
}

/// A workspace of its own, with the versions and the patches of the adapter's.
fn create(folder: &mut Folder, workspace: &Path) -> Result<()> {
    let manifest = include_str!("templates/fuzz.toml").to_owned() + &patches(workspace, folder.path())?;
    folder.offer("Cargo.toml", &manifest)?;
    folder.offer(".gitignore", "/target/\n/corpus/\n/artifacts/\n/coverage/\n")?;
    if let Ok(lock) = fs::read_to_string(workspace.join("Cargo.lock")) {
        folder.offer("Cargo.lock", &lock)?;
    }
    Ok(())
}

/// Says whether the name was free.
fn add_bin(manifest: &mut DocumentMut, name: &str, file: &str) -> Result<bool> {
    let bins = manifest.entry("bin").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let bins = bins.as_array_of_tables_mut().context("`bin` is not written as `[[bin]]` tables")?;
    let is_free = bins.iter().all(|bin| bin.get("name").and_then(Item::as_str) != Some(name));
    if is_free {
        let mut bin = Table::from_iter([("name", name), ("path", file)]);
        bin.extend(["test", "doc", "bench"].map(|switch| (switch, false)));
        bins.push(bin);
    }
    Ok(is_free)
}

/// The adapter's spec, as a build script in `here` names it.
fn spec_from(here: &Path, adapted: &Adapted) -> Result<String> {
    let spec = adapted.adapter.spec;
    if !spec.contains(['.', '/']) {
        return Ok(spec.to_owned());
    }
    // The file itself may be a link, and must keep its name.
    let path = adapted.adapter.folder.join(spec);
    let folder = relative(here, &path.parent().unwrap_or(&path).canonicalize()?);
    Ok(format!("{folder}/{}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// A build script that also links `spec`.
fn linking(script: &str, spec: &str) -> Result<String> {
    let after = |from: usize, mark: &str| script[from..].find(mark).map(|at| from + at + mark.len());
    let literal = format!("{spec:?}");
    let (at, addition) = if let Some(list) = after(0, LINK).and_then(|call| after(call, "[")) {
        let listed = script[list..].split(']').next().unwrap_or_default();
        (list, if listed.contains(&literal) { String::new() } else { literal + ", " })
    } else if let Some(body) = after(0, "fn main(").and_then(|head| after(head, "{")) {
        (body, with_line_ends_of(script, &format!("\n    {LINK}&[{literal}]).unwrap();")))
    } else {
        bail!("it has no `fn main`, which is to call `{LINK}&[{literal}])`")
    };
    Ok([&script[..at], &addition, &script[at..]].concat())
}
