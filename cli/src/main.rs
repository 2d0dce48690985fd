//! The `adtfuzz` command.

mod adapter;
mod add;
mod c;
mod commands;
mod edit;
mod findings;
mod fuzzer;
mod init;
mod progress;
mod sources;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::*;

/// Finds bugs in maps, vectors, bitmaps and caches by fuzzing them against algebraic specs.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 pass, 1 finding, 2 bad usage, input or build, 3 inconclusive."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(commands::init::Init),
    Run(run::Run),
    Replay(replay::Replay),
    Minimize(minimize::Minimize),
    Known(known::Known),
    Corpus(corpus::Corpus),
    Add(commands::add::Add),
    Build(build::Build),
    Eval(eval::Eval),
    Check(check::Check),
    Specs(specs::Specs),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Init(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Replay(command) => command.execute(),
        Command::Minimize(command) => command.execute(),
        Command::Known(command) => command.execute(),
        Command::Corpus(command) => command.execute(),
        Command::Add(command) => command.execute(),
        Command::Build(command) => command.execute(),
        Command::Eval(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Specs(command) => command.execute(),
    };
    result.unwrap_or_else(|error| {
        progress::tell(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}
