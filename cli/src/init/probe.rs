//! Asks rustc which items compile, and the engine which bindings fit. Each item stands on a line
//! of its own, so that an error's line says whose it is.

use std::collections::BTreeMap;
use std::path::Path;

use adtfuzz_adapter::abi;
use adtfuzz_engine::target::fit_alone;
use adtfuzz_spec::Spec;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use tempfile::TempDir;

use super::candidate::Candidate;
use super::rustc::Rustc;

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

pub struct Probe {
    rustc: Rustc,
    scratch: TempDir,
}

impl Probe {
    pub fn new(rustc: Rustc) -> Result<Probe> {
        Ok(Probe { rustc, scratch: tempfile::tempdir().context("cannot make a temporary folder")? })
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
        let item = |(at, candidate): (usize, &Candidate)| {
            let candidate = candidate.standing_alone();
            format!("pub fn item_{at}() -> Binding {{ adtfuzz_adapter::binding!(Subject, {candidate}) }}")
        };
        let setup = format!("{setup} use adtfuzz_adapter::abi::Binding;");
        let scope = Scope { setup, items: candidates.iter().enumerate().map(item).collect() };
        let export = |errors: &[Errors]| {
            let calls = errors[0].iter().positions(Option::is_none).map(|at| format!("scope_0::item_{at}()"));
            format!(
                "#[unsafe(no_mangle)] extern \"C\" fn adtfuzz_probed() -> adtfuzz_adapter::abi::Slice<adtfuzz_adapter::abi::Binding> {{ extern crate std; std::vec![{}].into() }}",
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
            let bindings = library.get::<extern "C" fn() -> abi::Slice<abi::Binding>>(b"adtfuzz_probed")?();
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
            let input = self.scratch.path().join("probe.rs");
            std::fs::write(&input, lines.join("\n"))?;
            let Some(complaints) = self.rustc.compile(&input, flags, output)? else { return Ok(errors) };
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
}
