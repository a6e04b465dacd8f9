//! `pianolog piano`.

use clap::{ArgGroup, Args, Subcommand, value_parser};

use crate::cli::LogLocation;
use crate::cli::options::args::{FormatArgs, ListArgs};
use crate::cli::options::edit::minding_keys;
use crate::cli::options::values;
use crate::cli::options::when::{self, TypedWhen};
use crate::cli::terminal::{console, output};
use crate::error::{Error, Result};
use crate::model::{Cost, Filter, KeySet, Keyboard, Piano, ServiceId, ServiceKind};
use crate::render::columns::pianos::PIANOS;
use crate::render::table::OutputFormat;
use crate::render::{phrases, terminal};
use crate::tracker::Tracker;
use crate::tracker::studio::services::{AddedService, ServiceEntry};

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
        #[command(flatten)]
        details: Details,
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
    /// Change a piano's name, keys, service interval, make, serial number or room
    #[command(group = ArgGroup::new("what").args(["name", "keys", "service_interval", "make", "serial", "room"]).required(true).multiple(true),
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
        #[command(flatten)]
        details: Details,
    },
    /// Log a tuning, or work that restarts the keys' counts of presses and clears their hints
    #[command(after_help = "\
Examples:
  pianolog piano service --kind tuning --cost 95
  pianolog piano service Stage --kind repair --work \"new contacts\" --keys D4,G4,C5-E5
  pianolog piano service Stage --remove 3")]
    Service(ServiceArgs),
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

#[derive(Args)]
pub struct Details {
    /// Its maker and model; "" for none
    #[arg(long, value_name = "TEXT")]
    make: Option<String>,
    /// Its serial number; "" for none
    #[arg(long, value_name = "TEXT")]
    serial: Option<String>,
    /// Where it stands; "" for none
    #[arg(long, value_name = "TEXT")]
    room: Option<String>,
}

#[derive(Args)]
pub struct ServiceArgs {
    /// Name or id [default: the default piano]
    piano: Option<String>,
    /// Needed for the whole piano. A tuning resets nothing; other work resets the keys worked on
    #[arg(long, ignore_case = true)]
    kind: Option<ServiceKind>,
    /// What was done [default: the kind]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(required_unless_present_any = ["kind", "remove"])]
    work: Option<String>,
    /// Keys and ranges, such as D4,G4,C5-E5 [default: all]
    #[arg(long)]
    keys: Option<KeySet>,
    /// What it cost, such as 85.50
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    cost: Option<Cost>,
    /// When it was done; a date alone is the start of that day [default: now]
    #[arg(long, value_name = "WHEN")]
    at: Option<TypedWhen>,
    /// Take back the service with this id, which `piano show` gives
    #[arg(long, value_name = "ID", conflicts_with_all = ["kind", "work", "keys", "cost", "at"])]
    remove: Option<i64>,
}

impl Command {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let writes = matches!(self, Self::Add { .. } | Self::Edit { .. } | Self::Service { .. });
        let mut log = if writes { location.create()? } else { location.open()? };
        match self {
            Self::Add { name, keys, service_interval, default, details } => {
                let piano = log.add_piano(&name, keys)?;
                let described = details.apply(Piano { service_interval, ..piano.clone() });
                if described != piano
                    && let Err(refusal) = log.update_piano(&described)
                {
                    log.remove_piano(piano.id)?;
                    return Err(refusal);
                }
                if default {
                    log.change_settings(|settings| settings.piano = piano.id)?;
                }
                output::line(format_args!(
                    "Added piano {}: {}, with the keys {keys}.",
                    piano.id, piano.name
                ))
            }
            Self::List(ListArgs { filter, format }) => output::list(
                format.layout(&log)?,
                PIANOS,
                &log.piano_use(&filter.resolve(&log)?)?,
                "",
            ),
            Self::Show { piano, format } => {
                let piano = named_or_default(&log, piano)?;
                let layout = format.layout(&log)?;
                let only = log.piano_use(&Filter { piano: Some(piano.id), ..Filter::default() })?;
                only.iter().try_for_each(|piano| match layout.format {
                    OutputFormat::Table => {
                        output::styled(&terminal::piano(&piano.state, layout.wording))
                    }
                    _ => output::one(layout, PIANOS, piano),
                })
            }
            Self::Edit { piano, name, keys, service_interval, details } => {
                let was = log.find_piano(&piano)?;
                let piano = details.apply(Piano {
                    name: name.unwrap_or(was.name),
                    keys: keys.unwrap_or(was.keys),
                    service_interval: service_interval
                        .or(was.service_interval)
                        .filter(|&presses| presses > 0),
                    ..was
                });
                minding_keys(&mut log, keys.is_some(), |log| log.update_piano(&piano))?;
                output::line(format_args!("Changed piano {}.", piano.id))
            }
            Self::Service(service) => service.run(&mut log),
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

fn named_or_default(log: &Tracker, typed: Option<String>) -> Result<Piano> {
    log.find_piano(&typed.unwrap_or(log.settings()?.piano.to_string()))
}

impl Details {
    fn apply(self, piano: Piano) -> Piano {
        Piano {
            make: self.make.or(piano.make),
            serial: self.serial.or(piano.serial),
            room: self.room.or(piano.room),
            ..piano
        }
    }
}

impl ServiceArgs {
    fn run(self, log: &mut Tracker) -> Result<()> {
        let Self { piano, kind, work, keys, cost, at, remove } = self;
        if let Some(id) = remove {
            return remove_service(log, piano.as_deref(), ServiceId(id));
        }
        let (piano, at) = (named_or_default(log, piano)?, when::resolve(log, &at)?);
        let entry = ServiceEntry { piano: Some(piano.id), at, work, keys, kind, cost };
        let AddedService { service, reset, cleared } = log.add_service(&entry)?;
        let (id, keys) = (service.id, keys.unwrap_or(piano.keys.into()));
        output::line(format_args!("Logged service {id} of {}, keys {keys}.", piano.name))?;
        if service.is_tuning() {
            return output::line("A tuning resets no presses and clears no hints.");
        }
        let reset_keys = phrases::keys(reset.len());
        output::line(format_args!("It reset the presses since service of {reset_keys}."))?;
        for hint in &cleared {
            output::line(format_args!(
                "It cleared the hint on {} ({}).",
                hint.key,
                hint.fault.name()
            ))?;
        }
        Ok(())
    }
}

/// If a piano is named, the service must be one of its own.
fn remove_service(log: &mut Tracker, piano: Option<&str>, id: ServiceId) -> Result<()> {
    let owner = log.service(id)?.piano;
    if let Some(named) = piano.map(|typed| log.find_piano(typed)).transpose()?
        && named.id != owner
    {
        return Err(Error::invalid(format!(
            "service {id} is of the piano {:?}, not of {:?}; nothing was removed",
            log.find_piano(&owner.to_string())?.name,
            named.name
        )));
    }
    log.remove_service(id)?;
    output::line(format_args!("Removed service {id}."))
}
