//! Random calls on a compiled reference and on the plain rewriter.

use adtfuzz_reference::abi::{Context, Status, Table};
use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::{Cause, Rewriter, Value, with_stack};
use fastrand::Rng;

use crate::objects::{Elements, Objects};

const SLOTS: u64 = 3;
const CALLS: usize = 80;
const OUT_WORDS: usize = 1 << 16;
/// The first parameter's equal values can be told apart.
const ELEMENTS: [Elements; 4] = [Elements::Tagged, Elements::Signed, Elements::Unsigned, Elements::Unsigned];

/// Compiles `spec`, and rewrites by `axioms`, which declares the same functions. Gives the number of
/// calls whose results were compared, or the case that differs.
pub fn compare(spec: &Spec, axioms: &Spec, cases: u64) -> Result<usize, String> {
    let table = adtfuzz_reference::load(spec).unwrap_or_else(|error| panic!("{error:#}"));
    with_stack(|| (0..cases).map(|seed| case(table, spec, axioms, Rng::with_seed(seed))).sum())
}

fn case(table: &Table, spec: &Spec, axioms: &Spec, mut rng: Rng) -> Result<usize, String> {
    let (mut out, mut fired) = (vec![0; OUT_WORDS], vec![0; spec.rule_spans.len()]);
    // SAFETY: it is a C struct of integers, truth values and raw pointers.
    let mut cx: Context = unsafe { std::mem::zeroed() };
    (cx.out, cx.out_capacity, cx.fired) = (out.as_mut_ptr(), OUT_WORDS, fired.as_mut_ptr());
    (cx.objects, cx.frugal) = ((table.open)(), true);
    (cx.tag_mask[0], cx.shown_tags, cx.flip[1]) = (1, 1, 1 << 63);
    let (mut rewriter, mut objects) = (Rewriter::new(axioms, crate::LIMITS), Objects::new(axioms, ELEMENTS));
    for (index, option) in spec.options.iter().enumerate() {
        cx.options[index] = option.default.unwrap_or_else(|| rng.bool().into());
        if option.default.is_none() {
            rewriter.options[index] = Value::Bool(cx.options[index] == 1);
        }
    }

    let (operations, mut live, mut log, mut compared) = (spec.operations(), Vec::new(), String::new(), 0);
    for _ in 0..CALLS {
        let makers = operations.iter().enumerate().filter(|&(_, &id)| {
            !live.is_empty() || !spec.functions[id].params.iter().any(|param| spec.is_subject(&param.ty))
        });
        let (index, &id) = rng.choice(makers.collect::<Vec<_>>()).expect("an operation needs no object");
        let (function, mut words, mut actual) = (&spec.functions[id], Vec::new(), Vec::new());
        // An object that is changed or consumed must not be another argument too.
        let mut unused = live.clone();
        rng.shuffle(&mut unused);
        if function.params.iter().filter(|param| spec.is_subject(&param.ty)).count() > unused.len() {
            continue;
        }
        for param in &function.params {
            match spec.is_subject(&param.ty) {
                true => words.push(unused.pop().expect("they were counted")),
                false => random_value(spec, &param.ty, &mut rng, &mut words),
            }
            if spec.is_subject(&param.ty) && param.mode == Mode::Owned {
                live.retain(|slot| Some(slot) != words.last());
            }
        }
        if function.judged {
            random_value(spec, &function.result, &mut rng, &mut actual);
        }
        let arguments = objects.arguments(id, &words, Some(&actual)).expect("the words are well sorted");
        log += &format!("\n{}", axioms.show_call(id, &arguments, 300));
        let destination = rng.u64(..SLOTS);
        (cx.args, cx.actual, cx.destination) = (words.as_ptr(), actual.as_ptr(), destination as usize);
        (cx.work, cx.work_limit, rewriter.steps) = (0, 1_000_000, 0);
        // SAFETY: the words follow the operation's signature and name live objects, and the
        // buffers are as large as `cx` says.
        let status = unsafe { (table.step)(index)(&mut cx) };
        if status == Status::Costly {
            continue;
        }
        let expected = objects.call(&mut rewriter, (id, &words), arguments, destination);
        let agrees = match (status, &expected.as_ref().map_err(|stop| &stop.cause)) {
            (_, Err(cause)) if cause.is_limit() => break,
            (Status::Done, Ok(result)) => out[..cx.out_len] == result[..],
            (Status::Panics, Err(Cause::Guarded(Guard::Panics, rule)))
            | (Status::Undefined, Err(Cause::Guarded(Guard::Undefined, rule))) => cx.rule == *rule,
            (Status::Stuck | Status::Rejected, Err(Cause::Uncovered | Cause::Arithmetic(_))) => {
                // The reference has lost the call's objects.
                live.retain(|slot| unused.contains(slot));
                true
            }
            _ => false,
        };
        if !agrees {
            let words = &out[..cx.out_len];
            return Err(format!("{log}\ncompiled: {status:?} {words:?}\nplain: {expected:?}"));
        }
        compared += usize::from(status == Status::Done);
        if status == Status::Done && spec.is_subject(&function.result) && !live.contains(&destination) {
            live.push(destination);
        }
    }
    // SAFETY: they came from this table's `open`.
    unsafe { (table.close)(cx.objects) };
    Ok(compared)
}

/// Integers fall inside small collections, just outside them, and at times far outside.
fn random_value(spec: &Spec, ty: &Type, rng: &mut Rng, words: &mut Vec<u64>) {
    match ty {
        Type::Bool => words.push(rng.bool().into()),
        Type::Int(IntKind::Char) => {
            words.push(rng.choice("ab\r\né€😀".chars().collect::<Vec<_>>()).map_or(0, u64::from))
        }
        Type::Int(IntKind::Int | IntKind::Index) if rng.u8(..32) == 0 => {
            words.push([i64::MIN, i64::MAX, 1 << 32][rng.usize(..3)] as u64)
        }
        Type::Int(IntKind::Int) | Type::Param(1) => words.push(rng.i64(-2..8) as u64),
        Type::Int(_) | Type::Param(_) => words.push(rng.u64(..8)),
        Type::Sort(SEQ, item) => {
            let len = rng.u64(..7);
            words.push(len);
            (0..len).for_each(|_| random_value(spec, &item[0], rng, words));
        }
        Type::Sort(sort, types) => {
            let constructors = &spec.sorts[*sort].constructors;
            let tag = rng.usize(..constructors.len());
            words.push(tag as u64);
            for field in &spec.functions[constructors[tag]].params {
                random_value(spec, &field.ty.instantiate(types), rng, words);
            }
        }
        _ => ty.arguments().iter().for_each(|field| random_value(spec, field, rng, words)),
    }
}
