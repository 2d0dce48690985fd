//! The crate that the type comes from, and the workspace around it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_metadata::semver::VersionReq;
use cargo_metadata::{
    DependencyKind, Metadata, MetadataCommand, Node, Package, PackageId, Target, TargetKind,
};
use itertools::Itertools;

use super::methods;
use super::subject::Subject;

/// One line of the adapter's `[dependencies]`.
#[derive(Clone)]
pub struct Dependency {
    pub name: String,
    /// What the adapter calls it instead, to tell it from another version.
    pub alias: Option<String>,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    /// A requirement on a published crate's version.
    Registry(String),
    /// A crate's folder, and the root of its workspace.
    Folder { folder: PathBuf, workspace: PathBuf, package: Box<Package> },
}

impl Dependency {
    /// What `--dep` names. Without it, the crate that one stands in, unless the type is std's.
    pub fn find(dep: Option<&str>, subject: &Subject) -> Result<Option<Dependency>> {
        match dep {
            Some(dep) if Path::new(dep).is_dir() => {
                let manifest = Path::new(dep).join("Cargo.toml");
                ensure!(manifest.is_file(), "{dep} is not a crate's folder: it has no Cargo.toml");
                Dependency::local(Path::new(dep), subject).map(Some)
            }
            Some(dep) => Dependency::published(dep).map(Some),
            None if subject.is_std() => Ok(Dependency::namesake(subject)),
            None => match nearest_crate(&std::env::current_dir()?) {
                Some(folder) => Dependency::local(folder, subject).map(Some),
                None => bail!(
                    "`{}` is not in std, and this folder is in no crate; add `--dep NAME@REQUIREMENT` or `--dep FOLDER`",
                    subject.0
                ),
            },
        }
    }

    /// The crate that one stands in, if it has its own type under a bare name of std's, like `HashMap`.
    fn namesake(subject: &Subject) -> Option<Dependency> {
        let here = std::env::current_dir().ok().filter(|_| subject.path().len() == 1)?;
        let folder = nearest_crate(&here)?;
        methods::declares(&folder.join("src/lib.rs"), subject.name())
            .then(|| Dependency::local(folder, subject).ok())?
    }

    fn published(dep: &str) -> Result<Dependency> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
        };
        let Some((name, requirement)) = dep.split_once('@').filter(|(name, _)| is_name(name)) else {
            let example = if is_name(dep) { format!("'{dep}@*'") } else { "im@=15.1.0".to_owned() };
            bail!("`{dep}` is neither a folder nor NAME@REQUIREMENT, such as {example}");
        };
        VersionReq::parse(requirement)
            .with_context(|| format!("`{requirement}` is not a version requirement"))?;
        Ok(Dependency {
            name: name.to_owned(),
            alias: None,
            origin: Origin::Registry(requirement.to_owned()),
        })
    }

    /// The member of `folder`'s workspace that the type's path starts with, or else `folder`'s own crate.
    fn local(folder: &Path, subject: &Subject) -> Result<Dependency> {
        let (workspace, manifest) = (members(folder)?, folder.canonicalize()?.join("Cargo.toml"));
        let libraries = workspace.packages.iter().filter_map(|package| Some((package, library(package)?)));
        let named = libraries.clone().find(|(_, library)| subject.path().first() == Some(&&*library.name));
        let own = libraries.clone().find(|(package, _)| package.manifest_path == manifest);
        let Some((package, _)) = named.or(own) else {
            bail!(
                "{} has no library that `{}` could come from{}",
                manifest.display(),
                subject.0,
                match libraries.map(|(_, library)| &library.name).join(", ") {
                    names if names.is_empty() =>
                        "; an adapter cannot reach into a binary, so move the type to src/lib.rs".to_owned(),
                    names => format!("; start the type's path with one of {names}, or add `--dep`"),
                }
            );
        };
        let folder = package.manifest_path.parent().context("a manifest is in a folder")?.into();
        let origin = Origin::Folder {
            folder,
            workspace: workspace.workspace_root.clone().into(),
            package: Box::new(package.clone()),
        };
        Ok(Dependency { name: package.name.to_string(), alias: None, origin })
    }
}

/// The nearest folder at or above `folder` that has a manifest.
pub fn nearest_crate(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join("Cargo.toml").is_file())
}

/// The members of the workspace that the crate in `folder` belongs to. This writes no lock file.
pub fn members(folder: &Path) -> Result<Metadata> {
    run(MetadataCommand::new().current_dir(folder).no_deps())
}

/// All that an adapter's crate depends on.
pub struct Graph {
    pub metadata: Metadata,
    /// The adapter's own package.
    pub root: PackageId,
}

impl Graph {
    /// Resolves the dependencies of the crate in `folder`, and downloads them if need be.
    pub fn of(folder: &Path) -> Result<Graph> {
        let platform = vec![format!("--filter-platform={}", env!("HOST_TUPLE"))];
        let flags = format!("{} --cfg=fuzzing", std::env::var("RUSTFLAGS").unwrap_or_default());
        let metadata =
            run(MetadataCommand::new().current_dir(folder).other_options(platform).env("RUSTFLAGS", flags))?;
        let root = metadata.root_package().context("cargo resolved no dependencies")?.id.clone();
        Ok(Graph { metadata, root })
    }

    fn node(&self, id: &PackageId) -> Option<&Node> {
        self.metadata.resolve.as_ref()?.nodes.iter().find(|node| node.id == *id)
    }

    /// The features that are on in a package.
    pub fn features(&self, id: &PackageId) -> Vec<String> {
        self.node(id).iter().flat_map(|node| &node.features).map(ToString::to_string).collect()
    }

    /// The libraries that a package's own uses, each with the name that it has there.
    pub fn dependencies(&self, id: &PackageId) -> impl Iterator<Item = (&str, &PackageId)> + use<'_> {
        let all = self.node(id).into_iter().flat_map(|node| &node.deps);
        let normal = all.filter(|it| it.dep_kinds.iter().any(|kind| kind.kind == DependencyKind::Normal));
        normal.map(|it| (it.name.as_str(), &it.pkg))
    }

    /// The adapter's dependency on the package `name`, and what its code calls it.
    pub fn direct(&self, name: &str) -> Result<(&str, &Package)> {
        let mut direct = self.dependencies(&self.root).map(|(name, id)| (name, &self.metadata[id]));
        let found = direct.find(|(_, package)| package.name.as_str() == name && library(package).is_some());
        found.with_context(|| format!("`{name}` has no library"))
    }
}

pub fn library(package: &Package) -> Option<&Target> {
    package.targets.iter().find(|target| target.is_kind(TargetKind::Lib) || target.is_kind(TargetKind::RLib))
}

fn run(command: &mut MetadataCommand) -> Result<Metadata> {
    command.exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!("{}", stderr.split_once("error: ").map_or(&*stderr, |(_, cause)| cause).trim_end())
        }
        other => anyhow!(other).context("cannot run cargo"),
    })
}
