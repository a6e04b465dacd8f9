//! `pianolog config`.

use clap::{Args, ValueEnum};

use crate::cli::LogLocation;
use crate::cli::options::args::FormatArgs;
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::render::table::{Cell, Column};
use crate::tracker::Tracker;

/// Show or change the log's settings
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog config
  pianolog config goal 30
  pianolog config day-ends-at 4
  pianolog config note-names solfege")]
pub struct Config {
    /// Which setting [default: show all]
    setting: Option<Setting>,
    /// Its new value [default: show the present one]
    value: Option<String>,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Setting {
    /// The piano that new playing goes to
    Piano,
    /// The player that new playing goes to
    Player,
    /// Minutes a day for players with no goal of their own, or none
    #[value(alias = "daily-goal")]
    Goal,
    /// The hour, 0 to 12, before which playing belongs to the day before
    DayEndsAt,
    /// letters or solfege
    #[value(alias = "names")]
    NoteNames,
    /// metric or imperial
    Units,
    /// Where the log is; --db and PIANOLOG_DB choose it
    File,
}

const COLUMNS: &[Column<(String, String)>] = &[
    Column::listed("setting", "Setting", |(name, _)| Cell::text(name)),
    Column::listed("value", "Value", |(_, value)| Cell::text(value)),
];

impl Config {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = if self.value.is_some() { location.create()? } else { location.open()? };
        match (self.setting, self.value) {
            (Some(setting), Some(value)) => {
                setting.set(&mut log, value.trim())?;
                output::line(format_args!(
                    "{} is now {}.",
                    word(&setting),
                    setting.get(&log, location)?
                ))
            }
            (Some(setting), None) => output::line(setting.get(&log, location)?),
            (None, _) => {
                let row = |setting: &Setting| Ok((word(setting), setting.get(&log, location)?));
                let rows = Setting::value_variants().iter().map(row).collect::<Result<Vec<_>>>()?;
                output::list(self.format.layout(&log)?, COLUMNS, &rows, "")
            }
        }
    }
}

impl Setting {
    fn get(self, log: &Tracker, location: &LogLocation) -> Result<String> {
        let settings = log.settings()?;
        Ok(match self {
            Self::Piano => log.find_piano(&settings.piano.to_string())?.name,
            Self::Player => log.find_player(&settings.player.to_string())?.name,
            Self::Goal => {
                settings.daily_goal_minutes.map_or("none".into(), |minutes| minutes.to_string())
            }
            Self::DayEndsAt => settings.day_ends_at.to_string(),
            Self::NoteNames => word(&settings.note_names),
            Self::Units => word(&settings.units),
            Self::File => location
                .path()?
                .map_or(Tracker::IN_MEMORY.into(), |path| path.display().to_string()),
        })
    }

    fn set(self, log: &mut Tracker, value: &str) -> Result<()> {
        let refuse = |advice: &str| {
            Error::invalid(format!("{value:?} is no value for {}; {advice}", word(&self)))
        };
        let mut settings = log.settings()?;
        match self {
            Self::Piano => settings.piano = log.find_piano(value)?.id,
            Self::Player => settings.player = log.find_player(value)?.id,
            Self::Goal => {
                settings.daily_goal_minutes = match value.parse() {
                    Ok(minutes @ 1..=1440) => Some(minutes),
                    _ if matches!(value, "0" | "none" | "off") => None,
                    _ => return Err(refuse("give whole minutes from 1 to 1440, or none")),
                }
            }
            Self::DayEndsAt => match value.strip_suffix(":00").unwrap_or(value).parse() {
                Ok(hour @ 0..=12) => settings.day_ends_at = hour,
                _ => return Err(refuse("give a whole hour from 0 (midnight) to 12")),
            },
            Self::NoteNames => {
                settings.note_names = parse(value).map_err(|advice| refuse(&advice))?
            }
            Self::Units => settings.units = parse(value).map_err(|advice| refuse(&advice))?,
            Self::File => {
                return Err(Error::invalid(
                    "the log cannot say where it is kept; use --db or set PIANOLOG_DB",
                ));
            }
        }
        log.change_settings(|kept| *kept = settings)
    }
}

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

fn parse<T: ValueEnum>(text: &str) -> Result<T, String> {
    let choices = || T::value_variants().iter().map(word).collect::<Vec<_>>().join(" or ");
    T::from_str(text, true).map_err(|_| format!("give {}", choices()))
}
