//! The files of one adapter while it is made, and the compiler that tries things among them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::dependency::{Dependency, Graph, Origin, library};
use super::folder::Folder;
use super::locate::{self, Library};
use super::manifest::{Manifest, relative};
use super::private::Module;
use super::probe::Probe;
use super::rustc::Rustc;
use super::source::{ROOT, Sources};
use super::subject::Subject;
use crate::adapter;

const SOURCE: &str = "src/lib.rs";

/// What the user asks for one adapter.
pub struct Request {
    pub subject: Subject,
    pub dependency: Option<Dependency>,
    pub features: Vec<String>,
    pub dir: PathBuf,
    /// What to call its module, if it gets one.
    pub label: String,
    /// Whether it goes inside the crate even if the type is public.
    pub private: bool,
}

/// Until it is kept, dropping it undoes all that was written.
pub struct Site {
    /// The adapter's folder, as the user named it.
    pub dir: PathBuf,
    pub folder: Folder,
    pub probe: Probe,
    /// As the adapter must spell it.
    pub subject: Subject,
    /// None for a type of std.
    pub library: Option<Library>,
    pub module: Option<Module>,
    /// What every probe and the adapter must start with.
    pub preamble: Vec<String>,
}

impl Site {
    /// Makes the folder a crate, and builds its dependencies.
    pub fn open(request: Request) -> Result<Site> {
        let Request { subject, dependency, features, dir, .. } = &request;
        ensure!(
            dependency.is_some() || features.is_empty() && !request.private,
            "`{}` needs a crate, and `{}` is in std",
            if request.private { "--private" } else { "--features" },
            subject.0
        );
        let mut module = request.module()?;
        let mut folder = Folder::open(dir, &[SOURCE, "Cargo.toml"])?;
        folder.write(SOURCE, "//! `adtfuzz init` has not finished. Run it again.\n")?;
        module.iter_mut().try_for_each(|module| module.install(&mut folder))?;
        let support = module.as_ref().map(|module| &*module.support);
        Manifest { dependency: dependency.as_ref(), features, support }.write(&mut folder)?;

        let name = dependency.as_ref().map_or("std", |it| &it.name);
        let graph = Graph::of(folder.path()).with_context(|| format!("cannot depend on `{name}`"))?;
        let direct = dependency.as_ref().map(|it| graph.direct(&it.name)).transpose()?;
        let (mut qualified, mut seen, mut preamble) = (subject.in_std(), None, Vec::new());
        if let Some((name, package)) = direct {
            let target = library(package).context("it has a library")?;
            let mut sources = Sources::of(&graph, &package.id);
            sources.modules[ROOT].name = name.to_owned();
            let holds = |module: &Module| {
                sources.modules.iter().position(|it| it.file.as_ref() == Some(&module.parent))
            };
            let vantage = module.as_ref().map(holds).map(|found| {
                found.with_context(|| {
                    format!("`{}` is not built with these features; add `--features`", subject.0)
                })
            });
            let vantage = vantage.transpose()?;
            if let Some(module) = &module {
                folder.write(SOURCE, &module.forwarder(folder.path(), name))?;
                if Module::lacks_std(target.src_path.as_ref()) {
                    preamble =
                        vec!["extern crate std;".into(), "use std::{format, prelude::v1::*, vec};".into()];
                }
            }
            let found = Library { name: vantage.map_or(name, |_| "crate").to_owned(), sources, vantage };
            qualified = found.qualify(&target.name, subject)?;
            seen = Some(found);
        }
        let host = direct.zip(module.as_ref()).map(|((_, package), module)| (package, &*module.symbol));
        let probe = Probe::new(Rustc::new(folder.path(), &graph, host)?)?;
        Ok(Site { dir: request.dir, folder, probe, subject: qualified, library: seen, module, preamble })
    }

    /// The file that holds the bindings, as the user would name it.
    pub fn shown_source(&self) -> PathBuf {
        self.module.as_ref().map_or_else(|| self.dir.join(SOURCE), |module| shown(&module.file))
    }

    /// The way from the adapter's crate to a spec's `file`, with a mark that tells it from a shipped name.
    pub fn way_to(&self, file: &Path) -> Result<String> {
        let home = self.module.as_ref().map_or(self.folder.path(), |module| &module.home);
        let path = relative(home, &file.canonicalize()?);
        Ok(if path.contains(['.', '/']) { path } else { format!("./{path}") })
    }

    /// Writes the file that holds the bindings.
    pub fn write(&mut self, source: &str) -> Result<()> {
        let file =
            self.module.as_ref().map_or(SOURCE.to_owned(), |it| relative(self.folder.path(), &it.file));
        self.folder.write(&file, source)
    }

    /// Builds the adapter, and gives its library.
    pub fn build(&self) -> Result<PathBuf> {
        adapter::build(self.folder.path())
    }
}

impl Request {
    /// The module that the adapter must be, if it cannot be a crate of its own.
    fn module(&self) -> Result<Option<Module>> {
        let Some(Origin::Folder { folder, workspace, package }) =
            self.dependency.as_ref().map(|it| &it.origin)
        else {
            if self.private {
                bail!("`--private` needs a crate's folder, since the adapter goes inside it");
            }
            return Ok(None);
        };
        let target = library(package).context("it has a library")?;
        // Which features are on is not known yet. A type that any of them makes public is not private.
        let sources = Sources::read(target.src_path.as_ref(), package.features.keys().cloned().collect());
        let parent = locate::hiding_place(&sources, &target.name, &self.subject, self.private)?;
        parent.map(|parent| Module::new(&sources, parent, &self.label, folder, workspace)).transpose()
    }
}

/// An absolute path, from the folder that the user is in.
pub fn shown(path: &Path) -> PathBuf {
    let here = std::env::current_dir().and_then(|here| here.canonicalize());
    here.map_or(path.to_owned(), |here| relative(&here, path).into())
}
