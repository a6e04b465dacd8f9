//! The corrections that sessions and performances share.

use std::collections::BTreeSet;

use clap::Args;

use super::args::{self, IdArg, WhoArgs};
use super::values;
use super::when::{self, TypedWhen};
use crate::cli::terminal::{console, output};
use crate::error::{Error, Result};
use crate::model::{Filter, Micros, SongChoice, Totals};
use crate::render::phrases::counted;
use crate::tracker::{Edit, Tracker};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("changes").required(true).multiple(true).args([
    "at", "piano", "player", "song", "no_song", "recognise", "times", "minutes", "note",
]))]
pub struct ChangeArgs {
    /// When it started: 2026-03-01, "2026-03-01 18:30", monday, "yesterday 7pm"
    #[arg(long, value_name = "WHEN")]
    at: Option<TypedWhen>,
    #[command(flatten)]
    who: WhoArgs,
    /// All of it is this song (title or id), whatever it sounds like
    #[arg(long, conflicts_with_all = ["no_song", "recognise"])]
    song: Option<String>,
    /// It is none of the songs
    #[arg(long, conflicts_with = "recognise")]
    no_song: bool,
    /// Let pianolog tell the songs again
    #[arg(long, alias = "recognize")]
    recognise: bool,
    /// How often a logged song was played through
    #[arg(long, value_name = "N")]
    times: Option<u32>,
    /// The minutes that were typed in: 45, 1h30
    #[arg(long, value_name = "M", value_parser = values::minutes, allow_negative_numbers = true)]
    minutes: Option<Micros>,
    /// Replace the session's note; "" removes it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

impl ChangeArgs {
    pub fn resolve(self, log: &Tracker) -> Result<Edit> {
        let (piano, player) = self.who.resolve(log)?;
        let song = match args::find_song(log, self.song.as_deref())? {
            Some(song) => Some(SongChoice::Given(song)),
            None if self.no_song => Some(SongChoice::NoSong),
            None => self.recognise.then_some(SongChoice::Recognise),
        };
        Ok(Edit {
            at: when::resolve(log, &self.at)?,
            piano,
            player,
            song,
            times: self.times,
            length: self.minutes,
            note: self.note,
        })
    }
}

/// The flags of a command that removes things by id.
#[derive(Args)]
pub struct RemoveArgs {
    /// As `list` shows them, or last
    #[arg(required = true, value_name = "ID")]
    ids: Vec<IdArg>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl RemoveArgs {
    /// The ids in order, without repeats.
    pub fn ids<Id: Ord>(&self, resolve: impl Fn(&IdArg) -> Result<Id>) -> Result<Vec<Id>> {
        let unless_mark = |id: &IdArg| match (id, resolve(id)?) {
            (IdArg::Mark(typed), _) => Err(Error::invalid(format!(
                "{typed:?} is a mark, and this would remove all the playing around it"
            ))
            .with_hint("give an id as `list` shows it, or use `pianolog mark rm`")),
            (_, id) => Ok(id),
        };
        let ids: BTreeSet<_> = self.ids.iter().map(unless_mark).collect::<Result<_>>()?;
        Ok(Vec::from_iter(ids))
    }

    /// Asks, removes, and says how to take it back. `things` is their number, as in `2 sessions`.
    pub fn carry_out(
        &self,
        log: &mut Tracker,
        things: &str,
        totals: Totals,
        remove: impl FnOnce(&mut Tracker) -> Result<()>,
    ) -> Result<()> {
        let what = format!("{things} ({})", args::wording(log)?.totals(totals));
        console::confirm_removal(&what, self.yes)?;
        remove(log)?;
        output::line(format_args!("Removed {what}. `pianolog undo` takes that back."))
    }
}

/// Makes a change. If `may_lose_keys` is set, it warns of any presses that the change puts outside the
/// piano's range.
pub fn minding_keys<T>(
    log: &mut Tracker,
    may_lose_keys: bool,
    change: impl FnOnce(&mut Tracker) -> Result<T>,
) -> Result<T> {
    let before = log.totals(&Filter::default())?.presses;
    let result = change(log)?;
    let lost = before - log.totals(&Filter::default())?.presses;
    if may_lose_keys && lost > 0 {
        console::warning(format_args!(
            "{} outside the piano's keys now: stored, but not counted",
            counted(lost, "note lies", "notes lie")
        ));
    }
    Ok(result)
}
