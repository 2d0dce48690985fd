use std::process::ExitCode;

use adtfuzz_spec::library;
use anyhow::Result;

use crate::progress::say;

/// List the shipped specs, or print one
#[derive(clap::Args)]
#[command(after_help = "Example: adtfuzz specs ordered-map")]
pub struct Specs {
    /// A shipped spec, a part that one uses, or `prelude`
    name: Option<String>,
    /// Print all of its operations and options, the inherited ones too, and no rules
    #[arg(long, requires = "name")]
    signatures: bool,
}

impl Specs {
    pub fn execute(self) -> Result<ExitCode> {
        match self.name {
            None => library::list()
                .into_iter()
                .for_each(|(name, description)| say(format_args!("{name:<15} {description}"))),
            Some(name) if self.signatures => {
                let spec = adtfuzz_spec::load(&name)?;
                spec.options.iter().for_each(|option| say(format_args!("option {};", option.name)));
                spec.operations().into_iter().for_each(|id| say(format_args!("{};", spec.signature(id))));
            }
            Some(name) => say(library::source(&name)?.text.trim_end()),
        }
        Ok(ExitCode::SUCCESS)
    }
}
