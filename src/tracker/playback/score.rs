//! Chooses a passage of a song's score, and plays it.

use std::ops::Range;

use super::Excerpt;
use crate::analysis::fingering::finger;
use crate::error::{Error, Result};
use crate::model::{Bar, BarRange, HandSpan, Hands, Micros, Note, Score, ScoreNote, Song, SongId};
use crate::store::Reader;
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
        let score = self.store.read(|db| read_score(db, song, "play"))?;
        let (passes, own) = passage_notes(&score, bars, hands)?;
        let Some(first) = own.first() else {
            return Err(Error::not_found("there are no notes to play there"));
        };

        // A passage of one chord has no tempo of its own, so it takes that of the whole song.
        let both_hands = || score.notes.iter().filter(|it| passes.contains(&(it.bar as usize)));
        let written = (both_hands().next().zip(both_hands().next_back()))
            .and_then(|(first, last)| tempo_of(first, last))
            .or_else(|| tempo_of(score.notes.first()?, score.notes.last()?));
        let stretch = written.zip(tempo).map_or(1.0, |(written, tempo)| written / tempo);
        let time =
            |time: Micros| Micros::from_secs_f64((time - first.note.onset).seconds() * stretch);
        let timed = |it: &ScoreNote| Note {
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

/// A song's score. `purpose` is a verb for the refusal, such as `play`.
pub fn read_score(db: &Reader, song: SongId, purpose: &str) -> Result<Score> {
    let song = db.song(song)?;
    let no_score = || Error::invalid(format!("{:?} has no score to {purpose}", song.title));
    db.score(song.score.ok_or_else(no_score)?)
}

/// Refuses bars that the song's present score does not have.
pub fn check_bars(db: &Reader, song: &Song, bars: &BarRange) -> Result<()> {
    let no_score = || Error::invalid(format!("{:?} has no score, so it has no bars", song.title));
    bars.written_in(&db.score(song.score.ok_or_else(no_score)?)?).map(drop).map_err(Error::invalid)
}

/// One way through these bars, or the whole score, as indices of `Score::bars`, and the notes that
/// these hands play on it.
pub fn passage_notes(
    score: &Score,
    bars: Option<&BarRange>,
    hands: Hands,
) -> Result<(Range<usize>, Vec<ScoreNote>)> {
    let passes = bars.map_or(Ok(0..score.bars.len()), |bars| passes_through(score, bars))?;
    let all: Vec<Note> = score.notes.iter().map(|written| written.note).collect();
    let own = score.notes.iter().zip(finger(&all, HandSpan::MEDIUM)).filter(|(it, fingering)| {
        passes.contains(&(it.bar as usize)) && hands.includes(fingering.finger.hand())
    });
    let notes = own.map(|(&written, _)| written).collect();
    Ok((passes, notes))
}

/// The first way from the first of these bars to the last that takes no repeat, as indices of
/// `Score::bars`.
fn passes_through(score: &Score, bars: &BarRange) -> Result<Range<usize>> {
    let written = bars.written_in(score).map_err(Error::invalid)?;
    let is = |number: u32| move |bar: &Bar| bar.written == number;
    let first = score.bars.iter().position(is(*written.start())).unwrap_or(0);
    let length = score.bars[first..].iter().position(is(*written.end()));
    let end = length.map_or(score.bars.len(), |length| first + length + 1);
    Ok(score.bars[..end].iter().rposition(is(*written.start())).unwrap_or(first)..end)
}
