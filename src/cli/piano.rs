//! `pianolog piano`.

use clap::{ArgGroup, Subcommand, value_parser};

use super::args::{FormatArgs, ListArgs};
use super::edit::minding_keys;
use super::when::{self, TypedWhen};
use super::{LogLocation, console, output, values};
use crate::error::Result;
use crate::model::{Filter, Keyboard, Piano, ServiceId};
use crate::render::columns::pianos::PIANOS;
use crate::render::table::OutputFormat;
use crate::render::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Add a piano
    #[command(
        after_help = "Example:\n  pianolog piano add Stage --keys 76 --service-interval 200000"
    )]
    Add {
        /// What you call it
        name: String,
        /// 49, 61, 73, 76, 85 or 88, or a range such as F1-F7
        #[arg(long, value_parser = values::piano_keys, default_value = "88")]
        keys: Keyboard,
        /// The presses of one key after which you want it looked at
        #[arg(long, value_name = "PRESSES", value_parser = value_parser!(i64).range(1..))]
        service_interval: Option<i64>,
        /// Make it the piano that new playing goes to
        #[arg(long)]
        default: bool,
    },
    /// Compare the pianos: use a day, presses and last service; * marks the default one
    #[command(after_help = "Example:\n  pianolog piano list --since \"30 days ago\"")]
    List(ListArgs),
    /// One piano's use and services, and the keys that need looking at
    #[command(after_help = "Example:\n  pianolog piano show Stage")]
    Show {
        /// Name or id [default: the default piano]
        piano: Option<String>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Change a piano's name, keys or service interval
    #[command(group = ArgGroup::new("what").args(["name", "keys", "service_interval"]).required(true).multiple(true),
              after_help = "Example:\n  pianolog piano edit default --name Upright")]
    Edit {
        /// Name or id
        piano: String,
        /// Its new name
        #[arg(long)]
        name: Option<String>,
        /// 49, 61, 73, 76, 85 or 88, or a range such as F1-F7; its playing is counted again
        #[arg(long, value_parser = values::piano_keys)]
        keys: Option<Keyboard>,
        /// The presses of one key after which you want it looked at; 0 for none
        #[arg(long, value_name = "PRESSES", value_parser = value_parser!(i64).range(0..))]
        service_interval: Option<i64>,
    },
    /// Log regulation, voicing or a repair, from which the keys' presses count afresh
    #[command(after_help = "\
Examples:
  pianolog piano service --work \"regulated and voiced\"
  pianolog piano service Stage --work \"new contact strip\" --keys C3-C5 --at 2026-03-01")]
    Service {
        /// Name or id [default: the default piano]
        piano: Option<String>,
        /// What was done
        #[arg(
            long,
            value_name = "TEXT",
            required_unless_present = "remove",
            allow_hyphen_values = true
        )]
        work: Option<String>,
        /// A key or a range such as C3-C5 [default: all]
        #[arg(long)]
        keys: Option<Keyboard>,
        /// When it was done; a date alone is the start of that day [default: now]
        #[arg(long, value_name = "WHEN")]
        at: Option<TypedWhen>,
        /// Take back the service with this id, which `piano show` gives
        #[arg(long, value_name = "ID", conflicts_with_all = ["piano", "work", "keys", "at"])]
        remove: Option<i64>,
    },
    /// Remove a piano that has no sessions, with its service log
    #[command(alias = "remove", after_help = "Example:\n  pianolog piano rm Stage --yes")]
    Rm {
        /// Name or id
        piano: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let writes = matches!(self, Self::Add { .. } | Self::Edit { .. } | Self::Service { .. });
        let mut log = if writes { location.create()? } else { location.open()? };
        match self {
            Self::Add { name, keys, service_interval, default } => {
                let piano = log.add_piano(&name, keys)?;
                if service_interval.is_some() {
                    log.update_piano(&Piano { service_interval, ..piano.clone() })?;
                }
                if default {
                    log.change_settings(|settings| settings.piano = piano.id)?;
                }
                output::line(format_args!(
                    "Added piano {}: {}, with the keys {keys}.",
                    piano.id, piano.name
                ))
            }
            Self::List(ListArgs { filter, format }) => {
                output::list(format.layout(&log)?, PIANOS, &log.fleet(&filter.resolve(&log)?)?, "")
            }
            Self::Show { piano, format } => {
                let piano = log.find_piano(&piano.unwrap_or(log.settings()?.piano.to_string()))?;
                let layout = format.layout(&log)?;
                let only = log.fleet(&Filter { piano: Some(piano.id), ..Filter::default() })?;
                only.iter().try_for_each(|piano| match layout.format {
                    OutputFormat::Table => {
                        output::styled(&terminal::piano(&piano.state, layout.wording))
                    }
                    _ => output::one(layout, PIANOS, piano),
                })
            }
            Self::Edit { piano, name, keys, service_interval } => {
                let was = log.find_piano(&piano)?;
                let piano = Piano {
                    id: was.id,
                    name: name.unwrap_or(was.name),
                    keys: keys.unwrap_or(was.keys),
                    service_interval: service_interval
                        .or(was.service_interval)
                        .filter(|&presses| presses > 0),
                };
                minding_keys(&mut log, keys.is_some(), |log| log.update_piano(&piano))?;
                output::line(format_args!("Changed piano {}.", was.id))
            }
            Self::Service { remove: Some(id), .. } => {
                log.remove_service(ServiceId(id))?;
                output::line(format_args!("Removed service {id}."))
            }
            Self::Service { piano, work, keys, at, .. } => {
                let piano = log.find_piano(&piano.unwrap_or(log.settings()?.piano.to_string()))?;
                let at = when::resolve(&log, &at)?;
                let id = log.add_service(piano.id, at, &work.unwrap_or_default(), keys)?;
                output::line(format_args!(
                    "Logged service {id} of {}, keys {}.",
                    piano.name,
                    keys.unwrap_or(piano.keys)
                ))
            }
            Self::Rm { piano, yes } => {
                let piano = log.find_piano(&piano)?;
                console::confirm_removal(
                    &format!("the piano {:?} and its service log", piano.name),
                    yes,
                )?;
                log.remove_piano(piano.id)?;
                output::line(format_args!("Removed the piano {:?}.", piano.name))
            }
        }
    }
}
