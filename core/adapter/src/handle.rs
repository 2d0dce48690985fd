use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasherDefault, DefaultHasher, Hash};
use std::marker::PhantomData;

/// The number of a value that only the implementation can make, such as a key with private fields.
/// The values of each type are numbered from 0 as they first appear.
pub struct Handle<T>(pub(crate) u64, PhantomData<fn() -> T>);

struct Known<T> {
    values: Vec<T>,
    numbers: HashMap<T, u64, BuildHasherDefault<DefaultHasher>>,
}

thread_local!(static KNOWN: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

impl<T: Clone + Eq + Hash + 'static> Handle<T> {
    /// Keeps `value` for later calls.
    pub fn of(value: T) -> Self {
        Self::with_known(|Known { values, numbers }| {
            Handle::number(*numbers.entry(value).or_insert_with_key(|value| {
                values.push(value.clone());
                values.len() as u64 - 1
            }))
        })
    }

    /// The value with this number.
    pub fn nth(number: u64) -> T {
        Self::with_known(|known| known.values.get(number as usize).cloned())
            .expect("the adapter takes a handle of another type than it gives")
    }

    fn with_known<R>(then: impl FnOnce(&mut Known<T>) -> R) -> R {
        KNOWN.with_borrow_mut(|all| {
            if !all.iter().any(|known| known.is::<Known<T>>()) {
                all.push(Box::new(Known::<T> { values: Vec::new(), numbers: HashMap::default() }));
            }
            then(all.iter_mut().find_map(|known| known.downcast_mut()).expect("it was just added"))
        })
    }
}

impl<T> Handle<T> {
    /// What [`Self::of`] gives for the value with this number.
    pub fn number(number: u64) -> Self {
        Handle(number, PhantomData)
    }
}

impl Handle<()> {
    /// Drops the values of every type.
    pub fn forget_all() {
        drop(KNOWN.take());
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "handle {}", self.0)
    }
}
