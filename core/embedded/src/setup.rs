//! From a linked adapter and the environment to a target.

use std::env;
use std::fmt::Display;
use std::str::FromStr;

use adtfuzz_engine::target::{Adapter, Target};
use anyhow::{Result, anyhow};

use crate::Table;
use crate::linked::Linked;

/// Fits an adapter to its spec, less what `ADTFUZZ_SKIP` lists. Without `linked`, rustc compiles
/// the spec; with it, `advice` says how to link one that is missing.
pub fn target(table: &'static Table, linked: Option<(&[Linked], &str)>) -> Result<Target> {
    let adapter = Adapter::from_table(table)?;
    let mut target = match linked {
        None => Target::load(adapter)?,
        Some((linked, advice)) => {
            let missing = || anyhow!("the spec `{}` is not linked; {advice}", adapter.spec);
            let (spec, reference) =
                Linked::find(linked, adapter.spec, adapter.folder).ok_or_else(missing)?.load()?;
            Target::new(adapter, spec, reference)?
        }
    };
    let skipped = variable::<String>("ADTFUZZ_SKIP")?.unwrap_or_default();
    skipped
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .try_for_each(|name| target.skip(name))?;
    Ok(target)
}

/// Whether plans may have bursts.
pub fn has_bursts() -> bool {
    env::var_os("ADTFUZZ_NO_BURSTS").is_none()
}

/// The value of an environment variable, unless it is unset or empty.
pub fn variable<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>> {
    let text = env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned();
    let value = (!text.is_empty()).then(|| text.parse()).transpose();
    value.map_err(|error| anyhow!("{name} cannot be `{}`: {error}", text.escape_debug()))
}
