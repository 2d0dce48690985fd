//! Proves that a series of calls which never repeats goes on for ever. What the calls seen so far have
//! in common is guessed to be a set that is never left: each call in it leads to another.

use adtfuzz_spec::ir::{FnId, Operator, Spec};
use adtfuzz_spec::rewrite::Value;
use itertools::Itertools;

use crate::proof::{End, Head, Lemmas, Open, Path, Prover, Step, assume, show};

/// How deep calls are followed on the way to the next one in the set.
const MAX_NESTING: usize = 10;

/// What some values have in common.
enum Template {
    Any,
    /// An integer that changes, by its index in [`Guess::series`].
    Moving(usize),
    Int(i128),
    Node(Head, Vec<Template>),
}

#[derive(Default)]
struct Guess {
    arguments: Vec<Template>,
    /// The values that each moving integer took.
    series: Vec<Vec<i128>>,
}

/// Whether the first of `samples`, which are arguments of `id`, has no normal form. `cycle` lists the
/// functions that lead from one to the next.
pub fn goes_on_for_ever(
    spec: &Spec,
    id: FnId,
    cycle: &[FnId],
    samples: &[&[Value]],
    options: &[Value],
) -> bool {
    // Each guess has one depth for all the arguments, or keeps one whole and lets the others be anything.
    let arity = samples[0].len();
    let even = [usize::MAX, 4, 3, 2, 1, 0].map(|depth| vec![depth; arity]);
    let one_whole = |kept| (0..arity).map(|index| if index == kept { usize::MAX } else { 0 }).collect_vec();
    even.into_iter().chain((0..arity.min(6)).map(one_whole)).unique().any(|depths| {
        let mut guess = Guess::default();
        for (index, depth) in depths.into_iter().enumerate() {
            let template =
                guess.generalize(&samples.iter().map(|sample| &sample[index]).collect_vec(), depth);
            guess.arguments.push(template);
        }
        let watch = |path: &mut Path, callee: FnId, arguments: &[Open]| {
            if callee == id && guess.holds(path, arguments)? {
                return Err(End::Settled);
            } else if !cycle.contains(&callee) {
                return Ok(None);
            }
            show(path.nesting < MAX_NESTING)?;
            path.enter(callee, arguments).map(Some)
        };
        Prover::new(spec, &Lemmas::default(), id).watching(&watch).proves(|path| {
            path.options = options.iter().map(|value| Some(value.into())).collect();
            path.minds_stuck = true;
            let arguments = path.any_arguments(id);
            assume(guess.holds(path, &arguments)?)?;
            path.enter(id, &arguments).and(Err(End::Doubt))
        })
    })
}

impl Guess {
    /// Below `depth`, values that differ anywhere are taken to be anything.
    fn generalize(&mut self, values: &[&Value], depth: usize) -> Template {
        let head = Head::of(values[0]);
        let is_constant = values.iter().all_equal();
        if let Some(head) = head {
            if !is_constant && (depth == 0 || values.iter().any(|value| Head::of(value) != Some(head))) {
                return Template::Any;
            }
            let field = |index: usize| values.iter().map(|value| &value.fields()[index]).collect_vec();
            let fields = (0..values[0].fields().len())
                .map(|index| self.generalize(&field(index), depth.saturating_sub(1)));
            return Template::Node(head, fields.collect());
        }
        let number =
            |value: &&Value| if let Value::Int(n) = value { *n } else { unreachable!("it has no head") };
        if is_constant {
            return Template::Int(number(&values[0]));
        }
        self.series.push(values.iter().map(number).collect());
        Template::Moving(self.series.len() - 1)
    }

    /// Whether `arguments` fit the templates, and no integer or difference is back past where it started.
    fn holds(&self, path: &mut Path, arguments: &[Open]) -> Step<bool> {
        let mut numbers = Vec::new();
        if !fit(path, &self.arguments, arguments, &mut numbers)? {
            return Ok(false);
        }
        let zero = (Open::from(0), &vec![0; self.series.first().map_or(0, Vec::len)]);
        let moving = numbers.into_iter().map(|(index, number)| (number, &self.series[index])).take(4);
        for pair in moving.chain([zero]).permutations(2) {
            let gaps: Option<Vec<i128>> =
                pair[0].1.iter().zip(pair[1].1).map(|(a, b)| a.checked_sub(*b)).collect();
            if let Some(gaps) = gaps.filter(|gaps| gaps.iter().min() == gaps.first()) {
                let gap = path.apply(Operator::Sub, &pair[0].0, &pair[1].0)?;
                if !path.at_least(&gap, &gaps[0].into())? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

fn fit(
    path: &mut Path,
    templates: &[Template],
    values: &[Open],
    numbers: &mut Vec<(usize, Open)>,
) -> Step<bool> {
    for (template, value) in templates.iter().zip(values) {
        let fits = match template {
            Template::Any => true,
            Template::Moving(index) => {
                numbers.push((*index, value.clone()));
                true
            }
            Template::Int(n) => path.equal(value, &(*n).into())?,
            Template::Node(head, templates) => match path.fields(value, *head, templates.len(), false)? {
                Some(fields) => fit(path, templates, &fields, numbers)?,
                None => false,
            },
        };
        if !fits {
            return Ok(false);
        }
    }
    Ok(true)
}
