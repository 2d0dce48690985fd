//! `adtfuzz init --lang`: a folder with a stub for each operation.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use adtfuzz_c::{ADAPTERS, HEADER, Language, SETTINGS, pkg_config};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::init::folder::Folder;
use crate::init::manifest::relative;
use crate::progress::say;

#[derive(clap::Args)]
#[command(next_help_heading = "C and C++")]
pub struct InitArgs {
    /// Write stubs in this language. `--dep` is then a source file, a folder of them, a library's file or a pkg-config name
    #[arg(long, value_parser = ["c", "c++", "cpp"])]
    pub lang: Option<String>,
    /// Headers that declare the type: files, or names such as `glib.h`
    #[arg(long, value_name = "HEADER,…", value_delimiter = ',', requires = "lang")]
    include: Vec<String>,
}

/// What the adapter needs of the code under test.
#[derive(Default)]
struct Needs {
    headers: Vec<String>,
    sources: Vec<String>,
    include: Vec<String>,
    packages: Vec<String>,
    libraries: Vec<String>,
}

impl InitArgs {
    pub fn execute(
        &self,
        spec_name: &str,
        subject: Option<&str>,
        dep: Option<&str>,
        dir: Option<&Path>,
    ) -> Result<ExitCode> {
        let subject = subject
            .context("`--lang` needs a spec and a type, as in `adtfuzz init map 'struct table' --lang c`")?
            .trim();
        let is_spelling = |c: char| c.is_alphanumeric() || " _:<>,*()+-".contains(c);
        ensure!(
            !subject.is_empty() && subject.chars().all(is_spelling),
            "`{}` is not a type",
            subject.escape_debug()
        );
        let (spec, cpp) = (adtfuzz_spec::load(spec_name)?, self.lang.as_deref() != Some("c"));
        let outer = subject.split('<').next().unwrap_or_default().trim_end_matches([' ', '*']);
        let name = outer.rsplit([' ', ':']).next().unwrap_or_default();
        let dir = dir.map_or_else(|| PathBuf::from(format!("fuzz-{}", name.to_lowercase())), Path::to_owned);
        let file = ADAPTERS[usize::from(cpp)];
        let other =
            ["Cargo.toml", ADAPTERS[usize::from(!cpp)]].into_iter().find(|other| dir.join(other).exists());
        ensure!(
            other.is_none(),
            "{} has a {} already; choose another folder with `--dir`",
            dir.display(),
            other.unwrap_or_default()
        );

        let mut folder = Folder::open(&dir, &[file, SETTINGS])?;
        let mut needs = Needs::default();
        self.include.iter().try_for_each(|header| needs.add_header(folder.path(), header))?;
        dep.map(|dep| needs.add_dependency(folder.path(), dep, name)).transpose()?;
        if needs.headers.is_empty() && outer.starts_with("std::") {
            let own = [("priority_queue", "queue")].into_iter().find(|pair| pair.0 == name);
            needs
                .headers
                .push(format!("<{}>", own.map_or(name.replace("multi", ""), |pair| pair.1.to_owned())));
        }
        let is_file = spec_name.contains(['.', '/']);
        let spec_name = if is_file {
            format!("./{}", from(folder.path(), Path::new(spec_name))?)
        } else {
            spec_name.to_owned()
        };
        folder.write(file, &adtfuzz_c::adapter(&spec, subject, cpp, &needs.headers))?;
        folder.write(SETTINGS, &needs.settings(&spec_name))?;
        folder.replace(HEADER, adtfuzz_c::header(&spec).as_bytes())?;
        if !folder.has(".gitignore") {
            folder.write(".gitignore", &format!("/target/\n/{HEADER}\n"))?;
        }
        folder.keep();
        say(format_args!(
            "wrote stubs for {} operations in {}",
            spec.operations().len(),
            dir.join(file).display()
        ));
        say(format_args!(
            "next: give a body to those that the type has, then: adtfuzz run {}",
            shlex::try_quote(&dir.to_string_lossy())?
        ));
        Ok(ExitCode::SUCCESS)
    }
}

/// The way from the adapter's folder to a file that exists.
fn from(folder: &Path, path: &Path) -> Result<String> {
    let path = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
    Ok(Some(relative(folder, &path)).filter(|way| !way.is_empty()).unwrap_or_else(|| ".".to_owned()))
}

impl Needs {
    fn add_header(&mut self, folder: &Path, header: &str) -> Result<()> {
        ensure!(
            !header.contains(['"', '<', '>', '\n', '\r']),
            "`{}` cannot be included",
            header.escape_debug()
        );
        let path = Path::new(header);
        self.headers.push(match path.file_name().filter(|_| path.is_file()) {
            Some(name) => {
                self.include.push(from(folder, &path.with_file_name("."))?);
                format!("\"{}\"", name.display())
            }
            None => format!("<{header}>"),
        });
        Ok(())
    }

    /// Unless headers are given, takes one that has the name of the source or of the type.
    fn add_dependency(&mut self, folder: &Path, dep: &str, type_name: &str) -> Result<()> {
        let path = Path::new(dep);
        if !path.exists() {
            pkg_config("--libs", &[dep.to_owned()]).with_context(|| {
                format!("`{dep}` is neither a file, a folder nor a package of pkg-config")
            })?;
            self.packages.push(dep.to_owned());
            return Ok(());
        }
        let is_header = path.extension().is_some_and(|extension| extension == "h" || extension == "hpp");
        if is_header {
            return self.add_header(folder, dep);
        }
        let list = if path.is_dir() || Language::of(path).is_some() {
            &mut self.sources
        } else {
            &mut self.libraries
        };
        list.push(from(folder, path)?);
        let stem = if path.is_dir() { path.join(type_name) } else { path.to_owned() };
        self.include.push(from(folder, &stem.with_file_name("."))?);
        let header = ["h", "hpp"]
            .map(|extension| stem.with_extension(extension))
            .into_iter()
            .find(|header| header.is_file());
        header
            .filter(|_| self.headers.is_empty())
            .map_or(Ok(()), |header| self.add_header(folder, &header.to_string_lossy()))
    }

    fn settings(&self, spec: &str) -> String {
        let list = |items: &[String]| toml::Value::from(items.iter().unique().cloned().collect_vec());
        format!(
            "spec = {}\n\n# Paths start at this folder.\n\
             # Files, or folders of them, to build with coverage and sanitizers.\nsources = {}\ninclude = {}\n\
             # Names for pkg-config.\npackages = {}\n# Names as after `-l`, or files.\nlibraries = {}\n\
             # For the compiler. There are also `c_flags`, `cxx_flags` and `link_flags`.\nflags = []\n",
            toml::Value::from(spec),
            list(&self.sources),
            list(&self.include),
            list(&self.packages),
            list(&self.libraries)
        )
    }
}
