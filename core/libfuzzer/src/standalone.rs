//! The engine inside a fuzz target, where no CLI stands by: it minimizes and reports by itself,
//! and then aborts, so that libFuzzer saves the input.

use std::path::{Path, PathBuf};
use std::slice::{from_raw_parts, from_raw_parts_mut};

pub use adtfuzz_adapter::abi::Table;
use adtfuzz_engine::case::{CaseFile, is_case};
use adtfuzz_engine::oracle::{Journal, Oracle, Verdict};
use adtfuzz_engine::report::Report;
use adtfuzz_engine::sandbox::Sandbox;
use adtfuzz_engine::search::Search;
use adtfuzz_engine::shrink::{Signature, Standing, minimize};
use adtfuzz_engine::target::{Adapter, Target};
use adtfuzz_engine::{platform, stable_hash};
use adtfuzz_spec::diagnostic::{Error, Source};
use anyhow::{Context, Result};

use crate::Driver;

/// A reference that was compiled into the target.
pub struct Linked {
    /// The spec's name or path.
    pub spec: &'static str,
    /// The path and the text of each of its files that does not ship with adtfuzz.
    pub files: &'static [(&'static str, &'static str)],
    /// The generated `TABLE`, which has the layout of `adtfuzz_reference::abi::Table`.
    pub table: *const (),
}

/// Sets up the callbacks for an adapter, or exits with status 2.
///
/// # Safety
/// Each of `references` has the table that was generated from its spec.
pub unsafe fn start(adapter: &'static Table, references: &[Linked]) {
    // SAFETY: the caller makes the same promise.
    let target: &'static Target =
        Box::leak(Box::new(unsafe { link(adapter, references) }.unwrap_or_else(|error| give_up(&error))));
    let journal: &'static Journal = Box::leak(Box::new(Journal::new(target)));
    let run_case = move |input: &[u8]| {
        let source =
            || Source { name: "the input".to_owned(), text: String::from_utf8_lossy(input).into_owned() };
        let Some(file) = is_case(input).then(|| CaseFile::parse(source()).ok()).flatten() else {
            return false;
        };
        for instance in 0..target.instances.len() {
            let words = file.for_instance(target, instance).0.to_words(target).unwrap_or_default();
            conclude(target, journal, Oracle::new(target, journal).replay(instance, &words));
        }
        true
    };
    let on_verdict = Box::new(|verdict| conclude(target, journal, verdict));
    Driver {
        search: Search::new(target, journal, std::env::var_os("ADTFUZZ_NO_BURSTS").is_none()),
        on_verdict,
        run_other: Box::new(run_case),
        runs_in_mutator: false,
    }
    .install();
    platform::at_exit(move || eprintln!("adtfuzz: {} calls checked", journal.calls()));
}

unsafe fn link(adapter: &'static Table, references: &[Linked]) -> Result<Target> {
    let adapter = Adapter::from_table(adapter)?;
    let named = |linked: &&Linked| Path::new(linked.spec).file_name() == Path::new(adapter.spec).file_name();
    let linked = references
        .iter()
        .find(named)
        .with_context(|| format!("the spec `{}` is not linked; name it in build.rs", adapter.spec))?;
    let spec = adtfuzz_spec::load_with(linked.spec, &|path| {
        let (name, text) = linked
            .files
            .iter()
            .find(|file| Path::new(file.0) == path)
            .ok_or_else(|| Error::new("a spec's file is not linked"))?;
        Ok(Source { name: (*name).to_owned(), text: (*text).to_owned() })
    })?;
    // SAFETY: the caller vouches for the table, which is a static.
    let mut target = Target::new(adapter, spec, unsafe { &*linked.table.cast() })?;
    let skipped = std::env::var("ADTFUZZ_SKIP").unwrap_or_default();
    skipped.split(',').filter(|name| !name.is_empty()).try_for_each(|name| target.skip(name))?;
    Ok(target)
}

fn give_up(error: &anyhow::Error) -> ! {
    eprintln!("error: {error:#}");
    platform::exit_now(2)
}

fn conclude(target: &Target, journal: &Journal, verdict: Verdict) {
    let failure = match verdict {
        Verdict::Pass => return,
        Verdict::SpecError(message) => give_up(&anyhow::anyhow!(message)),
        Verdict::Fail(failure) => *failure,
    };
    let (instance, words) = journal.case();
    let finding = minimize(&mut Sandbox::new(target), instance, &words, failure)
        .unwrap_or_else(|error| give_up(&error));
    if finding.standing != Standing::Confirmed {
        return;
    }
    let report = Report::new(target, &finding);
    // cargo fuzz passes the folder for artifacts. Elsewhere the log has all that is needed.
    let folder = std::env::args()
        .find_map(|argument| Some(PathBuf::from(argument.strip_prefix("-artifact_prefix=")?)));
    let saved = folder.filter(|folder| folder.is_dir()).and_then(|folder| report.save(&folder).ok());
    let files = saved.iter().flat_map(|saved| {
        [("test", saved.test.display().to_string()), ("case", saved.case.display().to_string())]
    });
    eprintln!("\n{}\n\n{}", report.explain(&files.collect::<Vec<_>>()), report.case_text());
    // ClusterFuzz groups crashes by this line, without its digits, and merges similar ones unless they have a hash.
    let signature = Signature::of(&target.instances[instance], &finding.failure).0;
    let hash: String = format!("{:08x}", stable_hash(signature.as_bytes()))
        .bytes()
        .map(|digit| char::from(if digit <= b'9' { digit - b'0' + b'g' } else { digit }))
        .collect();
    eprintln!("Assertion failure: FuzzerHash={hash} {}", signature.escape_debug());
    std::process::abort()
}

/// # Safety
/// `input` has `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn adtfuzz_run(input: *const u8, len: usize) {
    // SAFETY: the caller passes a slice's parts.
    crate::run(unsafe { from_raw_parts(input, len) });
}

/// # Safety
/// `buffer` has `len` and `max_len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn adtfuzz_mutate(buffer: *mut u8, len: usize, max_len: usize, seed: u32) -> usize {
    // SAFETY: the caller passes a slice's parts.
    crate::mutate(unsafe { from_raw_parts_mut(buffer, len.max(max_len)) }, len, max_len, seed)
}

/// # Safety
/// Each pointer has the bytes that follow it, and `buffer` overlaps neither input.
#[unsafe(no_mangle)]
unsafe extern "C" fn adtfuzz_cross(
    first: *const u8,
    first_len: usize,
    second: *const u8,
    second_len: usize,
    buffer: *mut u8,
    max_len: usize,
    seed: u32,
) -> usize {
    // SAFETY: the caller passes three slices' parts.
    unsafe {
        crate::cross(
            from_raw_parts(first, first_len),
            from_raw_parts(second, second_len),
            from_raw_parts_mut(buffer, max_len),
            seed,
        )
    }
}
