//! Turns printed bars, in playing order, into timed presses. Ties and unisons become one press.

use std::cmp::Reverse;

use super::printed::{PrintedBar, PrintedNote, ROUNDING, TieMark};
use super::unfold::{self, Step};
use super::{harmony, tempo};
use crate::formats::FormatError;
use crate::formats::limits::MAX_SONG_NOTES;
use crate::model::{Bar, Finger, Key, Micros, Note, Quarters, Score, ScoreNote, TempoMap, Ticks};

/// In quarter notes: over a week at a walking pace.
const LONGEST_SCORE: i64 = 1_000_000;
/// A tie may bridge this much silence, as it does from a spread chord's first note.
const LONGEST_TIE_GAP: Quarters = Quarters::ratio(4, 1);
/// Grace notes are this far apart where there is room, and never closer than half of it.
const GRACE_STEP: Micros = Micros::from_millis(80);
/// How many voices may hold ties on one key at once.
const MOST_OPEN_TIES: usize = 4;

/// One pass through a printed note.
#[derive(Clone, Copy)]
struct PlayedNote<'a> {
    printed: &'a PrintedNote,
    start: Quarters,
    end: Quarters,
    bar: u32,
    /// This counts the jumps so far. Notes with the same count follow each other on the page.
    run: u32,
    ornamented: bool,
    tied_from_before: TieMark,
    tied_onward: TieMark,
}

impl PlayedNote<'_> {
    /// A sort key for time. At one position, grace notes that close a bar come first, then those
    /// that open the next bar, then the main notes.
    fn strike_order(&self) -> (Quarters, bool, u32, Reverse<u32>) {
        let lead = self.printed.lead;
        (self.start, lead == 0, if lead == 0 { 0 } else { self.bar }, Reverse(lead))
    }
}

pub fn play(printed: &[PrintedBar], order: &[Step]) -> Result<Score, FormatError> {
    let count: usize = order
        .iter()
        .map(|&Step { at, .. }| printed[at].notes.len().max(printed[at].fermatas.len()))
        .sum();
    let length: i64 = order.iter().map(|&Step { at, .. }| printed[at].length.0).sum();
    if count > MAX_SONG_NOTES || length / Quarters::ONE.0 > LONGEST_SCORE {
        let excess = format!("more than {MAX_SONG_NOTES} notes or {LONGEST_SCORE} quarter notes");
        return Err(if order.len() > printed.len() {
            unfold::too_long(format!("make {excess}"))
        } else {
            FormatError::new(format!("the score has {excess}; export one movement at a time"))
        });
    }
    let mut bars: Vec<Bar> = Vec::with_capacity(order.len());
    let mut notes = Vec::with_capacity(count);
    let mut fermatas = Vec::new();
    let (mut start, mut run) = (Quarters::ZERO, 0);
    for &Step { at, pass } in order {
        let PrintedBar { ref label, length, metre, .. } = printed[at];
        run += u32::from(bars.last().is_some_and(|last| last.written as usize + 1 != at));
        let is_due = |note: &&PrintedNote| note.passes.has(pass);
        fermatas.extend(printed[at].fermatas.iter().map(|&place| start + place.min(length)));
        notes.extend(printed[at].notes.iter().filter(is_due).map(|note| PlayedNote {
            printed: note,
            start: start + note.start.min(length),
            end: start + note.start.min(length) + note.length,
            bar: bars.len() as u32,
            run,
            ornamented: note.ornamented,
            tied_from_before: note.tied_from_before.on(pass),
            tied_onward: note.tied_onward.on(pass),
        }));
        bars.push(Bar { written: at as u32, label: label.clone(), start, length, metre });
        start += length;
    }
    notes.sort_by_key(|note| {
        (note.strike_order(), note.printed.key, Reverse(note.tied_from_before))
    });
    let notes = timed(&presses(&notes), &tempo::map(printed, order));
    fermatas.sort();
    fermatas.dedup();
    Ok(Score {
        harmonies: harmony::of_lead_sheet(printed, &bars),
        bars,
        notes,
        fermatas,
        learned: None,
    })
}

/// What one key is doing.
#[derive(Clone, Default)]
struct KeyState<'a> {
    /// An index into the presses.
    press: Option<usize>,
    /// The notes whose ties have not arrived anywhere yet.
    ties: Vec<PlayedNote<'a>>,
}

