//! An adapter's table and a spec to a [`Target`], in which every binding is known to fit.

mod adapter;
mod against;
mod bind;
pub mod c;
mod declared;
mod fit;
mod open;
mod shape;

use adtfuzz_adapter::{Move, abi};
use adtfuzz_reference::abi as reference;
use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::nearest;
use adtfuzz_spec::ir::{FnId, Listing, MAX_PARAMS, Mode};
use anyhow::{Result, bail};
use itertools::Itertools;

pub use adapter::Adapter;
pub use bind::fit_alone;
pub use declared::Spelling;
use open::{Judging, Observers};
pub use shape::{Form, ListForm, Role, Scalar, Shape, Variant};

/// What is under test, and what it is tested against.
pub struct Target {
    /// The spec that the adapter names.
    pub spec: Spec,
    /// The compiled spec.
    pub reference: &'static reference::Table,
    /// The implementation.
    pub adapter: Adapter,
    /// Each instantiation of its type.
    pub instances: Vec<Instance>,
    /// The iterator moves that a search leaves out.
    pub skipped_moves: Vec<Move>,
    /// The second implementation, whose instances are the partners of these, in order.
    pub other: Option<Box<Target>>,
}

/// One instantiation of the type under test.
pub struct Instance {
    /// The Rust items that its tests need.
    pub setup: &'static str,
    /// The Rust statements that make its fixtures.
    pub fixtures: &'static str,
    /// The adapter's bindings, then `drop`, then `panic_at` if elements are watched.
    pub bindings: Vec<Binding>,
    /// Any one call: a choice among the bindings.
    pub call: Shape,
    /// An item of the spec's `contents`.
    pub item: Option<Shape>,
    /// The Rust type of each of the spec's parameters, if a binding mentions it.
    pub elements: [Option<Scalar>; MAX_PARAMS],
    /// Each option's value, if the adapter sets it or it has a default.
    pub options: Vec<Option<u64>>,
    /// Whether its elements notice misuse.
    pub watched: bool,
    /// How many named integers the spec has.
    pub integers: usize,
    /// Whether it binds an open operation, so that an object's model may be unknown.
    pub(crate) has_open: bool,
    /// Whether any call may lose its objects or lack its handles, so that none takes the short path.
    pub(crate) is_wary: bool,
    pub(crate) observers: Observers,
}

/// What a binding does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// An operation of the spec.
    Operation(FnId),
    /// Drops an object.
    Drop,
    /// Makes an element panic during the next call.
    PanicAt,
}

/// What a binding gives.
#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    /// Nothing to compare.
    Nothing,
    /// A new object.
    Object,
    /// A value to compare whole.
    Data(Shape),
    /// An iterator, which the call's last field drives.
    Iterator {
        /// What it yields.
        item: Shape,
        /// How the spec's sequence stands for the items.
        listing: Listing,
        /// Whether it promises `None` after `None`.
        fused: bool,
    },
}

/// An object that a call names.
#[derive(Debug, Clone, Copy)]
pub struct ObjectParam {
    /// Its position among the call's fields, which is also its offset in words.
    pub field: usize,
    /// How the binding takes it.
    pub mode: Mode,
}

/// One way to perform an operation. As words, a call is the binding's `index` and then its `fields`.
pub struct Binding {
    /// Its position in [`Instance::bindings`].
    pub index: usize,
    /// Its position in the adapter's table.
    pub position: usize,
    /// The operation's name.
    pub name: String,
    /// Which of the operation's bindings it is, from 1.
    pub number: usize,
    /// What it does.
    pub action: Action,
    /// The slot for a new object, if it gives one; the arguments; and a script, if it gives an iterator.
    pub fields: Vec<Shape>,
    /// The parameters' names in `source`.
    pub params: Vec<String>,
    /// The arguments that are objects.
    pub objects: Vec<ObjectParam>,
    /// What it gives.
    pub output: Output,
    /// If it may fail to make its object: its `Option` or `Result`, with `()` for the object.
    pub attempt: Option<Shape>,
    /// The second implementation's binding of the same operation.
    pub partner: Option<usize>,
    pub(crate) judging: Judging,
    /// Its Rust expression, then each of its own iterator moves after a NUL.
    pub source: &'static str,
    /// Whether it leaves all objects as they were.
    pub only_reads: bool,
    /// Whether the calls that must panic are not to be made, as is usual in C.
    pub unchecked: bool,
    /// Whether a search leaves it out.
    pub skipped: bool,
    /// The operation's position in `Spec::operations`.
    pub operation: usize,
    /// Whether it has one object, which comes first and stays, only scalar arguments and no
    /// iterator or watched element. Such calls take the oracle's short path.
    pub(crate) is_plain: bool,
    /// Whether it takes an object by `&mut`.
    pub(crate) changes: bool,
    pub(crate) call: abi::Call,
    pub(crate) step: reference::Step,
}

