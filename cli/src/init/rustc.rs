//! Calls rustc on a file of probes. The adapter's dependencies are built once, by cargo and as `run`
//! needs them; after that, cargo would only add to the time of each call.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Message, Package, PackageId};
use itertools::Itertools;

use super::dependency::{Graph, library};

/// What the module that will export `symbol` holds while the user's crate is probed from within it.
pub fn probed_module(symbol: &str) -> String {
    format!(
        "//! `adtfuzz init` has not finished. Run it again.\n#![allow(unexpected_cfgs)]\n\
         #[cfg({symbol})]\ninclude!(env!(\"ADTFUZZ_PROBE\"));\n"
    )
}

/// An error's line in the probe, if it has one, and its message.
pub type Complaint = (Option<usize>, String);

pub struct Rustc {
    /// Where rustc runs, since the folder may choose the toolchain.
    folder: PathBuf,
    arguments: Vec<OsString>,
    environment: Vec<(String, String)>,
    /// The root of the crate that includes the probes, unless they are a crate of their own.
    host: Option<PathBuf>,
}

impl Rustc {
    /// Builds the crate in `folder`. Probes see its dependencies, or else see those of `host`,
    /// in whose [`probed_module`] with that symbol they stand.
    pub fn new(folder: &Path, graph: &Graph, host: Option<(&Package, &str)>) -> Result<Rustc> {
        let own_flags = std::env::var("RUSTFLAGS").unwrap_or_default();
        let arguments = own_flags.split_whitespace().map(OsString::from).collect();
        let mut rustc = Rustc { folder: folder.to_owned(), arguments, environment: Vec::new(), host: None };
        let direct = graph.dependencies(host.map_or(&graph.root, |(package, _)| &package.id)).collect_vec();
        for message in crate::adapter::build_messages(folder)? {
            rustc.note(message, &direct, host.map(|(package, _)| &package.id));
        }
        match host {
            Some((package, symbol)) => rustc.enter(package, symbol, graph)?,
            None => rustc.add("--edition=2024"),
        }
        Ok(rustc)
    }

    fn add(&mut self, argument: impl Into<OsString>) {
        let argument = argument.into();
        if !self.arguments.contains(&argument) {
            self.arguments.push(argument);
        }
    }

    fn note(&mut self, message: Message, direct: &[(&str, &PackageId)], host: Option<&PackageId>) {
        match message {
            Message::CompilerArtifact(artifact) => {
                for file in &artifact.filenames {
                    file.parent().into_iter().for_each(|folder| self.add(format!("-Ldependency={folder}")));
                    // A library that a build script uses too is also built for the host.
                    let is_for_target = file.components().any(|part| part.as_str() == env!("HOST_TUPLE"));
                    if is_for_target && file.extension() == Some("rlib") || artifact.target.is_proc_macro() {
                        let names = direct.iter().filter(|(_, id)| **id == artifact.package_id);
                        names.for_each(|(name, _)| self.add(format!("--extern={name}={file}")));
                    }
                }
            }
            Message::BuildScriptExecuted(script) => {
                script.linked_paths.iter().for_each(|path| self.add(format!("-L{path}")));
                if Some(&script.package_id) == host {
                    script.cfgs.iter().for_each(|cfg| self.add(format!("--cfg={cfg}")));
                    script.linked_libs.iter().for_each(|name| self.add(format!("-l{name}")));
                    self.environment.extend(script.env);
                    self.environment.push(("OUT_DIR".to_owned(), script.out_dir.into()));
                }
            }
            _ => {}
        }
    }

    /// Sets what cargo would, to compile `package`.
    fn enter(&mut self, package: &Package, symbol: &str, graph: &Graph) -> Result<()> {
        let target = library(package).context("the crate has a library")?;
        self.host = Some(target.src_path.clone().into());
        self.add(format!("--crate-name={}", target.name));
        self.add(format!("--edition={}", target.edition));
        let features = graph.features(&package.id).into_iter().map(|name| format!("feature={name:?}"));
        for cfg in features.chain(["fuzzing", symbol].map(String::from)) {
            self.add(format!("--cfg={cfg}"));
        }
        let (version, optional) =
            (&package.version, |text: &Option<String>| text.clone().unwrap_or_default());
        let facts = [
            ("CRATE_NAME", target.name.clone()),
            ("MANIFEST_DIR", package.manifest_path.parent().iter().join("")),
            ("MANIFEST_PATH", package.manifest_path.to_string()),
            ("PKG_NAME", package.name.to_string()),
            ("PKG_VERSION", version.to_string()),
            ("PKG_VERSION_MAJOR", version.major.to_string()),
            ("PKG_VERSION_MINOR", version.minor.to_string()),
            ("PKG_VERSION_PATCH", version.patch.to_string()),
            ("PKG_VERSION_PRE", version.pre.to_string()),
            ("PKG_AUTHORS", package.authors.join(":")),
            ("PKG_DESCRIPTION", optional(&package.description)),
            ("PKG_HOMEPAGE", optional(&package.homepage)),
            ("PKG_LICENSE", optional(&package.license)),
            ("PKG_README", package.readme.iter().join("")),
            ("PKG_REPOSITORY", optional(&package.repository)),
            ("PKG_RUST_VERSION", package.rust_version.iter().join("")),
        ];
        self.environment.extend(facts.map(|(name, value)| (format!("CARGO_{name}"), value)));
        Ok(())
    }

    /// If the probes in `input` do not compile, their errors.
    pub fn compile(&self, input: &Path, flags: &[&str], output: &Path) -> Result<Option<Vec<Complaint>>> {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc.args(["--cap-lints=allow", "--error-format=json", "--json=diagnostic-short"]);
        rustc
            .args(flags)
            .args(&self.arguments)
            .arg(self.host.as_deref().unwrap_or(input))
            .arg("-o")
            .arg(output);
        rustc.envs(self.environment.iter().cloned()).env("ADTFUZZ_PROBE", input).current_dir(&self.folder);
        let result = rustc.output().context("cannot run rustc")?;
        let stderr = String::from_utf8_lossy(&result.stderr);
        let complaints = stderr.lines().filter_map(|line| match serde_json::from_str::<Diagnostic>(line) {
            Ok(diagnostic) if diagnostic.level == DiagnosticLevel::Warning => None,
            Ok(diagnostic) => {
                let mut spans = diagnostic.spans.iter().filter(|span| span.is_primary);
                Some((spans.find_map(|span| line_in(input, span)), explain(&diagnostic)))
            }
            Err(_) => Some((None, line.to_owned())),
        });
        Ok((!result.status.success()).then(|| complaints.collect()))
    }
}

/// The line of `file` that `span` is on, or that called the macro which it is in.
fn line_in(file: &Path, span: &DiagnosticSpan) -> Option<usize> {
    let call = || line_in(file, &span.expansion.as_ref()?.span);
    (Path::new(&span.file_name) == file).then_some(span.line_start).or_else(call)
}

fn explain(diagnostic: &Diagnostic) -> String {
    let advice = diagnostic.children.iter().map(|child| {
        let suggested = child.spans.iter().find_map(|span| span.suggested_replacement.as_deref());
        let suggested = suggested.map(str::trim).filter(|text| !text.is_empty());
        format!("\n  {}{}", child.message, suggested.map_or(String::new(), |text| format!(": `{text}`")))
    });
    format!("{}{}", diagnostic.message, advice.format(""))
}
