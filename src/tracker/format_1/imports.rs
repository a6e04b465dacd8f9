//! Knows the text files and diary rows that a log counted in format 1, which kept only their hashes.

use std::collections::{BTreeSet, HashMap};

use chrono::Days;

use crate::error::Result;
use crate::model::{
    DiaryLength, Micros, PerformanceId, PianoAndPlayer, Played, PlayerId, Sha256, When, fold,
    identity,
};
use crate::store::Reader;
use crate::tracker::import::arrival::{Action, Arrival, Row, without_midnight};
use crate::tracker::import::context::ImportContext;

pub fn has_counted_text(db: &Reader, context: &ImportContext, file: &Arrival) -> Result<bool> {
    if !db.has_format_1_past()? {
        return Ok(false);
    }
    let (record, day) = (&file.record, file.start.day(0));
    for who in possible_filings(db, context)? {
        if db.knows_hash(identity::of_text(
            record.format,
            &file.takes,
            record.options.transpose,
            who,
            day,
        ))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Finds each hash as often as format 1 counted it.
struct Hashes<'a> {
    db: &'a Reader<'a>,
    found: HashMap<Sha256, u32>,
}

impl Hashes<'_> {
    fn take(&mut self, hash: Sha256) -> Result<bool> {
        let number = self.found.get(&hash).copied().unwrap_or(0);
        let is_counted = self.db.knows_hash(identity::numbered(hash, number))?;
        if is_counted {
            self.found.insert(hash, number + 1);
        }
        Ok(is_counted)
    }
}

/// The diary's player in format 1, and whether that format counted each row. Two players' diaries can
/// share rows, so the player with the most of the rows is chosen.
fn counted_rows(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
) -> Result<(PlayerId, Vec<bool>)> {
    let players: BTreeSet<_> =
        possible_filings(db, context)?.iter().map(|who| who.player).collect();
    let of = |player| Ok((player, rows_counted_for(player, db, context, file)?));
    let found = players.into_iter().map(of).collect::<Result<Vec<_>>>()?;
    let best = found.into_iter().max_by_key(|(player, counted)| {
        (counted.iter().filter(|&&is_counted| is_counted).count(), *player == context.who.player)
    });
    Ok(best.unwrap_or((context.who.player, Vec::new())))
}

fn rows_counted_for(
    owner: PlayerId,
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
) -> Result<Vec<bool>> {
    let id = format!("#{owner}");
    let chosen = context
        .options
        .player
        .map(|id| db.player(id))
        .transpose()?
        .map(|player| fold(&player.name));
    let facts = |row: &Row| {
        let written = &row.written;
        let named = written
            .player
            .as_deref()
            .map(fold)
            .filter(|name| chosen.as_ref().is_none_or(|chosen| chosen == name));
        // Format 1 read some trackers' lengths only to the minute.
        let in_minutes =
            DiaryLength::Lasting(Micros::from_secs(row.slot.length.0 / 60_000_000 * 60));
        let mut readings = vec![(written.start, written.length)];
        for reading in
            [(without_midnight(written.start), written.length), (written.start, in_minutes)]
        {
            readings.extend((!readings.contains(&reading)).then_some(reading));
        }
        let mut facts = Vec::new();
        for player in named.iter().chain(row.player.is_none().then_some(&id)) {
            facts.extend(readings.iter().map(|&(start, length)| {
                identity::of_row(start, length, written.song.as_deref(), player)
            }));
        }
        facts
    };
    let (mut hashes, mut known) =
        (Hashes { db, found: HashMap::new() }, vec![false; file.rows.len()]);
    // Rows that are known with their notes come first, wherever a new one was put among them.
    for with_note in [true, false] {
        for (row, is_known) in file.rows.iter().zip(&mut known).filter(|(_, is_known)| !**is_known)
        {
            for facts in facts(row) {
                let in_file = identity::of_row_in_file(facts, file.file_name());
                *is_known = *is_known
                    || match with_note {
                        true => {
                            hashes.take(identity::of_row_with_note(facts, row.note.as_deref()))?
                                && hashes.take(in_file).map(|_| true)?
                        }
                        false => hashes.take(in_file)?,
                    };
            }
        }
    }
    Ok(known)
}

