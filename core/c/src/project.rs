//! An adapter's folder: its source, its spec, and what `adapter.toml` says of the code under test.

use std::path::{Path, PathBuf};
use std::process::Command;

use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::Source;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;

/// Names the spec and the code under test.
pub const SETTINGS: &str = "adapter.toml";
/// The header that is written for an adapter.
pub const HEADER: &str = "adtfuzz.h";
/// The adapter's source, in C and in C++.
pub const ADAPTERS: [&str; 2] = ["adapter.c", "adapter.cpp"];

/// C or C++.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cpp,
}

impl Language {
    /// That of a source file, by its extension.
    pub fn of(source: &Path) -> Option<Language> {
        match source.extension()?.to_str()? {
            "c" => Some(Language::C),
            "cpp" | "cc" | "cxx" | "c++" | "C" => Some(Language::Cpp),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub spec: String,
    #[serde(default)]
    sources: Vec<PathBuf>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    packages: Vec<String>,
    #[serde(default)]
    libraries: Vec<String>,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    c_flags: Vec<String>,
    #[serde(default)]
    cxx_flags: Vec<String>,
    #[serde(default)]
    link_flags: Vec<String>,
    /// False turns ASan and UBSan off.
    sanitize: Option<bool>,
}

/// An adapter's folder. All paths are absolute.
pub struct Project {
    pub folder: PathBuf,
    pub adapter: PathBuf,
    pub settings: Settings,
    pub spec: Spec,
    /// The code under test.
    pub sources: Vec<(PathBuf, Language)>,
    flags: Vec<String>,
    pub link_flags: Vec<String>,
}

impl Project {
    /// Whether `folder` is meant for a C or C++ adapter.
    pub fn is_in(folder: &Path) -> bool {
        !folder.join("Cargo.toml").exists()
            && ADAPTERS.iter().chain(&[SETTINGS]).any(|file| folder.join(file).is_file())
    }

    /// Reads the settings and the spec, and finds all that they name.
    pub fn open(folder: &Path) -> Result<Project> {
        ensure!(Project::is_in(folder), "{} is not the folder of a C or C++ adapter", folder.display());
        let file = folder.join(SETTINGS);
        let adapter = ADAPTERS.into_iter().filter(|file| folder.join(file).is_file()).exactly_one().ok();
        let adapter = adapter
            .with_context(|| format!("{} must hold either {}", folder.display(), ADAPTERS.join(" or ")))?;
        let settings: Settings = toml::from_str(&Source::read(&file)?.text)
            .with_context(|| format!("cannot read {}", file.display()))?;
        let folder = folder.canonicalize()?;
        ensure!(folder.to_str().is_some(), "the path {} is not UTF-8", folder.display());
        let find = |path: &Path| {
            let found = folder.join(path).canonicalize();
            found.with_context(|| format!("cannot open {}, which {} names", path.display(), file.display()))
        };
        let (adapter, mut sources) = (folder.join(adapter), Vec::new());
        for path in &settings.sources {
            let path = find(path)?;
            let files = match path.is_dir() {
                true => std::fs::read_dir(&path)?.map_ok(|entry| entry.path()).try_collect()?,
                false if Language::of(&path).is_some() => vec![path],
                false => bail!(
                    "{} names the source {}, which is neither C nor C++",
                    file.display(),
                    path.display()
                ),
            };
            let files = files.into_iter().filter(|file| *file != adapter).sorted();
            sources.extend(files.filter_map(|file| Language::of(&file).map(|language| (file, language))));
        }
        let mut flags = vec![format!("-iquote{}", folder.display())];
        for path in &settings.include {
            flags.push(format!("-I{}", find(path)?.display()));
        }
        flags.extend(pkg_config("--cflags", &settings.packages)?.into_iter().chain(settings.flags.clone()));
        let mut link_flags = settings.link_flags.clone();
        for name in &settings.libraries {
            if name.contains('/') || folder.join(name).is_file() {
                let path = find(Path::new(name))?;
                let above = path.parent().unwrap_or(&path).display().to_string();
                link_flags.extend([path.display().to_string(), format!("-Wl,-rpath,{above}")]);
            } else {
                link_flags.push(format!("-l{name}"));
            }
        }
        link_flags.extend(pkg_config("--libs", &settings.packages)?.into_iter().chain(["-lm".to_owned()]));
        let spec = adtfuzz_spec::load_from(&settings.spec, &folder)?;
        let sources = sources.into_iter().unique_by(|source| source.0.clone()).collect();
        Ok(Project { folder, adapter, settings, spec, sources, flags, link_flags })
    }

    /// Whether it is built with sanitizers.
    pub fn sanitizes(&self) -> bool {
        self.settings.sanitize != Some(false)
    }

    /// Whether the adapter is C++.
    pub fn is_cpp(&self) -> bool {
        self.language() == Language::Cpp
    }

    /// That of the adapter.
    pub fn language(&self) -> Language {
        Language::of(&self.adapter).expect("it is one of `ADAPTERS`")
    }

    /// The language whose compiler links.
    pub fn link_language(&self) -> Language {
        if self.sources.iter().any(|source| source.1 == Language::Cpp) {
            Language::Cpp
        } else {
            self.language()
        }
    }

    pub fn file_name(&self) -> &'static str {
        ADAPTERS[usize::from(self.is_cpp())]
    }

    /// The flags that the code needs, whoever builds it.
    pub fn flags(&self, language: Language) -> Vec<String> {
        let (ours, theirs) = match language {
            Language::C => (&[][..], &self.settings.c_flags),
            Language::Cpp => (&["-std=gnu++17", "-D_GLIBCXX_ASSERTIONS"][..], &self.settings.cxx_flags),
        };
        ours.iter().map(|&flag| flag.to_owned()).chain(self.flags.iter().chain(theirs).cloned()).collect()
    }
}

/// The flags that pkg-config gives for `--cflags` or `--libs`.
pub fn pkg_config(what: &str, packages: &[String]) -> Result<Vec<String>> {
    if packages.is_empty() {
        return Ok(Vec::new());
    }
    let output = Command::new("pkg-config")
        .args([what, "--"])
        .args(packages)
        .output()
        .context("cannot run pkg-config")?;
    ensure!(output.status.success(), "pkg-config failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    shlex::split(&String::from_utf8_lossy(&output.stdout)).context("pkg-config's answer cannot be read")
}
