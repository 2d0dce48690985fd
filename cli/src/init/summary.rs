//! What `init` tells the user.

use anyhow::Result;
use itertools::Itertools;

use super::job::{Job, Side};
use super::outline::{Operation, Outline};
use super::site::shown;
use crate::progress::say;

impl Job {
    pub fn summarize(&self) {
        if let Some((outline, file)) = self.outline.as_ref().zip(self.spec_file.as_ref()) {
            say(format_args!("drafted {} operations in {}", self.spec.operations().len(), file.display()));
            outline.summarize();
        }
        for side in self.sides() {
            self.summarize_side(side);
        }
    }

    fn summarize_side(&self, Side { site, draft }: &Side) {
        let (unbound, operations) = (draft.unbound_operations(&self.spec), self.spec.operations().len());
        let file = site.shown_source();
        say(format_args!(
            "bound {} of {operations} operations in {}",
            operations - unbound.len(),
            file.display()
        ));
        let instances = draft.instances.iter().filter(|elements| !elements.0.is_empty());
        let instances =
            instances.map(|elements| elements.0.iter().map(|(name, ty)| format!("{name} = {ty}")).join(", "));
        let module = site.module.iter().map(|it| {
            let (parent, manifest) = (shown(&it.parent), shown(&it.home.join("Cargo.toml")));
            format!(
                "declared in {}, with a dependency in {}, for tests and fuzzing only",
                parent.display(),
                manifest.display()
            )
        });
        list([
            ("a module of the crate", module.format("").to_string()),
            ("elements", instances.format(" | ").to_string()),
            ("limit", draft.limit.iter().join("")),
            ("operations without a binding", unbound.join(", ")),
            ("methods that no binding calls", draft.unbound_methods.join(", ")),
        ]);
    }

    /// The command that runs what was written.
    pub fn next_command(&self) -> Result<String> {
        let quoted = |side: &Side| Ok(shlex::try_quote(&side.site.dir.to_string_lossy())?.into_owned());
        let folders = self.sides().map(quoted).collect::<Result<Vec<_>>>()?;
        Ok(format!("adtfuzz run {}", folders.join(" --against ")))
    }
}

impl Outline {
    fn summarize(&self) {
        let those = |has: fn(&Operation) -> bool| {
            self.operations.iter().filter(|it| has(it)).map(|it| &it.binding.name).unique().join(", ")
        };
        list([
            ("may panic, by the type's own account", those(|it| it.may_panic.is_some())),
            ("free to differ between correct types", those(|it| it.free.is_some())),
            ("results not looked at in full", those(|it| !it.ignored.is_empty())),
        ]);
        self.skipped.iter().for_each(|(name, reason)| say(format_args!("  left out `{name}`: {reason}")));
    }
}

fn list(facts: impl IntoIterator<Item = (&'static str, String)>) {
    for (label, text) in facts.into_iter().filter(|(_, text)| !text.is_empty()) {
        say(format_args!("  {label}: {text}"));
    }
}
