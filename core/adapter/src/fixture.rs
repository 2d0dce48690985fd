//! What an adapter owns for the length of a case, such as a fake clock.

use std::any::Any;
use std::cell::RefCell;

thread_local!(static FIXTURES: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

/// An instance's fixtures, for one call. They go back even if the call panics.
pub struct Lease<F: 'static>(Option<Box<F>>);

impl<F> Lease<F> {
    /// `make` runs at the first call of each case.
    pub fn take(make: impl FnOnce() -> F) -> Self {
        let kept = FIXTURES.with_borrow_mut(|all| {
            let at = all.iter().position(|fixtures| fixtures.is::<F>())?;
            all.swap_remove(at).downcast().ok()
        });
        Lease(Some(kept.unwrap_or_else(|| Box::new(make()))))
    }

    pub fn get(&mut self) -> &mut F {
        self.0.as_mut().expect("only `drop` takes them")
    }
}

impl<F> Drop for Lease<F> {
    fn drop(&mut self) {
        FIXTURES.with_borrow_mut(|all| all.extend(self.0.take().map(|fixtures| fixtures as Box<dyn Any>)));
    }
}

pub(crate) fn forget_all() {
    drop(FIXTURES.take());
}

/// Brings each of these fixtures into scope, as `&mut`.
#[doc(hidden)]
#[macro_export]
macro_rules! lease {
    ({}) => {};
    ({ $($name:ident: $ty:ty = $value:expr;)+ }) => {
        let mut lease = $crate::fixture::Lease::take(|| {
            $(let mut $name: $ty = $value;)+
            (AdtfuzzInstance, $($name,)+)
        });
        let (_, $($name,)+) = lease.get();
    };
}

/// The statements that do the same in a test, after a NUL that parts them from the setup's items.
#[doc(hidden)]
#[macro_export]
macro_rules! fixture_source {
    ({}) => { "" };
    ({ $($name:ident: $ty:ty = $value:expr;)+ }) => {
        concat!(
            "\0",
            $("let mut ", stringify!($name), ": ", stringify!($ty), " = ", stringify!($value), ";\n",)+
            $("let ", stringify!($name), " = &mut ", stringify!($name), ";\n",)+
        )
    };
}
