//! Fills one bar of a staff with notes, ties and rests.

use std::ops::Range;

use super::bars::Bar;
use super::rhythm::{Piece, Rhythm};
use super::voices::Chord;
use super::{Role, SheetNote};
use crate::model::{Entry, Head, Quarters};

/// The voices of a bar: the upper, and the lower if it has notes there.
pub fn of_bar(bar: &Bar, voices: &[Vec<Chord>; 2], graces: &[SheetNote]) -> Vec<Vec<Entry>> {
    let [upper, lower] = voices.each_ref().map(|chords| sounding(chords, &(bar.start..bar.end)));
    let mut first = of_voice(bar, upper, graces);
    if lower.is_empty() {
        return vec![first];
    }
    let mut second = of_voice(bar, lower, graces);
    // The busier voice shows all its rests, unless the other's notes fill the time.
    let upper_leads = upper.len() >= lower.len();
    hide_rests(bar, &mut first, upper, lower, upper_leads);
    hide_rests(bar, &mut second, lower, upper, !upper_leads);
    vec![first, second]
}

fn sounding<'a, 'b>(chords: &'a [Chord<'b>], during: &Range<Quarters>) -> &'a [Chord<'b>] {
    let later = &chords[chords.partition_point(|chord| chord.end <= during.start)..];
    &later[..later.partition_point(|chord| chord.start < during.end)]
}

fn of_voice(bar: &Bar, chords: &[Chord], graces: &[SheetNote]) -> Vec<Entry> {
    if chords.is_empty() && bar.end - bar.start == bar.metre.bar_length() {
        return vec![Entry { length: bar.end - bar.start, ..Entry::default() }];
    }
    let within = |chord: &Chord| chord.start.max(bar.start)..chord.end.min(bar.end);
    let cuts = chords.iter().map(within).flat_map(|stretch| [stretch.start, stretch.end]);
    let rhythm = Rhythm::new(bar, [bar.start].into_iter().chain(cuts).chain([bar.end]));
    let rest = |piece: Piece| Entry {
        start: piece.start - bar.start,
        length: piece.length,
        value: Some(piece.value),
        tuplet: piece.tuplet,
        ..Entry::default()
    };
    let mut entries = Vec::with_capacity(chords.len() + 2);
    let mut written_to = bar.start;
    for chord in chords {
        let stretch = within(chord);
        rhythm.write(written_to..stretch.start, true, |piece| entries.push(rest(piece)));
        written_to = stretch.end;
        rhythm.write(stretch, false, |piece| {
            let is_struck = piece.start == chord.start;
            let heads = chord.presses.iter().map(|press| Head {
                tied_from_before: !is_struck,
                tied_onward: piece.start + piece.length < chord.end,
                digit: press.digit.filter(|_| is_struck),
                ..plain_head(press)
            });
            let graces = if is_struck { graces_of(chord, graces) } else { Vec::new() };
            let trill = is_struck && chord.presses.iter().any(|press| press.role == Role::Trill);
            entries.push(Entry { heads: heads.collect(), graces, trill, ..rest(piece) });
        });
    }
    rhythm.write(written_to..bar.end, true, |piece| entries.push(rest(piece)));
    entries
}

fn plain_head(press: &SheetNote) -> Head {
    Head {
        pitch: press.pitch,
        accidental: false,
        tied_from_before: false,
        tied_onward: false,
        digit: press.digit,
    }
}

/// Those of the `graces` that lead to a chord's notes.
fn graces_of(chord: &Chord, graces: &[SheetNote]) -> Vec<Head> {
    let later = &graces[graces.partition_point(|grace| grace.start < chord.start)..];
    let leads_here =
        |grace: &&SheetNote| chord.presses.iter().any(|main| grace.role == Role::GraceOf(main.key));
    later
        .iter()
        .take_while(|grace| grace.start == chord.start)
        .filter(leads_here)
        .map(plain_head)
        .collect()
}

/// Hides the rests that the other voice makes needless. Rests in a tuplet, or just before a note
/// of this voice, always show.
fn hide_rests(bar: &Bar, entries: &mut [Entry], own: &[Chord], other: &[Chord], leads: bool) {
    for rest in entries.iter_mut().filter(|entry| entry.heads.is_empty() && entry.tuplet.is_none())
    {
        let stretch = bar.start + rest.start..bar.start + rest.end();
        let others = sounding(other, &stretch);
        let filled: Quarters = others
            .iter()
            .map(|chord| chord.end.min(stretch.end) - chord.start.max(stretch.start))
            .sum();
        let rest_of_pulse = stretch.start..bar.pulse_at(stretch.start).end;
        let leads_in = !sounding(own, &rest_of_pulse).is_empty();
        let is_plain_without = !leads || filled == rest.length;
        rest.hidden = !leads_in && is_plain_without;
    }
    if own.is_empty() {
        entries.iter_mut().for_each(|rest| rest.hidden = true);
    }
}
