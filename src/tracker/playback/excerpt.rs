//! A stretch of playing that is ready to be heard.

use std::io::Write;
use std::ops::Range;
use std::time::Duration;

use crate::error::Result;
use crate::live::{Sequence, Tone};
use crate::model::{BarRange, Micros, Note, Pedal, PedalMove, Performance, Take};
use crate::sound::SoundFont;

/// The silence between two excerpts that are played in turn.
const GAP: Duration = Duration::from_secs(2);
/// The last notes of a take ring on under the pedal for up to this long, if no others follow.
const RING: Micros = Micros::from_secs(2);

/// Notes and pedalling cut from a performance, or from several in turn.
#[derive(Clone, Debug)]
pub struct Excerpt {
    sources: Vec<ExcerptSource>,
    length: Duration,
    pub(in crate::tracker) messages: Sequence,
}

/// Where an excerpt, or a part of one, was cut from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExcerptSource {
    /// The performance.
    pub performance: Performance,
    /// Where the cut begins, counted from the performance's first press.
    pub from: Micros,
    /// Where it ends.
    pub to: Micros,
    /// The bars that it holds, if it was found by its song.
    pub bars: Option<BarRange>,
    /// How many notes it holds.
    pub presses: usize,
}

impl Excerpt {
    /// These notes of a take, with its pedals as they stood at the start and lifted at the end.
    pub(super) fn new(
        performance: Performance,
        take: &Take,
        notes: Vec<&Note>,
        Range { start: from, end: to }: Range<Micros>,
        bars: Option<BarRange>,
    ) -> Self {
        let cut = |note: &Note| Note {
            onset: note.onset - from,
            release: note.release.min(to) - from,
            ..*note
        };
        let notes: Vec<_> = notes.into_iter().map(cut).collect();
        let mut pedalling = Vec::new();
        for pedal in Pedal::ALL {
            let moves = take.pedalling.iter().filter(|at| at.pedal == pedal && at.time < to);
            let at_start = moves.clone().rfind(|at| at.time <= from).filter(|at| at.down);
            let later = moves.clone().filter(|at| at.time > from);
            let lift = moves.clone().next_back().filter(|at| at.down).map(|&at| PedalMove {
                time: to,
                down: false,
                ..at
            });
            let moves = at_start.into_iter().chain(later).copied().chain(lift);
            pedalling.extend(moves.map(|at| PedalMove { time: at.time.max(from) - from, ..at }));
        }
        Self {
            sources: vec![ExcerptSource { performance, from, to, bars, presses: notes.len() }],
            length: Duration::from_micros((to - from).0.unsigned_abs()),
            messages: Sequence::of(&notes, &pedalling),
        }
    }

    /// The notes at these indices, of which there is at least one.
    pub(super) fn of_notes(
        performance: Performance,
        take: &Take,
        indices: &[usize],
        bars: Option<BarRange>,
    ) -> Self {
        let notes: Vec<_> = indices.iter().map(|&at| &take.notes[at]).collect();
        let released = notes.iter().map(|note| note.release).max().unwrap_or_default();
        let next = take.notes.get(indices[indices.len() - 1] + 1);
        let end = next.map_or(released, |next| next.onset.clamp(released, released + RING));
        let span = notes[0].onset..end;
        Self::new(performance, take, notes, span, bars)
    }

    /// Notes that begin at zero, and come from no performance.
    pub(super) fn of_score(notes: &[Note]) -> Self {
        let end = notes.iter().map(|note| note.release).max().unwrap_or_default();
        let length = Duration::from_micros(end.0.unsigned_abs());
        Self { sources: Vec::new(), length, messages: Sequence::of(notes, &[]) }
    }

    /// This excerpt and then, after two seconds, another.
    pub fn followed_by(mut self, next: Self) -> Self {
        let start = self.length + GAP;
        self.messages.0.extend(next.messages.0.iter().map(|&(time, sent)| (start + time, sent)));
        self.sources.extend(next.sources);
        Self { length: start + next.length, ..self }
    }

    /// Where its parts come from, in order. A score has none.
    pub fn sources(&self) -> &[ExcerptSource] {
        &self.sources
    }

    /// How long it lasts.
    pub fn length(&self) -> Micros {
        Micros(self.length.as_micros() as i64)
    }

    /// Its notes as they sound, in order, for a synthesiser.
    pub fn tones(&self) -> Vec<Tone> {
        self.messages.tones()
    }

    /// A Standard MIDI File of it, as it was played.
    pub fn to_midi(&self) -> Vec<u8> {
        self.messages.to_midi()
    }

    /// Renders it as a 16-bit stereo WAV file of its own length, as loud as it can be without
    /// clipping. `out` should be buffered.
    pub fn write_wav(&self, font: &SoundFont, out: &mut dyn Write) -> Result<()> {
        let bytes: Vec<_> =
            self.messages.0.iter().map(|&(time, sent)| (time, sent.to_bytes())).collect();
        font.render(&bytes, self.length, out)
    }
}
