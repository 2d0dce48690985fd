//! What libFuzzer has been asked to do.

use std::env;
use std::path::PathBuf;

pub struct Arguments {
    flags: Vec<String>,
    /// Corpus folders, or files to run.
    pub inputs: Vec<PathBuf>,
}

impl Arguments {
    pub fn of_this_process() -> Arguments {
        // Under cargo bolero, the program's own arguments are the test harness's.
        let words: Vec<PathBuf> = match env::var("BOLERO_LIBFUZZER_ARGS") {
            Ok(words) => words.split(' ').map(PathBuf::from).collect(),
            Err(_) => env::args_os().skip(1).map(PathBuf::from).collect(),
        };
        let (flags, inputs): (Vec<_>, _) =
            words.into_iter().partition(|word| word.to_string_lossy().starts_with('-'));
        Arguments { flags: flags.iter().map(|flag| flag.display().to_string()).collect(), inputs }
    }

    /// Whether it runs some files, as against searching or merging.
    pub fn only_replays(&self) -> bool {
        !self.inputs.is_empty() && self.inputs.iter().all(|input| input.is_file())
    }

    /// Whether `-minimize_crash` has started it to find one smaller input that fails.
    pub fn wants_smaller(&self) -> bool {
        self.flags.iter().any(|flag| flag == "-minimize_crash_internal_step=1")
    }
}
