//! Objects of sealed sorts. Not every term of a hidden or guarded constructor is an object that can
//! exist, so these are built by calling operations, as a user would.

use std::rc::Rc;

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::Value;
use itertools::Itertools;

use super::{Call, MAX_SHOWN, Search, TRY_COST, weight};
use crate::rules::{argument_types, holds_sort};

const MAX_WEIGHT: usize = 1200;
/// How often one operation is repeated, to reach objects that are full.
const MAX_BURST: usize = 130;
/// The steps for each stage of building the sort under test with the default options. Others get less.
const BUDGET: u64 = 30_000;

pub struct Object {
    value: Value,
    weight: usize,
    /// The call that built it, if that can be written, and the field of its value that it is.
    origin: Option<(String, Option<usize>)>,
}

/// Where `value` is or belongs in a pool, which has the lightest first.
fn place(pool: &[Object], value: &Value, weight: usize) -> Result<usize, usize> {
    pool.binary_search_by(|object| (object.weight, &object.value).cmp(&(weight, value)))
}

impl Search<'_> {
    pub(super) fn is_sealed(&self, ty: &Type) -> bool {
        let spec = self.scope.spec;
        let seals = |&id: &FnId| spec.functions[id].hidden || !spec.functions[id].guards.is_empty();
        matches!(ty, Type::Sort(sort, _) if spec.sorts[*sort].constructors.iter().any(seals))
    }

    /// Whether the search can build a value of `ty`.
    pub fn can_build(&mut self, ty: &Type) -> bool {
        (0..8).any(|size| {
            (self.options, self.room) = (self.options_for(None, size), super::values::MAX_PARTS);
            self.draw(ty, size).is_some()
        })
    }

    fn pool(&mut self, ty: &Type) -> &mut Vec<Object> {
        self.pools.entry((self.options.clone(), ty.clone())).or_default()
    }

    /// One of the objects that are `wanted`. The size says how far from the lightest it may be.
    pub(super) fn object(
        &mut self,
        ty: &Type,
        size: usize,
        wanted: impl Fn(&Value) -> bool,
    ) -> Option<Value> {
        let key = (self.options.clone(), ty.clone());
        if !self.pools.contains_key(&key) {
            let room = self.room;
            self.build_pool(ty);
            self.room = room;
        }
        let objects = self.pools[&key].iter().map(|object| &object.value).filter(|value| wanted(value));
        self.random.choice(objects.take(1 + size.pow(3) / 3 + size).collect_vec()).cloned()
    }

    fn build_pool(&mut self, ty: &Type) {
        let (spec, Type::Sort(sort, _)) = (self.scope.spec, ty) else { return };
        self.pool(ty);
        let operations = match *sort == spec.main {
            true => self.scope.operations.clone(),
            false => spec.sorts[*sort].scope.values().copied().sorted().collect(),
        };
        let is_maker = |id: &FnId| {
            let function = &spec.functions[*id];
            !function.hidden && holds_sort(&function.value_type(), *sort)
        };
        let makers = operations.into_iter().filter(is_maker).collect_vec();
        let budget = if *sort == spec.main && self.options == self.defaults { BUDGET } else { BUDGET / 6 };
        // Most operations leave an object as it is or as it was, so those that do not get more turns.
        let (mut fruitful, mut spent) = (Vec::new(), 0);
        for turn in 0.. {
            let maker = match makers.get(turn) {
                Some(maker) => Some(maker),
                None if spent > budget => None,
                None if turn % 2 == 0 || fruitful.is_empty() => self.random.choice(&makers),
                None => self.random.choice(&fruitful),
            };
            let Some(&maker) = maker else { break };
            let size = self.random.usize(1..=4).min(turn);
            let parent = self.object(ty, 2 * size, |_| true);
            if self.make(ty, maker, parent, size, &mut spent).is_some() && !fruitful.contains(&maker) {
                fruitful.push(maker);
            }
        }
        for &maker in fruitful.iter().take(6) {
            let (mut object, mut spent) = (self.object(ty, 0, |_| true), 0);
            let mut grown = 0;
            while grown < MAX_BURST && spent < budget / 2 {
                if let Some(next) = self.make(ty, maker, object.clone(), 4, &mut spent) {
                    (object, grown) = (Some(next), grown + 1);
                } else {
                    spent += 20 * TRY_COST;
                    object = self.pool(ty).last().map(|heaviest| heaviest.value.clone());
                }
            }
        }
    }

    /// Calls `maker`, on `parent` if it takes an object first. Gives a new object if that made one.
    fn make(
        &mut self,
        ty: &Type,
        maker: FnId,
        parent: Option<Value>,
        size: usize,
        spent: &mut u64,
    ) -> Option<Value> {
        let spec = self.scope.spec;
        let function = &spec.functions[maker];
        let generics = ty
            .arguments()
            .iter()
            .cloned()
            .pad_using(function.generics.len(), |_| Type::Param(0))
            .collect_vec();
        let arguments = argument_types(function).enumerate().map(|(index, param)| {
            self.room = super::values::MAX_PARTS;
            let param = param.instantiate(&generics);
            if index == 0 && param == *ty { parent.clone() } else { self.draw(&param, size) }
        });
        *spent += TRY_COST;
        let arguments: Rc<[Value]> = arguments.collect::<Option<_>>()?;
        let call = Call { function: maker, arguments: arguments.clone(), options: self.options.clone() };
        let mut rewriter = call.rewriter(spec);
        let value = rewriter.call(maker, call.arguments);
        *spent += rewriter.steps;
        let (value, outputs) = (value.ok()?, function.outputs());

        let parts = if outputs.len() == 1 { std::slice::from_ref(&value) } else { value.fields() };
        let mut made = None;
        for (index, (part, output)) in parts.iter().zip(&outputs).enumerate() {
            let output = output.instantiate(&generics);
            let wrapped = part.fields().first().filter(|inner| {
                output.arguments().first() == Some(ty)
                    && matches!(inner, Value::Constructor(id, _) if spec.functions[*id].sort == function.sort)
            });
            let Some(object) = (output == *ty).then_some(part).or(wrapped) else { continue };
            let Some(weight) = weight([object], MAX_WEIGHT) else { continue };
            let text = Some(self.write(maker, &arguments)).filter(|text| {
                output == *ty && !function.judged && text.len() < MAX_SHOWN && !text.contains('…')
            });
            let origin = text.map(|text| (text, (outputs.len() > 1).then_some(index)));
            let length = |origin: &Option<(String, _)>| origin.as_ref().map_or(usize::MAX, |it| it.0.len());
            let pool = self.pool(ty);
            match place(pool, object, weight) {
                Ok(known) if length(&origin) < length(&pool[known].origin) => pool[known].origin = origin,
                Ok(_) => {}
                Err(at) => {
                    pool.insert(at, Object { value: object.clone(), weight, origin });
                    made.get_or_insert(object.clone());
                }
            }
        }
        made
    }

    /// A call as a term, with each object that was built written as the calls that built it.
    pub(super) fn write(&self, id: FnId, arguments: &[Value]) -> String {
        let spec = self.scope.spec;
        let function = &spec.functions[id];
        let mut texts = arguments[..function.params.len()].iter().enumerate().map(|(index, value)| {
            let pools = self.pools.iter().filter(|((options, _), _)| *options == self.options);
            let weight = weight([value], MAX_WEIGHT);
            let origins = pools.filter_map(|(_, pool)| pool.get(place(pool, value, weight?).ok()?));
            match origins.filter_map(|object| object.origin.as_ref()).min() {
                Some((text, Some(field))) if index > 0 || *field > 0 || !function.is_method() => {
                    format!("{text}.{field}")
                }
                Some((text, _)) => text.clone(),
                None => spec.show_value(value, MAX_SHOWN),
            }
        });
        let prefix = match function.sort {
            _ if function.is_method() => texts.next().unwrap_or_default() + ".",
            Some(sort) if sort != spec.main && spec.globals.get(&function.name) != Some(&id) => {
                format!("{}::", spec.sorts[sort].name)
            }
            _ => String::new(),
        };
        match spec.is_bare(id) {
            true => prefix + &function.name,
            false => format!("{prefix}{}({})", function.name, texts.join(spec.dialect.comma())),
        }
    }
}
