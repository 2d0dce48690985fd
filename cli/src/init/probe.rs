//! Asks rustc which items compile, and the engine which bindings fit. Each item stands on a line
//! of its own, so that an error's line says whose it is. The adapter's dependencies are built once,
//! by cargo and as `run` needs them, and rustc is then called directly.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use adtfuzz_adapter::abi;
use adtfuzz_engine::target::fit_alone;
use adtfuzz_spec::Spec;
use anyhow::{Context, Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Message, PackageId};
use itertools::Itertools;
use tempfile::TempDir;

use super::candidate::Candidate;

/// Items that are compiled in one scope.
pub struct Scope {
    /// What they all need. If it does not compile, none of them does.
    pub setup: String,
    pub items: Vec<String>,
}

impl Scope {
    pub fn of<'a>(setup: String, candidates: impl IntoIterator<Item = &'a Candidate>) -> Scope {
        let items = candidates.into_iter().enumerate().map(|(at, it)| it.as_function(&format!("item_{at}")));
        Scope { setup, items: items.collect() }
    }
}

/// For each item of a scope, rustc's complaint if it has one.
pub type Errors = Vec<Option<String>>;

/// An error's line in the probe, if it has one, and its message.
type Complaint = (Option<usize>, String);

pub struct Probe {
    /// Where rustc runs, since the folder may choose the toolchain.
    folder: PathBuf,
    arguments: Vec<OsString>,
    scratch: TempDir,
}

impl Probe {
    /// Builds the dependencies of the crate in `folder`, among them `package`.
    pub fn new(folder: &Path, package: Option<&PackageId>) -> Result<Probe> {
        let own_flags = std::env::var("RUSTFLAGS").unwrap_or_default();
        let mut arguments: Vec<OsString> = own_flags.split_whitespace().map(OsString::from).collect();
        for message in crate::adapter::build_messages(folder)? {
            match message {
                Message::CompilerArtifact(artifact) => {
                    let name = &artifact.target.name;
                    let is_direct = name == "adtfuzz_adapter" || Some(&artifact.package_id) == package;
                    for file in &artifact.filenames {
                        arguments.extend(file.parent().map(|folder| format!("-Ldependency={folder}").into()));
                        // A library that a build script uses too is also built for the host.
                        let is_for_target = file.components().any(|part| part.as_str() == env!("HOST_TUPLE"));
                        if is_direct && is_for_target && file.extension() == Some("rlib") {
                            arguments.push(format!("--extern={name}={file}").into());
                        }
                    }
                }
                Message::BuildScriptExecuted(script) => {
                    arguments.extend(script.linked_paths.iter().map(|path| format!("-L{path}").into()))
                }
                _ => {}
            }
        }
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        Ok(Probe { folder: folder.to_owned(), arguments: arguments.into_iter().unique().collect(), scratch })
    }

    /// Type-checks the items of each scope.
    pub fn check(&self, scopes: &[Scope]) -> Result<Vec<Errors>> {
        let output = self.scratch.path().join("probe.rmeta");
        self.sift(scopes, &["--crate-type=lib", "--emit=metadata"], &output, |_| String::new())
    }

    /// Type-checks candidates.
    pub fn compiles(&self, setup: &str, candidates: &[Candidate]) -> Result<Vec<bool>> {
        let errors = self.check(&[Scope::of(setup.to_owned(), candidates)])?.concat();
        Ok(errors.iter().map(Option::is_none).collect())
    }

    /// The traits of the crate `library` that rustc says `candidates` need, as `use` items.
    pub fn imports(&self, library: &str, setup: &str, candidates: &[Candidate]) -> Result<Vec<String>> {
        let errors = self.check(&[Scope::of(setup.to_owned(), candidates)])?.concat();
        let start = format!("use {library}::");
        let about_traits =
            errors.iter().flatten().flat_map(|error| error.lines()).filter(|line| line.contains("trait"));
        let advised = about_traits.filter_map(|line| line.split('`').find(|code| code.starts_with(&start)));
        let imports =
            advised.unique_by(|import| import.rsplit("::").next()).map(String::from).sorted().collect_vec();
        // The advice can name a path that is not public.
        let errors = self.check(&[Scope { setup: String::new(), items: imports.clone() }])?.concat();
        Ok(imports
            .into_iter()
            .zip(errors)
            .filter(|(_, error)| error.is_none())
            .map(|(import, _)| import)
            .collect())
    }

