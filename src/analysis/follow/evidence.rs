//! Which of the runs found are too good to be chance. Saying "unknown" beats naming a wrong song.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::Repertoire;
use super::chart::Chart;
use super::cursor::LEAST_GAIN;
use super::playing::{Playing, STOP};
use super::trail::Run;

/// The evidence needed, in nats, beyond what picks one place out of the whole repertoire.
const MARGIN: f32 = 10.0;
/// What is needed besides for each end of an episode that lies in the midst of other playing.
const RAGGED_END: f32 = 12.0;
/// The share of it that suffices for a song that is certain elsewhere in the performance.
const ONCE_CERTAIN: f32 = 0.5;
/// The share of its surprise that a note of a scale or arpeggio is worth.
const SWEEP_WORTH: f32 = 0.15;
/// The costs of going on, without a pause, from about the same place and from another.
const STUMBLE: f32 = 4.0;
const LEAP: f32 = 16.0;
/// The evidence spared by starting where the song does.
const FROM_THE_TOP: f32 = 2.0;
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
    /// The surprise that the score explains, the less the worse it fits. Each step from key to key
    /// counts once, since a chance likeness is no less chance for being played ten times.
    fn evidence(&self, chart: &Chart, playing: &Playing) -> f32 {
        let mut steps = HashMap::new();
        let (mut once, mut gained, mut cost) = (0.0, 0.0, 0.0);
        for run in &self.runs {
            let line = chart.line(run.part);
            cost += run.readings.iter().map(|reading| reading.cost).sum::<f32>();
            for (press, note) in run.matches() {
                let press = &playing.presses[press];
                gained += press.surprise.max(LEAST_GAIN);
                let at = line.partition_point(|step| step.note < note);
                let step = (at.checked_sub(1).map(|before| line[before].key), press.key);
                let worth = press.surprise * if press.sweeps { SWEEP_WORTH } else { 1.0 };
                let counted = steps.entry(step).or_insert(0.0_f32);
                once += (worth - *counted).max(0.0);
                *counted = counted.max(worth);
            }
        }
        cost += self
            .runs
            .windows(2)
            .map(|pair| leap_cost(chart, playing, &pair[0], &pair[1]))
            .sum::<f32>();
        once * (1.0 - cost / gained)
    }

    fn needed(&self, repertoire: &Repertoire, chart: &Chart, playing: &Playing) -> f32 {
        let places = repertoire.songs.len() as f32 * chart.notes.len() as f32;
        let pause = |at: usize| playing.presses.get(at).map_or(1.0, |press| press.pause);
        let ends = [self.runs[0].first, self.runs[self.runs.len() - 1].notes().end];
        let ragged: f32 = ends.into_iter().map(|at| (1.0 - pause(at) / STOP).max(0.0)).sum();
        let opens =
            self.runs[0].matches().next().is_some_and(|(_, note)| chart.chord_of(note).start == 0);
        places.ln() + MARGIN + RAGGED_END * ragged - if opens { FROM_THE_TOP } else { 0.0 }
    }
}

/// How unlike practice it is to go from one run to the next. Players stop and go back; a reading
/// that darts about in full flow is piecing another tune together from scraps of this one.
fn leap_cost(chart: &Chart, playing: &Playing, from: &Run, to: &Run) -> f32 {
    let bar = |found: Option<(usize, u32)>| found.map_or(0, |(_, note)| chart.written_bar(note));
    let (left, reached) = (bar(from.matches().next_back()), bar(to.matches().next()));
    let flow = 1.0 - playing.presses[to.first].pause;
    let near = (left.saturating_sub(1)..=left.saturating_add(1)).contains(&reached);
    if near { flow * STUMBLE } else { (flow + 0.25) * LEAP }
}
