use std::process::ExitCode;

use anyhow::Result;

use crate::progress::say;

/// Print the normal form of a term
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz eval queue 'new().push(1).push(2).pop()'")]
pub struct Eval {
    /// A shipped spec's name, or an .adt file
    spec: String,
    /// A ground term [default: each line of standard input]
    #[arg(allow_hyphen_values = true)]
    term: Option<String>,
}

impl Eval {
    pub fn execute(self) -> Result<ExitCode> {
        let mut spec = adtfuzz_spec::load(&self.spec)?;
        if let Some(term) = &self.term {
            say(adtfuzz_spec::eval(&mut spec, term)?);
            return Ok(ExitCode::SUCCESS);
        }
        for line in std::io::stdin().lines() {
            if let Some(term) = Some(line?).filter(|line| !line.trim().is_empty()) {
                say(adtfuzz_spec::eval(&mut spec, &term)?);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
