//! What `adtfuzz add clusterfuzzlite` and `add oss-fuzz` need to build C and C++ adapters.

use std::path::{Path, PathBuf};

use adtfuzz_c::Project;
use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::init::folder::Folder;
use crate::init::manifest::relative;
use crate::sources;

/// Where the part of `build.sh` starts that packs what has been built.
const PACKING: &str = "for target in $targets";

pub struct Targets {
    /// The repository, or else the folder that the user is in.
    pub root: PathBuf,
    /// Each adapter's canonical folder.
    pub folders: Vec<PathBuf>,
}

impl Targets {
    /// Gives nothing if no adapter is named.
    pub fn open(adapters: &[PathBuf]) -> Result<Option<Targets>> {
        let projects: Vec<Project> = adapters.iter().map(|adapter| Project::open(adapter)).try_collect()?;
        let Some(first) = projects.first() else { return Ok(None) };
        let repository = first.folder.ancestors().find(|above| above.join(".git").exists());
        let root = repository.map_or_else(|| Path::new(".").canonicalize(), |root| Ok(root.to_owned()))?;
        for project in &projects {
            for path in project.sources.iter().map(|source| &source.0).chain([&project.folder]) {
                ensure!(
                    path.starts_with(&root),
                    "the targets need {}, and only {} is copied to where they are built",
                    path.display(),
                    root.display()
                );
            }
        }
        let folders = projects.into_iter().map(|project| project.folder).collect_vec();
        ensure!(
            folders.iter().map(|folder| name(folder)).all_unique(),
            "two of the adapters' folders have one name"
        );
        Ok(Some(Targets { root, folders }))
    }

    /// `build.sh`, given the one for cargo fuzz targets.
    pub fn script(&self, project: &str, for_cargo: &str) -> Result<String> {
        let build = |folder: &PathBuf| -> Result<String> {
            Ok(format!(
                "build {} {}\n",
                name(folder),
                shlex::try_quote(&format!("./{}", relative(&self.root, folder)))?
            ))
        };
        let builds: String = self.folders.iter().map(build).try_collect()?;
        let packing = &for_cargo[for_cargo.find(PACKING).expect("the template has it")..];
        Ok(format!("{}{builds}\n{packing}", include_str!("build.sh").replace("@NAME@", project)))
    }

    /// Copies the crates that the script runs.
    pub fn install(&self, folder: &mut Folder) -> Result<()> {
        ["adtfuzz-target", "adtfuzz-c"]
            .into_iter()
            .try_for_each(|name| sources::install(folder, &self.root, name).map(drop))
    }
}

/// A target's name, in the letters that ClusterFuzz allows.
fn name(folder: &Path) -> String {
    folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
