//! Which of the runs found are too good to be chance. Saying "unknown" beats naming a wrong song.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::Repertoire;
use super::chart::Chart;
use super::playing::{Playing, STOP};
use super::trail::Run;

/// The evidence needed, in nats, beyond what picks one place out of the whole repertoire.
const MARGIN: f32 = 10.0;
/// What is needed besides for each end of an episode that lies in the midst of other playing.
const RAGGED_END: f32 = 12.0;
/// The share of it that suffices for a song that is certain elsewhere in the performance.
const ONCE_CERTAIN: f32 = 0.6;
/// A run belongs with those before it if it is within so many bars of them.
const NEARBY_BARS: u32 = 4;

/// Runs that are judged together: work on one region of one song.
struct Episode {
    runs: Vec<Run>,
    bars: RangeInclusive<u32>,
}

/// The runs that can be believed.
pub fn convincing(repertoire: &Repertoire, playing: &Playing, runs: Vec<Run>) -> Vec<Run> {
    let episodes = episodes(repertoire, playing, runs);
    let strengths: Vec<f32> = episodes
        .iter()
        .map(|episode| {
            let chart = repertoire.chart(episode.runs[0].song);
            episode.evidence(chart, playing) / episode.needed(repertoire, chart, playing)
        })
        .collect();
    let judged = episodes.iter().zip(&strengths);
    let certain: HashSet<_> =
        judged.filter(|(_, strength)| **strength >= 1.0).map(|(it, _)| it.runs[0].song).collect();
    let believed = episodes.into_iter().zip(strengths).filter(|(episode, strength)| {
        *strength >= ONCE_CERTAIN && certain.contains(&episode.runs[0].song)
    });
    believed.flat_map(|(episode, _)| episode.runs).collect()
}

fn episodes(repertoire: &Repertoire, playing: &Playing, runs: Vec<Run>) -> Vec<Episode> {
    let mut episodes: Vec<Episode> = Vec::new();
    for run in runs {
        let chart = repertoire.chart(run.song);
        let matched = run.readings.iter().filter_map(|reading| reading.matched);
        let (low, high) = matched
            .map(|note| chart.written_bar(note))
            .fold((u32::MAX, 0), |(low, high), bar| (low.min(bar), high.max(bar)));
        let continues = |episode: &&mut Episode| {
            let last = &episode.runs[episode.runs.len() - 1];
            let flows_on = last.notes().end == run.first && playing.presses[run.first].pause < STOP;
            let nearby = low <= episode.bars.end().saturating_add(NEARBY_BARS)
                && *episode.bars.start() <= high.saturating_add(NEARBY_BARS);
            last.song == run.song && (flows_on || nearby)
        };
        match episodes.last_mut().filter(continues) {
            Some(episode) => {
                episode.bars = low.min(*episode.bars.start())..=high.max(*episode.bars.end());
                episode.runs.push(run);
            }
            None => episodes.push(Episode { runs: vec![run], bars: low..=high }),
        }
    }
    episodes
}

impl Episode {
    /// The surprise that the score explains, less its share of the costs. Each written note counts
    /// once, since a chance likeness is no less chance for being played ten times.
    fn evidence(&self, chart: &Chart, playing: &Playing) -> f32 {
        let mut written = HashMap::new();
        let (mut once, mut gained, mut cost) = (0.0, 0.0, 0.0);
        for run in &self.runs {
            for (reading, press) in run.readings.iter().zip(&playing.presses[run.notes()]) {
                cost += reading.cost;
                let Some(note) = reading.matched else { continue };
                gained += press.surprise;
                // A run that long is no chance, and there is no need to count on.
                if once < 1000.0 {
                    let sheet_note = &chart.notes[note as usize];
                    let bar = &chart.bars[sheet_note.bar as usize];
                    let identity = (bar.written, sheet_note.start - bar.start, sheet_note.key);
                    let counted = written.entry(identity).or_insert(0.0_f32);
                    once += (press.surprise - *counted).max(0.0);
                    *counted = counted.max(press.surprise);
                }
            }
        }
        once * (1.0 - cost / gained.max(1.0))
    }

    fn needed(&self, repertoire: &Repertoire, chart: &Chart, playing: &Playing) -> f32 {
        let places = repertoire.songs.len() as f32 * chart.notes.len() as f32;
        let pause = |at: usize| playing.presses.get(at).map_or(1.0, |press| press.pause);
        let ends = [self.runs[0].first, self.runs[self.runs.len() - 1].notes().end];
        let ragged: f32 = ends.into_iter().map(|at| (1.0 - pause(at) / STOP).max(0.0)).sum();
        places.ln() + MARGIN + RAGGED_END * ragged
    }
}
