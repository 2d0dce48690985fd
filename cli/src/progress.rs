//! Messages on standard error, and a run's progress: one live line on a terminal, plain lines elsewhere.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Writes a line to standard error. That nobody reads it is no reason to stop.
pub fn tell(message: impl Display) {
    _ = writeln!(std::io::stderr(), "{message}");
}

/// Writes a line to standard output, likewise.
pub fn say(message: impl Display) {
    _ = writeln!(std::io::stdout(), "{message}");
}

/// `1234567` as `1.23M`.
pub fn short(count: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    units
        .into_iter()
        .find(|unit| count >= unit.0)
        .map_or(format!("{count:.0}"), |(size, unit)| format!("{:.2}{unit}", count / size))
}

pub struct Progress {
    /// Ticked by hand: this process forks, so it starts no thread.
    bar: Option<ProgressBar>,
    next_line: Duration,
}

impl Progress {
    pub fn new() -> Progress {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
        Progress {
            bar: std::io::stderr().is_terminal().then(|| ProgressBar::new_spinner().with_style(style)),
            next_line: Duration::from_secs(1),
        }
    }

    pub fn update(&mut self, elapsed: Duration, status: impl FnOnce() -> String) {
        let line = || format!("{:>4} s  {}", elapsed.as_secs(), status());
        if let Some(bar) = &self.bar {
            bar.set_message(line());
            bar.tick();
        } else if elapsed >= self.next_line {
            self.next_line += self.next_line.min(Duration::from_secs(60));
            tell(line());
        }
    }

    /// Takes the live line away for good.
    pub fn clear(&mut self) {
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }

    /// Clears the live line while `print` runs.
    pub fn suspend<R>(&self, print: impl FnOnce() -> R) -> R {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
