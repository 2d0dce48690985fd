//! An adapter as a module of the user's crate, where it can name private types.
//!
//! The module exports its table under a symbol of its own, so no module around it needs to be
//! public, and a crate can hold several. The adapter's folder is then a crate that forwards to it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{InlineTable, TableLike, Value};

use super::folder::Folder;
use super::manifest::{SUPPORT, relative};
use super::rustc::probed_module;
use super::source::{ModuleId, Sources};
use super::words::mentions;
use crate::edit::{edit, edit_manifest, include, table, with_line_ends_of};
use crate::sources::{self, SHARED};

const CFG: &str = "cfg(fuzzing)";

pub struct Module {
    pub name: String,
    pub file: PathBuf,
    /// The file that declares it.
    pub parent: PathBuf,
    /// Under which it exports its table.
    pub symbol: String,
    /// The folder of the crate that it is in.
    pub home: PathBuf,
    /// The copy of `adtfuzz-adapter` that it uses.
    pub support: PathBuf,
    workspace: PathBuf,
}

impl Module {
    /// A child of `parent` for the adapter called `label`, in the crate in the folder `home`.
    pub fn new(
        sources: &Sources,
        parent: ModuleId,
        label: &str,
        home: &Path,
        workspace: &Path,
    ) -> Result<Module> {
        let label = label.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let name = if label.starts_with("fuzz") { label } else { format!("fuzz_{label}") };
        let (around, path) = (&sources.modules[parent], sources.module_path(parent));
        let place =
            format!("{}{}", home.file_name().unwrap_or_default().to_string_lossy(), &path["crate".len()..]);
        let place = place.replace("::", "_").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        Ok(Module {
            file: around.folder.join(&name).with_extension("rs"),
            parent: around.file.clone().context("the module has a file")?,
            symbol: format!("adtfuzz_{place}_{name}"),
            name,
            home: home.to_owned(),
            support: workspace.join(SHARED).join(SUPPORT),
            workspace: workspace.to_owned(),
        })
    }

    /// Makes the module part of its crate, ready to be probed. `folder` puts all back if `init` fails.
    pub fn install(&self, folder: &mut Folder) -> Result<()> {
        let here = folder.path().to_owned();
        folder.write(&relative(&here, &self.file), &probed_module(&self.symbol))?;
        sources::install(folder, &self.workspace, SUPPORT)?;
        edit(folder, &self.parent, |text| Ok(self.declared_in(text)))?;

        let mut inherits_lints = false;
        edit_manifest(folder, &self.home, |manifest| {
            let entry = InlineTable::from_iter([("path", Value::from(relative(&self.home, &self.support)))]);
            for path in [&["target", CFG, "dependencies"][..], &["dev-dependencies"]] {
                table(manifest, path)?.entry(SUPPORT).or_insert(entry.clone().into());
            }
            inherits_lints = manifest.get("lints").is_some_and(|lints| lints.get("workspace").is_some());
            if inherits_lints { Ok(()) } else { expect_cfg(table(manifest, &["lints", "rust"])?) }
        })?;
        if inherits_lints {
            edit_manifest(folder, &self.workspace, |it| {
                expect_cfg(table(it, &["workspace", "lints", "rust"])?)
            })?;
        }
        Ok(())
    }

    fn declared_in(&self, text: &str) -> String {
        let declares = |line: &str| line.trim_end().ends_with(&format!("mod {};", self.name));
        if text.lines().any(declares) {
            return text.to_owned();
        }
        let declaration = format!("\n\n#[cfg(any(test, fuzzing))]\nmod {};\n", self.name);
        text.trim_end().to_owned() + &with_line_ends_of(text, &declaration)
    }

    /// Whether its crate does without std, as `root` says.
    pub fn lacks_std(root: &Path) -> bool {
        let text = fs::read_to_string(root).unwrap_or_default();
        text.lines().any(|line| line.starts_with("#![") && mentions(line, "no_std"))
    }

    /// The source of the crate in `folder`, which depends on the user's as `library`.
    pub fn forwarder(&self, folder: &Path, library: &str) -> String {
        format!(
            r#"//! Forwards to the adapter in `{file}`, where the bindings are.

#![cfg(fuzzing)]

use adtfuzz_adapter::abi::Table;
use {library} as _;

unsafe extern "C" {{
    safe fn {symbol}() -> &'static Table;
}}

/// The adapter, for linking it statically.
pub struct Adapter;

impl adtfuzz_adapter::Adapter for Adapter {{
    fn table() -> &'static Table {{
        {symbol}()
    }}
}}

#[unsafe(no_mangle)]
extern "C" fn adtfuzz_adapter() -> &'static Table {{
    {symbol}()
}}
"#,
            file = relative(folder, &self.file).escape_debug(),
            symbol = self.symbol,
        )
    }
}

/// Tells the lint `unexpected_cfgs` of `fuzzing`, and leaves its level.
fn expect_cfg(lints: &mut dyn TableLike) -> Result<()> {
    let lint = lints.entry("unexpected_cfgs").or_insert("warn".into());
    if let Some(level) = lint.as_str() {
        *lint = InlineTable::from_iter([("level", level)]).into();
    }
    include(lint.as_table_like_mut().context("`unexpected_cfgs` is not a table")?, "check-cfg", CFG)
}
