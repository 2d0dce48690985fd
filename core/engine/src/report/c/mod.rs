//! A case as a C or C++ program that needs only the code under test: the adapter's own functions,
//! and a `main` that calls them.

mod arguments;
mod checks;
mod conditions;

use adtfuzz_spec::ir::Mode;
use itertools::Itertools;

use super::Report;
use super::test::block;
use crate::case::{Run, Value, object_name};
use crate::oracle::{Claim, Kind};
use crate::target::Action;
use crate::target::c::{ELEMENTS_SOURCE, Objects, Program, Returns};

const HANG_SECONDS: u32 = 5;

/// Each name that a test may use, and its definition.
const SUPPORT: [(&[&str], &str); 6] = [
    (
        &["CHECK"],
        "#undef CHECK\n#define CHECK(...) \\\n    \
        ((__VA_ARGS__) ? (void)0 : (fprintf(stderr, \"failed: %s\\n\", #__VA_ARGS__), abort()))",
    ),
    (&["ADTF_CATCH"], include_str!("catch.h")),
    (
        &["adtf_pointer", "adtf_string", "adtf_string_for", "adtf_string_number", "adtf_pointer_number"],
        ELEMENTS_SOURCE,
    ),
    (&["adtf_box"], Objects::BOX_SOURCE),
    (&["adtf_wanted"], "// How many more items are wanted.\nstatic int64_t adtf_wanted;"),
    (&["adtf_read"], "// Makes sure that a result is read.\nstatic volatile uint64_t adtf_read;"),
];

/// Writes one test.
pub(super) struct Printer<'a> {
    report: &'a Report<'a>,
    program: Program,
    /// Functions and variables that say what the case does, and those that only serve it.
    shown: Vec<String>,
    unshown: Vec<String>,
    /// For names of their own.
    serial: usize,
    /// The slots that have a variable, and those that hold an object.
    declared: Vec<usize>,
    live: Vec<usize>,
}

/// What is known of one call of the case.
#[derive(Clone, Copy)]
struct Outlook {
    /// It panics, as it should.
    panics: bool,
    /// It could have made an object, and does not.
    is_unmade: bool,
    /// It is the one that fails.
    fails: bool,
    in_loop: bool,
}

impl<'a> Printer<'a> {
    /// A printer, if the adapter is written in C or C++.
    pub fn new(report: &'a Report<'a>) -> Option<Self> {
        let program = report.target.adapter.c_program()?;
        let (shown, unshown, declared, live) = Default::default();
        Some(Printer { report, program, shown, unshown, serial: 0, declared, live })
    }

    /// The calls, after the callbacks that matter.
    pub fn excerpt(mut self) -> Vec<String> {
        let body = self.body();
        [self.shown, body].concat()
    }

