use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// An element that notices being leaked, dropped twice or used after its drop, and whose
/// comparisons and clones can be made to panic. It owns no memory, so misuse does no harm.
pub struct Watched {
    value: u32,
    id: u32,
    /// Which registry knows it.
    epoch: u32,
}

#[derive(Default)]
struct Registry {
    epoch: u32,
    alive: Vec<bool>,
    count: usize,
    fuse: u64,
    misuse: Option<&'static str>,
}

thread_local!(static REGISTRY: RefCell<Registry> = RefCell::default());

static EPOCHS: AtomicU32 = AtomicU32::new(1);
/// Whether an element has been dropped after its case or on another thread, as epoch-based and
/// concurrent types do. What such a type still holds is no leak.
static DEFERS_DROPS: AtomicBool = AtomicBool::new(false);

impl Watched {
    /// A new element.
    pub fn new(value: u32) -> Self {
        REGISTRY.with_borrow_mut(|registry| {
            registry.alive.push(true);
            registry.count += 1;
            Watched { value, id: registry.alive.len() as u32 - 1, epoch: registry.epoch }
        })
    }

    /// Its value.
    pub fn get(&self) -> u32 {
        REGISTRY.with_borrow_mut(|registry| {
            if self.epoch == registry.epoch && registry.alive.get(self.id as usize) != Some(&true) {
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
        if DEFERS_DROPS.load(Relaxed) { 0 } else { REGISTRY.with_borrow(|registry| registry.count) }
    }

    /// The first misuse of an element, if there was one.
    pub fn misuse() -> Option<&'static str> {
        REGISTRY.with_borrow(|registry| registry.misuse)
    }

    /// Forgets all elements.
    pub fn reset() {
        REGISTRY.set(Registry { epoch: EPOCHS.fetch_add(1, Relaxed), ..Registry::default() });
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        _ = REGISTRY.try_with(|registry| {
            let registry = &mut *registry.borrow_mut();
            // An epoch that has not been yet is garbage, from memory that held no element.
            if self.epoch != registry.epoch && self.epoch < EPOCHS.load(Relaxed) {
                return DEFERS_DROPS.store(true, Relaxed);
            }
            match registry.alive.get_mut(self.id as usize).map(std::mem::take) {
                Some(true) if self.epoch == registry.epoch => registry.count -= 1,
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
