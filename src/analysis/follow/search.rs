//! The beam search for the likeliest explanation of a performance: runs through scores, jumps
//! between them, and stretches of nothing known.
//!
//! New cursors are seeded only where a played gram occurs in a score, or just behind the best
//! cursor. A cursor's score is its log odds against playing nothing known, in nats.

use super::candidate::Candidate;
use super::cursor::{Cursor, keep_better};
use super::grams::{self, Gram};
use super::observations::{Observations, STOP};
use super::reference::{Position, Reference};
use super::shortlist::Shortlist;
use super::traceback::{NodeId, Run, Traceback};
use super::{Repertoire, lead_in};
use crate::model::Hands;

/// A cost that is lower after a pause.
#[derive(Clone, Copy)]
struct Cost {
    in_flow: f32,
    after_pause: f32,
}

impl Cost {
    fn after(self, pause: f32) -> f32 {
        self.in_flow + (self.after_pause - self.in_flow) * pause
    }
}

/// Beginning a song.
const ENTER: Cost = Cost { in_flow: 20.0, after_pause: 10.0 };
/// Coming back to the song last played, or beginning one that is known to be played.
const RETURN: Cost = Cost { in_flow: 10.0, after_pause: 6.0 };
const LEAVE: Cost = Cost { in_flow: 10.0, after_pause: 1.0 };
/// Going to another place in the song, before the cost of the distance.
const JUMP: Cost = Cost { in_flow: 7.0, after_pause: 3.0 };
/// The same in a score that has slips of its own, where a like passage often fits a little better.
const RELUCTANT_JUMP: Cost = Cost { in_flow: 20.0, after_pause: 3.0 };
/// Starting within a bar costs extra, and starting at the top of the song costs less.
const MID_BAR: f32 = 0.7;
const FROM_THE_TOP: f32 = 1.5;
const OTHER_HANDS: f32 = 1.0;
/// Of two passes through a repeat, the one that lies ahead is preferred.
const BACKWARDS: f32 = 0.3;

/// A cursor is dropped if it is this far behind the best of all, or behind the best of its song.
const BEAM: f32 = 34.0;
const SONG_BEAM: f32 = 15.0;
const MOST_CURSORS: usize = 48;
/// The most positions tried for one gram in one song.
const MOST_POSITIONS: usize = 48;
/// After a stop, the grams of this many presses seed cursors, in case the first gram holds a slip.
const LOOK_AHEAD: usize = 12;
/// A player who stumbles may go back this many notes, so cursors are seeded there without a gram.
const STUMBLE: usize = 16;

/// The songs to look for.
#[derive(Clone, Copy)]
pub enum Sought<'a> {
    Shortlisted(&'a [Shortlist]),
    Given(Candidate),
    /// A song whose score is itself only a take.
    Draft(Candidate),
}

pub fn runs(repertoire: &Repertoire, observed: &Observations, sought: Sought) -> Vec<Run> {
    let (shortlists, given) = match sought {
        Sought::Shortlisted(shortlists) => (shortlists, None),
        Sought::Given(song) | Sought::Draft(song) => {
            (&[Shortlist { from: 0, songs: vec![song] }][..], Some(song))
        }
    };
    let mut search = Search {
        repertoire,
        observed,
        jump: if matches!(sought, Sought::Draft(_)) { RELUCTANT_JUMP } else { JUMP },
        cursors: Vec::new(),
        offers: Vec::new(),
        unknown: Unknown { score: 0.0, node: None, last_song: given },
        traceback: Traceback::default(),
    };
    for (at, shortlist) in shortlists.iter().enumerate() {
        let end = shortlists.get(at + 1).map_or(observed.presses.len(), |next| next.from);
        for press in shortlist.from..end {
            search.leave(observed.presses[press].pause);
            search.seed(press, &shortlist.songs);
            search.advance(press);
        }
    }
    search.leave(1.0);
    let mut runs = search.traceback.runs(search.unknown.node);
    lead_in::extend(repertoire, observed, &mut runs);
    runs
}

/// The best path that is in no song at present.
struct Unknown {
    score: f32,
    node: Option<NodeId>,
    last_song: Option<Candidate>,
}

