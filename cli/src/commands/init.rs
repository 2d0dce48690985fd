use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use crate::init::dependency::Dependency;
use crate::init::job::Job;
use crate::init::site::Request;
use crate::init::subject::Subject;
use crate::init::templates;
use crate::progress::say;

/// The folder of the second adapter, inside the first's.
const AGAINST: &str = "against";

/// Write an adapter that binds a type to a spec. Without SPEC, also draft the spec from the type's source
#[derive(clap::Args)]
#[command(
    override_usage = "adtfuzz init [OPTIONS] [SPEC] <TYPE>",
    after_help = "Examples:
  adtfuzz init ordered-map 'im::OrdMap<K, V>' --dep im@=15.1.0 --dir ordmap
  adtfuzz init OrderBook
  adtfuzz init OrderBook --against SlowBook
  adtfuzz init fixedbitset::FixedBitSet --dep fixedbitset@=0.5.7 --against-dep fixedbitset@=0.5.9"
)]
pub struct Init {
    /// A shipped spec's name, or an `.adt` file
    spec: String,
    /// The type. `T`, `K` and `V` stand for the spec's parameters; an integer type or `String` may take their place
    #[arg(value_name = "TYPE")]
    subject: Option<String>,
    /// NAME@REQUIREMENT or a crate's folder [default: the crate that you are in, or none for a type of std]
    #[arg(long)]
    dep: Option<String>,
    /// Where the adapter goes [default: `fuzz-` and the type's name]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Features of the dependency to turn on
    #[arg(long, short = 'F', value_name = "FEATURE,…", value_delimiter = ',')]
    features: Vec<String>,
    /// Put the adapter inside the crate even if the type is public, to reach its `pub(crate)` methods
    #[arg(long)]
    private: bool,
    /// Also bind this type, for `run --against` [default with --against-dep: TYPE]
    #[arg(long, value_name = "TYPE")]
    against: Option<String>,
    /// The crate of that second type, or another version of the first's
    #[arg(long, value_name = "DEP")]
    against_dep: Option<String>,
    /// Features of that crate to turn on [default: --features, if it is the same crate]
    #[arg(long, value_name = "FEATURE,…", value_delimiter = ',')]
    against_features: Option<Vec<String>>,
    #[command(flatten)]
    c: crate::c::InitArgs,
}

impl Init {
    pub fn execute(self) -> Result<ExitCode> {
        if self.c.lang.is_some() {
            return self.c.execute(
                &self.spec,
                self.subject.as_deref(),
                self.dep.as_deref(),
                self.dir.as_deref(),
            );
        }
        // With one argument, that is the type.
        let (name, written) = self.subject.as_ref().map_or((None, &self.spec), |ty| (Some(&*self.spec), ty));
        let is_spec = written.ends_with(".adt") || adtfuzz_spec::library::source(written).is_ok();
        ensure!(
            name.is_some() || !is_spec,
            "`{written}` is a spec; add the TYPE to bind to it, such as 'Vec<T>'"
        );
        let mut spec = name.map(adtfuzz_spec::load).transpose()?;
        let subject = Subject::parse(written)?;
        if let Some(named) = &mut spec
            && let Some(other) = templates::alternative(named)
            && subject.element_count() > named.subject().params.len()
        {
            *named = adtfuzz_spec::load(other)?;
        }

        let request = self.request(subject)?;
        let against = self.against_request(&request)?;
        let mut job = match spec {
            Some(spec) => {
                Job::with_spec(request, spec, name.filter(|it| it.contains(['.', '/'])).map(PathBuf::from))?
            }
            None => Job::from_type(request)?,
        };
        against.into_iter().try_for_each(|request| job.add_against(request))?;
        job.finish()?;
        job.summarize();
        let lacking =
            job.unconstructed().map(|side| (side.draft.subject.0.clone(), side.site.shown_source()));
        let command = job.next_command();
        job.keep();
        if let Some((subject, file)) = lacking {
            bail!(
                "no usual constructor makes a `{subject}`; add one to {}, as in `new() => Subject::create();`{}",
                file.display(),
                if name.is_some() { "" } else { ", and `fn new() -> Self;` to the spec" }
            );
        }
        say(format_args!("next: {}", command?));
        Ok(ExitCode::SUCCESS)
    }

    fn request(&self, subject: Subject) -> Result<Request> {
        let dir =
            self.dir.clone().unwrap_or_else(|| format!("fuzz-{}", subject.name().to_lowercase()).into());
        Ok(Request {
            dependency: Dependency::find(self.dep.as_deref(), &subject)?,
            features: split(&self.features),
            label: label(&dir)?,
            private: self.private,
            subject,
            dir,
        })
    }

    fn against_request(&self, first: &Request) -> Result<Option<Request>> {
        if self.against.is_none() && self.against_dep.is_none() {
            ensure!(
                self.against_features.is_none(),
                "`--against-features` needs `--against` or `--against-dep`"
            );
            return Ok(None);
        }
        let subject = self.against.as_deref().map_or(Ok(first.subject.clone()), Subject::parse)?;
        let dep = self.against_dep.as_deref().or(self.dep.as_deref().filter(|_| !subject.is_std()));
        let mut dependency = Dependency::find(dep, &subject)?;
        let same = dependency
            .as_mut()
            .filter(|it| first.dependency.as_ref().is_some_and(|first| first.name == it.name));
        let (is_same_crate, is_other_version) =
            (same.is_some(), self.against_dep.is_some() && self.against_dep != self.dep);
        // A printed test uses both versions, so they need two names.
        if let Some(other) = same.filter(|_| is_other_version) {
            other.alias = Some(format!("{}-{AGAINST}", other.name));
        }
        ensure!(
            !is_same_crate || is_other_version || subject.0 != first.subject.0,
            "`{}` would run against itself; name another type or another version",
            subject.0
        );
        let inherited = if is_same_crate { &self.features[..] } else { &[] };
        Ok(Some(Request {
            features: split(self.against_features.as_deref().unwrap_or(inherited)),
            dir: first.dir.join(AGAINST),
            label: format!("{}_{AGAINST}", first.label),
            private: self.private && is_same_crate && !is_other_version,
            subject,
            dependency,
        }))
    }
}

fn split(features: &[String]) -> Vec<String> {
    features.iter().flat_map(|list| list.split_whitespace()).map(String::from).collect_vec()
}

fn label(dir: &Path) -> Result<String> {
    Ok(std::path::absolute(dir)?.file_name().unwrap_or_default().to_string_lossy().into_owned())
}
