use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::adapter;
use crate::init::dependency::{self, Dependency};
use crate::init::draft::Draft;
use crate::init::folder::Folder;
use crate::init::manifest::{Manifest, relative};
use crate::init::probe::Probe;
use crate::init::subject::Subject;
use crate::init::{select, templates};
use crate::progress::{say, tell};

const SOURCE: &str = "src/lib.rs";

/// Write an adapter that binds every operation of a spec that a type has
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz init ordered-map 'im::OrdMap<K, V>' --dep im@=15.1.0 --dir ordmap")]
pub struct Init {
    /// A shipped spec's name, or an `.adt` file
    spec: String,
    /// The type. `T`, `K` and `V` stand for the spec's parameters; an integer type or `String` may take their place
    #[arg(value_name = "TYPE")]
    subject: String,
    /// NAME@REQUIREMENT or a crate's folder [default: the crate that you are in, or none for a type of std]
    #[arg(long)]
    dep: Option<String>,
    /// Where the adapter goes [default: `fuzz-` and the type's name]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Features of the dependency to turn on
    #[arg(long, short = 'F', value_name = "FEATURE,…", value_delimiter = ',')]
    features: Vec<String>,
    #[command(flatten)]
    c: crate::c::InitArgs,
}

impl Init {
    pub fn execute(mut self) -> Result<ExitCode> {
        if self.c.lang.is_some() {
            return self.c.execute(&self.spec, Some(&self.subject), self.dep.as_deref(), self.dir.as_deref());
        }
        let mut spec = adtfuzz_spec::load(&self.spec)?;
        let subject = Subject::parse(&self.subject)?;
        if let Some(name) = templates::alternative(&spec)
            && subject.element_count() > spec.subject().params.len()
        {
            (self.spec, spec) = (name.to_owned(), adtfuzz_spec::load(name)?);
        }
        let subject = subject.with_params(&spec.subject().params);
        let dependency = Dependency::find(self.dep.as_deref(), &subject)?;
        let features =
            self.features.iter().flat_map(|list| list.split_whitespace()).map(String::from).collect_vec();
        ensure!(
            dependency.is_some() || features.is_empty(),
            "`--features` needs a crate, and `{}` is in std",
            subject.0
        );
        let dir =
            self.dir.clone().unwrap_or_else(|| format!("fuzz-{}", subject.name().to_lowercase()).into());

        let mut folder = Folder::open(&dir, &[SOURCE, "Cargo.toml"])?;
        folder.write(SOURCE, "//! `adtfuzz init` has not finished. Run it again.\n")?;
        Manifest { dependency: dependency.as_ref(), features: &features }.write(&mut folder)?;
        let package = dependency.map(|it| {
            dependency::resolve(folder.path(), &it.name)
                .with_context(|| format!("cannot depend on `{}`", it.name))
        });
        let package = package.transpose()?;

        let probe = Probe::new(folder.path(), package.as_ref().map(|package| &package.id))?;
        let mut draft = Draft::new(&probe, &spec, &subject, package.as_ref().and_then(dependency::library))?;
        if self.spec.contains(['.', '/']) {
            draft.spec_name = spec_path(folder.path(), &self.spec)?;
        }
        let has_constructor = draft.bindings.iter().any(|binding| select::constructs(&spec, binding));
        folder.write(SOURCE, &draft.source())?;
        if has_constructor {
            build(&mut folder, &mut draft)?;
        }
        folder.keep();

        report(&draft, &dir);
        ensure!(
            has_constructor,
            "no usual constructor makes a `{}`; add one to {}, as in `new() => Subject::create();`",
            draft.subject.0,
            dir.join(SOURCE).display()
        );
        say(format_args!("next: adtfuzz run {}", shlex::try_quote(&dir.to_string_lossy())?));
        Ok(ExitCode::SUCCESS)
    }
}

/// The way from the adapter to a spec's file, with a mark that tells it from a shipped name.
fn spec_path(folder: &Path, spec: &str) -> Result<String> {
    let path = relative(folder, &Path::new(spec).canonicalize()?);
    Ok(if path.contains(['.', '/']) { path } else { format!("./{path}") })
}

/// Leaves the adapter built and the spec compiled, and checks that `run` can load them.
fn build(folder: &mut Folder, draft: &mut Draft) -> Result<()> {
    let (built, compiled) = std::thread::scope(|scope| {
        let compiling = scope.spawn(|| adtfuzz_reference::load(draft.spec).map(drop));
        (adapter::build(folder.path()), compiling.join().expect("compiling a spec does not panic"))
    });
    compiled?;
    match built.and_then(|library| adapter::load(&library)) {
        // The further instances were only type-checked, and a crate may refuse one in a constant.
        Err(_) if draft.instances.len() > 1 => {
            tell("trying again with only the first instance");
            draft.instances.truncate(1);
            draft.spare_instances.clear();
            folder.write(SOURCE, &draft.source())?;
            adapter::build(folder.path()).map(drop)
        }
        loaded => loaded.map(drop),
    }
}

fn report(draft: &Draft, dir: &Path) {
    let unbound = draft.unbound_operations();
    let operations = draft.spec.operations().len();
    say(format_args!(
        "bound {} of {operations} operations in {}",
        operations - unbound.len(),
        dir.join(SOURCE).display()
    ));
    let instances = draft.instances.iter().filter(|elements| !elements.0.is_empty());
    let instances =
        instances.map(|elements| elements.0.iter().map(|(name, ty)| format!("{name} = {ty}")).join(", "));
    let facts = [
        ("elements", instances.format(" | ").to_string()),
        ("limit", draft.limit.iter().join("")),
        ("operations without a binding", unbound.join(", ")),
        ("methods that no binding calls", draft.unbound_methods.join(", ")),
    ];
    for (label, text) in facts.iter().filter(|(_, text)| !text.is_empty()) {
        say(format_args!("  {label}: {text}"));
    }
}