struct Search<'a> {
    repertoire: &'a Repertoire,
    observed: &'a Observations,
    jump: Cost,
    /// Best first, followed by those just seeded.
    cursors: Vec<Cursor>,
    /// A reused buffer for the next generation of cursors.
    offers: Vec<Cursor>,
    unknown: Unknown,
    traceback: Traceback,
}

impl Search<'_> {
    fn leave(&mut self, pause: f32) {
        let Some(best) = self.cursors.first() else { return };
        let score = best.score - LEAVE.after(pause);
        if score > self.unknown.score {
            self.unknown = Unknown { score, node: best.node, last_song: Some(best.song) };
        }
    }

    /// Adds cursors at the places where the player may be starting at this press.
    fn seed(&mut self, at: usize, shortlist: &[Candidate]) {
        let best = self.cursors.first().filter(|best| best.score > self.unknown.score);
        let current = best.map(|best| best.song).or(self.unknown.last_song);
        let settled = best.is_some() && self.observed.presses[at].pause < STOP;
        // While a song is going well, only the songs ranked above it in the shortlist are tried.
        let rivals = shortlist.iter().filter(|&&song| Some(song) != current);
        let ahead = shortlist.iter().take_while(|&&song| !settled || Some(song) != current).count();
        for song in current.into_iter().chain(rivals.take(ahead).copied()) {
            self.seed_in(song, at, Some(song) == current);
        }
    }

    fn seed_in(&mut self, song: Candidate, at: usize, current: bool) {
        let reference = self.repertoire.reference(song, self.observed);
        let presses = &self.observed.presses[at..];
        let (key, pause) = (song.moved(presses[0]).key, presses[0].pause);
        let from = self.cursors.iter().find(|cursor| cursor.song == song).copied();
        let returns = self.unknown.last_song == Some(song);
        // A keyboard that is set to transpose moves one song as it did the last.
        let keeps_key = self.unknown.last_song.map(|last| last.semitones) == Some(song.semitones);
        let key_cost = song.key_cost() * if keeps_key { 0.5 } else { 1.0 };
        let cost = if returns { RETURN.after(pause) } else { ENTER.after(pause) + key_cost };
        let entered = self.unknown.score - cost;
        let jumping = self.jump.after(pause);
        let (cursors, unknown) = (&mut self.cursors, &self.unknown);
        let first_new = cursors.len();
        let mut put = |position: Position, doubt: f32| {
            let entry = (entered - start_cost(reference, position), unknown.node);
            let jump = from.map(|from| {
                (from.score - jumping - jump_cost(reference, &from, position), from.node)
            });
            let (score, node) = jump.filter(|jump| jump.0 >= entry.0).unwrap_or(entry);
            let same = |other: &Cursor| (other.hands, other.end) == (position.hands, position.step);
            if !cursors[first_new..].iter().any(same) {
                cursors.push(Cursor::before(song, position, score - doubt, node));
            }
        };

        let stopped = pause >= STOP && (self.observed.timed || at == 0);
        for (ahead, press) in presses.iter().enumerate().take(if stopped { LOOK_AHEAD } else { 1 })
        {
            let positions =
                song.moved(*press).gram.map_or(&[][..], |gram| reference.positions_of(gram));
            if !stopped && from.is_some_and(|from| is_expected(positions, &from)) {
                return;
            }
            for &(_, Position { hands, step }) in nearest(positions, from.as_ref()) {
                let start =
                    reference.line(hands)[(step as usize).saturating_sub(ahead)].chord_start;
                put(Position { hands, step: start }, 0.0);
            }
        }
        if stopped {
            let played = Hands::ALL.into_iter().filter(|&hands| !reference.line(hands).is_empty());
            played.for_each(|hands| put(Position { hands, step: 0 }, 0.0));
        }
        if let Some(from) = from.filter(|_| current && presses[0].opens_chord) {
            let behind = reference.line(from.hands)[..from.end as usize].iter().rev().take(STUMBLE);
            for (back, step) in behind.enumerate().filter(|(_, step)| step.key == key) {
                put(Position { hands: from.hands, step: step.chord_start }, back as f32 * 0.02);
            }
        }
    }

    /// Moves every cursor on by a press and keeps the best.
    fn advance(&mut self, at: usize) {
        let press = self.observed.presses[at];
        let mut best = self.unknown.score;
        let mut song_bests = SongBests::default();
        for cursor in self.cursors.drain(..) {
            let reference = self.repertoire.reference(cursor.song, self.observed);
            let song_best = song_bests.of(cursor.song);
            let floor = (best - BEAM).max(*song_best - SONG_BEAM);
            cursor.take(reference, &cursor.song.moved(press), self.observed.timed, floor, |next| {
                *song_best = song_best.max(next.score);
                keep_better(&mut self.offers, next);
            });
            best = best.max(*song_best);
        }
        self.offers
            .retain(|next| next.score >= (best - BEAM).max(*song_bests.of(next.song) - SONG_BEAM));
        self.offers.sort_unstable_by(|a, b| {
            let position = |cursor: &Cursor| (cursor.song, cursor.hands, cursor.end);
            b.score.total_cmp(&a.score).then_with(|| position(a).cmp(&position(b)))
        });
        self.offers.truncate(MOST_CURSORS);
        std::mem::swap(&mut self.cursors, &mut self.offers);

        // Scores are kept near zero, where floating-point numbers are most precise.
        self.unknown.score -= best;
        for cursor in &mut self.cursors {
            cursor.score -= best;
            cursor.node = Some(self.traceback.push(cursor.node_at(at)));
        }
        if self.traceback.needs_pruning() {
            let tips = self.cursors.iter_mut().map(|cursor| &mut cursor.node);
            self.traceback.prune(tips.chain([&mut self.unknown.node]).flatten().collect());
        }
    }
}

