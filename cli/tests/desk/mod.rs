//! Runs the command in a folder of its own.
#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }

    pub fn assert_refused(&self, cause: &str) {
        assert!(
            self.code == 2 && self.err.contains(cause),
            "status {}, and no `{cause}` in:\n{}",
            self.code,
            self.err
        );
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn builds() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("adapters")
}

pub fn finished(command: &mut Command) -> Ran {
    ended(command.env("CARGO_TARGET_DIR", builds()).output().unwrap())
}

pub fn ended(output: Output) -> Ran {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
}

/// A folder to work in. In arguments, `@` stands for the repository.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(TempDir::new().unwrap())
    }

    pub fn adtfuzz(&self, arguments: &str) -> Ran {
        finished(&mut self.command(arguments))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let arguments = arguments
            .split(' ')
            .map(|argument| argument.strip_prefix("@/").map_or(argument.into(), |rest| root().join(rest)));
        let mut command = Command::new(env!("CARGO_BIN_EXE_adtfuzz"));
        command.args(arguments).current_dir(&self.0).env("CARGO_TARGET_DIR", builds());
        command
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &Value) -> String {
        fs::read_to_string(self.0.path().join(name.as_str().unwrap())).unwrap()
    }

    pub fn write_crate(&self, name: &str, dependency: &str, source: &str) {
        self.write(
            &format!("{name}/Cargo.toml"),
            &format!(
                "[package]\nname = \"{name}\"\nedition = \"2021\"\n[workspace]\n[dependencies]\n{dependency}"
            ),
        );
        self.write(&format!("{name}/src/lib.rs"), source);
    }

    pub fn write_adapter(&self, name: &str, spec: &str, setup: &str, bindings: &str) {
        let dependency = format!("adtfuzz-adapter = {{ path = {:?} }}", root().join("core/adapter"));
        self.write_crate(name, &dependency, &format!("adtfuzz_adapter::adapter! {{\nspec = {spec:?};\nsetup {{ {setup} }}\nbindings {{\n{bindings}\n}} }}"));
    }

    /// How many of `tests` pass and fail in a crate with just that dependency.
    pub fn cargo_test(&self, name: &str, dependency: &str, tests: &[String]) -> (usize, usize) {
        let modules: String = tests
            .iter()
            .enumerate()
            .map(|(at, test)| format!("#[cfg(test)] mod t{at} {{\n{test}}}\n"))
            .collect();
        self.write_crate(name, dependency, &modules);
        let ran =
            finished(Command::new("cargo").args(["test", "--lib"]).current_dir(self.0.path().join(name)));
        assert!(ran.out.contains("test result:"), "{}\n{modules}", ran.err);
        (ran.out.matches("... ok").count(), ran.out.matches("... FAILED").count())
    }
}

pub const VEC: &str = "type T = u8; type Subject = Vec<T>;";
pub const NEW: &str = "new() => Subject::new();";
