//! What one path has learnt of its unknowns.

use std::rc::Rc;

use adtfuzz_spec::ir::{FnId, Operator, Spec, Term, Type};

use super::linear::{Atom, Facts, Linear};
use super::{Choice, End, Head, Lemmas, Open, Step, Watch, assume};

/// What gives the same value whenever it has the same arguments.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Formula {
    Call(FnId),
    Arithmetic(Operator),
    Comprehension(Term),
}

#[derive(Debug, Default)]
pub(super) struct Unknown {
    pub value: Option<Open>,
    /// If it comes from outside, the type whose bounds its integers keep.
    pub ty: Option<Type>,
    /// What it is the value of.
    pub origin: Option<(Formula, Rc<[Open]>)>,
    /// If it is a call that is still to be unfolded, how many unfoldings led to it.
    pub folded: Option<usize>,
    /// A test needed it, but its argument was too little known.
    pub postponed: bool,
}

/// One series of choices, and what follows from them.
pub struct Path<'a> {
    pub spec: &'a Spec,
    pub(super) lemmas: &'a Lemmas,
    pub(super) watch: Option<Watch<'a>>,
    /// Calls are unfolded only if fewer unfoldings than this led to them.
    pub(super) depth: usize,
    /// How many unfoldings led to the term at hand.
    pub(super) generation: usize,
    /// Whether a call was left folded because of `depth`.
    pub(super) held_back: bool,
    /// How many calls of [`Path::enter`] are under way.
    pub nesting: usize,
    /// Whether all the rules that apply to a call are known to agree, so that any will do.
    pub rules_agree: bool,
    /// Whether a term without a value is a doubt even within [`Path::quietly`].
    pub minds_stuck: bool,
    pub(super) choices: Vec<Choice>,
    next_choice: usize,
    pub(super) fuel: usize,
    pub(super) unknowns: Vec<Unknown>,
    pub(super) facts: Facts,
    /// Pairs that were taken to differ when both were unknown.
    pub(super) distinct: Vec<[Open; 2]>,
    /// The options that have been read.
    pub options: Vec<Option<Open>>,
    /// The arguments that the claim is about.
    pub inputs: Vec<Open>,
}

impl<'a> Path<'a> {
    pub(super) fn new(
        spec: &'a Spec,
        lemmas: &'a Lemmas,
        watch: Option<Watch<'a>>,
        depth: usize,
        choices: Vec<Choice>,
        fuel: usize,
    ) -> Self {
        Path {
            spec,
            lemmas,
            watch,
            depth,
            generation: 0,
            held_back: false,
            nesting: 0,
            rules_agree: false,
            minds_stuck: false,
            choices,
            next_choice: 0,
            fuel,
            unknowns: Vec::new(),
            facts: Facts::default(),
            distinct: Vec::new(),
            options: vec![None; spec.options.len()],
            inputs: Vec::new(),
        }
    }

