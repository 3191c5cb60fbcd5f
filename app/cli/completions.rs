//! `lodscope completions`

use std::path::Path;

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::{Cli, Outcome, output};

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(lodscope completions bash)
  lodscope completions fish > ~/.config/fish/completions/lodscope.fish")]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(args: Args) -> Outcome {
    let mut command = Cli::command().bin_name("lodscope");
    command.build();
    Ok(output::stream(Path::new(output::STDOUT), |out| args.shell.try_generate(&command, out))?)
}
