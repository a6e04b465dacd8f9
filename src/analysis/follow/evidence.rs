//! Which of the runs found are too good to be chance. Saying "unknown" beats naming a wrong song.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::Repertoire;
use super::chart::Chart;
use super::clock::anchors;
use super::playing::{Playing, STOP};
use super::trail::{Reading, Run};
use crate::model::Hand;

/// The evidence needed, in nats, beyond what picks one place out of the whole repertoire.
const MARGIN: f32 = 9.0;
/// What is needed besides for each end of an episode that lies in the midst of other playing.
const RAGGED_END: f32 = 12.0;
/// The share of it that suffices for a song that is certain elsewhere in the performance.
const ONCE_CERTAIN: f32 = 0.5;
/// The share of its surprise that a note of a scale or arpeggio is worth.
const SWEEP_WORTH: f32 = 0.15;
/// What a change of note length is worth. In doublings, the least that is a change, and how far
/// from it the playing may be.
const RHYTHM_WORTH: f32 = 2.0;
const CLEAR_CHANGE: f32 = 0.7;
const AS_WRITTEN: f32 = 0.5;
/// With this share of the tune wrong, it is another tune.
const MOST_WRONG: f32 = 0.5;
/// So many left-hand notes weigh as much as one of the tune, where the right hand has little.
const ACCOMPANYING_NOTES: usize = 3;
/// Right notes granted, so that one slip does not condemn a short phrase.
const BENEFIT_OF_DOUBT: usize = 2;
/// What is left of the evidence at worst: pages of a song are that song, however badly played.
const LEAST_FIT: f32 = 0.1;
/// The costs of going on, without a pause, from nearby or the first place, and from any other.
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
        let (low, high) = run
            .matches()
            .map(|(_, note)| chart.written_bar(note))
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
    /// What the score explains, the less the worse it fits.
    fn evidence(&self, chart: &Chart, playing: &Playing) -> f32 {
        let matches = self.runs.iter().flat_map(Run::matches);
        let gained: f32 = matches.map(|(at, _)| playing.presses[at].gain()).sum();
        let darting = self.leaps_cost(chart, playing) / gained;
        let fit = 1.0 - self.wrong_share(chart) / MOST_WRONG - darting;
        (self.keys_explained(chart, playing) + self.rhythm_explained(chart, playing))
            * fit.max(LEAST_FIT)
    }

    /// The surprise of the matched notes. Each step from key to key counts once, since a chance
    /// likeness is no less chance for being played ten times.
    fn keys_explained(&self, chart: &Chart, playing: &Playing) -> f32 {
        let mut steps = HashMap::new();
        let mut explained = 0.0;
        for run in &self.runs {
            let line = chart.line(run.part);
            for (press, note) in run.matches() {
                let press = &playing.presses[press];
                let at = line.partition_point(|step| step.note < note);
                let step = (at.checked_sub(1).map(|before| line[before].key), press.key);
                let worth = press.surprise * if press.sweeps { SWEEP_WORTH } else { 1.0 };
                let counted = steps.entry(step).or_insert(0.0_f32);
                explained += (worth - *counted).max(0.0);
                *counted = counted.max(worth);
            }
        }
        explained
    }

    /// The worth of the changes of note length that were played as written, each kind once.
    fn rhythm_explained(&self, chart: &Chart, playing: &Playing) -> f32 {
        let mut changes = HashSet::new();
        for run in self.runs.iter().filter(|_| playing.timed) {
            let matches = run.readings.iter().map(|reading| reading.matched());
            for three in anchors(chart, &playing.presses[run.notes()], matches).windows(3) {
                let [(before, took), (after, takes)] =
                    [0, 1].map(|at| three[at].to(&three[at + 1]));
                let (written, played) = ((after / before).log2(), (takes / took).log2());
                if written.abs() > CLEAR_CHANGE && (written - played).abs() < AS_WRITTEN {
                    changes
                        .insert((chart.notes[three[1].note as usize].key, written.round() as i8));
                }
            }
        }
        RHYTHM_WORTH * changes.len() as f32
    }

    /// Slips and missed notes as a share of the tune. Many tunes have the same accompaniment, so
    /// where both hands play, a left hand that fits excuses little.
    fn wrong_share(&self, chart: &Chart) -> f32 {
        let (mut slips, mut matched, mut due) = (0, [0_usize; 2], [0_usize; 2]);
        for run in &self.runs {
            slips += run.readings.iter().filter(|&&reading| reading == Reading::Slip).count();
            let (mut low, mut high) = (u32::MAX, 0);
            for (_, note) in run.matches() {
                matched[chart.notes[note as usize].hand.index()] += 1;
                (low, high) = (low.min(note), high.max(note));
            }
            let passed = chart.notes[low as usize..=high as usize].iter();
            for note in passed.filter(|note| run.part.includes(note.hand) && !note.grace) {
                due[note.hand.index()] += 1;
            }
        }
        let tune = if matched[Hand::Right.index()] > 0 { Hand::Right } else { Hand::Left }.index();
        let missed = due[tune].saturating_sub(matched[tune]);
        let right = matched[tune].max(matched[Hand::Left.index()] / ACCOMPANYING_NOTES);
        (slips + missed) as f32 / (slips + missed + right + BENEFIT_OF_DOUBT) as f32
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

    /// How unlike practice the moves from run to run are. Players stop and go back; a reading that
    /// darts about in full flow is piecing another tune together from scraps of this one.
    fn leaps_cost(&self, chart: &Chart, playing: &Playing) -> f32 {
        let bar =
            |found: Option<(usize, u32)>| found.map_or(0, |(_, note)| chart.written_bar(note));
        let opening = bar(self.runs[0].matches().next());
        let cost = |pair: &[Run]| {
            let (left, reached) =
                (bar(pair[0].matches().next_back()), bar(pair[1].matches().next()));
            let flow = 1.0 - playing.presses[pair[1].first].pause;
            let usual = left.abs_diff(reached) <= 1 || reached == opening;
            if usual { flow * STUMBLE } else { (flow + 0.25) * LEAP }
        };
        self.runs.windows(2).map(cost).sum()
    }
}
