//! Writes out the notes that a score abbreviates: repeated bars and beats, and measured tremolos.

use std::collections::BTreeMap;

use super::attributes::staff_number;
use super::printed::{PrintedBar, PrintedNote, ROUNDING, Role, Tie, Tremolo};
use super::tree::Element;
use super::values;
use crate::formats::FormatError;
use crate::formats::limits::check_song_notes;
use crate::model::{Metre, Quarters};

/// By custom, a tremolo of more marks than this is played as fast as may be.
const MOST_MEASURED_MARKS: f64 = 2.0;

/// What a `measure-style` puts in force on a staff.
#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    /// Each bar repeats the one that is this many bars before it.
    BarRepeat(usize),
    /// Each beat, of this length, repeats the one before.
    BeatRepeat(Quarters),
    /// Slashes, which leave the notes to the player.
    Slashes,
}

pub struct StyleChange {
    pub bar: usize,
    pub place: Quarters,
    pub style: Style,
}

/// The style that a `measure-style` starts, and the staff of its part if it names one.
pub fn style(element: Element, metre: Metre) -> Option<(Option<u8>, Style)> {
    let sign = element.children().next()?;
    let style = match sign.name() {
        "measure-repeat" => Style::BarRepeat(sign.number().map_or(1, |bars| bars as usize).max(1)),
        "beat-repeat" => {
            let beat = values::written(sign, "slash-type", "slash-dot").map(Quarters::from_f64);
            Style::BeatRepeat(beat.unwrap_or(metre.beat_length()))
        }
        "slash" => Style::Slashes,
        _ => return None,
    };
    Some((staff_number(element), if sign.is("type", "start") { style } else { Style::Plain }))
}

/// Fills in what stands under repeat signs, and gives the bars for which there are no notes to take.
///
/// The notes should be written out under such a sign, but not every program does so. A sign lasts
/// until it is stopped, or until its staff has notes again.
pub fn fill_repeats(
    bars: &mut [PrintedBar],
    changes: BTreeMap<u8, Vec<StyleChange>>,
) -> Result<Vec<usize>, FormatError> {
    let (mut unfilled, mut added) = (Vec::new(), 0);
    for (staff, mut changes) in changes {
        changes.sort_by_key(|change| (change.bar, change.place));
        let mut lines: Vec<Vec<PrintedNote>> = bars.iter().map(|bar| line(bar, staff)).collect();
        for (index, change) in changes.iter().enumerate() {
            let stop = changes.get(index + 1).map(|next| (next.bar, next.place));
            for at in change.bar..stop.map_or(bars.len(), |(bar, _)| bar + 1) {
                let from = if at == change.bar { change.place } else { Quarters::ZERO };
                let until = stop.filter(|&(bar, _)| bar == at).map_or(bars[at].length, |it| it.1);
                let written = during(&lines[at], from, bars[at].length);
                let until = written.first().map_or(until, |note| note.start.min(until));
                let has_ended = match change.style {
                    Style::Plain => true,
                    Style::BarRepeat(_) | Style::Slashes => !written.is_empty(),
                    Style::BeatRepeat(_) => false,
                };
                if has_ended || from + ROUNDING >= until {
                    break;
                }
                let copies = copies(change.style, bars, &lines, (at, from), until);
                unfilled.extend(copies.is_none().then_some(at));
                let copies = copies.unwrap_or_default();
                added += copies.len() + written.len();
                check_song_notes(added)?;
                let later = lines[at].len() - written.len();
                lines[at].splice(later..later, copies);
                if until + ROUNDING < bars[at].length {
                    break;
                }
            }
        }
        for (bar, line) in bars.iter_mut().zip(lines) {
            bar.notes.extend(line.into_iter().filter(|note| note.source_offset.is_none()));
        }
    }
    Ok(unfilled)
}

/// A bar's visible notes on one staff, in order of time.
fn line(bar: &PrintedBar, staff: u8) -> Vec<PrintedNote> {
    let on_staff = bar.notes.iter().filter(|note| note.staff == staff && !note.hidden);
    let mut line: Vec<_> = on_staff.cloned().collect();
    line.sort_by_key(|note| note.start);
    line
}

fn during(line: &[PrintedNote], from: Quarters, until: Quarters) -> &[PrintedNote] {
    let index = |place| line.partition_point(|note| note.start + ROUNDING < place);
    &line[index(from).min(index(until))..index(until)]
}

