//! Small changes to the user's own sources and manifests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use toml_edit::{Array, DocumentMut, Item, TableLike};

use crate::init::folder::Folder;
use crate::init::manifest::relative;

/// Changes a text file. `folder` puts it back unless it is kept.
pub fn edit(folder: &mut Folder, file: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let changed = fs::read_to_string(file).map_err(Into::into).and_then(|text| change(&text));
    let changed = changed.with_context(|| format!("cannot change {}", file.display()))?;
    folder.replace(&relative(folder.path(), file), changed.as_bytes())
}

/// Keeps the comments and the layout.
pub fn edit_manifest(
    folder: &mut Folder,
    of: &Path,
    change: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<()> {
    edit(folder, &of.join("Cargo.toml"), |text| {
        let mut manifest: DocumentMut = text.parse()?;
        change(&mut manifest)?;
        Ok(with_line_ends_of(text, &manifest.to_string()))
    })
}

/// The table at `path`, which is made if need be.
pub fn table<'a>(manifest: &'a mut DocumentMut, path: &[&str]) -> Result<&'a mut dyn TableLike> {
    let mut unwritten = toml_edit::Table::new();
    unwritten.set_implicit(true);
    path.iter().try_fold(manifest.as_table_mut() as &mut dyn TableLike, |outer, key| {
        let inner = outer.entry(key).or_insert(Item::Table(unwritten.clone()));
        inner.as_table_like_mut().with_context(|| format!("`{key}` is not a table"))
    })
}

/// Adds `text` to the list `key`, unless it is there.
pub fn include(table: &mut dyn TableLike, key: &str, text: &str) -> Result<()> {
    let Some(list) = table.entry(key).or_insert(Array::new().into()).as_array_mut() else {
        bail!("`{key}` is not a list");
    };
    if !list.iter().any(|known| known.as_str() == Some(text)) {
        list.push(text);
    }
    Ok(())
}

/// If the manifest is a workspace's, keeps cargo from making a member of what is in `folder`.
pub fn exclude(manifest: &mut DocumentMut, folder: &str) -> Result<()> {
    match manifest.contains_key("workspace") {
        true => include(table(manifest, &["workspace"])?, "exclude", folder),
        false => Ok(()),
    }
}

/// `text`, with CRLF if `model` has it.
pub fn with_line_ends_of(model: &str, text: &str) -> String {
    if model.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}
