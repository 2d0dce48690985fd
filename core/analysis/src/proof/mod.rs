//! Proof by cases. A claim is a function on a [`Path`], whose arguments are unknown. Each test that
//! the facts so far do not decide is a choice, and the claim is run again for each series of choices.
//!
//! A call is only a name for its value until a test needs that value, and is then unfolded, down to a
//! depth that grows from one try to the next. A path takes all the calls made on it to have values.
//! Integers are unbounded. Every value is on some path, but a path may have no value on it, so a claim
//! that fails on a path is not refuted: it only leaves a [`Sketch`] of where to look.

mod arithmetic;
mod compare;
mod linear;
mod matching;
mod open;
mod path;

mod sketch;
mod unfold;

use std::collections::{BTreeMap, BTreeSet};

use adtfuzz_spec::ir::{FnId, Spec};

pub use linear::Linear;
pub use open::{Head, Open};
pub use path::Path;
pub use sketch::{Shape, Sketch};

/// Why a path is followed no further.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The claim holds on it, or no value takes it.
    Settled,
    /// The claim is not shown on it.
    Doubt,
    /// A term has no value on it, which is a doubt unless the claim says otherwise.
    Stuck,
    /// The proof is too large.
    Exhausted,
}

impl End {
    /// For a claim that says nothing of terms without a value.
    pub fn stuck_is_settled(self) -> End {
        if self == End::Stuck { End::Settled } else { self }
    }
}

/// One step along a path.
pub type Step<T> = Result<T, End>;

/// Goes on if `holds`, and otherwise ends the path in doubt.
pub fn show(holds: bool) -> Step<()> {
    if holds { Ok(()) } else { Err(End::Doubt) }
}

/// Goes on if `holds`; the claim says nothing of the other paths.
pub fn assume(holds: bool) -> Step<()> {
    if holds { Ok(()) } else { Err(End::Settled) }
}

/// Sees each call that a claim makes, before it is made. It may give the call's value.
pub type Watch<'a> = &'a dyn Fn(&mut Path, FnId, &[Open]) -> Step<Option<Open>>;

/// What proofs may take for granted.
#[derive(Debug, Clone, Default)]
pub struct Lemmas {
    /// Functions whose value is never negative.
    pub natural_results: BTreeSet<FnId>,
    /// Parameters that are never negative, in any call that an operation leads to.
    pub natural_params: BTreeSet<(FnId, usize)>,
    /// A function's value is larger than this argument by at most so much.
    pub growth: BTreeMap<(FnId, usize), i128>,
}

/// How a claim is to be proved.
#[derive(Clone, Copy)]
pub struct Prover<'a> {
    spec: &'a Spec,
    lemmas: &'a Lemmas,
    watch: Option<Watch<'a>>,
    depths: &'a [usize],
    fuel: usize,
}

impl<'a> Prover<'a> {
    /// For claims about the rules of `function`.
    pub fn new(spec: &'a Spec, lemmas: &'a Lemmas, function: FnId) -> Self {
        // Each of a table's paths passes over each of its rules.
        let rules = spec.functions[function].rules.len().min(700);
        Prover { spec, lemmas, watch: None, depths: &[0, 1, 2, 4, 8], fuel: 15_000 + 40 * rules * rules }
    }

    pub fn watching(self, watch: Watch<'a>) -> Self {
        Prover { watch: Some(watch), ..self }
    }

    /// Tries these depths of unfolding, in order.
    pub fn depths(self, depths: &'a [usize]) -> Self {
        Prover { depths, ..self }
    }

    /// Whether the claim holds on every path.
    pub fn proves(self, claim: impl Fn(&mut Path) -> Step<()>) -> bool {
        self.explore(0, &claim).is_ok()
    }

    /// Proves the claim, or sketches some of the arguments for which it is in doubt.
    pub fn prove(self, claim: impl Fn(&mut Path) -> Step<()>) -> Result<(), Vec<Sketch>> {
        self.explore(4, &claim)
    }

    fn explore(self, wanted: usize, claim: &dyn Fn(&mut Path) -> Step<()>) -> Result<(), Vec<Sketch>> {
        let mut sketches = Vec::new();
        for &depth in self.depths {
            let (mut choices, mut fuel) = (Vec::new(), self.fuel);
            let (mut doubts, mut deeper_may_help) = (0, true);
            loop {
                let mut path = Path::new(self.spec, self.lemmas, self.watch, depth, choices, fuel);
                let end = match claim(&mut path) {
                    Err(End::Doubt | End::Stuck) => path.reconsider().err().unwrap_or(End::Doubt),
                    result => result.err().unwrap_or(End::Settled),
                };
                if end == End::Exhausted {
                    return Err(sketches);
                }
                if end != End::Settled {
                    doubts += 1;
                    deeper_may_help &= path.held_back;
                    let sketch = (wanted > 0).then(|| path.sketch()).flatten();
                    sketches.extend(sketch.filter(|sketch| !sketches.contains(sketch)));
                }
                (choices, fuel) = (path.choices, path.fuel);
                if doubts >= wanted.max(1) || !advance(&mut choices) {
                    break;
                }
            }
            if doubts == 0 {
                return Ok(());
            }
            if !deeper_may_help {
                break;
            }
        }
        Err(sketches)
    }
}

/// Which of how many cases a path takes.
#[derive(Debug, Clone, Copy)]
struct Choice {
    taken: usize,
    cases: usize,
}

/// Moves to the next series of choices, depth first. False if that was the last.
fn advance(choices: &mut Vec<Choice>) -> bool {
    while let Some(Choice { taken, cases }) = choices.pop() {
        if taken + 1 < cases {
            choices.push(Choice { taken: taken + 1, cases });
            return true;
        }
    }
    false
}
