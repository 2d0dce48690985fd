//! A project to its objects, and those to a shared library.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use adtfuzz_engine::stable_hash;
use anyhow::{Context, Result};
use itertools::Itertools;

use super::compiler::{Compiler, given_flags};
use super::make::{Job, Make, update};
use super::project::{HEADER, Language, Project};
use super::{scan, stubs, table};

const COMMON_FLAGS: [&str; 5] =
    ["-g", "-O2", "-fno-omit-frame-pointer", "-fPIC", "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"];

/// One way to build a project. No other process builds it that way while this lives.
pub struct Build<'a> {
    project: &'a Project,
    compiler: &'a Compiler,
    /// Holds all that is built.
    pub(crate) folder: PathBuf,
    /// Flags for coverage and sanitizers.
    instrumentation: Vec<String>,
    /// Keeps other builds out of the folder.
    _lock: File,
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

impl<'a> Build<'a> {
    /// A build with coverage, and with sanitizers if `compiler` was chosen for them.
    pub fn for_runs(project: &'a Project, compiler: &'a Compiler) -> Result<Self> {
        Build::new(
            project,
            compiler,
            "run",
            compiler.sanitizer_flags().into_iter().chain([compiler.coverage_flag()]).collect(),
        )
    }

    /// A build in the project's `target/name`.
    pub(crate) fn new(
        project: &'a Project,
        compiler: &'a Compiler,
        name: &str,
        instrumentation: Vec<String>,
    ) -> Result<Self> {
        let folder = project.folder.join("target").join(name);
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        update(&folder.with_file_name("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Build { project, compiler, folder, instrumentation, _lock: lock })
    }

    fn make(&self, jobs: &[Job]) -> Result<()> {
        Make { folder: &self.project.folder, compiler: &self.compiler.version }.run(jobs)
    }

    fn command(&self, language: Language, instrumented: bool) -> Vec<String> {
        let ours = COMMON_FLAGS
            .map(String::from)
            .into_iter()
            .chain(self.instrumentation.iter().filter(|_| instrumented).cloned());
        [self.compiler.command(language), ours.collect(), given_flags(language), self.project.flags(language)]
            .concat()
    }

    fn compile(&self, source: &Path, language: Language, instrumented: bool) -> Job {
        let name = format!(
            "{}-{:08x}.o",
            source.file_stem().unwrap_or_default().display(),
            stable_hash(text(source).as_bytes())
        );
        let command = [self.command(language, instrumented), vec!["-c".to_owned(), text(source)]].concat();
        Job { command, output: self.folder.join(name), inputs: None }
    }

    /// Writes one source that holds the adapter and its table, and gives its path.
    pub fn table(&self) -> Result<PathBuf> {
        let project = self.project;
        update(&project.folder.join(HEADER), &stubs::header(&project.spec))?;
        let flags = [
            "-E".to_owned(),
            "-dD".to_owned(),
            "-w".to_owned(),
            format!("-D{}", stubs::SCANNING),
            text(&project.adapter),
        ];
        let command = [self.command(project.language(), true), flags.into()].concat();
        let expanded = self.folder.join("adapter.i");
        self.make(&[Job { command, output: expanded.clone(), inputs: None }])?;
        let scanned = scan::scan(&String::from_utf8_lossy(&fs::read(expanded)?));
        let path = self.folder.join(project.file_name().replace("adapter", "table"));
        update(&path, &table::source(project, &scanned, self.test_command())?)?;
        Ok(path)
    }

    /// Compiles the table, the code under test, and a source of ours with this name and text.
    pub(crate) fn objects(&self, own: Option<(&str, &str)>) -> Result<Vec<PathBuf>> {
        let (table, language) = (self.table()?, self.project.language());
        let mut jobs = vec![self.compile(&table, language, true)];
        // A strict `-std` would hide POSIX from the table.
        jobs[0].command.push("-D_DEFAULT_SOURCE=1".to_owned());
        jobs.extend(
            self.project.sources.iter().map(|(source, language)| self.compile(source, *language, true)),
        );
        if let Some((name, source)) = own {
            update(&self.folder.join(name), source)?;
            jobs.push(self.compile(&self.folder.join(name), Language::C, false));
        }
        self.make(&jobs)?;
        Ok(jobs.into_iter().map(|job| job.output).collect())
    }

    /// Builds the library that `adtfuzz run` loads, unless it is up to date, and gives its path.
    pub fn shared_library(&self) -> Result<PathBuf> {
        let is_gcc = !self.compiler.is_clang();
        let objects = self.objects(is_gcc.then_some(("coverage.c", include_str!("source/coverage.c"))))?;
        // Coverage and ASan are found in the process. A function that is missing must stop the
        // loading, not a call; and two versions of one library must each keep to their own.
        let flags = if cfg!(target_os = "macos") {
            "-Wl,-undefined,dynamic_lookup,-bind_at_load"
        } else {
            "-Wl,-z,now,-Bsymbolic"
        };
        let flags = ["-shared", flags]
            .into_iter()
            .chain((is_gcc && self.compiler.runtime.is_some()).then_some("-lubsan"));
        let language = self.project.link_language();
        let objects_then_flags = objects.iter().map(|object| text(object)).chain(flags.map(String::from));
        let command = [
            self.compiler.command(language),
            given_flags(language),
            objects_then_flags.collect(),
            self.project.link_flags.clone(),
        ]
        .concat();
        let output = self.folder.join(format!("adapter.{}", std::env::consts::DLL_EXTENSION));
        self.make(&[Job {
            command,
            output: output.clone(),
            inputs: Some([objects, self.archives()].concat()),
        }])?;
        Ok(output)
    }

    /// The static libraries that the linker may read from the user's own folders.
    fn archives(&self) -> Vec<PathBuf> {
        let flags = &self.project.link_flags;
        let after = |prefix: &'static str| flags.iter().filter_map(move |flag| flag.strip_prefix(prefix));
        let searched = after("-L")
            .cartesian_product(after("-l"))
            .map(|(folder, name)| Path::new(folder).join(format!("lib{name}.a")));
        searched.chain(flags.iter().filter(|flag| !flag.starts_with('-')).map(PathBuf::from)).collect()
    }

    /// The command that builds and runs a test, before and after the test's name. It does not
    /// optimize, which could remove a faulty access whose result nothing needs.
    fn test_command(&self) -> [String; 2] {
        let project = self.project;
        let compiler = |language| {
            let ours = vec![COMMON_FLAGS[0].to_owned(), COMMON_FLAGS[4].to_owned()];
            let words = [
                self.compiler.command(language),
                ours,
                self.compiler.sanitizer_flags(),
                given_flags(language),
                project.flags(language),
            ];
            words.concat().iter().map(|word| quote_word(word)).join(" ")
        };
        let (mut before, mut after) = (String::new(), Vec::new());
        for (index, (source, language)) in project.sources.iter().enumerate() {
            if *language == project.language() {
                after.push(text(source));
            } else {
                before +=
                    &format!("{} -c {} -o {index}.o && ", compiler(*language), quote_word(&text(source)));
                after.push(format!("{index}.o"));
            }
        }
        after.extend(project.link_flags.clone());
        after.extend((project.link_language() != project.language()).then(|| "-lstdc++".to_owned()));
        [
            before + &compiler(project.language()),
            format!("{} -o test && ./test", after.iter().map(|word| quote_word(word)).join(" ")),
        ]
    }
}

/// For a shell. Quoting each `=` and `,` would only make a command harder to read.
pub fn quote_word(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-_=,./".contains(c));
    if is_plain { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}