    /// The text of the file.
    pub fn text(mut self) -> String {
        let (finding, mut body) = (self.report.finding, self.body());
        if body.iter().any(|line| line.contains("adtf_handle"))
            || self.unshown.iter().any(|line| line.contains("adtf_handle"))
        {
            body.push("adtf_forget_handles();".to_owned());
        }
        if self.program.begins {
            body.insert(0, "adt_begin_case();".to_owned());
        }
        let linkage = if self.program.objects.cpp { "extern \"C\" " } else { "" };
        // What a failing case leaves undropped is no leak of the type's.
        let mut sanitizer =
            format!("{linkage}const char *__asan_default_options(void) {{ return \"detect_leaks=0\"; }}");
        if finding.failure.kind == Kind::Leak {
            const ALLOCATED: &str = "__sanitizer_get_current_allocated_bytes";
            sanitizer += &format!("\n{linkage}size_t {ALLOCATED}(void);");
            body.extend(
                body.iter()
                    .any(|line| line.contains("adtf_string"))
                    .then(|| "adtf_free_strings();".to_owned()),
            );
            body.insert(0, format!("size_t adtf_before = {ALLOCATED}();"));
            body.push(format!("CHECK(adtf_round == 0 || {ALLOCATED}() <= adtf_before);"));
            body = block("for (int adtf_round = 0; adtf_round < 2; adtf_round++) {", body, "}");
            body.insert(0, "// The first round may fill caches.".to_owned());
        }
        if let Some((failures, runs)) = finding.repeats {
            let open =
                format!("for (int adtf_run = 0; adtf_run < {}; adtf_run++) {{", 20 * runs / failures.max(1));
            body = block(&open, body, "}");
        }
        if finding.failure.kind == Kind::Hang {
            body.insert(0, format!("alarm({HANG_SECONDS}); // The last call does not return."));
        }
        body.push("return 0;".to_owned());
        let main = block("int main(void) {", body, "}").join("\n");
        let own = [self.unshown.join("\n"), self.shown.join("\n"), main];
        let code = own.iter().filter(|part| !part.is_empty()).join("\n\n");

        let support = SUPPORT.iter().filter(|(names, _)| names.iter().any(|name| uses(&code, name)));
        let handles = code.contains("adtf_handle").then(|| self.program.handles_source());
        let includes = "#include <stdio.h>\n#include <unistd.h>";
        let support = [includes, &sanitizer]
            .into_iter()
            .chain(support.map(|entry| entry.1).chain(handles.as_deref()).map(str::trim_end));
        let file = format!("{}.{}", self.report.name(), self.report.target.adapter.extension());
        let [before, after] = &self.program.command;
        let heading =
            format!("{}\n\n{}", self.report.summary(), super::printable(&format!("{before} {file} {after}")));
        // A backslash would carry the comment over to the next line.
        let comment =
            |line: &str| format!("// {line}{}", if line.trim_end().ends_with('\\') { "." } else { "" });
        let heading = heading.lines().map(|line| comment(line).trim_end().to_owned()).join("\n");
        format!("{heading}\n\n{}\n\n{}\n\n{code}\n", self.adapter_source(&code), support.format("\n\n"))
    }

    /// The adapter, less the bindings that nothing uses.
    fn adapter_source(&self, code: &str) -> String {
        let pieces = &self.program.pieces;
        let mut kept = pieces.iter().map(|piece| piece.function.is_none()).collect_vec();
        while let Some(index) = (0..pieces.len()).find(|&index| {
            let texts = || pieces.iter().zip(&kept).filter(|(_, kept)| **kept).map(|(piece, _)| &*piece.text);
            let name = pieces[index].function.as_deref().unwrap_or_default();
            !kept[index] && texts().chain([code]).any(|text| uses(text, name))
        }) {
            kept[index] = true;
        }
        let text = pieces.iter().zip(kept).filter(|(_, kept)| *kept).map(|(piece, _)| &piece.text).join("");
        text.trim().lines().dedup_by(|a, b| a.trim().is_empty() && b.trim().is_empty()).join("\n")
    }

    fn body(&mut self) -> Vec<String> {
        let (case, failure) = (&self.report.finding.case, &self.report.finding.failure);
        let (mut lines, mut made) = (Vec::new(), 0);
        for (at, step) in case.steps.iter().enumerate() {
            let range = made..made + step.len();
            let [panicked, unmade] = [&failure.panicked, &failure.unmade].map(|calls| {
                let own = calls.iter().filter(|call| range.contains(call));
                own.map(|call| (call - made) as usize % step.body.len()).unique().collect_vec()
            });
            let fails = at + 1 == case.steps.len() && step.count == 1;
            let unrolls = step.count > 1 && step.body.iter().any(|call| self.needs_constants(call));
            let in_loop = step.count > 1 && !unrolls;
            let calls = if unrolls { step.unrolled().collect() } else { step.body.clone() };
            let declared = self.declared.clone();
            let mut code = Vec::new();
            for (index, call) in calls.iter().enumerate() {
                let [panics, is_unmade] =
                    [&panicked, &unmade].map(|calls| calls.contains(&(index % step.body.len())));
                code.extend(self.statements(call, Outlook { panics, is_unmade, fails, in_loop }));
            }
            if in_loop {
                (code, self.declared) = (repeat(step, code), declared);
            }
            lines.extend(code);
            made = range.end;
        }
        if failure.kind == Kind::Leak || self.report.binding.action == Action::Drop {
            lines.extend(self.live.clone().into_iter().sorted().filter_map(|slot| self.drop(slot)));
        }
        lines
    }

