//! Writes the files with which ClusterFuzzLite and OSS-Fuzz build a project's cargo fuzz targets.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::fuzz::{ensure_fuzzes, nearest, package_in};
use super::shown;
use crate::init::dependency::members;
use crate::init::folder::Folder;
use crate::init::manifest::relative;
use crate::progress::{say, tell};
use crate::sources;

const IMAGE: &str = "FROM gcr.io/oss-fuzz-base/base-builder-rust\n";
const LITE: &str = ".clusterfuzzlite";

/// What OSS-Fuzz asks of a project.
#[derive(clap::Args)]
pub struct Submission {
    /// Where OSS-Fuzz clones it from
    #[arg(long, value_name = "URL")]
    repository: String,
    /// Who gets its reports
    #[arg(long, value_name = "EMAIL")]
    contact: String,
    /// Where the files go [default: `oss-fuzz` in the cargo fuzz folder]
    #[arg(long)]
    dir: Option<PathBuf>,
}

/// The folder that is copied to where the targets are built, and the cargo fuzz folder.
fn cargo_targets(chosen: Option<PathBuf>) -> Result<(PathBuf, PathBuf)> {
    let here = Path::new(".").canonicalize()?;
    let fuzz = chosen.or_else(|| nearest(&here));
    let fuzz = fuzz.context("there is no cargo fuzz folder here; `adtfuzz add fuzz ADAPTER` makes one")?;
    let fuzz = fuzz.canonicalize().with_context(|| format!("cannot open {}", fuzz.display()))?;
    let workspace = members(&fuzz)?;
    let package = package_in(&workspace, &fuzz)?;
    ensure_fuzzes(package)?;
    let repository = fuzz.ancestors().find(|above| above.join(".git").exists());
    let root = repository.unwrap_or(sources::project_root(&fuzz));
    for path in package.dependencies.iter().flat_map(|dependency| &dependency.path) {
        ensure!(
            path.starts_with(root),
            "the targets need {path}, and only {} is copied to where they are built",
            root.display()
        );
    }
    Ok((root.to_owned(), fuzz))
}

pub fn add(chosen: Option<PathBuf>, adapters: &[PathBuf], submission: Option<Submission>) -> Result<()> {
    let c = crate::c::Targets::open(adapters)?;
    let (root, fuzz) =
        c.as_ref().map_or_else(|| cargo_targets(chosen), |c| Ok((c.root.clone(), c.folders[0].clone())))?;
    let (root, language) = (root.as_path(), if c.is_some() { "language: c++" } else { "language: rust" });
    let name = match &submission {
        Some(submission) => {
            submission.repository.trim_end_matches('/').rsplit(['/', ':']).next().map(Into::into)
        }
        None => root.file_name().map(|name| name.to_string_lossy()),
    };
    let name = name.unwrap_or_default().trim_end_matches(".git").to_lowercase();
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
    let script = include_str!("templates/build.sh")
        .replace("@NAME@", &name)
        .replace("@FUZZ@", &shlex::try_quote(&relative(root, &fuzz))?);
    let script = c.as_ref().map_or(Ok(script.clone()), |c| c.script(&name, &script))?;
    let settings = format!("{language}\nsanitizers:\n  - address\nfuzzing_engines:\n  - libfuzzer\n");
    let (dir, project, dockerfile, workflow) = match submission {
        None => (
            root.join(LITE),
            settings,
            format!("{IMAGE}COPY . $SRC/{name}\nCOPY {LITE}/build.sh $SRC/\nWORKDIR $SRC/{name}\n"),
            ("clusterfuzzlite.yml", include_str!("templates/clusterfuzzlite.yml").to_owned()),
        ),
        Some(Submission { repository, contact, dir }) => {
            ensure!(
                repository.starts_with("https://") && !repository.contains(char::is_control),
                "OSS-Fuzz clones without a key, so `--repository` must be an https:// address"
            );
            let (url, contact) = (json!(repository), json!(contact));
            let clone = format!("git clone --depth 1 {} $SRC/{name}", shlex::try_quote(&repository)?);
            (
                dir.map_or(Ok(fuzz.join("oss-fuzz")), std::path::absolute)?,
                format!("homepage: {url}\nmain_repo: {url}\nprimary_contact: {contact}\n{settings}"),
                format!("{IMAGE}RUN {clone}\nCOPY build.sh $SRC/\nWORKDIR $SRC/{name}\n"),
                ("cifuzz.yml", include_str!("templates/cifuzz.yml").replace("@NAME@", &name)),
            )
        }
    };

    let files = [
        (dir.join("project.yaml"), project),
        (dir.join("Dockerfile"), dockerfile),
        (dir.join("build.sh"), script),
        (root.join(".github/workflows").join(workflow.0), workflow.1.replace("language: rust", language)),
    ];
    let (mut folder, mut written) = (Folder::open(root, &[])?, Vec::new());
    c.map(|c| c.install(&mut folder)).transpose()?;
    for (path, text) in files {
        if folder.offer(&relative(root, &path), &text)? {
            written.push(path);
        } else {
            tell(format_args!("warning: {} is left as it is; it would have been:\n\n{text}", shown(&path)));
        }
    }
    if let Some(script) = written.iter().find(|path| path.ends_with("build.sh")) {
        fs::set_permissions(script, fs::Permissions::from_mode(0o755))?;
    }
    folder.keep();
    written.iter().for_each(|path| say(format_args!("wrote {}", shown(path))));
    Ok(())
}
