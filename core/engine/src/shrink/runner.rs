//! Where the shrinker's cases run.

use anyhow::Result;

use crate::case::Value;
use crate::oracle::{Journal, Oracle};
use crate::sandbox::{Outcome, Sandbox};
use crate::target::{ListForm, Shape};

/// What one replay costs beside its calls, in plain calls.
const LOCAL_WORK: u64 = 100;
const REMOTE_WORK: u64 = 600;

/// The shrinker starts outside the implementation's process. A small case that does not kill that
/// process is finished inside one, where a replay is several times as quick.
pub enum Runner<'a, 't> {
    Remote(&'a mut Sandbox<'t>),
    Local(Box<Oracle<'a>>, &'a Journal),
}

/// Some calls, and the slots whose contents are wanted after them.
pub type Survey = (Vec<u64>, Vec<usize>);

impl Runner<'_, '_> {
    /// Holds the calls of the last replay.
    pub fn journal(&self) -> &Journal {
        match self {
            Runner::Remote(sandbox) => &sandbox.journal,
            Runner::Local(_, journal) => journal,
        }
    }

    /// The outcome's cost includes that of asking.
    pub fn replay(&mut self, instance: usize, words: &[u64], frugal: bool) -> Result<Outcome> {
        let (outcome, overhead) = match self {
            Runner::Remote(sandbox) => {
                sandbox.frugal = frugal;
                let outcome = sandbox.replay(instance, words);
                sandbox.frugal = false;
                (outcome?, REMOTE_WORK)
            }
            Runner::Local(oracle, _) => (Outcome::of_replay(oracle, instance, words, frugal), LOCAL_WORK),
        };
        Ok(Outcome { cost: outcome.cost + overhead, ..outcome })
    }

    /// Makes the calls of each survey in turn, as one case, and gives the spec's `contents` of its
    /// slots: nothing for a slot that is empty, and no more surveys once a call has failed.
    pub fn contents(&mut self, instance: usize, surveys: &[Survey]) -> Result<Vec<Vec<Option<Value>>>> {
        let take = |oracle: &mut Oracle| {
            let mut found = Vec::new();
            oracle.judge(instance, false, |oracle| {
                found.clear();
                for (words, slots) in surveys {
                    oracle.make_all(words)?;
                    let contents = |&slot: &usize| {
                        let step = oracle.target.reference.contents.filter(|_| oracle.is_live(slot));
                        let list = Shape::List(ListForm::Vec, Box::new(oracle.instance.item.clone()?));
                        Some(Value::from_words(&list, oracle.describe(step, slot)?, &mut 0))
                    };
                    found.push(slots.iter().map(contents).collect());
                }
                Ok(())
            });
            found
        };
        Ok(match self {
            Runner::Remote(sandbox) => {
                sandbox.aside(|mut oracle, _, send| send(&take(&mut oracle)))?.unwrap_or_default()
            }
            Runner::Local(oracle, _) => take(oracle),
        })
    }
}
