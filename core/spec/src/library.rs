//! The specs that ship with adtfuzz.

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Error, Source, nearest};

static SPECS: Dir = include_dir!("$CARGO_MANIFEST_DIR/specs");

/// The specs that a type can be tested against, each with the first line of its description.
/// The parts that they are built from stand in `specs/parts/`, and are not listed.
pub fn list() -> Vec<(&'static str, &'static str)> {
    let entry = |file: &'static include_dir::File| {
        let name = file.path().to_str()?.strip_suffix(".adt")?;
        Some((name, file.contents_utf8()?.lines().next()?.trim_start_matches(['/', '!', ' '])))
    };
    let mut specs: Vec<_> = SPECS.files().filter_map(entry).collect();
    specs.sort();
    specs
}

/// The text of a shipped spec or part.
pub fn source(name: &str) -> Result<Source, Error> {
    let file_name = format!("{name}.adt");
    let file = SPECS.get_file(&file_name).or_else(|| SPECS.get_file(format!("parts/{file_name}")));
    let text = file.and_then(include_dir::File::contents_utf8).ok_or_else(|| {
        let advice = match nearest(name, list().into_iter().map(|spec| spec.0)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`adtfuzz specs` lists them".to_owned(),
        };
        Error::new(format!("no shipped spec is named `{name}`; {advice}"))
    })?;
    Ok(Source { name: file_name, text: text.to_owned() })
}
