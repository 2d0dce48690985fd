//! The adapter's text in pieces, so that a test can leave out the bindings that it does not call.

use std::path::Path;

use adtfuzz_engine::target::c::Piece;
use anyhow::{Context, Result};
use itertools::Itertools;

use super::project::{HEADER, Project};
use super::scan::Function;
use super::stubs;

pub fn split(project: &Project, functions: &[Function]) -> Result<Vec<Piece>> {
    let bytes = std::fs::read(&project.adapter)
        .with_context(|| format!("cannot read {}", project.adapter.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().collect_vec();
    let mut owners = vec![None; lines.len()];
    for function in functions.iter().filter(|function| Path::new(&*function.place.file) == project.adapter) {
        let (first, last) = (function.place.line.saturating_sub(1), function.last_line.unwrap_or(0));
        if lines.get(first..last).is_some_and(|own| can_be_left_out(&function.name, own)) {
            let comments = lines[..first]
                .iter()
                .rev()
                .take_while(|line| line.starts_with("//") && !line.contains("*/"))
                .count();
            owners[first - comments..last].fill(Some(&function.name));
        }
    }
    let header = stubs::declarations(&project.spec);
    let written_in = |line: &str| {
        let includes_header =
            line.trim_start().starts_with('#') && line.contains("include") && line.contains(HEADER);
        format!("{}\n", if includes_header { header.trim_end() } else { line })
    };
    let groups = lines.iter().zip(owners).chunk_by(|(_, owner)| *owner);
    Ok(groups
        .into_iter()
        .map(|(owner, lines)| Piece {
            text: lines.map(|(line, _)| written_in(line)).collect(),
            function: owner.cloned(),
        })
        .collect())
}

/// Whether the lines are a whole function as written, and cut through no comment or directive.
fn can_be_left_out(name: &str, lines: &[&str]) -> bool {
    let (text, last) =
        (lines.join("\n"), lines.last().and_then(|line| line.split("//").next()).unwrap_or_default());
    text.contains(name)
        && last.trim_end().ends_with(['}', ';'])
        && text.matches("/*").count() == text.matches("*/").count()
        && !lines.iter().any(|line| line.trim_start().starts_with('#'))
}

/// What reports call the type: what `Subject` is defined as, or else the adapter's folder.
pub fn subject(project: &Project, pieces: &[Piece]) -> String {
    let definition = |line: &str| {
        let line = line.split(';').next()?.trim();
        let ty = line
            .strip_prefix("using Subject =")
            .or_else(|| line.strip_prefix("typedef ")?.strip_suffix("Subject"));
        ty.map(|ty| ty.trim().to_owned()).filter(|ty| !ty.contains('{'))
    };
    let defined = pieces.iter().flat_map(|piece| piece.text.lines()).find_map(definition);
    defined.unwrap_or_else(|| project.folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
}