    fn drop(&mut self, slot: usize) -> Option<String> {
        self.live.remove(self.live.iter().position(|known| *known == slot)?);
        Some(self.program.objects.drop(&object_name(slot).to_string()))
    }

    fn statements(&mut self, value: &Value, outlook: Outlook) -> Vec<String> {
        let (binding, fields) = self.report.instance.resolve(value);
        let slot = |field: usize| {
            if let Value::Object(slot) = fields[field] { slot } else { unreachable!("it is an object") }
        };
        if binding.action == Action::Drop {
            return self.drop(slot(0)).into_iter().collect();
        }
        let (mut lines, inputs) = self.inputs(binding, fields);
        let claim = Some(&self.report.finding.failure.claim).filter(|_| outlook.fails);
        let must_panic = outlook.panics || claim == Some(&Claim::Panics);
        let checks = self.checks(binding, fields, claim.filter(|_| !must_panic));
        let (objects, call) = (&self.program.objects, &self.program.calls[binding.position]);
        lines.extend(call.locals(objects).into_iter().chain(checks.before.clone()));

        let is_judged = outlook.fails && binding.index == self.report.binding.index && !must_panic;
        let is_unmade = binding.attempt.is_some() && (outlook.is_unmade || is_judged);
        let destination = (binding.creates() && !is_unmade).then(|| slot(0));
        let replaces = must_panic || destination.is_some_and(|slot| self.live.contains(&slot));
        let made =
            destination.filter(|_| !replaces).map_or("adtf_made".to_owned(), |slot| object_name(slot).into());
        let invocation = call.invoke(&inputs, &|number| checks.callbacks[number].clone(), &made);
        let declares = !lines.is_empty() || !checks.after.is_empty();
        let scoped = !outlook.fails && declares || replaces && !must_panic;
        let mut declaration = None;
        if must_panic {
            let statement = match (destination, &call.returns) {
                (Some(_), _) => {
                    format!("Subject *{made} = {} (void){made};", call.make(objects, &invocation))
                }
                (_, Returns::Status) => format!("if (!{invocation}) abort();"),
                _ => format!("{invocation};"),
            };
            lines.push(format!("ADTF_CATCH({statement});"));
            lines.extend(outlook.fails.then(|| "CHECK(adtf_panicked);".to_owned()));
        } else if let Some(slot) = destination {
            let is_new = !self.declared.contains(&slot);
            self.declared.push(slot);
            declaration = (is_new && scoped).then(|| format!("Subject *{};", object_name(slot)));
            let ty = if replaces || is_new && !scoped { "Subject *" } else { "" };
            lines.push(format!("{ty}{made} = {}", call.make(objects, &invocation)));
        } else {
            lines.extend(checks.conclude(call, &invocation, outlook.fails));
        }

        // A panic costs the objects that the call could change.
        let is_gone = |mode: Mode| mode == Mode::Owned || outlook.panics && mode == Mode::Mutable;
        let gone =
            binding.objects.iter().filter(|object| is_gone(object.mode)).map(|object| slot(object.field));
        let destination = destination.filter(|_| !must_panic);
        let dropped = gone.chain(destination).collect_vec();
        if claim.is_none_or(|claim| *claim == Claim::Returns) {
            lines.extend(dropped.into_iter().filter_map(|slot| self.drop(slot)));
        }
        if let Some(slot) = destination {
            lines.extend(replaces.then(|| format!("{} = {made};", object_name(slot))));
            self.live.push(slot);
        }
        if scoped && (!outlook.in_loop || lines.len() > 1) {
            lines = if lines.len() == 2 {
                vec![format!("{{ {} }}", lines.join(" "))]
            } else {
                block("{", lines, "}")
            };
        }
        declaration.into_iter().chain(lines).collect()
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("adtf_{stem}_{}", self.serial)
    }
}

fn repeat(run: &Run, lines: Vec<String>) -> Vec<String> {
    block(&format!("for (int64_t i = 0; i < {}; i++) {{", run.count), lines, "}")
}

fn uses(code: &str, name: &str) -> bool {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').contains(name)
}
