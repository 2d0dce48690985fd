//! What the targets for cases and plans decode them for.

use adtfuzz_adapter::Adapter as _;
use adtfuzz_engine::target::{Adapter, Target};

/// std's `Vec`, whose operations take ranges, lists, closures and iterator scripts. The first
/// call compiles its spec, unless that is cached.
pub fn target() -> &'static Target {
    thread_local! {
        static TARGET: &'static Target = {
            let target = Adapter::from_table(std_vec::Adapter::table()).and_then(Target::load);
            Box::leak(Box::new(target.expect("the adapter fits its spec")))
        };
    }
    TARGET.with(|target| *target)
}