impl Binding {
    /// Whether its first field is the slot for a new object.
    pub fn creates(&self) -> bool {
        matches!(self.output, Output::Object)
    }

    /// Whether it makes an object from no other.
    pub fn is_constructor(&self) -> bool {
        self.creates() && self.objects.is_empty()
    }

    /// Whether a call that gave `result` has made an object.
    pub fn has_created(&self, result: &[u64]) -> bool {
        match &self.attempt {
            Some(Shape::Choice(_, variants)) => {
                ["Some", "Ok"].contains(&variants[result[0] as usize].name.as_str())
            }
            _ => self.creates(),
        }
    }

    /// Whether its last field is a script.
    pub fn iterates(&self) -> bool {
        matches!(self.output, Output::Iterator { .. })
    }

    /// Whether it can stand in a loop: it neither makes nor consumes an object.
    pub fn repeats(&self) -> bool {
        self.action != Action::PanicAt
            && !self.creates()
            && self.objects.iter().all(|object| object.mode != Mode::Owned)
    }

    /// The arguments that are not objects.
    pub fn data(&self) -> impl Iterator<Item = &Shape> {
        self.fields[..self.fields.len() - usize::from(self.iterates())]
            .iter()
            .filter(|field| **field != Shape::Object)
    }

    /// Those arguments as one value: the only one, or a tuple.
    pub fn item(&self) -> Shape {
        self.data().cloned().exactly_one().unwrap_or_else(|data| Shape::Tuple(data.collect()))
    }

    /// Its name in cases: the operation's, with `#2` and so on for further bindings.
    pub fn label(&self) -> String {
        if self.number == 1 { self.name.clone() } else { format!("{}#{}", self.name, self.number) }
    }
}

impl Target {
    /// Loads the spec that `adapter` names, and compiles it unless it is cached.
    pub fn load(adapter: Adapter) -> Result<Target> {
        let spec = adtfuzz_spec::load_from(adapter.spec, adapter.folder)?;
        let reference = adtfuzz_reference::load(&spec)?;
        Target::new(adapter, spec, reference)
    }

    /// Fits `adapter` to `spec`, from which `reference` must have been generated.
    pub fn new(adapter: Adapter, spec: Spec, reference: &'static reference::Table) -> Result<Target> {
        let instances = adapter
            .instances
            .iter()
            .map(|instance| bind::instance(&spec, reference, &adapter, instance, bind::Strangers::Refuse));
        Ok(Target {
            instances: instances.collect::<Result<_>>()?,
            spec,
            reference,
            adapter,
            skipped_moves: Vec::new(),
            other: None,
        })
    }

    /// Keeps an operation, one binding of it (`extend#2`) or an iterator move out of searches.
    /// A move is also `it.len`, for when an operation has its name.
    pub fn skip(&mut self, name: &str) -> Result<()> {
        let operations = self.spec.operations().into_iter().map(|id| self.spec.functions[id].name.as_str());
        let mut found = operations.clone().any(|operation| operation == name);
        for binding in self.instances.iter_mut().flat_map(|instance| &mut instance.bindings) {
            if binding.name == name || format!("{}#{}", binding.name, binding.number) == name {
                (binding.skipped, found) = (true, true);
            }
        }
        match Move::ALL.into_iter().find(|known| known.name() == name.trim_start_matches("it.")) {
            _ if found => {}
            Some(known) => self.skipped_moves.push(known),
            None => {
                let near = nearest(name, operations.chain(Move::ALL.map(Move::name)));
                bail!("`{}` has no operation `{name}` to skip{}", self.spec.name, did_you_mean(near));
            }
        }
        Ok(())
    }

    /// Whether the calls `words` use anything that searches leave out.
    pub fn skips_any(&self, instance: usize, words: &[u64]) -> bool {
        let instance = &self.instances[instance];
        instance.calls(words).any(|(binding, call)| {
            let Some((Shape::List(ListForm::Script, moves), before)) = binding.fields.split_last() else {
                return binding.skipped;
            };
            let script = before.iter().fold(1, |at, field| field.skip(call, at));
            binding.skipped
                || moves
                    .split(&call[script + 1..])
                    .any(|words| self.skipped_moves.contains(&Move::ALL[words[0] as usize]))
        })
    }
}

impl Instance {
    /// Each call in `words`, with its binding.
    pub fn calls<'w>(&self, words: &'w [u64]) -> impl Iterator<Item = (&Binding, &'w [u64])> {
        self.call.split(words).map(|call| (&self.bindings[call[0] as usize], call))
    }
}

fn did_you_mean(near: Option<&str>) -> String {
    near.map_or(String::new(), |near| format!("; did you mean `{near}`?"))
}
