use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// An element that notices being leaked, dropped twice or used after its drop, and whose
/// comparisons and clones can be made to panic. It owns no memory, so misuse does no harm.
pub struct Watched {
    value: u32,
    id: u32,
}

#[derive(Default)]
struct Registry {
    alive: Vec<bool>,
    count: usize,
    fuse: u64,
    misuse: Option<&'static str>,
}

thread_local!(static REGISTRY: RefCell<Registry> = RefCell::default());

impl Watched {
    /// A new element.
    pub fn new(value: u32) -> Self {
        REGISTRY.with_borrow_mut(|registry| {
            registry.alive.push(true);
            registry.count += 1;
            Watched { value, id: registry.alive.len() as u32 - 1 }
        })
    }

    /// Its value.
    pub fn get(&self) -> u32 {
        REGISTRY.with_borrow_mut(|registry| {
            if registry.alive.get(self.id as usize) != Some(&true) {
                registry.misuse.get_or_insert("an element was used after its drop");
            }
        });
        self.value
    }

    /// Its value, for a comparison or a clone.
    fn touch(&self) -> u32 {
        let fuse = Self::panic_at(0);
        Self::panic_at(fuse.saturating_sub(1));
        assert!(fuse != 1, "an element panics on cue");
        self.get()
    }

    /// Makes the `count`th comparison or clone from now panic. Returns what was left to count.
    pub fn panic_at(count: u64) -> u64 {
        REGISTRY.with_borrow_mut(|registry| std::mem::replace(&mut registry.fuse, count))
    }

    /// How many elements have not been dropped.
    pub fn alive() -> usize {
        REGISTRY.with_borrow(|registry| registry.count)
    }

    /// The first misuse of an element, if there was one.
    pub fn misuse() -> Option<&'static str> {
        REGISTRY.with_borrow(|registry| registry.misuse)
    }

    /// Forgets all elements.
    pub fn reset() {
        REGISTRY.take();
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        REGISTRY.with_borrow_mut(|registry| {
            match registry.alive.get_mut(self.id as usize).map(std::mem::take) {
                Some(true) => registry.count -= 1,
                _ => _ = registry.misuse.get_or_insert("an element was dropped twice"),
            }
        });
    }
}

impl Clone for Watched {
    fn clone(&self) -> Self {
        Watched::new(self.touch())
    }
}

impl Default for Watched {
    fn default() -> Self {
        Watched::new(0)
    }
}

impl fmt::Debug for Watched {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A watched key. Two that differ only in their tags are equal, but can be told apart.
#[derive(Clone, Debug, Default)]
pub struct Tagged(pub Watched, pub bool);

impl Tagged {
    /// A new key.
    pub fn new(value: u32, tag: bool) -> Self {
        Tagged(Watched::new(value), tag)
    }
}

/// A watched key with only four different hashes.
#[derive(Clone, Debug, Default)]
pub struct Colliding(pub Watched);

impl Colliding {
    /// A new key.
    pub fn new(value: u32) -> Self {
        Colliding(Watched::new(value))
    }
}

macro_rules! compare_by {
    ($($ty:ident: |$this:ident| $watched:expr, $hashes:expr;)*) => {$(
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                let [left, right] = [self, other].map(|$this| $watched);
                left.touch().cmp(&right.get())
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $ty {}

        impl Hash for $ty {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                let $this = self;
                ($watched.get() % $hashes).hash(hasher);
            }
        }
    )*};
}

compare_by! {
    Watched: |this| this, u32::MAX;
    Tagged: |this| &this.0, u32::MAX;
    Colliding: |this| &this.0, 4;
}
