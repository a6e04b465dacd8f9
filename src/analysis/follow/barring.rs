//! Gives bars and written times to a song that came as MIDI or text.

use std::collections::BTreeMap;

use crate::model::{
    Bar, Format, Metre, Micros, Note, Quarters, Score, ScoreNote, Take, TempoMap, Ticks,
};

/// An inferred beat is at least this long and less than four times as long.
const SHORTEST_BEAT: Micros = Take::UNTIMED_STEP;
/// A note that is at most this far ahead of a bar line was meant to be on it.
const EARLY: Quarters = Quarters::ratio(1, 20);
/// A longer rest skips its bar numbers instead of adding bars, so that an absurd tempo cannot
/// exhaust memory.
const MOST_EMPTY_BARS: i64 = 16;
/// Written times are cut off here, far beyond any music, so that their sums cannot overflow.
const LATEST: Quarters = Quarters(1 << 48);

/// A song's score from a MIDI file or text, with every note as it is and in order.
///
/// Bar 1 is the bar of the first note. A file with no grid of its own is barred in 4/4.
pub fn score_of_take(take: &Take, format: Format) -> Score {
    let inferred;
    let map = match &take.tempo_map {
        Some(map) => map.as_ref(),
        None => {
            let beat = if format.has_timing() { beat_of(take) } else { Take::UNTIMED_STEP };
            inferred = TempoMap::new(Quarters::PARTS, vec![(Ticks(0), beat)], Vec::new());
            &inferred
        }
    };
    let written_at = |tick| map.quarters_at(tick).clamp(Quarters::ZERO, LATEST);
    let grid = Grid::new(map.metres().iter().map(|&(tick, metre)| (written_at(tick), metre)));

    let mut score = Score::default();
    let (mut first, mut latest) = (None, None);
    for &note in &take.notes {
        let start = written_at(map.tick_at(Micros(take.offset.0.saturating_add(note.onset.0))));
        let number = grid.number_at(start + EARLY).max(latest.unwrap_or(0));
        let first = *first.get_or_insert(number);
        let origin = grid.bar(first).0;
        let next = latest.map_or(number, |latest| latest + 1);
        for number in if number - next > MOST_EMPTY_BARS { number } else { next }..=number {
            let (start, length, metre) = grid.bar(number);
            let (written, label) = (score.bars.len() as u32, (number - first + 1).to_string());
            score.bars.push(Bar { written, label, start: start - origin, length, metre });
        }
        latest = Some(number);
        let bar = score.bars.len() - 1;
        let start = (start - origin).max(score.bars[bar].start);
        score.notes.push(ScoreNote {
            note,
            start,
            bar: bar as u32,
            grace: false,
            ornamented: false,
        });
    }
    score
}

/// The commonest step between onsets, doubled or halved to a pace that one would count.
fn beat_of(take: &Take) -> Micros {
    let mut counts = BTreeMap::new();
    for pair in take.notes.windows(2) {
        *counts.entry(pair[1].onset - pair[0].onset).or_insert(0_usize) += 1;
    }
    let commonest = counts.range(Note::CHORD_TOLERANCE..).max_by_key(|&(_, count)| count);
    let mut beat = commonest.map_or(TempoMap::DEFAULT_QUARTER, |(&step, _)| step).0;
    while beat < SHORTEST_BEAT.0 {
        beat *= 2;
    }
    while beat >= 4 * SHORTEST_BEAT.0 {
        beat /= 2;
    }
    Micros(beat)
}

/// An endless sequence of bars, numbered from 0. A change of metre starts a new bar.
struct Grid(Vec<Section>);

struct Section {
    start: Quarters,
    first_bar: i64,
    metre: Metre,
}

impl Grid {
    /// `metres` is in order and begins at zero.
    fn new(metres: impl Iterator<Item = (Quarters, Metre)>) -> Self {
        let mut sections: Vec<Section> = Vec::new();
        for (start, metre) in metres {
            let first_bar = sections.last().map_or(0, |last| {
                let length = last.metre.bar_length().0;
                last.first_bar + ((start - last.start).0 + length - 1) / length
            });
            sections.push(Section { start, first_bar, metre });
        }
        Self(sections)
    }

    fn number_at(&self, time: Quarters) -> i64 {
        let section = &self.0[self.0.partition_point(|section| section.start <= time) - 1];
        section.first_bar + (time - section.start).0 / section.metre.bar_length().0
    }

    /// The start, length and metre of a bar.
    fn bar(&self, number: i64) -> (Quarters, Quarters, Metre) {
        let after = self.0.partition_point(|section| section.first_bar <= number);
        let Section { start, first_bar, metre } = self.0[after - 1];
        let start = start + Quarters((number - first_bar) * metre.bar_length().0);
        let room = self.0.get(after).map_or(LATEST, |next| next.start - start);
        (start, metre.bar_length().min(room), metre)
    }
}
