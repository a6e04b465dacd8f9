//! Plays a song from its score.

use super::Excerpt;
use crate::analysis::fingering::finger;
use crate::error::{Error, Result};
use crate::model::{Bar, BarRange, HandSpan, Hands, Micros, Note, Score, ScoreNote, SongId};
use crate::tracker::Tracker;

impl Tracker {
    /// A song as it is written, or once through some of its bars. `tempo` is the mean number of
    /// quarter notes a minute, in place of the score's own.
    pub fn score_excerpt(
        &self,
        song: SongId,
        bars: Option<&BarRange>,
        hands: Hands,
        tempo: Option<f64>,
    ) -> Result<Excerpt> {
        if let Some(tempo) = tempo.filter(|tempo| !(10.0..=400.0).contains(tempo)) {
            return Err(Error::invalid(format!(
                "{tempo} is no tempo to play at; give one from 10 to 400"
            )));
        }
        let score =
            self.store.read(|db| {
                let song = db.song(song)?;
                db.score(song.score.ok_or_else(|| {
                    Error::invalid(format!("{:?} has no score to play", song.title))
                })?)
            })?;
        let passes = bars.map_or(Ok(0..score.bars.len()), |bars| passes_through(&score, bars))?;
        let notes: Vec<Note> = score.notes.iter().map(|written| written.note).collect();
        let fingered = score.notes.iter().zip(finger(&notes, HandSpan::MEDIUM));
        let passage: Vec<_> =
            fingered.filter(|(it, _)| passes.contains(&(it.bar as usize))).collect();
        let own = passage.iter().filter(|(_, fingering)| hands.includes(fingering.finger.hand()));
        let own: Vec<&ScoreNote> = own.map(|&(written, _)| written).collect();
        let Some(first) = own.first() else {
            return Err(Error::not_found("there are no notes to play there"));
        };

        // A passage of one chord has no tempo of its own, so it takes that of the whole song.
        let written = tempo_of(passage[0].0, passage[passage.len() - 1].0)
            .or_else(|| tempo_of(score.notes.first()?, score.notes.last()?));
        let stretch = written.zip(tempo).map_or(1.0, |(written, tempo)| written / tempo);
        let time =
            |time: Micros| Micros::from_secs_f64((time - first.note.onset).seconds() * stretch);
        let timed = |it: &&ScoreNote| Note {
            onset: time(it.note.onset),
            release: time(it.note.release),
            ..it.note
        };
        Ok(Excerpt::of_score(&own.iter().map(timed).collect::<Vec<_>>()))
    }
}

/// The quarter notes a minute from one note to a later one.
fn tempo_of(first: &ScoreNote, last: &ScoreNote) -> Option<f64> {
    let (quarters, seconds) =
        ((last.start - first.start).as_f64(), (last.note.onset - first.note.onset).seconds());
    (quarters > 0.0 && seconds > 0.0).then(|| 60.0 * quarters / seconds)
}

/// The first way from the first of these bars to the last that takes no repeat, as indices of
/// `Score::bars`.
pub fn passes_through(score: &Score, bars: &BarRange) -> Result<std::ops::Range<usize>> {
    let written = bars.written_in(score).map_err(Error::invalid)?;
    let is = |number: u32| move |bar: &Bar| bar.written == number;
    let first = score.bars.iter().position(is(*written.start())).unwrap_or(0);
    let length = score.bars[first..].iter().position(is(*written.end()));
    let end = length.map_or(score.bars.len(), |length| first + length + 1);
    Ok(score.bars[..end].iter().rposition(is(*written.start())).unwrap_or(first)..end)
}