    pub(super) fn spend(&mut self, fuel: usize) -> Step<()> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(End::Exhausted)?;
        Ok(())
    }

    /// One of `0..cases`. Other paths take the others.
    pub fn choose(&mut self, cases: usize) -> Step<usize> {
        assume(cases > 0)?;
        self.spend(1)?;
        if self.next_choice == self.choices.len() {
            self.choices.push(Choice { taken: 0, cases });
        }
        self.next_choice += 1;
        Ok(self.choices[self.next_choice - 1].taken)
    }

    /// Any value at all.
    pub fn fresh(&mut self) -> Open {
        self.unknowns.push(Unknown::default());
        Open::Unknown(self.unknowns.len() - 1)
    }

    /// Any value that an implementation can be given or give as a `ty`.
    pub fn bounded(&mut self, ty: &Type) -> Step<Open> {
        let value = self.fresh();
        self.unknowns.last_mut().expect("it was just made").ty = Some(ty.clone());
        if let Type::Int(kind) = ty {
            let (least, greatest) = self.spec.bounds(*kind);
            self.assume_at_least(&value, &i128::from(least).into())?;
            self.assume_at_least(&i128::from(greatest).into(), &value)?;
        }
        Ok(value)
    }

    /// Any arguments of `function`, and a result if it judges one. They are what a sketch shows.
    pub fn any_arguments(&mut self, function: FnId) -> Vec<Open> {
        let function = &self.spec.functions[function];
        self.inputs =
            (0..function.params.len() + usize::from(function.judged)).map(|_| self.fresh()).collect();
        self.inputs.clone()
    }

    /// Any arguments that `function` can have in a call that an operation leads to.
    pub fn inner_arguments(&mut self, function: FnId) -> Step<Vec<Open>> {
        let arguments = self.any_arguments(function);
        for (_, index) in self.lemmas.natural_params.range((function, 0)..(function + 1, 0)) {
            self.assume_at_least(&arguments[*index], &0.into())?;
        }
        Ok(arguments)
    }

    /// Any arguments that `function` can have in a call from outside.
    pub fn outer_arguments(&mut self, function: FnId) -> Step<Vec<Open>> {
        let spec = self.spec;
        for ty in crate::rules::argument_types(&spec.functions[function]) {
            // Rules build objects, and nothing holds them to the bounds of their fields.
            let argument = if spec.is_observable(ty) { self.bounded(ty)? } else { self.fresh() };
            self.inputs.push(argument);
        }
        Ok(self.inputs.clone())
    }

    /// `value`, with what is known of its top filled in.
    pub(super) fn top(&mut self, value: &Open) -> Step<Open> {
        self.spend(1)?;
        match value {
            Open::Unknown(id) => match self.unknowns[*id].value.clone() {
                Some(known) => self.top(&known),
                None => Ok(value.clone()),
            },
            Open::Sum(sum) => {
                let mut total = Linear::from(sum.constant);
                for &(Atom::Value(id) | Atom::Size(id), coefficient) in &sum.terms {
                    let part = self.sum(&Open::Unknown(id))?;
                    total = total.combine(1, &part, coefficient).ok_or(End::Exhausted)?;
                }
                Ok(total.into())
            }
            Open::Node(..) => Ok(value.clone()),
        }
    }

    /// An integer, or an unknown's rank, as it is known so far.
    pub fn sum(&mut self, value: &Open) -> Step<Linear> {
        match self.top(value)? {
            Open::Unknown(id) => Ok(Atom::Value(id).into()),
            Open::Sum(sum) => Ok(sum),
            Open::Node(..) => unreachable!("terms are well sorted"),
        }
    }

    /// Whether two values are plainly the same.
    pub(super) fn same(&mut self, a: &Open, b: &Open) -> Step<bool> {
        match (self.top(a)?, self.top(b)?) {
            (Open::Node(f, these), Open::Node(g, those)) => Ok(f == g && self.all_same(&these, &those)?),
            (a, b) => Ok(a == b),
        }
    }

    pub(super) fn all_same(&mut self, these: &[Open], those: &[Open]) -> Step<bool> {
        for (a, b) in these.iter().zip(those) {
            if !self.same(a, b)? {
                return Ok(false);
            }
        }
        Ok(these.len() == those.len())
    }

    /// Whether the unknown `id` is `value` or a field of it, at any depth.
    pub(super) fn occurs(&mut self, id: usize, value: &Open) -> Step<bool> {
        match self.top(value)? {
            Open::Node(_, fields) => {
                fields.iter().try_fold(false, |found, field| Ok(found || self.occurs(id, field)?))
            }
            other => Ok(other == Open::Unknown(id)),
        }
    }

    /// Gives the unknown `id` a top: `like`, or unless `only`, one of its rivals.
    pub(super) fn split(&mut self, id: usize, like: Head, fields: usize, only: bool) -> Step<Open> {
        let spec = self.spec;
        let head = match like {
            Head::Bool(_) if !only => Head::Bool(self.choose(2)? == 1),
            Head::Constructor(constructor) if !only => {
                let sort = spec.functions[constructor].sort.expect("a constructor has a sort");
                let rivals = &spec.sorts[sort].constructors;
                Head::Constructor(rivals[self.choose(rivals.len())?])
            }
            _ => like,
        };
        let types: Vec<Option<Type>> = match (head, self.unknowns[id].ty.as_ref()) {
            (Head::Constructor(constructor), ty) => {
                let params = spec.functions[constructor].params.iter();
                params.map(|param| ty.map(|ty| param.ty.instantiate(ty.arguments()))).collect()
            }
            (_, ty) => (0..fields).map(|index| ty.map(|ty| ty.arguments()[index].clone())).collect(),
        };
        let fields = types.iter().map(|ty| match ty {
            Some(ty) => self.bounded(ty),
            None => Ok(self.fresh()),
        });
        let value = Open::Node(head, fields.collect::<Step<_>>()?);
        self.unknowns[id].value = Some(value.clone());
        Ok(value)
    }

    /// The value of `formula`: the unknown that already stands for it, or a new one. Also says which.
    pub(super) fn name(&mut self, formula: Formula, arguments: &[Open]) -> Step<(usize, bool)> {
        for id in 0..self.unknowns.len() {
            if let Some((known, earlier)) = &self.unknowns[id].origin
                && *known == formula
                && self.all_same(&earlier.clone(), arguments)?
            {
                return Ok((id, false));
            }
        }
        self.unknowns.push(Unknown { origin: Some((formula, arguments.into())), ..Unknown::default() });
        Ok((self.unknowns.len() - 1, true))
    }
}
