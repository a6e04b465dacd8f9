//! Reads the rhythm, metre and bars of a consensus, and lays it out on the page.

use std::collections::BTreeSet;

use super::hearing::Hearing;
use super::{rhythm, vote};
use crate::analysis::engrave::{SheetOptions, engrave};
use crate::analysis::fingering::finger;
use crate::analysis::follow::{Guide, Repertoire, Template};
use crate::analysis::quantise::{QuantiseError, ScoreRun, begin_with_upbeat, summarise};
use crate::model::{
    Bar, Barring, HandSpan, Learned, Match, Metre, Note, Quantisation, Scale, ScaleKind, Score,
    Sheet, SongId, Take, Tonality,
};

/// A bar's notes are sure once this many takes have gone through it.
const AGREEING_TAKES: usize = 3;
/// A song keeps its metre, beat and bar lines once it has been learned from this many recordings, so
/// that its bars keep their numbers.
const SETTLING_RECORDINGS: usize = 5;
/// A piece's key and tempo are those of so many of its first notes.
const OPENING: usize = 200;

/// The page for the consensus of these takes, which has notes, and how far it can be trusted.
///
/// `before` is the song as it was last learned. The player's corrections to it are kept, except those
/// that `barring` replaces.
pub fn notate(
    consensus: Vec<Note>,
    takes: &[Vec<Note>],
    before: Option<&Score>,
    barring: &Barring,
) -> Result<(Sheet, Learned), QuantiseError> {
    let earlier = before.and_then(|score| score.learned.clone()).unwrap_or_default();
    let is_corrected = earlier.is_corrected || *barring != Barring::default();
    let settled = before.filter(|_| is_corrected || earlier.recordings >= SETTLING_RECORDINGS);
    let (notes, mut read) = reading(consensus, takes, settled, barring)?;
    if let Some(beats) = barring.upbeat {
        begin_with_upbeat(&mut read, beats);
    }

    let bars = read.printed_bars();
    let bar_of = |note: usize| bars.partition_point(|bar| bar.start <= read.notes[note].start) - 1;
    let matches = before.map_or_else(Vec::new, |score| matches(score, &notes));
    let earlier_bar = |note: usize| before?.bar_at((*matches.get(note)?)?.start);
    let was_sure = |bar: &Bar| before.is_some_and(|score| !score.is_unsure(bar.written));
    let heard = vote::takes_through(&notes, &Hearing::of_all(&Guide::new(&notes), &[], takes));
    let mut unsure: BTreeSet<u32> = (0..notes.len()).map(|note| bar_of(note) as u32).collect();
    for (note, &takes) in heard.iter().enumerate() {
        if takes >= AGREEING_TAKES || earlier_bar(note).is_some_and(was_sure) {
            unsure.remove(&(bar_of(note) as u32));
        }
    }

    // A note on a bar line may be in either bar, so the numbers are carried over by several notes.
    let shift_at =
        |note| Some(earlier_bar(note)?.label.parse::<i64>().ok()? - bars[bar_of(note)].number);
    let mut shifts: Vec<i64> = (0..notes.len()).filter_map(shift_at).take(9).collect();
    shifts.sort_unstable();
    let keeps_numbers = earlier.is_corrected && *barring == Barring::default();
    let shift = match barring.first_bar {
        Some(number) => i64::from(number) - 1,
        None if keeps_numbers => shifts.get(shifts.len() / 2).copied().unwrap_or(0),
        None => 0,
    };
    let mut sheet = sheet_of(&notes, &read);
    sheet.bars.iter_mut().for_each(|bar| bar.number += shift);
    Ok((sheet, Learned { unsure: unsure.into_iter().collect(), is_corrected, ..earlier }))
}

/// The major or minor scale of the key that a piece begins in.
pub fn key_of(notes: &[Note]) -> Option<Scale> {
    let notes = &notes[..notes.len().min(OPENING)];
    let read = rhythm::read(notes, (Some(Metre::COMMON), Some(80.0)), None).ok()?;
    let Tonality { fifths, minor } = sheet_of(notes, &read).bars.first()?.key;
    Some(Scale {
        kind: if minor { ScaleKind::NaturalMinor } else { ScaleKind::Major },
        tonic: (7 * i32::from(fifths) + 9 * i32::from(minor)).rem_euclid(12) as u8,
    })
}

/// The beats a minute that a piece begins at.
pub fn tempo_of(notes: &[Note]) -> Option<f64> {
    let take = Take { notes: notes[..notes.len().min(OPENING)].to_vec(), ..Take::default() };
    let read = rhythm::read(&take.notes, (None, None), None).ok()?;
    Some(summarise(&take, &read).tempo?.bpm)
}

fn sheet_of(notes: &[Note], read: &Quantisation) -> Sheet {
    engrave(notes, &finger(notes, HandSpan::MEDIUM), &[], read, &SheetOptions::default())
}

/// The notes as they were last timed, and their rhythm. The bars follow those of `settled`, unless
/// `barring` gives another pulse.
fn reading(
    consensus: Vec<Note>,
    takes: &[Vec<Note>],
    settled: Option<&Score>,
    barring: &Barring,
) -> Result<(Vec<Note>, Quantisation), QuantiseError> {
    let metre = barring.metre.or(settled.and_then(|score| Some(score.bars.first()?.metre)));
    // To a guide whose bars are all unsure the tracker is held only loosely, so the rhythm can improve.
    let guide = settled.filter(|_| barring.metre.is_none() && barring.bpm.is_none()).map(|score| {
        let unsure = (0..score.bars.len() as u32).collect();
        Score { learned: Some(Learned { unsure, ..Learned::default() }), ..score.clone() }
    });
    let read = |notes: &[Note], hints| {
        let matches = guide.as_ref().map_or_else(Vec::new, |score| matches(score, notes));
        rhythm::read(
            notes,
            hints,
            guide.as_ref().map(|score| ScoreRun { score, matches: &matches }),
        )
    };
    let first = read(&consensus, (metre, barring.bpm))?;
    let short_bars = |read: &Quantisation| {
        read.bars.iter().skip(1).filter(|bar| bar.length < bar.metre.bar_length()).count()
    };
    // Strict time has lost some of the stress that shows a bar line, so it must not break more bars.
    let voted = rhythm::voted(&consensus, &first, takes)
        .and_then(|(notes, hints)| Some((read(&notes, hints).ok()?, notes)))
        .filter(|(second, _)| short_bars(second) <= short_bars(&first));
    Ok(voted.map_or((consensus, first), |(second, notes)| (notes, second)))
}

fn matches(score: &Score, notes: &[Note]) -> Vec<Option<Match>> {
    let song = SongId(0);
    let following = Repertoire::new(vec![(song, Template::new(score))]).follow_song(notes, song);
    following.placements.iter().map(|placed| placed.and_then(|it| it.matched)).collect()
}
