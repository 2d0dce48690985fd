//! An outline as a spec's text.

use itertools::Itertools;

use super::{Operation, Outline};
use crate::init::words::wrap;

const WIDTH: usize = 100;

impl Outline {
    /// The spec, which says that it is for the type `subject`.
    pub fn spec_text(&self, subject: &str) -> String {
        let operations = self.operations.iter().unique_by(|it| &it.binding.name).collect_vec();
        let mut text = format!(
            "//! `{subject}`, as `adtfuzz init` read it. Yours to edit: bound the integers, and add rules.\n\n{}",
            self.spec_of(&operations)
        );
        if !self.skipped.is_empty() {
            text += "\n// Left out:\n";
            text.extend(
                self.skipped.iter().map(|(name, reason)| comment("//   ", &format!("{name}: {reason}"))),
            );
        }
        text
    }

    /// Leaves out what the spec language refuses, such as a method named like one of its keywords.
    pub fn skip_refused(&mut self) {
        let error =
            |operations: &[&Operation]| adtfuzz_spec::load_text("draft.adt", &self.spec_of(operations)).err();
        let all = self.operations.iter().unique_by(|it| &it.binding.name).collect_vec();
        if error(&all).is_some() {
            let refused =
                all.iter().filter_map(|it| Some((it.binding.name.clone(), error(&[it])?.to_string())));
            let refused = refused.collect_vec();
            self.skip(|operation| {
                let (_, error) = refused.iter().find(|(name, _)| *name == operation.binding.name)?;
                Some(error.lines().next()?.trim_start_matches("error: ").to_owned())
            });
        }
    }

    fn spec_of(&self, operations: &[&Operation]) -> String {
        let declarations = self.needed_by(&operations.iter().map(|it| &it.signature).join(" "));
        let declarations: String = declarations.iter().flat_map(|it| [&it.sort, "\n"]).collect();
        let params =
            if self.params.is_empty() { String::new() } else { format!("<{}>", self.params.join(", ")) };
        let gap = if declarations.is_empty() { "" } else { "\n" };
        let operations = operations.iter().map(|operation| operation.text()).collect_vec();
        // One with a comment or a rule stands apart.
        let spaced = operations.iter().enumerate().map(|(at, text)| {
            let is_apart = at > 0 && [text, &operations[at - 1]].iter().any(|it| it.lines().count() > 1);
            format!("{}{text}", if is_apart { "\n" } else { "" })
        });
        format!("{declarations}{gap}spec {}{params} {{\n{}}}\n", self.name, spaced.format(""))
    }
}

impl Operation {
    pub fn declaration(&self) -> String {
        format!("fn {}{};", self.binding.name, self.signature)
    }

    fn text(&self) -> String {
        let name = &self.binding.name;
        let mut text = comment("    /// ", &self.summary);
        if let Some(cause) = &self.free {
            text += &comment("    // ", &format!("Free, since {cause}."));
        }
        if !self.ignored.is_empty() {
            text += &comment("    // ", &format!("Not looked at: {}.", self.ignored.join(", ")));
        }
        text += &format!("    {}{}\n", if self.free.is_some() { "free " } else { "" }, self.declaration());
        let has_receiver = self.binding.params.first().is_some_and(|(name, _)| name == "a");
        let blanks = vec!["_"; self.binding.params.len() - usize::from(has_receiver)].join(", ");
        let call = format!("{}{name}({blanks})", if has_receiver { "_." } else { "" });
        if self.must_hold {
            text += &format!("    {call} = true;\n");
        } else if let Some(promise) = &self.may_panic {
            text += &format!("{}    {call} may panic;\n", comment("    // ", promise));
        }
        text
    }
}

fn comment(start: &str, text: &str) -> String {
    wrap(text, WIDTH - start.len()).iter().map(|line| format!("{start}{line}\n")).collect()
}
