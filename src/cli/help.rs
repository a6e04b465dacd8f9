//! The program's own help, which lists the commands in groups. clap can list them only under one heading.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Add playing", &["serve", "import", "record", "log", "start", "stop", "cancel", "merge"]),
    ("See and hear it", &["today", "report", "play", "mark", "quantise", "export", "query"]),
    ("Keep lists", &["song", "goal", "piano", "player", "config"]),
    ("Put things right", &["session", "performance", "undo", "reanalyse"]),
    ("Keep the log safe", &["backup", "restore", "check"]),
    ("Without a log", &["setup", "calc", "completions", "man"]),
];

pub fn with_grouped_commands(program: Command) -> Command {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            let _ = writeln!(template, "  {literal}{name:<12}{literal:#} {about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_a_group() {
        let program = crate::cli::Cli::command();
        let all: BTreeSet<_> = program
            .get_subcommands()
            .filter(|it| !it.is_hide_set())
            .map(Command::get_name)
            .collect();
        assert_eq!(all, GROUPS.iter().flat_map(|group| group.1).copied().collect());
    }
}