/// Leaves one note for each press, lengthened by what is tied to it.
fn presses<'a>(notes: &[PlayedNote<'a>]) -> Vec<PlayedNote<'a>> {
    let mut presses: Vec<PlayedNote> = Vec::with_capacity(notes.len());
    let mut keys = vec![KeyState::default(); Key::COUNT];
    let same_key = |a: &PlayedNote, b: &PlayedNote| {
        a.printed.key == b.printed.key && a.strike_order() == b.strike_order()
    };
    for unison in notes.chunk_by(same_key) {
        let held = &mut keys[unison[0].printed.key.index()];
        let before = held.press.map(|index| &presses[index]);
        // Where a tie arrives in one voice as another strikes the key, the key is struck.
        let struck = unison.iter().filter(|note| !continues(note, before, &held.ties));
        let preference = |note: &&PlayedNote| (note.printed.digits.is_empty(), note.printed.staff);
        let has_arrived = struck.clone().count() < unison.len();
        if let Some(&note) = struck.filter(|note| !note.printed.hidden).min_by_key(preference) {
            held.press = Some(presses.len());
            presses.push(note);
        } else if !has_arrived {
            continue;
        }
        let now = unison[0].start;
        held.ties.retain(|tie| if has_arrived { tie.end > now + ROUNDING } else { tie.end >= now });
        held.ties.extend(unison.iter().filter(|note| note.tied_onward > TieMark::Unmarked));
        held.ties.truncate(MOST_OPEN_TIES);
        if let Some(press) = held.press.map(|index| &mut presses[index]) {
            press.end = unison.iter().map(|note| note.end).fold(press.end, Quarters::max);
            press.ornamented |= unison.iter().any(|note| note.ornamented);
            press.run = unison[0].run;
            press.tied_onward = unison[0].tied_onward;
        }
    }
    presses
}

/// Whether a note is the continuation of a tie. Files often mark only one end of a tie. That is
/// enough between adjacent notes, but not across a jump, where the mark refers to the neighbour on
/// the page.
fn continues(note: &PlayedNote, before: Option<&PlayedNote>, ties: &[PlayedNote]) -> bool {
    let touches = |other: &PlayedNote| (note.start - other.end).0.abs() <= ROUNDING.0;
    let is_marked = |tie: &PlayedNote| tie.tied_onward == TieMark::Marked && tie.run == note.run;
    match note.tied_from_before {
        TieMark::Marked => {
            let bridges =
                |tie: &PlayedNote| is_marked(tie) && note.start - tie.end <= LONGEST_TIE_GAP;
            ties.iter().any(|tie| touches(tie) || bridges(tie))
                || before.is_some_and(|before| {
                    before.run == note.run
                        && before.tied_onward != TieMark::Lifted
                        && touches(before)
                })
        }
        TieMark::Lifted => false,
        TieMark::Doubtful => ties.iter().any(touches),
        TieMark::Unmarked => ties.iter().any(|tie| {
            let (from, to) = (tie.printed, note.printed);
            touches(tie) && is_marked(tie) && (from.voice, from.staff) == (to.voice, to.staff)
        }),
    }
}

/// Grace notes come before the beat, and delay what follows only where they do not fit.
fn timed(presses: &[PlayedNote], tempo: &TempoMap) -> Vec<ScoreNote> {
    let mut notes: Vec<ScoreNote> = Vec::with_capacity(presses.len());
    let mut latest: [Option<usize>; Key::COUNT] = [None; Key::COUNT];
    let mut delay = Micros::ZERO;
    let mut previous_beat: Option<Micros> = None;
    for group in presses.chunk_by(|a, b| a.start == b.start) {
        let strikes = || group.chunk_by(|a, b| a.strike_order() == b.strike_order());
        let graces = strikes().filter(|strike| strike[0].printed.lead > 0).count() as i64;
        let beat = tempo.time_at(Ticks(group[0].start.0));
        let room = previous_beat.replace(beat).map_or(beat + GRACE_STEP, |before| beat - before);
        let step = (room.0 / (graces + 1)).clamp(GRACE_STEP.0 / 2, GRACE_STEP.0);
        if graces > 0 {
            let free = if notes.is_empty() { beat.0 } else { room.0 - step };
            delay += Micros((graces * step - free).max(0));
        }
        for (place, strike) in (0..).zip(strikes()) {
            let onset = beat + delay - Micros((graces - place) * step);
            for press in strike {
                let PrintedNote { key, hand, lead, ref digits, .. } = *press.printed;
                let written_end = tempo.time_at(Ticks(press.end.0)) + delay;
                let release =
                    if press.end > press.start { written_end } else { onset + Micros(step) };
                if let Some(before) = latest[key.index()].replace(notes.len()) {
                    notes[before].note.release = notes[before].note.release.min(onset);
                }
                let finger = hand.zip(digits.first()).and_then(|(hand, &n)| Finger::of(hand, n));
                notes.push(ScoreNote {
                    note: Note { hand, finger, ..Note::new(key, onset, release) },
                    start: press.start,
                    bar: press.bar,
                    grace: lead > 0,
                    ornamented: press.ornamented,
                });
            }
        }
    }
    notes
}
