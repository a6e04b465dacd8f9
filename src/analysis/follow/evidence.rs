//! Drops the runs that could be chance matches. It is better to say "unknown" than to name a wrong
//! song.
//!
//! Runs in one region of a song form an `Episode`, which is kept if its evidence exceeds a
//! threshold. Both are in nats.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::Repertoire;
use super::observations::{Observations, STOP};
use super::reference::Reference;
use super::time_map::anchors;
use super::traceback::{Run, Verdict};
use crate::model::Hand;

/// The evidence needed beyond what it takes to pick one position out of the whole repertoire.
const MARGIN: f32 = 9.0;
/// The extra evidence needed for each end of an episode that is not at a pause.
const RAGGED_END: f32 = 12.0;
/// The share of the threshold that suffices for a song that is certain elsewhere in the
/// performance.
const ONCE_CERTAIN: f32 = 0.5;
/// A note of a scale or arpeggio counts for this share of its surprise.
const SCALE_WORTH: f32 = 0.15;
/// The evidence in a change of note length that was played as written. The next two constants are
/// base-2 logarithms of length ratios: the smallest change that counts, and the largest error
/// allowed.
const RHYTHM_WORTH: f32 = 2.0;
const CLEAR_CHANGE: f32 = 0.7;
const AS_WRITTEN: f32 = 0.5;
/// If this share of the melody is wrong, it is another melody.
const MOST_WRONG: f32 = 0.5;
/// Where the right hand plays little, this many left-hand notes count as one note of the melody.
const ACCOMPANYING_NOTES: usize = 3;
/// This many correct notes are assumed, so that one slip does not rule out a short phrase.
const BENEFIT_OF_DOUBT: usize = 2;
/// The evidence is never scaled below this share, so that a long stretch is recognised however
/// badly it is played.
const LEAST_FIT: f32 = 0.1;
/// The cost of jumping without a pause: to a nearby bar or the episode's first, and to any other.
const STUMBLE: f32 = 4.0;
const LEAP: f32 = 16.0;
/// An episode that starts where the song does needs this much less evidence.
const FROM_THE_TOP: f32 = 2.0;
/// What a note of the melody counts for at most if it is played, and against if it is not. These are
/// the log odds for a learner who gets four in five right, against chance getting three in ten.
const MELODY_NOTE: f32 = 1.0;
const MELODY_MISS: f32 = 1.25;
/// A note of a lead sheet counts for this much more if there is no accompaniment at all.
const BARE_NOTE: f32 = 1.0;
/// The melody is no evidence if more than this share of all presses are slips.
const MOST_SLIPS: f32 = 0.3;
/// A run belongs with those before it if it is within so many bars of them.
const NEARBY_BARS: u32 = 4;

/// Runs that are judged together: work on one region of one song.
struct Episode {
    runs: Vec<Run>,
    bars: RangeInclusive<u32>,
}

