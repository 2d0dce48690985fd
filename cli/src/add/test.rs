//! Adds the line that makes an adapter a test.

use anyhow::Result;

use super::{Adapted, TARGET_CRATE, depend, say_next, say_sources, shown};
use crate::edit::{edit, edit_manifest, table, with_line_ends_of};
use crate::init::dependency::members;
use crate::init::folder::Folder;
use crate::progress::say;
use crate::sources;

const MACRO: &str = "adtfuzz_target::test!";
const NAME: &str = "matches_its_spec";

pub fn add(adapted: &Adapted) -> Result<()> {
    let (home, file) = (adapted.home()?, adapted.adapter.file().canonicalize()?);
    let mut folder = Folder::open(&home, &[])?;
    let copy = sources::install(&mut folder, sources::project_root(&home), TARGET_CRATE)?;
    let is_own_workspace = adapted.folder == home && members(&home)?.workspace_root == home;
    edit_manifest(&mut folder, &home, |manifest| {
        depend(manifest, ("dev-dependencies", TARGET_CRATE), (&home, &copy), Some("test"))?;
        // cargo bolero builds with this profile. The user's own workspace is left without one.
        if is_own_workspace && manifest.get("profile").is_none_or(|profiles| profiles.get("fuzz").is_none()) {
            let profile = table(manifest, &["profile", "fuzz"])?;
            profile.insert("inherits", "dev".into());
            profile.insert("opt-level", 3.into());
            profile.insert("codegen-units", 1.into());
            profile.insert("incremental", false.into());
        }
        Ok(())
    })?;
    let lines = format!("\n\n#[cfg(test)]\n{MACRO}({NAME}, Adapter{});\n", adapted.folder_option(&home)?);
    edit(&mut folder, &file, |text| match text.contains(MACRO) {
        true => Ok(text.to_owned()),
        false => Ok(text.trim_end().to_owned() + &with_line_ends_of(text, &lines)),
    })?;
    members(&home)?;
    folder.keep();

    say(format_args!("the test is in {}", shown(&file)));
    say_sources(&copy);
    say_next(&["cargo", "test", "--manifest-path", &shown(&home.join("Cargo.toml"))])
}
