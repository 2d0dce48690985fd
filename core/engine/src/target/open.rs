//! What the oracle must know where rules may not decide, and results come back as arguments.

use adtfuzz_spec::Spec;
use adtfuzz_spec::ir::{Guard, IntKind, Listing, Type};
use anyhow::{Result, bail};
use itertools::Itertools;

use super::fit::Fitter;
use super::{Action, Binding, Form, Instance, ListForm, Output, Role, Shape};

/// How a binding's calls are judged.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Judging {
    /// Rules need not cover it.
    pub is_open: bool,
    /// Some rule or guard is about it.
    pub has_rules: bool,
    /// Two correct implementations give the same result.
    pub is_determined: bool,
    /// It takes `&self` and gives nothing, so all that it can do is to assert.
    pub is_check: bool,
    /// What its guards could say of a call.
    pub can_be_undefined: bool,
    pub can_be_costly: bool,
    pub can_panic: bool,
    /// A bit for each of [`Observers::read_back`] that its rules need.
    pub reads: u64,
    pub takes_handles: bool,
    pub gives_handles: bool,
    /// Some part of its result could be an argument.
    pub gives_arguments: bool,
}

/// The bindings that tell of an object whose model is unknown.
#[derive(Default)]
pub(crate) struct Observers {
    /// Whether they are all that rules know of an object, and so are asked before each call.
    pub are_the_model: bool,
    pub size: Option<usize>,
    /// Lists [`Instance::item`]s, in a spec with no model.
    pub contents: Option<usize>,
    /// For each parameter of `Spec::read_back`: its binding, and words to stand in where no rule reads it.
    pub read_back: Vec<(Option<usize>, Vec<u64>)>,
}

impl Shape {
    /// Whether `test` holds of this shape or of any within it.
    pub fn has_part(&self, test: &impl Fn(&Shape) -> bool) -> bool {
        test(self.plain())
            || match self.plain() {
                Shape::Tuple(fields) => fields.iter().any(|field| field.has_part(test)),
                Shape::List(_, item) => item.has_part(test),
                Shape::Choice(_, variants) => {
                    variants.iter().flat_map(|variant| &variant.fields).any(|field| field.has_part(test))
                }
                _ => false,
            }
    }

    /// Whether a value is worth passing back whole: bytes, text, or a record with fields.
    pub fn is_recalled_whole(&self) -> bool {
        match self.plain() {
            Shape::List(ListForm::Text | ListForm::Str, _) => true,
            Shape::List(_, item) => {
                matches!(item.plain(), Shape::Scalar(scalar) if scalar.rust == "u8" && scalar.named().is_some())
            }
            Shape::Choice(Form::Declared(_), variants) => {
                variants.iter().any(|variant| !variant.fields.is_empty())
            }
            _ => false,
        }
    }

    pub(crate) fn has_handles(&self) -> bool {
        self.has_part(&|part| matches!(part, Shape::Scalar(scalar) if scalar.is_handle()))
    }

    fn write_any(&self, words: &mut Vec<u64>) {
        match self.plain() {
            Shape::Tuple(fields) => fields.iter().for_each(|field| field.write_any(words)),
            shape => {
                words.push(0);
                if let Shape::Choice(_, variants) = shape {
                    variants[0].fields.iter().for_each(|field| field.write_any(words));
                }
            }
        }
    }
}

impl Binding {
    /// The shape of the words that a call gives, unless they are a script's.
    pub fn result(&self) -> Option<&Shape> {
        if let Output::Data(shape) = &self.output { Some(shape) } else { self.attempt.as_ref() }
    }

    /// That shape, or that of an iterator's items.
    fn given(&self) -> Option<&Shape> {
        if let Output::Iterator { item, .. } = &self.output { Some(item) } else { self.result() }
    }

