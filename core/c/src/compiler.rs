//! Chooses a compiler: `$CC` or `$CXX` if set, else clang, else `cc`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail};

use super::project::{Language, SETTINGS};

/// clang's checks of C++ classes need a part of its runtime that others lack, and its check of
/// function types refuses the casts that C libraries ask their callers to make.
const SANITIZERS: [&str; 3] =
    ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-sanitize=vptr"];
const CLANG_ONLY: &str = "-fno-sanitize=function";

pub struct Compiler {
    /// The commands for C and for C++.
    commands: [Vec<String>; 2],
    /// What it says of itself.
    pub version: String,
    /// AddressSanitizer's shared library, if sanitizers are wanted.
    pub runtime: Option<PathBuf>,
}

fn words_of(variable: &str) -> Vec<String> {
    std::env::var(variable).ok().and_then(|text| shlex::split(&text)).unwrap_or_default()
}

/// `$CFLAGS` or `$CXXFLAGS`.
pub fn given_flags(language: Language) -> Vec<String> {
    words_of(["CFLAGS", "CXXFLAGS"][language as usize])
}

fn ask(command: &[String], question: &str) -> Option<String> {
    let output = Command::new(&command[0]).args(&command[1..]).arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

impl Compiler {
    /// The first that can build `language`, with sanitizers if `sanitize`.
    pub fn find(language: Language, sanitize: bool) -> Result<Compiler> {
        let given = ["CC", "CXX"].map(words_of);
        let is_gcc = given.iter().any(|command| !command.is_empty() && !command.concat().contains("clang"));
        let families = [["clang", "clang++"], ["cc", "c++"]].into_iter().skip(is_gcc.into());
        let command = |family: [&str; 2], at: usize| {
            if given[at].is_empty() { vec![family[at].to_owned()] } else { given[at].clone() }
        };
        Compiler::first(families.map(|family| [0, 1].map(|at| command(family, at))), language, sanitize)
    }

    /// The one whose runtime a library needs, which was built by GCC or else by clang.
    pub fn for_library(by_gcc: bool) -> Result<Compiler> {
        let families = [["clang", "clang++"], ["gcc", "g++"]].into_iter().skip(by_gcc.into());
        Compiler::first(families.map(|family| family.map(|name| vec![name.to_owned()])), Language::C, true)
    }

    fn first(
        candidates: impl Iterator<Item = [Vec<String>; 2]>,
        language: Language,
        sanitize: bool,
    ) -> Result<Compiler> {
        let (mut causes, mut any_runs) = (Vec::new(), false);
        for commands in candidates {
            let command = &commands[language as usize];
            let Some(version) = ask(command, "--version") else {
                causes.push(format!("`{}` cannot be run", command.join(" ")));
                continue;
            };
            let runtime = if sanitize { runtime(command, &version) } else { None };
            if runtime.is_some() == sanitize {
                return Ok(Compiler { commands, version, runtime });
            }
            causes.push(format!("`{}` has no AddressSanitizer", command.join(" ")));
            any_runs = true;
        }
        causes.dedup();
        let or_else =
            if any_runs { format!(", or put `sanitize = false` in {SETTINGS}") } else { String::new() };
        bail!(
            "there is no compiler for this adapter: {}\n  install clang and its runtimes (on Debian, `clang` and `libclang-rt-dev`){or_else}",
            causes.join(", and ")
        )
    }

    pub fn is_clang(&self) -> bool {
        self.version.contains("clang")
    }

    pub fn command(&self, language: Language) -> Vec<String> {
        self.commands[language as usize].clone()
    }

    pub fn sanitizer_flags(&self) -> Vec<String> {
        let flags = SANITIZERS.into_iter().chain(self.is_clang().then_some(CLANG_ONLY));
        flags.filter(|_| self.runtime.is_some()).map(String::from).collect()
    }

    /// GCC has no counters for libFuzzer, so it calls a function of ours that keeps some.
    pub fn coverage_flag(&self) -> String {
        format!(
            "-fsanitize-coverage={}",
            if self.is_clang() { "inline-8bit-counters,pc-table" } else { "trace-pc" }
        )
    }
}

fn runtime(command: &[String], version: &str) -> Option<PathBuf> {
    let by_machine = format!("libclang_rt.asan-{}.so", std::env::consts::ARCH);
    let names = match version.contains("clang") {
        true => vec![&*by_machine, "libclang_rt.asan.so", "libclang_rt.asan_osx_dynamic.dylib"],
        false => vec!["libasan.so"],
    };
    let mut paths = names
        .into_iter()
        .filter_map(|name| ask(command, &format!("-print-file-name={name}")))
        .map(PathBuf::from);
    paths.find(|path| path.is_absolute() && path.is_file())
}
