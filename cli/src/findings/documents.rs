//! A summary as an HTML page and as JUnit XML. The templates escape all that goes into them.

use std::path::Path;

use adtfuzz_engine::corpus::write_whole_lazily;
use adtfuzz_engine::report::printable;
use anyhow::Result;
use itertools::Itertools;
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::Summary;
use crate::progress::{short, tell};

/// Writes a run's page, from its summary and the `details` that only the page has.
pub fn write_page(path: &Path, summary: &Summary, details: Value) -> bool {
    write(path, ("page.html", include_str!("page.html")), json!({"run": summary, "details": details}))
}

/// Writes a test for each finding, and a passing one for each name in `passed`.
pub fn write_junit(path: &Path, summary: &Summary, suite: &str, passed: &[String]) -> bool {
    write(
        path,
        ("junit.xml", include_str!("junit.xml")),
        json!({"run": summary, "suite": suite, "passed": passed}),
    )
}

/// A report that cannot be written does not change the verdict.
fn write(path: &Path, (name, template): (&str, &str), mut facts: Value) -> bool {
    make_printable(&mut facts);
    let render = || -> Result<()> {
        let mut templates = Environment::new();
        templates.add_filter("short", short);
        let text = templates.render_named_str(name, template, Serde(&facts))?;
        // Such as `/dev/stdout`, which a rename would replace.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(std::fs::write(path, text)?);
        }
        write_whole_lazily(path, text.as_bytes())
    };
    render()
        .inspect_err(|error| tell(format_args!("warning: no report in {}: {error:#}", path.display())))
        .is_ok()
}

/// XML cannot hold control characters, even escaped.
fn make_printable(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.split('\n').map(printable).join("\n"),
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}
