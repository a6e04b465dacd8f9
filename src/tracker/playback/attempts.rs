//! Finds each go at a song, or at some of its bars, in a recording, and says how well it went.

use std::collections::BTreeMap;

use super::passages::is_pause;
use crate::model::{BarRange, Micros, PlayedNote, Recording, Score, SongId};

/// Notes of neighbouring bars interleave for about this long, since the hands are not together.
const BAR_LINE_SPREAD: Micros = Micros::from_millis(300);
/// A bar was played if a third of its notes were, so that one hand alone counts.
const SHARE_OF_A_BAR: usize = 3;
/// A whole go may skip one bar in five, as it does a first-time ending.
const WHOLE_PERCENT: usize = 80;

/// The bars that are wanted from one version of a score. Those without notes are left out.
pub struct Target(BTreeMap<u32, WrittenBar>);

#[derive(Clone, Copy)]
struct WrittenBar {
    notes: usize,
    /// How often the score asks for it, with its repeats.
    passes: usize,
}

/// One go.
pub struct Attempt {
    /// Indices into the recording's notes, in order. There is at least one.
    pub notes: Vec<usize>,
    /// How many of the bars it has, or `usize::MAX` if it is whole.
    pub completeness: usize,
    /// From 0 to 1. Missed notes, slips and notes that were played over again all lower it.
    pub quality: f64,
}

impl Attempt {
    pub fn is_whole(&self) -> bool {
        self.completeness == usize::MAX
    }
}

impl Target {
    /// Without a range every bar is wanted. A version that lacks the range has none.
    pub fn new(score: &Score, range: Option<&BarRange>) -> Self {
        let mut notes = vec![0; score.bars.len()];
        score.notes.iter().for_each(|note| notes[note.bar as usize] += 1);
        let (range, mut bars) = (range.map(|range| range.written_in(score).ok()), BTreeMap::new());
        for (bar, notes) in score.bars.iter().zip(notes) {
            let is_wanted = range.as_ref().is_none_or(|range| {
                range.as_ref().is_some_and(|range| range.contains(&bar.written))
            });
            if is_wanted && notes > 0 {
                bars.entry(bar.written).or_insert(WrittenBar { notes, passes: 0 }).passes += 1;
            }
        }
        Self(bars)
    }

    /// Whether a bar lies in the range.
    pub fn has(&self, bar: u32) -> bool {
        self.ends().is_some_and(|(first, last)| (first..=last).contains(&bar))
    }

    fn ends(&self) -> Option<(u32, u32)> {
        self.0.keys().next().copied().zip(self.0.keys().next_back().copied())
    }

    fn judge(&self, all: &[PlayedNote], notes: Vec<usize>) -> Attempt {
        let mut right_in = BTreeMap::new();
        for note in notes.iter().map(|&at| all[at]).filter(|note| note.in_score == Some(true)) {
            *right_in.entry(note.bar).or_insert(0) += 1;
        }
        let slips = notes.len() - right_in.values().sum::<usize>();
        let (mut found, mut due, mut surplus, mut played) = (0, 0, 0, Vec::new());
        for (&number, bar) in &self.0 {
            let right = right_in.get(&Some(number)).copied().unwrap_or(0);
            found += right.min(bar.notes);
            due += bar.notes;
            surplus += right.saturating_sub(bar.notes * bar.passes);
            played.push(right * SHARE_OF_A_BAR >= bar.notes);
        }
        let bars = played.iter().filter(|&&was| was).count();
        let is_whole = played.first().zip(played.last()) == Some((&true, &true))
            && bars * 100 >= played.len() * WHOLE_PERCENT;
        Attempt {
            notes,
            completeness: if is_whole { usize::MAX } else { bars },
            quality: found as f64 / (due + slips + surplus).max(1) as f64,
        }
    }
}

/// Each passage of the song is a go. One that is short beside the longest is not whole.
pub fn at_song(recording: &Recording, song: SongId, target: Option<&Target>) -> Vec<Attempt> {
    let own = recording.passages.iter().filter(|own| own.song == song && !own.notes.is_empty());
    let longest = own.clone().map(|passage| passage.notes.len()).max().unwrap_or(0);
    own.map(|passage| {
        let notes: Vec<_> = passage.notes.clone().collect();
        let completeness = if 2 * notes.len() >= longest { usize::MAX } else { 0 };
        let quality =
            target.map_or(0.0, |bars| bars.judge(&recording.notes, notes.clone()).quality);
        Attempt { notes, completeness, quality }
    })
    .collect()
}

/// A go at some bars ends when the player leaves them, pauses, starts them again, or goes back
/// from the last one. A stumble within them is part of the go.
pub fn at_bars(recording: &Recording, song: SongId, target: &Target) -> Vec<Attempt> {
    let Some((first, last)) = target.ends() else { return Vec::new() };
    let (notes, mut goes) = (&recording.notes, Vec::<Vec<usize>>::new());
    for passage in recording.passages.iter().filter(|passage| passage.song == song) {
        // The bar that the open go has reached, and when it did.
        let mut reached: Option<(u32, Micros)> = None;
        for at in passage.notes.clone() {
            let Some(bar) = notes[at].bar.filter(|&bar| target.has(bar)) else { continue };
            let is_together = |then: Micros| notes[at].onset - then <= BAR_LINE_SPREAD;
            let open = reached.zip(goes.last_mut()).filter(|&((current, since), ref go)| {
                let before = go[go.len() - 1];
                let has_left = before + 1 < at && !is_together(notes[before + 1].onset);
                let goes_back = bar < current && !is_together(since);
                !(has_left
                    || is_pause(&notes[before], &notes[at])
                    || goes_back && (bar == first || current == last))
            });
            match open {
                Some(((current, since), go)) => {
                    go.push(at);
                    if bar == current || bar < current && is_together(since) {
                        continue;
                    }
                }
                None => goes.push(vec![at]),
            }
            reached = Some((bar, notes[at].onset));
        }
    }
    goes.into_iter().map(|go| target.judge(notes, go)).collect()
}
