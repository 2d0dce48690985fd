use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::ExitCode;

use adtfuzz_analysis::{Breach, Kind, Problem, Report, Structure, Verdict};
use adtfuzz_engine::target::Target;
use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::Span;
use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::progress::{say, tell};

/// How many names a line of the summary lists. `--json` has them all.
const MAX_LISTED: usize = 8;

/// Look for missing cases, conflicting rules and loops in a spec
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz check my-queue.adt")]
pub struct Check {
    /// A shipped spec's name, an .adt file or a .rec file
    spec: String,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn execute(self) -> Result<ExitCode> {
        let spec = adtfuzz_spec::load(&self.spec)?;
        let report = adtfuzz_analysis::check(&spec);
        if self.json {
            say(to_json(&spec, &report));
        } else {
            print_structure(&spec, &report.structure);
            report
                .problems
                .iter()
                .for_each(|problem| say(format_args!("error: {}\n", problem.render(&spec))));
            print_verdicts(&spec, &report);
        }
        Ok(ExitCode::from(u8::from(!report.problems.is_empty())))
    }
}

fn listed(names: &[String]) -> String {
    let more = (names.len() > MAX_LISTED).then(|| format!(" and {} more", names.len() - MAX_LISTED));
    names.iter().take(MAX_LISTED).join(", ") + &more.unwrap_or_default()
}

fn print_structure(spec: &Spec, structure: &Structure) {
    for sort in &structure.sorts {
        let imports = if sort.imports.is_empty() { "nothing".to_owned() } else { sort.imports.join(", ") };
        let kind = if sort.observable { "observable" } else { "opaque" };
        say(format_args!("{} is {kind}, and imports {imports}", sort.name));
        sort.operations
            .iter()
            .for_each(|(role, names)| say(format_args!("  {:<13} {}", role.plural(), listed(names))));
    }
    if structure.conditions.iter().all(Vec::is_empty) {
        say("Zhu's four conditions for a well-structured spec hold");
    }
    for (number, breaches) in (1..).zip(&structure.conditions) {
        for Breach { span, message } in breaches {
            say(format_args!(
                "note: Zhu's condition {number} does not hold at {}: {message}",
                spec.place(*span)
            ));
        }
    }
    say("");
}

fn print_verdicts(spec: &Spec, report: &Report) {
    for property in &report.properties {
        let is_open = property.verdict == Verdict::NotDecided;
        let detail = if is_open { format!(": {}", listed(&property.undecided)) } else { String::new() };
        say(format_args!("{:<22} {}{detail}", property.kind.property(), property.verdict));
    }
    say(match report.problems.len() {
        0 => format!("no problem found in {}", spec.name),
        1 => format!("1 problem in {}", spec.name),
        count => format!("{count} problems in {}", spec.name),
    });
}

fn to_json(spec: &Spec, report: &Report) -> Value {
    let (file, line) =
        (|span: Span| &spec.sources[span.file].name, |span: Span| spec.sources[span.file].line(span));
    let problems = report.problems.iter().map(|Problem { kind, span, message, help, witness, .. }| {
        json!({
            "kind": kind.name(), "file": file(*span), "line": line(*span), "message": message, "help": help,
            "witness": witness.as_ref().map(|witness| &witness.term),
        })
    });
    let properties = report.properties.iter().map(|property| {
        let (name, verdict) = (property.kind.property(), property.verdict.to_string());
        json!({"name": name, "verdict": verdict, "undecided": property.undecided})
    });
    let sorts = report.structure.sorts.iter().map(|sort| {
        let mut object = json!({"name": sort.name, "observable": sort.observable, "imports": sort.imports});
        sort.operations.iter().for_each(|(role, names)| object[role.plural()] = json!(names));
        object
    });
    let conditions = (1..).zip(&report.structure.conditions).map(|(number, breaches): (u8, _)| {
        let breach = |it: &Breach| json!({"file": file(it.span), "line": line(it.span), "message": it.message});
        json!({"number": number, "holds": breaches.is_empty(), "breaches": breaches.iter().map(breach).collect_vec()})
    });
    json!({
        "problems": problems.collect_vec(), "properties": properties.collect_vec(),
        "sorts": sorts.collect_vec(), "conditions": conditions.collect_vec(),
    })
}

/// Checks the rules that a run can reach, so that it accuses nobody by a broken spec. Shipped specs
/// need no check, and the outcome for any other is remembered beside the compiled ones.
pub fn before_run(target: &Target) -> Result<()> {
    let spec = &target.spec;
    if adtfuzz_analysis::is_shipped(spec) {
        return Ok(());
    }
    let is_fixture = |option: usize| spec.functions.iter().any(|function| function.sets == Some(option));
    let uses = target.instances.iter().map(|instance| {
        let is_bound = |name: &str| instance.bindings.iter().any(|it| !it.skipped && it.name == name);
        let operations = spec.operations().into_iter().filter(|&id| is_bound(&spec.functions[id].name));
        let options = instance.options.iter().zip(&spec.options).enumerate();
        let options =
            options.map(|(index, (set, option))| set.or(option.default).filter(|_| !is_fixture(index)));
        (operations.collect_vec(), options.collect_vec())
    });
    let uses = uses.unique().collect_vec();

    let mut key = DefaultHasher::new();
    // Another build of adtfuzz may find other problems.
    let built = std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok();
    (built, &uses).hash(&mut key);
    spec.sources.iter().for_each(|source| (&source.name, &source.text).hash(&mut key));
    let path = adtfuzz_reference::cache_folder()?.join(format!("{:016x}.checked", key.finish()));
    let remembered = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let [warnings, errors]: [Vec<String>; 2] = remembered.unwrap_or_else(|| {
        let problems = uses
            .iter()
            .flat_map(|(operations, options)| adtfuzz_analysis::check_operations(spec, operations, options));
        let problems = problems.unique_by(|problem| (problem.kind, problem.span)).collect_vec();
        // A rule that never fires because it conflicts is told of once.
        let has_conflict = |span| problems.iter().any(|it| it.kind == Kind::NonConfluent && it.span == span);
        let told = problems.iter().filter(|it| it.kind != Kind::Unreachable || !has_conflict(it.span));
        let outcome = [false, true].map(|stops| {
            told.clone()
                .filter(|problem| problem.spoils_reference == stops)
                .map(|it| it.render(spec))
                .collect()
        });
        // A file that is missing or cut short only means checking again.
        _ = std::fs::write(&path, json!(outcome).to_string());
        outcome
    });
    warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}\n")));
    if !errors.is_empty() {
        bail!(
            "{}\n\nthe fault is in the spec `{}`, so nothing was tested",
            errors.join("\n\nerror: "),
            spec.name
        );
    }
    Ok(())
}
