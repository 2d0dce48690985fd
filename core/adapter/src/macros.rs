//! The `adapter!` macro.

/// Defines `pub struct Adapter`, and exports its table as `adtfuzz_adapter` outside tests.
///
/// | Section | Holds |
/// |---|---|
/// | `export = "…";` | Optional. Another symbol for the table, for an adapter that is a module of a larger crate. |
/// | `spec = "…";` | A shipped spec's name, or an `.adt` file's path from the crate's folder. |
/// | `setup { … }` | The items that the bindings need, among them `type Subject`. |
/// | `instances { { … } … }` | Optional. Further items, for each instantiation of the type. |
/// | `values { struct …; enum … }` | Optional. The user's types that bindings take or give. |
/// | `fixtures { name: Type = value; … }` | Optional. Made for each case; bindings see each as `&mut`. |
/// | `options { name = value; … }` | Optional. The spec's options that are known. |
/// | `bindings { name(params) => expression; … }` | The operations. A name may come twice. |
///
/// A binding that gives an iterator may end in `, advance_to(it, x: T) => expression` and the
/// same for `advance_back_to`.
#[macro_export]
macro_rules! adapter {
    (
        export = $symbol:literal; spec = $spec:literal; setup $setup:tt
        $(instances { $($instance:tt)+ })? $(values { $($value:tt)* })?
        $(fixtures { $($fixture:tt)* })? $(options { $($option:tt)* })? bindings $bindings:tt
    ) => {
        $crate::adapter! {
            @instances $symbol $spec [$($($instance)+)?]
            ($setup { $($($value)*)? } { $($($fixture)*)? } { $($($option)*)? } $bindings)
        }
    };
    (spec = $($sections:tt)+) => {
        $crate::adapter! { export = "adtfuzz_adapter"; spec = $($sections)+ }
    };
    (@instances $symbol:literal $spec:literal [] $shared:tt) => {
        $crate::adapter! { @instances $symbol $spec [{}] $shared }
    };
    (@instances $symbol:literal $spec:literal [$($instance:tt)+] $shared:tt) => {
        /// The adapter, for linking it statically.
        pub struct Adapter;

        impl $crate::Adapter for Adapter {
            fn table() -> &'static $crate::abi::Table {
                // The crate around it may be `no_std`.
                extern crate std;
                static TABLE: std::sync::LazyLock<$crate::abi::Table> = std::sync::LazyLock::new(|| {
                    let instances = std::vec![$($crate::instance!($instance $shared)),+];
                    $crate::session::table($spec, option_env!("CARGO_MANIFEST_DIR").unwrap_or(""), file!(), line!(), instances)
                });
                &TABLE
            }
        }

        #[cfg(not(test))]
        #[unsafe(export_name = $symbol)]
        extern "C" fn adtfuzz_adapter() -> &'static $crate::abi::Table {
            <Adapter as $crate::Adapter>::table()
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! instance {
    (
        { $($own:item)* }
        (
            { $($shared:item)* }
            $values:tt
            $fixtures:tt
            { $($option:ident = $value:expr;)* }
            { $($name:ident $params:tt => $body:expr $(, $move:ident $move_params:tt => $move_body:expr)*;)* }
        )
    ) => {{
        #[allow(unused, clippy::all)]
        mod instance {
            use $crate::prelude::*;

            $($shared)*
            $($own)*
            $crate::values! $values

            /// Tells this instance's fixtures from another's.
            struct AdtfuzzInstance;

            pub fn adtfuzz_instance() -> $crate::abi::Instance {
                let setup: &[&str] = &[$(stringify!($shared),)* $(stringify!($own),)*];
                $crate::abi::Instance {
                    setup: (setup.join("\n") + $crate::fixture_source!($fixtures)).as_str().into(),
                    options: vec![$($crate::abi::Setting { name: stringify!($option).into(), value: ($value) as u64 }),*].into(),
                    bindings: vec![$($crate::binding!(@with $fixtures Subject, $name $params => $body $(, $move $move_params => $move_body)*)),*].into(),
                    drop: $crate::session::drop_object::<Subject>,
                }
            }
        }
        instance::adtfuzz_instance()
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! binding {
    (
        @with $fixtures:tt $subject:ty, $name:ident($($param:ident: $ty:ty),* $(,)?) => $body:expr
        $(, $move:ident($it:ident, $target:ident: $target_ty:ty) => $move_body:expr)*
    ) => {{
        use $crate::dispatch::*;

        // The result's type can be had only from the expression, so one function holds both the
        // call and the description. Given no wire, it describes.
        #[inline(always)]
        unsafe fn call_or_describe(wire: Option<&mut $crate::session::Wire>) -> String {
            let probe = Probe::<AdtfuzzValues, $subject, _>::new();
            if let Some(wire) = wire {
                $crate::lease!($fixtures);
                // SAFETY: the engine passes live objects, and distinct ones unless both are read.
                $(let mut $param = unsafe { (&&Probe::<AdtfuzzValues, $subject, $ty>::new()).read(wire) };)*
                let result = $body;
                probe.infer(&result);
                (&&&probe).finish(result, &$crate::abilities!(probe $(, $move($it, $target: $target_ty) => $move_body)*), wire);
                return String::new();
            }
            let params = &[$((stringify!($param), stringify!($ty), (&&Probe::<AdtfuzzValues, $subject, $ty>::new()).param_shape())),*];
            let result = (&&&probe).result_shape(&$crate::abilities!(probe $(, $move($it, $target: $target_ty) => $move_body)*));
            $crate::session::signature(params, result)
        }

        unsafe extern "C" fn call(frame: &mut $crate::abi::Frame) -> bool {
            // SAFETY: the engine fills the frame according to the signature below.
            unsafe { $crate::session::enter(frame, |wire| drop(call_or_describe(Some(wire)))) }
        }

        // Each move of the binding's own follows a NUL, as `name it target expression`.
        let source = concat!(stringify!($body) $(, "\0", stringify!($move $it $target), " ", stringify!($move_body))*);
        // SAFETY: with no wire, nothing is read or called.
        $crate::session::binding(stringify!($name), || unsafe { call_or_describe(None) }, source, call)
    }};
    ($subject:ty, $($binding:tt)+) => {
        $crate::binding!(@with {} $subject, $($binding)+)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! abilities {
    ($probe:ident $(, $move:ident($it:ident, $target:ident: $ty:ty) => $body:expr)*) => {{
        let (back, len, fused) = ((&&$probe).probe_back(), (&&$probe).probe_len(), (&&$probe).probe_fused());
        let mut abilities = Abilities { back, len, fused, advance_to: None, advance_back_to: None };
        $(abilities.$move = $probe.advance(|$it, wire| {
            let $target = <$ty as $crate::Argument<AdtfuzzValues>>::read(wire);
            $body;
        });)*
        abilities
    }};
}