/// An entry that format 1 imported from a file of this name.
struct OldEntry {
    pub performance: PerformanceId,
    pub start: Micros,
    pub length: Micros,
    pub day: chrono::NaiveDate,
}

/// The entries that format 1 made of this diary within its dates, if they have not been edited since.
/// Their hashes can be worked out from the entries themselves.
fn old_entries(
    owner: PlayerId,
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
) -> Result<Vec<OldEntry>> {
    let days = || file.rows.iter().map(|row| row.slot.start.day(0));
    let Some((first, last)) = days().min().zip(days().max()) else { return Ok(Vec::new()) };
    let mut entries = Vec::new();
    for performance in db.format_1_rows(first - Days::new(1)..=last)? {
        let entry = db.entry(performance)?;
        let (Played::Logged(logged), true) = (entry.played, context.options.allows(entry.who))
        else {
            continue;
        };
        let (time, length) = (entry.slot.start.date_time(), entry.slot.length);
        let end = time + chrono::TimeDelta::microseconds(length.0);
        let spellings = match entry.slot.start.has_time() {
            true => vec![
                (When::Local(time.naive_local()), When::Local(end.naive_local())),
                (When::Exact(time), When::Exact(end)),
            ],
            false => vec![(When::Date(time.date_naive()), When::Date(time.date_naive()))],
        };
        let title = logged.song.map(|id| db.song(id)).transpose()?.map(|song| song.title);
        let mut players = vec![fold(&db.player(entry.who.player)?.name)];
        players.extend((entry.who.player == owner).then(|| format!("#{owner}")));
        let mut is_of_this_file = false;
        for ((start, end), player) in
            spellings.iter().flat_map(|times| players.iter().map(move |player| (times, player)))
        {
            for length in [DiaryLength::Lasting(length), DiaryLength::Until(*end)] {
                let in_file = identity::of_row_in_file(
                    identity::of_row(*start, length, title.as_deref(), player),
                    file.file_name(),
                );
                is_of_this_file |= db.knows_hash(identity::numbered(in_file, 0))?;
            }
        }
        if is_of_this_file {
            entries.push(OldEntry {
                performance,
                start: entry.slot.start.utc(),
                length,
                day: entry.slot.start.day(0),
            });
        }
    }
    Ok(entries)
}

/// Skips the rows that format 1 counted, and ties them and their corrections to their entries.
pub fn adopt_rows(
    db: &Reader,
    context: &ImportContext,
    file: &Arrival,
    actions: &mut [Option<Action>],
) -> Result<()> {
    if !db.has_format_1_past()? {
        return Ok(());
    }
    let (owner, counted) = counted_rows(db, context, file)?;
    if !counted.contains(&true) {
        return Ok(());
    }
    let mut by_day: HashMap<_, Vec<_>> = HashMap::new();
    for entry in old_entries(owner, db, context, file)? {
        by_day.entry(entry.day).or_default().push(entry);
    }
    for is_counted in [true, false] {
        for (row, Row { slot, .. }) in
            file.rows.iter().enumerate().filter(|&(row, _)| counted[row] == is_counted)
        {
            let of_day = by_day.entry(slot.start.day(0)).or_default();
            let at = of_day.iter().position(|old| {
                old.start == slot.start.utc() && (!is_counted || old.length == slot.length)
            });
            let performance = at.map(|at| of_day.remove(at).performance);
            actions[row] = match is_counted {
                true => Some(Action::SkipRow { row, known: None, performance }),
                false => performance.map(|_| Action::UpdateRow { row, old: None, performance }),
            };
        }
    }
    Ok(())
}

/// The pianos and players that a file or row may have been counted under.
fn possible_filings(db: &Reader, context: &ImportContext) -> Result<Vec<PianoAndPlayer>> {
    let (pianos, players) = (db.pianos()?, db.players()?);
    let all = pianos.iter().flat_map(|piano| {
        players.iter().map(|player| PianoAndPlayer { piano: piano.id, player: player.id })
    });
    Ok(all.filter(|&who| context.options.allows(who)).collect())
}
