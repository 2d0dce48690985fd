//! The checker on specs that are sound, faulty, mutated and random.

mod examples;
mod mutations;
mod random;
mod soundness;

use std::path::Path;

use adtfuzz_spec::{Spec, library};

/// The specs in a folder of `tests/`, each named by its file alone.
fn specs_in(folder: &str) -> Vec<Spec> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
    let mut names: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    let read = |path: &Path| {
        let text = std::fs::read_to_string(folder.join(path)).unwrap();
        Ok(adtfuzz_spec::diagnostic::Source { name: path.display().to_string(), text })
    };
    let load = |name: &std::ffi::OsString| adtfuzz_spec::load_with(name.to_str().unwrap(), &read);
    names.iter().map(|name| load(name).unwrap_or_else(|error| panic!("{error}"))).collect()
}

fn shipped() -> Vec<Spec> {
    let names = library::list().into_iter().map(|(name, _)| name).chain(["keyed-priority-queue"]);
    names.map(|name| adtfuzz_spec::load(name).unwrap()).collect()
}
