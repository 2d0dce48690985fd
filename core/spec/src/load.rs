//! Finds a spec's files and follows their imports.

use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Error, Source};
use crate::syntax::{ast::File, parse_file};
use crate::{Spec, check, instances, library, rec};

pub(crate) const MAX_FILES: usize = 200;

pub(crate) fn too_many_files() -> Error {
    Error::new(format!("a spec can be made of at most {MAX_FILES} files"))
}

/// Loads a shipped spec by name, or an `.adt` or `.rec` file by path.
pub fn load(spec: &str) -> Result<Spec, Error> {
    load_from(spec, Path::new(""))
}

/// Like [`load`], with a relative path taken from `folder`.
pub fn load_from(spec: &str, folder: &Path) -> Result<Spec, Error> {
    load_with(spec, &|path| Source::read(&folder.join(path)))
}

/// Loads a spec that is given as text, and may import shipped specs.
pub fn load_text(name: &str, text: &str) -> Result<Spec, Error> {
    load_with(name, &|path| match path == Path::new(name) {
        true => Ok(Source { name: name.to_owned(), text: text.to_owned() }),
        false => Err(Error::new(format!("cannot read {}", path.display()))),
    })
}

/// Like [`load`], with `read` in place of the file system.
pub fn load_with(spec: &str, read: &dyn Fn(&Path) -> Result<Source, Error>) -> Result<Spec, Error> {
    let mut loader = Loader { read, sources: Vec::new(), files: Vec::new(), started: Vec::new() };
    loader.shipped("prelude")?;
    let path = Path::new(spec);
    let is_rec = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rec"));
    if !is_rec {
        if spec.contains(['.', '/']) { loader.file(path) } else { loader.shipped(spec) }?;
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let checked = check::check(Spec { name, sources: loader.sources, ..Spec::default() }, &loader.files)?;
    instances::check(&checked).map_err(|problem| problem.render(&checked.sources))?;
    if is_rec { rec::load(checked, path, read) } else { Ok(checked) }
}

struct Loader<'a> {
    read: &'a dyn Fn(&Path) -> Result<Source, Error>,
    sources: Vec<Source>,
    /// Each file stands after those that it imports.
    files: Vec<File>,
    started: Vec<PathBuf>,
}

impl Loader<'_> {
    fn shipped(&mut self, name: &str) -> Result<(), Error> {
        self.add(Path::new(name), library::source(name)?)
    }

    fn file(&mut self, path: &Path) -> Result<(), Error> {
        // Without this, two routes to one file would declare its sorts twice.
        let mut plain = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir && plain.file_name().is_some() {
                plain.pop();
            } else {
                plain.push(part);
            }
        }
        self.add(&plain, (self.read)(&plain)?)
    }

    fn add(&mut self, path: &Path, source: Source) -> Result<(), Error> {
        if self.started.iter().any(|started| started == path) {
            return Ok(());
        }
        if self.started.len() == MAX_FILES {
            return Err(too_many_files());
        }
        self.started.push(path.to_owned());
        let parsed = parse_file(&source.text, self.sources.len());
        self.sources.push(source);
        let file = parsed.map_err(|problem| problem.render(&self.sources))?;
        for import in &file.imports {
            let known = self.sources.len();
            let loaded = match import.text.strip_prefix('"') {
                Some(quoted) => self.file(&path.with_file_name(quoted.trim_end_matches('"'))),
                None => self.shipped(&import.text),
            };
            loaded.map_err(|error| match self.sources.len() == known {
                true => import.span.problem(error.to_string()).render(&self.sources),
                false => error,
            })?;
        }
        self.files.push(file);
        Ok(())
    }
}