/// The best score so far of each of the few songs in the beam.
#[derive(Default)]
struct SongBests(Vec<(Candidate, f32)>);

impl SongBests {
    fn of(&mut self, song: Candidate) -> &mut f32 {
        let at = self.0.iter().position(|entry| entry.0 == song).unwrap_or_else(|| {
            self.0.push((song, f32::NEG_INFINITY));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }
}

/// Whether a gram occurs right where a cursor is, so that there is no need to look elsewhere.
fn is_expected(positions: &[(Gram, Position)], cursor: &Cursor) -> bool {
    let position = |step| Position { hands: cursor.hands, step };
    let from = position(cursor.end.saturating_sub(1));
    let next = positions.get(positions.partition_point(|entry| entry.1 < from));
    next.is_some_and(|entry| entry.1 <= position(cursor.end + grams::LENGTH as u32 / 2))
}

/// At most `MOST_POSITIONS` of the positions: those around the cursor, or else the first.
fn nearest<'a>(
    positions: &'a [(Gram, Position)],
    cursor: Option<&Cursor>,
) -> &'a [(Gram, Position)] {
    let Some(spare) = positions.len().checked_sub(MOST_POSITIONS) else { return positions };
    let here = cursor.map_or(0, |cursor| {
        positions
            .partition_point(|entry| entry.1 < Position { hands: cursor.hands, step: cursor.end })
    });
    &positions[here.saturating_sub(MOST_POSITIONS / 2).min(spare)..][..MOST_POSITIONS]
}

/// What it costs to start just here.
fn start_cost(reference: &Reference, position: Position) -> f32 {
    let line = reference.line(position.hands);
    let bar = |step: u32| reference.notes[line[step as usize].note as usize].bar;
    let alone = if position.hands == Hands::Both { 0.0 } else { OTHER_HANDS / 2.0 };
    alone
        + match position.step.checked_sub(1) {
            None => -FROM_THE_TOP,
            Some(before) if bar(before) == bar(position.step) => MID_BAR,
            Some(_) => 0.0,
        }
}

/// The cost of jumping from a cursor to a position. Distance is measured in written bars, so that
/// leaving out a repeat or playing it once more counts as no distance.
fn jump_cost(reference: &Reference, from: &Cursor, to: Position) -> f32 {
    let (here, there) =
        (from.head(reference).note, reference.line(to.hands)[to.step as usize].note);
    let (bar, target) = (reference.written_bar(here), reference.written_bar(there));
    // Going back over what was just played is commoner than skipping ahead.
    let bars = if target > bar { 2.0 * (target - bar - 1) as f32 } else { (bar - target) as f32 };
    let distance = if to.step == 0 { bars.min(8.0) } else { bars }.ln_1p();
    let hands = if to.hands == from.hands { 0.0 } else { OTHER_HANDS };
    distance
        + hands
        + start_cost(reference, to).max(0.0)
        + if there <= here { BACKWARDS } else { 0.0 }
}
