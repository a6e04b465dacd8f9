//! Written lengths that a pianist would want to read.
//!
//! Keys are let go early, for a new hand position or a staccato, and late, for a legato. So a note
//! ends only where its hand plays again or on a beat, which also keeps each beat in one subdivision.

use super::QuantiseInput;
use super::bars::{Bars, points_around, snap};
use super::timeline::Timeline;
use crate::model::{Hand, Key, Micros, Pedal, Quarters, Take};

/// A note is written up to its hand's next note if it is held for this share of the way there.
const FILLED: f64 = 0.6;
/// A note is held through a later note of its hand once it overlaps this share of it.
const HELD_THROUGH: f64 = 0.7;
/// A shorter overlap than this is legato, however quick the notes.
const LEGATO: Micros = Micros::from_millis(130);
/// Before a rest, a note is extended to the end of a beat if it sounds for this share of it.
const BEAT_BEGUN: f64 = 0.3;
/// Notes of a chord that are let go within this share of their length end together.
const TOGETHER: f64 = 0.3;
/// No note lasts longer, though its key may never be released.
const LONGEST: Quarters = Quarters::ratio(64, 1);
/// The pedal fills a rest up to this long.
const LONGEST_PEDALLED: Quarters = Quarters::ratio(4, 1);

/// Where each note ends: after its start, and no later than the next start of its key.
pub(super) fn ends(
    input: &QuantiseInput,
    starts: &[Quarters],
    bars: &Bars,
    timeline: &Timeline,
    grid: Option<Quarters>,
) -> Vec<Quarters> {
    let notes = &input.take.notes;
    let sustain = Sustain::of(input.take);
    let mut ends = starts.to_vec();
    for hand in Hand::BOTH {
        let mut order: Vec<usize> =
            (0..starts.len()).filter(|&note| input.hands[note] == hand).collect();
        order.sort_by_key(|&note| (starts[note], std::cmp::Reverse(notes[note].release)));
        let chords: Vec<&[usize]> = order.chunk_by(|&a, &b| starts[a] == starts[b]).collect();
        let onsets: Vec<Quarters> = chords.iter().map(|chord| starts[chord[0]]).collect();
        for (index, chord) in chords.into_iter().enumerate() {
            let line = HandPart { onsets: &onsets[index..], bars, timeline };
            let mut longer: Option<(Micros, Quarters)> = None;
            for &note in chord {
                let (onset, release) = (notes[note].onset, notes[note].release);
                let shared = longer.filter(|&(later, _)| {
                    (later - release).seconds() <= TOGETHER * (later - onset).seconds()
                });
                let (_, end) = *longer.insert(
                    shared.unwrap_or_else(|| (release, line.end(release, sustain.until(release)))),
                );
                ends[note] = grid.map_or(end, |step| {
                    let (_, soonest) = points_around(bars.at(starts[note]), starts[note], step);
                    snap(bars.at(end), end, step).max(soonest)
                });
            }
        }
    }
    let mut next_press = [Quarters(i64::MAX); Key::COUNT];
    for ((note, &start), end) in notes.iter().zip(starts).zip(&mut ends).rev() {
        *end = std::mem::replace(&mut next_press[note.key.index()], start).min(*end);
    }
    ends
}

/// One hand's part, starting at the chord whose length is being chosen.
struct HandPart<'a> {
    /// The chord's start, then every later one of the hand.
    onsets: &'a [Quarters],
    bars: &'a Bars,
    timeline: &'a Timeline,
}

impl HandPart<'_> {
    /// The written end of a note of the chord, whose sound the pedal keeps until `damped`.
    fn end(&self, release: Micros, damped: Micros) -> Quarters {
        let start = self.onsets[0];
        let played = self.timeline.position(release).clamp(start, start + LONGEST);
        let index = self.onsets.partition_point(|&onset| onset < played).saturating_sub(1);
        let (last, next) = (self.onsets[index], self.onsets.get(index + 1).copied());
        let (beat_start, beat_end, metre) = self.bars.beat_at(last);
        let beat = metre.beat_length();

        if index > 0 {
            let span = next.map_or(beat, |next| beat.min(next - last));
            let overlap = release - self.timeline.time(last);
            if overlap < LEGATO || (played - last).as_f64() < HELD_THROUGH * span.as_f64() {
                return last;
            }
        }
        let before_rest = {
            let (floor, ceiling, _) = self.bars.beat_at(played);
            let begun = (played - floor).as_f64() >= BEAT_BEGUN * beat.as_f64();
            beat_end.max(if begun { ceiling } else { floor })
        };
        let Some(next) = next else { return before_rest };
        let pedalled = self.timeline.position(damped).min(last + LONGEST_PEDALLED);
        let sounded = (played.max(pedalled) - last).as_f64();
        // Detached notes on the beat are written a beat long, and very short rests are left out.
        let filled = next <= before_rest
            || (last == beat_start || next - before_rest < beat)
                && sounded >= FILLED * (next - last).as_f64()
                && next - played.max(pedalled) <= beat + beat;
        if filled { next } else { before_rest }
    }
}

/// The moves of the sustain pedal: down at even indices, up at odd ones.
struct Sustain(Vec<Micros>);

impl Sustain {
    fn of(take: &Take) -> Self {
        let moves = take.pedalling.iter().filter(|change| change.pedal == Pedal::Sustain);
        Self(moves.map(|change| change.time).collect())
    }

    /// When a key released at this time stops sounding.
    fn until(&self, release: Micros) -> Micros {
        let next = self.0.partition_point(|&time| time <= release);
        self.0.get(next).copied().filter(|_| next % 2 == 1).unwrap_or(release)
    }
}