    /// Builds candidates as bindings, and says whether each fits `spec` with these types for its parameters.
    /// Also gives the size of the library, in bytes.
    pub fn fit(
        &self,
        spec: &Spec,
        setup: &str,
        types: &[&str],
        candidates: &[Candidate],
    ) -> Result<(Vec<bool>, u64)> {
        let item = |(at, candidate)| {
            format!("pub fn item_{at}() -> Binding {{ adtfuzz_adapter::binding!(Subject, {candidate}) }}")
        };
        let setup = format!("{setup} use adtfuzz_adapter::abi::Binding;");
        let scope = Scope { setup, items: candidates.iter().enumerate().map(item).collect() };
        let export = |errors: &[Errors]| {
            let calls = errors[0].iter().positions(Option::is_none).map(|at| format!("scope_0::item_{at}()"));
            format!(
                "#[unsafe(no_mangle)] extern \"C\" fn bindings() -> adtfuzz_adapter::abi::Slice<adtfuzz_adapter::abi::Binding> {{ vec![{}].into() }}",
                calls.format(", ")
            )
        };
        // A path is loaded only once, so each library gets a folder of its own.
        let folder = tempfile::tempdir_in(&self.scratch)?.keep();
        let library = folder.join("probe").with_extension(std::env::consts::DLL_EXTENSION);
        let mut flags = vec!["--crate-type=cdylib", "-Cstrip=debuginfo", "-Ccodegen-units=4"];
        if cfg!(target_os = "macos") {
            flags.push("-Clink-arg=-Wl,-undefined,dynamic_lookup");
        }
        let errors = self.sift(&[scope], &flags, &library, export)?.concat();

        // SAFETY: the library was built just now with the function above, and is never unloaded.
        let mut bindings = unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&library)?));
            let bindings = library.get::<extern "C" fn() -> abi::Slice<abi::Binding>>(b"bindings")?();
            std::slice::from_raw_parts(bindings.start, bindings.len).iter()
        };
        let fits = |binding| {
            fit_alone(spec, binding).is_ok_and(|found| {
                found.iter().zip(types).all(|(found, ty)| found.as_ref().is_none_or(|found| found == ty))
            })
        };
        let verdicts = errors.iter().map(|error| error.is_none() && bindings.next().is_some_and(fits));
        Ok((verdicts.collect(), library.metadata()?.len()))
    }

    /// Compiles again and again without the items that had errors, since one error can hide others.
    fn sift(
        &self,
        scopes: &[Scope],
        flags: &[&str],
        output: &Path,
        last_line: impl Fn(&[Errors]) -> String,
    ) -> Result<Vec<Errors>> {
        let mut errors: Vec<Errors> = scopes.iter().map(|scope| vec![None; scope.items.len()]).collect();
        loop {
            // For each line, the scope and the items that it stands for.
            let (mut lines, mut owners) = (Vec::new(), BTreeMap::new());
            for (index, (scope, errors)) in scopes.iter().zip(&errors).enumerate() {
                let mut left = errors.iter().positions(Option::is_none).peekable();
                if left.peek().is_some() {
                    lines.push(format!(
                        "mod scope_{index} {{ use adtfuzz_adapter::prelude::*; {}",
                        scope.setup
                    ));
                    owners.insert(lines.len(), (index, 0..scope.items.len()));
                    for at in left {
                        lines.push(scope.items[at].clone());
                        owners.insert(lines.len(), (index, at..at + 1));
                    }
                    lines.push("}".to_owned());
                }
            }
            lines.push(last_line(&errors));
            let Some(complaints) = self.compile(&lines.join("\n"), flags, output)? else { return Ok(errors) };
            let blamed =
                complaints.iter().filter_map(|(line, message)| Some((owners.get(&(*line)?)?, message)));
            let blamed = blamed.collect_vec();
            if blamed.is_empty() {
                bail!("rustc cannot compile a probe:\n{}", complaints.iter().map(|it| &it.1).join("\n"));
            }
            for ((scope, items), message) in blamed {
                errors[*scope][items.clone()]
                    .iter_mut()
                    .for_each(|error| _ = error.get_or_insert(message.clone()));
            }
        }
    }

    /// If `source` does not compile, its errors.
    fn compile(&self, source: &str, flags: &[&str], output: &Path) -> Result<Option<Vec<Complaint>>> {
        let input = self.scratch.path().join("probe.rs");
        std::fs::write(&input, source)?;
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc.args(["--edition=2024", "--cap-lints=allow", "--error-format=json", "--json=diagnostic-short"]);
        rustc.args(flags).args(&self.arguments).arg(&input).arg("-o").arg(output).current_dir(&self.folder);
        let result = rustc.output().context("cannot run rustc")?;
        let stderr = String::from_utf8_lossy(&result.stderr);
        let complaints = stderr.lines().filter_map(|line| match serde_json::from_str::<Diagnostic>(line) {
            Ok(diagnostic) if diagnostic.level == DiagnosticLevel::Warning => None,
            Ok(diagnostic) => {
                let mut spans = diagnostic.spans.iter().filter(|span| span.is_primary);
                Some((spans.find_map(|span| line_in(&input, span)), explain(&diagnostic)))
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
