//! `--against`: builds and loads the second adapter.

use std::path::Path;

use adtfuzz_engine::target::{Adapter, Target};
use anyhow::{Result, ensure};

use super::AdapterArgs;

impl AdapterArgs {
    /// Pairs `target`, which was loaded from `library`, with the adapter `other`.
    pub(super) fn pair(&self, target: &mut Target, library: &Path, other: &Path) -> Result<()> {
        let other_library = self.library_at(other)?;
        // The loader would hand back the first, and a type always agrees with itself.
        ensure!(
            other_library.canonicalize()? != library.canonicalize()?
                || other.canonicalize()? == self.adapter.canonicalize()?,
            "{} and {} are both built as {}; give their packages different names",
            self.adapter.display(),
            other.display(),
            library.display()
        );
        target.against(Adapter::open(&other_library)?)?;
        let unpaired = target.unpaired();
        if !unpaired.is_empty() {
            eprintln!(
                "warning: only one adapter binds {}; with no rule either, searches leave that out",
                unpaired.join(", ")
            );
        }
        Ok(())
    }
}