    /// The shape of the items, if it gives a sequence.
    pub(crate) fn listed(&self) -> Option<&Shape> {
        match &self.output {
            Output::Iterator { item, .. } => Some(item),
            Output::Data(shape) => {
                if let Shape::List(_, item) = shape.plain() {
                    Some(item)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub(crate) fn listing(&self) -> Listing {
        if let Output::Iterator { listing, .. } = self.output { listing } else { Listing::Ordered }
    }
}

/// Fills in each binding's [`Judging`], and the instance's [`Observers`].
pub(super) fn prepare(fitter: &Fitter, instance: &mut Instance) -> Result<()> {
    let spec = fitter.spec;
    let read = spec.read_back().map_or(&[][..], |id| &spec.functions[id].params);
    if read.len() > 64 {
        bail!("`{}` reads more than 64 observers back", spec.name);
    }
    let taken = instance.bindings.iter().flat_map(Binding::data).cloned().collect_vec();
    for binding in &mut instance.bindings {
        binding.judging = judging(spec, binding, &taken);
    }
    let bindings = &instance.bindings;
    let observers = || bindings.iter().filter(|binding| binding.only_reads && binding.objects.len() == 1);
    let observers = || observers().filter(|binding| binding.data().count() == 0 && binding.given().is_some());
    let named = |name: &str| observers().find(|binding| binding.name == name);

    instance.has_open = bindings.iter().any(|binding| binding.judging.is_open);
    let mut read_back = Vec::new();
    for (at, param) in read.iter().enumerate().filter(|_| instance.has_open) {
        let (observer, mut unread) = (named(&param.name), Vec::new());
        let reader = bindings.iter().find(|binding| binding.judging.reads >> at & 1 == 1);
        if let (None, Some(reader)) = (observer, reader) {
            let needs = if spec.has_no_model() { &reader.name } else { "read_back" };
            bail!(
                "the rules of `{needs}` need what `{}` gives, so the adapter must bind it on `&Subject`",
                param.name
            );
        }
        fitter.own_shape(&param.ty).write_any(&mut unread);
        read_back.push((observer.map(|binding| binding.index), unread));
    }
    let counts = |binding: &&Binding| matches!(binding.result().map(Shape::plain), Some(Shape::Scalar(scalar)) if matches!(scalar.role, Role::Int(_)));
    let size = ["size", "len"].into_iter().filter_map(named).find(counts);
    let lists = |binding: &&Binding| binding.listed().is_some() && !binding.judging.gives_handles;
    let contents = ["contents", "iter"].into_iter().filter_map(named).chain(observers()).find(lists);
    let contents = contents.filter(|_| spec.has_no_model());
    if spec.has_no_model() {
        instance.item = contents.and_then(Binding::listed).cloned();
    }
    let [size, contents] = [size, contents].map(|binding| binding.map(|binding| binding.index));
    instance.observers = Observers { are_the_model: spec.has_no_model(), size, contents, read_back };

    instance.is_wary = instance.has_open
        || bindings.iter().any(|binding| {
            binding.judging.takes_handles
                || matches!(binding.action, Action::Operation(id) if spec.may_panic(id).is_some())
        });
    for binding in &mut instance.bindings {
        binding.is_plain &= !instance.is_wary && !binding.judging.gives_arguments;
    }
    Ok(())
}

fn judging(spec: &Spec, binding: &Binding, taken: &[Shape]) -> Judging {
    let Action::Operation(id) = binding.action else { return Judging::default() };
    let function = &spec.functions[id];
    let guards = |guard: Guard| function.guards.iter().any(|rule| rule.right == guard);
    let read = spec.read_back().map_or(&[][..], |id| &spec.functions[id].params).iter();
    let is_recalled = |part: &Shape| {
        let wanted = match part {
            // A model tells the search of integers and elements, and only a name tells it of ids.
            Shape::Scalar(scalar) => match scalar.role {
                Role::Int(IntKind::Named(_)) => true,
                role => {
                    function.open && matches!(role, Role::Element(_) | Role::Int(IntKind::Int | IntKind::Nat))
                }
            },
            _ => part.is_recalled_whole() && (function.open || !spec.integers.is_empty()),
        };
        wanted && taken.iter().any(|shape| shape.has_part(&|other| other.is_like(part)))
    };
    Judging {
        is_open: function.open,
        has_rules: !function.rules.is_empty() || !function.guards.is_empty() || spec.may_panic(id).is_some(),
        is_determined: if function.open { !function.free } else { !function.judged },
        is_check: spec.reads_only_self(function) && function.result == Type::UNIT,
        can_be_undefined: guards(Guard::Undefined),
        can_be_costly: guards(Guard::Costly),
        can_panic: guards(Guard::Panics) || spec.may_panic(id).is_some(),
        reads: read.rfold(0, |bits, param| {
            bits << 1 | u64::from(!spec.has_no_model() || spec.needs_reading(id, &param.name))
        }),
        takes_handles: binding.data().any(Shape::has_handles),
        gives_handles: binding.given().is_some_and(Shape::has_handles),
        gives_arguments: binding.given().is_some_and(|shape| shape.has_part(&is_recalled)),
    }
}