/// The notes that a sign stands for, from a place in a bar until a later place in it.
fn copies(
    style: Style,
    bars: &[PrintedBar],
    lines: &[Vec<PrintedNote>],
    (at, from): (usize, Quarters),
    until: Quarters,
) -> Option<Vec<PrintedNote>> {
    // The bar that holds the pattern, and where the pattern starts in it and how long it is.
    let (source, start, period) = match style {
        Style::BarRepeat(back) => (at.checked_sub(back)?, from, until - from),
        Style::BeatRepeat(beat) if from >= beat => (at, from - beat, beat),
        Style::BeatRepeat(beat) => (at.checked_sub(1)?, bars[at - 1].length - beat, beat),
        Style::Plain | Style::Slashes => return None,
    };
    let pattern = during(&lines[source], start, start + period);
    let times = ((until - from + ROUNDING).0 / period.0.max(1)) as usize;
    check_song_notes(times.saturating_mul(pattern.len())).ok()?;
    let copy = |note: &PrintedNote, time: i64| PrintedNote {
        start: note.start - start + from + Quarters(time * period.0),
        tied_from_before: if note.start == start { Tie::NONE } else { note.tied_from_before },
        source_offset: None,
        ..note.clone()
    };
    let nth = |index: usize| copy(&pattern[index % pattern.len()], (index / pattern.len()) as i64);
    Some((0..times * pattern.len()).map(nth).collect())
}

/// The measured tremolo on a note, if it has one.
pub fn tremolo(note: Element) -> Option<Tremolo> {
    let mark = note.descendants().find(|detail| detail.name() == "tremolo")?;
    let role = match mark.attribute("type").as_deref() {
        None | Some("single") => Role::Single,
        Some("start") => Role::First,
        Some("stop") => Role::Second,
        Some(_) => return None,
    };
    let marks = mark.number().filter(|marks| (0.0..=MOST_MEASURED_MARKS).contains(marks))?;
    // The note's own flags or beams count with the marks.
    let flagged = note.child("type").and_then(values::named).map_or(1.0, |value| value.min(1.0));
    let beamed = 0.5f64.powi(note.all("beam").take(8).count() as i32);
    let value = flagged.min(beamed) * 0.5f64.powf(marks);
    // Each note of a pair is printed with the value of both, and marked as lasting half of that.
    let ratio = values::tuplet_ratio(note).unwrap_or(1.0);
    let ratio = if role != Role::Single && ratio <= 0.5 { 2.0 * ratio } else { ratio };
    let step = Quarters::from_f64((value * ratio).min(1.0));
    (value < 1.0 && step > ROUNDING).then_some(Tremolo { step, role })
}

/// Replaces each chord that has a tremolo by its presses.
pub fn write_out_tremolos(bars: &mut [PrintedBar]) -> Result<(), FormatError> {
    let mut added = 0;
    for bar in bars.iter_mut().filter(|bar| bar.notes.iter().any(|note| note.tremolo.is_some())) {
        let mut notes = Vec::new();
        for chord in bar.notes.chunk_by(|a, b| (a.chord, a.start) == (b.chord, b.start)) {
            // Most programs put the mark on only one note of the chord.
            let tremolo = chord.iter().find_map(|note| note.tremolo);
            let PrintedNote { start, length, .. } = chord[0];
            let Some(Tremolo { step, role }) = tremolo.filter(|it| it.step <= length) else {
                notes.extend_from_slice(chord);
                continue;
            };
            let (first, apart) = match role {
                Role::Single => (start, step),
                Role::First => (start, step + step),
                Role::Second => ((start - length + step).max(Quarters::ZERO), step + step),
            };
            // A pair may share an odd number of presses, of which the first chord has one more.
            let rounding = if role == Role::Second { step.0 / 4 } else { 3 * step.0 / 4 };
            let times = (length.0 + rounding) / step.0;
            added += times as usize * chord.len();
            check_song_notes(added)?;
            let press = |time: i64, note: &PrintedNote| PrintedNote {
                start: first + Quarters(time * apart.0),
                length: step,
                tied_from_before: Tie::NONE,
                tied_onward: Tie::NONE,
                ornamented: false,
                ..note.clone()
            };
            notes.extend((0..times).flat_map(|time| chord.iter().map(move |it| press(time, it))));
        }
        bar.notes = notes;
    }
    Ok(())
}
