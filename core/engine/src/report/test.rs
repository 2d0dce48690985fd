//! A case as a Rust test that needs only the crate under test.

use adtfuzz_adapter::{HANDLE_SOURCE, Move, STRINGS_SOURCE, WATCHED_SOURCE};
use adtfuzz_spec::ir::Mode;
use itertools::Itertools;

use super::expression::{Argument, mentions, substitute};
use super::literal::{Literals, counter_type, operand};
use super::{Report, pattern};
use crate::case::{Run, Value, object_name};
use crate::oracle::{Claim, Kind};
use crate::target::{Action, Binding, Shape};

const CATCH: &str = "std::panic::catch_unwind(std::panic::AssertUnwindSafe";

impl Report<'_> {
    /// The text of the `.rs` file.
    pub fn test_text(&self) -> String {
        match self.paired_test() {
            Some(lines) => self.test_file(lines),
            None => self.on_blamed_other(|other| other.test_text()).unwrap_or_else(|| {
                super::c::Printer::new(self)
                    .map_or_else(|| self.test_file(self.test_scope()), |printer| printer.text())
            }),
        }
    }

    /// The adapter's items and fixtures, and then the calls.
    pub(super) fn test_scope(&self) -> Vec<String> {
        let mut body = self.instance.fixtures.lines().map(String::from).chain(self.test_body()).collect_vec();
        let failure = &self.finding.failure;
        if self.has_handles() {
            body.insert(0, "Handle::forget_all();".to_owned());
        }
        if let Some((failures, runs)) = self.finding.repeats {
            body = block(&format!("for _ in 0..{} {{", 20 * runs / failures.max(1)), body, "}");
        }
        if failure.kind == Kind::Hang {
            body = block("let calls = std::thread::spawn(|| {", body, "});");
            body.push("let start = std::time::Instant::now();".to_owned());
            let wait = [
                "assert!(start.elapsed().as_secs() < 5, \"the last call does not return\");",
                "std::thread::sleep(std::time::Duration::from_millis(10));",
            ];
            body.extend(block("while !calls.is_finished() {", wait.map(String::from).into(), "}"));
            body.push("calls.join().unwrap();".to_owned());
        }
        self.instance.setup.lines().map(String::from).chain([String::new()]).chain(body).collect()
    }

    fn has_handles(&self) -> bool {
        self.finding.case.written().any(|call| self.instance.resolve(call).0.judging.gives_handles)
    }

    fn test_file(&self, lines: Vec<String>) -> String {
        let code = lines.join("\n");
        let modules = [
            (
                "watched",
                WATCHED_SOURCE,
                self.instance.watched || self.other_instance().is_some_and(|other| other.watched),
            ),
            ("handle", HANDLE_SOURCE, self.has_handles()),
            ("strings", STRINGS_SOURCE, mentions(&code, "string_for")),
        ];
        let modules = modules.into_iter().filter(|module| module.2);
        let ranges = ["Bound", "Range", "RangeInclusive"].into_iter().any(|name| mentions(&code, name));
        let imports = ranges
            .then(|| "use std::ops::*;".to_owned())
            .into_iter()
            .chain(modules.clone().map(|(name, ..)| format!("use {name}::*;")));
        let lines = imports.chain(lines).collect();

        let mut text = self.summary().lines().map(|line| format!("// {line}\n")).join("");
        let name = self.name().replace('-', "_");
        text += &format!(
            "\n#[test]\n#[allow(unused, clippy::all)]\n{}\n",
            block(&format!("fn {name}() {{"), lines, "}").join("\n")
        );
        for (name, source, _) in modules {
            text += &format!(
                "\n#[allow(unused)]\n{}\n",
                block(&format!("mod {name} {{"), source.lines().map(String::from).collect(), "}").join("\n")
            );
        }
        text
    }

    /// The calls, ending in the assertion that fails.
    pub(super) fn test_body(&self) -> Vec<String> {
        if let Some(printer) = super::c::Printer::new(self) {
            return printer.excerpt();
        }
        let (case, failure) = (&self.finding.case, &self.finding.failure);
        let (mut lines, mut declared, mut live, mut made, mut armed) =
            (Vec::new(), Vec::new(), Vec::new(), 0, false);
        for (at, step) in case.steps.iter().enumerate() {
            let literals = Literals { counter: counter_type(step, &self.instance.call), typed: true };
            let (binding, fields) = self.instance.resolve(&step.body[0]);
            let panics = failure.panicked.iter().any(|call| (made..made + step.len()).contains(call));
            let asserts = at + 1 == case.steps.len() && step.count == 1 && failure.claim != Claim::Returns;
            let is_unmade = binding.attempt.is_some()
                && (failure.unmade.contains(&made)
                    || at + 1 == case.steps.len() && self.binding.action != Action::Drop);
            let mut code = Vec::new();
            for call in &step.body {
                let (first, (binding, fields)) = (code.len(), self.instance.resolve(call));
                code.extend(self.statements(call, literals, asserts));
                if let (true, Some(Value::Object(slot))) =
                    (binding.creates() && !panics && !asserts && !is_unmade, fields.first())
                {
                    let name = object_name(*slot);
                    let target = if declared.contains(slot) {
                        name.to_string()
                    } else {
                        format!("let mut {name}: Subject")
                    };
                    if let Some(Shape::Choice(_, variants)) = &binding.attempt {
                        let unwrap = if variants[0].name == "Ok" { ".ok().unwrap()" } else { ".unwrap()" };
                        code[first] = format!("{}{unwrap};", operand(code[first].trim_end_matches(';')));
                    }
                    code[first] = format!("{target} = {}", code[first]);
                    declared.extend((step.count == 1).then_some(*slot));
                }
            }
            if step.count > 1 {
                let counter = if literals.counter.is_empty() { "_" } else { "i" };
                code =
                    block(&format!("for {counter} in 0..{}{} {{", step.count, literals.counter), code, "}");
            }
            let slot = |field: usize| {
                if let Value::Object(slot) = fields[field] { slot } else { unreachable!("it is an object") }
            };
            let gone = |mode: Mode| mode == Mode::Owned || panics && mode == Mode::Mutable;
            let gone = binding.objects.iter().filter(|object| gone(object.mode)).collect_vec();
            live.retain(|known| gone.iter().all(|object| slot(object.field) != *known));
            if panics || asserts && failure.claim == Claim::Panics {
                code = block(&format!("let outcome = {CATCH}(|| {{"), code, "}));");
                if asserts {
                    code.push("assert!(outcome.is_err(), \"the call must panic\");".to_owned());
                }
                let damaged = gone.iter().filter(|object| object.mode == Mode::Mutable && panics);
                code.extend(
                    damaged
                        .map(|object| format!("_ = {CATCH}(|| drop({})));", object_name(slot(object.field)))),
                );
            } else if binding.creates() && !is_unmade {
                live.retain(|known| *known != slot(0));
                live.extend((step.count == 1).then(|| slot(0)));
            }
            lines.extend(code);
            if armed && !panics && binding.action != Action::Drop {
                lines.push("Watched::panic_at(0);".to_owned());
            }
            armed = binding.action == Action::PanicAt || armed && binding.action == Action::Drop;
            made += step.len();
        }
        let misuse = failure.kind == Kind::Crash && self.instance.watched;
        if failure.kind == Kind::Leak || misuse || self.binding.action == Action::Drop {
            lines.extend(
                live.into_iter().sorted().dedup().map(|slot| format!("drop({});", object_name(slot))),
            );
        }
        lines.extend(misuse.then(|| "assert_eq!(Watched::misuse(), None);".to_owned()));
        lines.extend(
            (failure.kind == Kind::Leak)
                .then(|| "assert_eq!(Watched::alive(), 0, \"elements were never dropped\");".to_owned()),
        );
        lines
    }

    fn statements(&self, call: &Value, literals: Literals, asserts: bool) -> Vec<String> {
        let (binding, fields) = self.instance.resolve(call);
        let argument = |field: usize| match (
            &fields[field],
            binding.objects.iter().find(|object| object.field == field),
        ) {
            (Value::Object(slot), Some(object)) => {
                Argument::Object(object_name(*slot).to_string(), object.mode)
            }
            (value, _) => data(literals, value, &binding.fields[field]),
        };
        let arguments = (0..binding.params.len())
            .map(|param| argument(param + usize::from(binding.creates())))
            .collect_vec();
        let expression =
            substitute(binding.source.split('\0').next().unwrap_or_default(), &binding.params, &arguments);
        let claim = Some(&self.finding.failure.claim).filter(|claim| asserts && **claim != Claim::Panics);
        match (fields.last(), claim) {
            (Some(Value::List(script)), _) if binding.iterates() && !script.is_empty() => {
                let lines = self.script(binding, script, literals, claim);
                let lines = std::iter::once(format!("let mut it = {expression};")).chain(lines).collect();
                if claim.is_some() { lines } else { block("{", lines, "}") }
            }
            (_, Some(claim)) if binding.attempt.is_some() => {
                vec![self.assertion(&format!("{}.map(drop)", operand(&expression)), claim)]
            }
            (_, Some(claim)) => vec![self.assertion(&expression, claim)],
            _ => vec![format!("{expression};")],
        }
    }

    fn script(
        &self,
        binding: &Binding,
        script: &[Run],
        literals: Literals,
        claim: Option<&Claim>,
    ) -> Vec<String> {
        let Some(Shape::List(_, moves)) = binding.fields.last() else { unreachable!("the binding iterates") };
        let Shape::Choice(_, variants) = &**moves else { unreachable!("a script is a list of moves") };
        let last = self.finding.failure.at_move.filter(|_| claim.is_some()).map_or(usize::MAX, |(at, _)| at);
        let counts_items = matches!(claim, Some(Claim::AtMost(..)));
        let mut lines = Vec::from_iter(counts_items.then(|| "let mut items = Vec::new();".to_owned()));
        for (at, value) in script.iter().flat_map(Run::unrolled).enumerate().take_while(|(at, _)| *at <= last)
        {
            let Value::Variant(tag, argument) = &value else { unreachable!("a move is a variant") };
            let (known, shape) = (Move::ALL[*tag], variants[*tag].fields.first());
            let n = shape.map_or(String::new(), |shape| {
                Literals { typed: false, ..literals }.value(&argument[0], shape)
            });
            let own = binding.source.split('\0').skip(1).filter_map(|own| {
                own.split_whitespace().next_tuple().zip(own.splitn(4, char::is_whitespace).nth(3))
            });
            let expression = match (known, own.into_iter().find(|((name, _, _), _)| *name == known.name())) {
                (_, Some(((_, it, target), source))) => {
                    let arguments = [
                        Argument::Object("it".to_owned(), Mode::Mutable),
                        data(literals, &argument[0], &variants[*tag].fields[0]),
                    ];
                    substitute(source, &[it.to_owned(), target.to_owned()], &arguments)
                }
                (Move::Take, _) => format!("(0..{n}).map_while(|_| it.next()).collect::<Vec<_>>()"),
                (Move::TakeBack, _) => format!("(0..{n}).map_while(|_| it.next_back()).collect::<Vec<_>>()"),
                (Move::Fold, _) => "it.fold(Vec::new(), |mut all, item| { all.push(item); all })".to_owned(),
                _ => format!("it.{}({n})", known.name()),
            };
            let gives_items = !matches!(
                known,
                Move::Len | Move::SizeHint | Move::Count | Move::AdvanceTo | Move::AdvanceBackTo
            );
            lines.push(match claim {
                _ if counts_items && gives_items => format!("items.extend({expression});"),
                Some(claim) if at == last && !counts_items => self.assertion(&expression, claim),
                _ => format!("{expression};"),
            });
        }
        lines.extend(claim.filter(|_| counts_items).map(|claim| self.assertion("items", claim)));
        lines
    }

    fn assertion(&self, actual: &str, claim: &Claim) -> String {
        let shape = self.claim_shape();
        let literal = |words: &[u64]| {
            Literals { counter: "", typed: false }.value(&Value::from_words(&shape, words, &mut 0), &shape)
        };
        // `==` cannot tell equal keys apart.
        let tags = self.finding.failure.shows_tags && super::literal::rust_type(&shape).contains("Tagged");
        let matches = |reference: &str, words: &[u64]| {
            pattern::matches(reference, &Value::from_words(&shape, words, &mut 0), &shape)
        };
        let compare = |assert: &str, actual: &str, words: &[u64]| match tags {
            _ if pattern::is_needed(&shape) => {
                let not = if assert == "assert_ne" { "!" } else { "" };
                format!("assert!({not}{});", matches(&format!("&{}", operand(actual)), words))
            }
            true => format!(
                "{assert}!(format!(\"{{:?}}\", {actual}), format!(\"{{:?}}\", {}));",
                literal(words).replace("None", "None::<()>")
            ),
            false => format!("{assert}!({actual}, {});", literal(words)),
        };
        match claim {
            // The result's type may be too narrow for the right value.
            Claim::Equals(words) if !shape.admits(words, &mut 0) => {
                compare("assert_ne", actual, &self.finding.failure.actual)
            }
            Claim::Equals(words) => compare("assert_eq", actual, words),
            Claim::Allowed => compare("assert_ne", actual, &self.finding.failure.actual),
            Claim::ItemAt(at, words) => {
                compare("assert_eq", &format!("{actual}.into_iter().nth({at})"), words)
            }
            Claim::GivesItem(gives) => format!("assert_eq!({actual}.is_some(), {gives});"),
            Claim::Length(len) => format!("assert_eq!({actual}.len(), {len});"),
            Claim::HintAllows(len) => format!(
                "assert!(matches!({actual}, (least, most) if least <= {len} && most.is_none_or(|most| most >= {len})));"
            ),
            Claim::AtMost(item, most) if pattern::is_needed(&shape) => {
                format!(
                    "assert!({actual}.iter().filter(|item| {}).count() <= {most});",
                    matches("*item", item)
                )
            }
            Claim::AtMost(item, most) if tags => {
                format!(
                    "assert!({actual}.iter().filter(|item| format!(\"{{item:?}}\") == format!(\"{{:?}}\", {})).count() <= {most});",
                    literal(item)
                )
            }
            Claim::AtMost(item, most) => format!(
                "assert!({actual}.iter().filter(|item| **item == {}).count() <= {most});",
                literal(item)
            ),
            Claim::Returns | Claim::Panics => format!("{actual};"),
        }
    }
}

fn data(literals: Literals, value: &Value, shape: &Shape) -> Argument {
    let short = Literals { typed: !matches!(shape, Shape::Scalar(_)), ..literals };
    Argument::Data { typed: literals.value(value, shape), short: short.value(value, shape) }
}

/// `lines` between `open` and `close`: on one line if there is one, and else indented.
pub(super) fn block(open: &str, lines: Vec<String>, close: &str) -> Vec<String> {
    if let [line] = &lines[..] {
        return vec![format!("{open} {line} {close}")];
    }
    let indented = lines.into_iter().map(|line| if line.is_empty() { line } else { format!("    {line}") });
    std::iter::once(open.to_owned()).chain(indented).chain([close.to_owned()]).collect()
}
