//! `pianolog completions` and `pianolog man`, both made from the commands' own definitions.

use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man as Page;

use super::Cli;
use super::terminal::output;
use crate::error::{Error, Result};

/// Print the completion script for a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  pianolog completions bash > ~/.local/share/bash-completion/completions/pianolog"
)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if it cannot write, so it gets memory to write to.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "pianolog", &mut script);
        output::to_stdout(|out| out.write_all(&script).map_err(Error::output))
    }
}

/// Print the manual page, which covers every command
#[derive(Args)]
#[command(after_help = "Example:\n  pianolog man > ~/.local/share/man/man1/pianolog.1")]
pub struct Man {}

impl Man {
    pub fn run(self) -> Result<()> {
        let mut command = Cli::command().disable_help_subcommand(true);
        command.build();
        output::to_stdout(|out| write_manual(out, &command).map_err(Error::output))
    }
}

fn write_manual(out: &mut dyn Write, program: &clap::Command) -> io::Result<()> {
    let page = Page::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    write_commands(out, program)?;
    writeln!(out, ".SH EXIT STATUS\n0 is success, 1 is a failure, and 2 is wrong usage.")
}

/// Each command's own help, as it is.
fn write_commands(out: &mut dyn Write, command: &clap::Command) -> io::Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|command| write_commands(out, command));
    }
    writeln!(out, ".SS {}\n.nf", command.get_bin_name().unwrap_or_default())?;
    for line in command.clone().term_width(72).render_long_help().to_string().lines() {
        writeln!(out, "\\&{}", line.replace('\\', "\\e").replace('-', "\\-"))?;
    }
    writeln!(out, ".fi")
}