/// The runs that can be believed.
pub fn convincing(repertoire: &Repertoire, observed: &Observations, runs: Vec<Run>) -> Vec<Run> {
    let episodes = episodes(repertoire, observed, runs);
    let strengths: Vec<f32> = episodes
        .iter()
        .map(|episode| {
            let reference = repertoire.reference(episode.runs[0].song, observed);
            let needed = episode.needed(repertoire, reference, observed);
            if reference.is_lead_sheet() {
                return episode.melody_evidence(reference, observed) / needed;
            }
            let mut evidence = episode.evidence(reference, observed);
            if evidence < needed {
                evidence = evidence.max(episode.melody_evidence(reference, observed));
            }
            evidence / needed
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

fn episodes(repertoire: &Repertoire, observed: &Observations, runs: Vec<Run>) -> Vec<Episode> {
    let mut episodes: Vec<Episode> = Vec::new();
    for run in runs {
        let reference = repertoire.reference(run.song, observed);
        let (low, high) = run
            .matches()
            .map(|(_, note)| reference.written_bar(note))
            .fold((u32::MAX, 0), |(low, high), bar| (low.min(bar), high.max(bar)));
        let continues = |episode: &&mut Episode| {
            let last = &episode.runs[episode.runs.len() - 1];
            let flows_on =
                last.notes().end == run.first && observed.presses[run.first].pause < STOP;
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
    /// Log-likelihood in favour of this song, scaled down as wrong notes and jumps increase.
    fn evidence(&self, reference: &Reference, observed: &Observations) -> f32 {
        let matches = self.runs.iter().flat_map(Run::matches);
        let gained: f32 = matches.map(|(at, _)| observed.presses[at].gain()).sum();
        let jumpiness = self.leaps(reference, observed).map(|(_, cost)| cost).sum::<f32>() / gained;
        let fit = 1.0 - self.wrong_share(reference) / MOST_WRONG - jumpiness;
        (self.keys_explained(reference, observed) + self.rhythm_explained(reference, observed))
            * fit.max(LEAST_FIT)
    }

    /// Log-likelihood that this is the song's melody, badly played, and not another one. It rescues a
    /// long stumbling take, whose wrong notes and restarts scale `evidence` down to nothing.
    ///
    /// Each note of the melody counts once, however often it is tried, so going back gains nothing.
    fn melody_evidence(&self, reference: &Reference, observed: &Observations) -> f32 {
        let verdicts = || self.runs.iter().flat_map(|run| &run.verdicts);
        let slips = verdicts().filter(|&&verdict| verdict == Verdict::Slip).count();
        if slips as f32 > MOST_SLIPS * verdicts().count() as f32 {
            return 0.0;
        }
        let is_melody = |note: &u32| {
            let note = &reference.notes[*note as usize];
            note.hand == Hand::Right && !note.grace
        };
        // The less accompaniment there is to choose from, the less likely is a match by chance.
        let most_worth = if reference.is_lead_sheet() {
            let matches = verdicts().filter_map(|verdict| verdict.matched()).filter(is_melody);
            MELODY_NOTE + BARE_NOTE * matches.count() as f32 / verdicts().count() as f32
        } else {
            MELODY_NOTE
        };
        // For each melody note that was due: how often, how often it was played, and its worth.
        let mut notes = BTreeMap::<u32, (f32, f32, f32)>::new();
        for run in self.runs.iter().filter(|run| run.hands.includes(Hand::Right)) {
            let matched = || run.matches().map(|(_, note)| note);
            let span = matched().min().unwrap_or(0)..=matched().max().unwrap_or(0);
            span.filter(is_melody).for_each(|note| notes.entry(note).or_default().0 += 1.0);
            for (press, note) in run.matches().filter(|(_, note)| is_melody(note)) {
                let press = &observed.presses[press];
                let worth =
                    press.surprise.min(most_worth) * if press.in_scale { SCALE_WORTH } else { 1.0 };
                let (_, played, best) = notes.entry(note).or_default();
                (*played, *best) = (*played + 1.0, best.max(worth));
            }
        }
        let weigh = |&(due, played, worth): &(f32, f32, f32)| {
            (played * worth - (due - played) * MELODY_MISS) / due
        };
        let unusual_leaps = self.leaps(reference, observed).filter(|&(is_usual, _)| !is_usual);
        notes.values().map(weigh).sum::<f32>() - unusual_leaps.map(|(_, cost)| cost).sum::<f32>()
    }

    /// The total surprise of the matched notes. Each pair of consecutive keys counts once, because
    /// repeating a chance resemblance does not make it less likely to be chance.
    fn keys_explained(&self, reference: &Reference, observed: &Observations) -> f32 {
        let mut steps = HashMap::new();
        let mut explained = 0.0;
        for run in &self.runs {
            let line = reference.line(run.hands);
            for (press, note) in run.matches() {
                let press = &observed.presses[press];
                let at = line.partition_point(|step| step.note < note);
                let step = (at.checked_sub(1).map(|before| line[before].key), press.key);
                let worth = press.surprise * if press.in_scale { SCALE_WORTH } else { 1.0 };
                let counted = steps.entry(step).or_insert(0.0_f32);
                explained += (worth - *counted).max(0.0);
                *counted = counted.max(worth);
            }
        }
        explained
    }

    /// The evidence from changes of note length that were played as written. Each kind counts once.
    fn rhythm_explained(&self, reference: &Reference, observed: &Observations) -> f32 {
        let mut changes = HashSet::new();
        for run in self.runs.iter().filter(|_| observed.timed) {
            let matches = run.verdicts.iter().map(|verdict| verdict.matched());
            for three in anchors(reference, &observed.presses[run.notes()], matches).windows(3) {
                let [(before, took), (after, takes)] =
                    [0, 1].map(|at| three[at].to(&three[at + 1]));
                let (written, played) = ((after / before).log2(), (takes / took).log2());
                if written.abs() > CLEAR_CHANGE && (written - played).abs() < AS_WRITTEN {
                    changes.insert((
                        reference.notes[three[1].note as usize].key,
                        written.round() as i8,
                    ));
                }
            }
        }
        RHYTHM_WORTH * changes.len() as f32
    }

    /// Slips and missed notes as a share of the melody. Many songs have the same accompaniment, so
    /// where both hands play, a correct left hand counts for little.
    fn wrong_share(&self, reference: &Reference) -> f32 {
        let (mut slips, mut matched, mut due) = (0, [0_usize; 2], [0_usize; 2]);
        for run in &self.runs {
            slips += run.verdicts.iter().filter(|&&verdict| verdict == Verdict::Slip).count();
            let (mut low, mut high) = (u32::MAX, 0);
            for (_, note) in run.matches() {
                matched[reference.notes[note as usize].hand.index()] += 1;
                (low, high) = (low.min(note), high.max(note));
            }
            let passed = reference.notes[low as usize..=high as usize].iter();
            for note in passed.filter(|note| run.hands.includes(note.hand) && !note.grace) {
                due[note.hand.index()] += 1;
            }
        }
        let tune = if matched[Hand::Right.index()] > 0 { Hand::Right } else { Hand::Left }.index();
        let missed = due[tune].saturating_sub(matched[tune]);
        let right = matched[tune].max(matched[Hand::Left.index()] / ACCOMPANYING_NOTES);
        (slips + missed) as f32 / (slips + missed + right + BENEFIT_OF_DOUBT) as f32
    }

    fn needed(
        &self,
        repertoire: &Repertoire,
        reference: &Reference,
        observed: &Observations,
    ) -> f32 {
        let positions = repertoire.songs.len() as f32 * reference.notes.len() as f32;
        let pause = |at: usize| observed.presses.get(at).map_or(1.0, |press| press.pause);
        let ends = [self.runs[0].first, self.runs[self.runs.len() - 1].notes().end];
        let ragged: f32 = ends.into_iter().map(|at| (1.0 - pause(at) / STOP).max(0.0)).sum();
        let opens = self.runs[0]
            .matches()
            .next()
            .is_some_and(|(_, note)| reference.chord_of(note).start == 0);
        positions.ln() + self.runs[0].song.key_cost() + MARGIN + RAGGED_END * ragged
            - if opens { FROM_THE_TOP } else { 0.0 }
    }

    /// For each jump between runs, whether it is a usual one, and its cost. Real players stop
    /// before they go back. Many jumps without a pause mean that the search is assembling some
    /// other tune from scraps of this one.
    fn leaps(
        &self,
        reference: &Reference,
        observed: &Observations,
    ) -> impl Iterator<Item = (bool, f32)> {
        let bar =
            |found: Option<(usize, u32)>| found.map_or(0, |(_, note)| reference.written_bar(note));
        let opening = bar(self.runs[0].matches().next());
        let cost = move |pair: &[Run]| {
            let (left, reached) =
                (bar(pair[0].matches().next_back()), bar(pair[1].matches().next()));
            let flow = 1.0 - observed.presses[pair[1].first].pause;
            let usual = left.abs_diff(reached) <= 1 || reached == opening;
            (usual, if usual { flow * STUMBLE } else { (flow + 0.25) * LEAP })
        };
        self.runs.windows(2).map(cost)
    }
}
