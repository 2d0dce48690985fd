//! Operations on objects in slots, with arguments and results as the words that a compiled
//! reference reads and writes.

use adtfuzz_spec::ir::*;
use adtfuzz_spec::rewrite::{Rewriter, Stop, Tagged, Value};

/// How the words of one of a spec's parameters are ordered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Elements {
    /// As `u64`.
    Unsigned,
    /// As `i64`.
    Signed,
    /// As [`Tagged`].
    Tagged,
}

/// What a compiled reference is, by the plain rewriter.
pub struct Objects<'a> {
    spec: &'a Spec,
    elements: [Elements; MAX_PARAMS],
    slots: std::collections::HashMap<u64, Value>,
}

impl<'a> Objects<'a> {
    /// Empty slots.
    pub fn new(spec: &'a Spec, elements: [Elements; MAX_PARAMS]) -> Self {
        Objects { spec, elements, slots: Default::default() }
    }

    /// The arguments that `words` stand for, if there are enough and their slots hold objects. A
    /// judged operation's result may follow them.
    pub fn arguments(&self, id: FnId, words: &[u64], actual: Option<&[u64]>) -> Option<Vec<Value>> {
        let (function, mut words) = (&self.spec.functions[id], words.iter().copied());
        let params = function.params.iter().map(|param| self.read(&param.ty, &mut words));
        let actual = actual.filter(|_| function.judged);
        params.chain(actual.map(|actual| self.read(&function.result, &mut actual.iter().copied()))).collect()
    }

    /// Makes a call whose `words` gave `arguments`, and stores the objects that it changes. A new
    /// object goes to the slot `destination`; any other result is returned as words.
    pub fn call(
        &mut self,
        rewriter: &mut Rewriter,
        (id, words): (FnId, &[u64]),
        arguments: Vec<Value>,
        destination: u64,
    ) -> Result<Vec<u64>, Stop> {
        let function = &self.spec.functions[id];
        let value = rewriter.call(id, arguments.into())?;
        if let Some(fixture) = function.sets {
            rewriter.options[fixture] = value;
            return Ok(Vec::new());
        }
        let mut outputs =
            if function.outputs().len() == 1 { std::slice::from_ref(&value) } else { value.fields() }.iter();
        let (mut words, mut result) = (words.iter().copied().peekable(), Vec::new());
        let slots = function.params.iter().filter_map(|param| {
            let slot = words.peek().copied();
            self.read(&param.ty, &mut words);
            slot.filter(|_| param.mode == Mode::Mutable)
        });
        let slots: Vec<u64> = slots.collect();
        self.slots.extend(slots.into_iter().zip(outputs.by_ref().cloned()));
        if let Some(value) = outputs.next() {
            self.write(&function.result, value, destination, &mut result);
        }
        Ok(result)
    }

    fn read(&self, ty: &Type, words: &mut dyn Iterator<Item = u64>) -> Option<Value> {
        Some(match ty {
            _ if self.spec.is_subject(ty) => self.slots.get(&words.next()?)?.clone(),
            Type::Bool => Value::Bool(words.next()? != 0),
            Type::Int(kind) if self.spec.bounds(*kind).0 < 0 => Value::Int((words.next()? as i64).into()),
            Type::Int(_) => Value::Int(words.next()?.into()),
            Type::Param(index) => match self.elements[*index] {
                Elements::Unsigned => Value::Int(words.next()?.into()),
                Elements::Signed => self.read(&Type::INT, words)?,
                Elements::Tagged => Value::Tagged(Tagged(words.next()?)),
            },
            Type::Tuple(types) => {
                Value::Tuple(types.iter().map(|ty| self.read(ty, words)).collect::<Option<_>>()?)
            }
            Type::Sort(SEQ, item) => {
                let items = (0..words.next()?).map(|_| self.read(&item[0], words));
                Value::seq(self.spec, items.collect::<Option<_>>()?)
            }
            Type::Sort(sort, types) => {
                let id = *self.spec.sorts[*sort].constructors.get(words.next()? as usize)?;
                let fields = self.spec.functions[id].params.iter().map(|field| field.ty.instantiate(types));
                Value::Constructor(id, fields.map(|ty| self.read(&ty, words)).collect::<Option<_>>()?)
            }
            Type::Unknown(_) => unreachable!("the spec is checked"),
        })
    }

    fn write(&mut self, ty: &Type, value: &Value, destination: u64, words: &mut Vec<u64>) {
        let types = match (ty, value) {
            _ if self.spec.is_subject(ty) => return self.slots.extend([(destination, value.clone())]),
            (_, Value::Int(n)) => return words.push(*n as u64),
            (_, Value::Tagged(element)) => return words.push(element.0),
            (_, Value::Bool(b)) => return words.push((*b).into()),
            (Type::Sort(SEQ, item), _) => {
                words.push(value.items().count() as u64);
                return value.items().for_each(|value| self.write(&item[0], value, destination, words));
            }
            (Type::Sort(sort, types), Value::Constructor(id, _)) => {
                words.extend(
                    self.spec.sorts[*sort].constructors.iter().position(|c| c == id).map(|t| t as u64),
                );
                self.spec.functions[*id].params.iter().map(|field| field.ty.instantiate(types)).collect()
            }
            _ => ty.arguments().to_vec(),
        };
        types.iter().zip(value.fields()).for_each(|(ty, field)| self.write(ty, field, destination, words));
    }
}
