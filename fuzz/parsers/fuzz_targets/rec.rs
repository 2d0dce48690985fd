//! Any text is refused, or is a spec that can be compiled, and whose normal forms read back.
#![no_main]

use adtfuzz_spec::ir::Query;
use adtfuzz_spec::rewrite::{Limits, Rewriter};

/// Shared subterms double with each step, and comparing them is no step.
const LIMITS: Limits = Limits { steps: 40, depth: 20 };

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut spec) = adtfuzz_spec::load_text("fuzz.rec", text) else { return };
    adtfuzz_reference::goal_source(&spec);
    for goal in std::mem::take(&mut spec.goals) {
        let Ok(value) = Rewriter::new(&spec, LIMITS).query(&Query::Goal(goal)) else { continue };
        let printed = spec.show_value(&value, 10_000);
        if !printed.ends_with('…') {
            let again = adtfuzz_spec::query(&mut spec, &printed).expect("a normal form is a term");
            if let Ok(again) = Rewriter::new(&spec, LIMITS).query(&again) {
                assert_eq!(again, value, "{printed}");
            }
        }
    }
});
