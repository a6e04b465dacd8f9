//! The beam search for the likeliest reading of a performance: runs through scores, with jumps
//! between them and stretches of nothing known.
//!
//! Cursors are put down only where a gram of the playing is found, or just behind the best one.
//! Scores are log odds against playing nothing known, in nats.

use super::chart::{Chart, Part, Place};
use super::cursor::{Cursor, keep_better};
use super::grams::{self, Gram};
use super::playing::{Playing, STOP};
use super::shortlist::Shortlist;
use super::trail::{MarkId, Run, Trail};
use super::{Repertoire, Slot, lead_in};

/// A cost in full flow and after a clear pause.
#[derive(Clone, Copy)]
struct Cost(f32, f32);

impl Cost {
    fn after(self, pause: f32) -> f32 {
        self.0 + (self.1 - self.0) * pause
    }
}

/// Beginning a song.
const ENTER: Cost = Cost(20.0, 10.0);
/// Coming back to the song last played, or beginning one that is known to be played.
const RETURN: Cost = Cost(10.0, 6.0);
const LEAVE: Cost = Cost(10.0, 1.0);
/// Going to another place in the song, before the cost of the distance.
const JUMP: Cost = Cost(7.0, 3.0);
/// Players like to start at the start of a bar, and best of all at the start of the song.
const MID_BAR: f32 = 0.7;
const FROM_THE_TOP: f32 = 1.5;
const OTHER_HANDS: f32 = 1.0;
/// Of two passes through a repeat, the one that lies ahead is preferred.
const BACKWARDS: f32 = 0.3;

/// Cursors are dropped this far behind the best of all, and the best of their song.
const BEAM: f32 = 34.0;
const SONG_BEAM: f32 = 15.0;
const MOST_CURSORS: usize = 48;
/// The most places tried for one gram in one song.
const MOST_PLACES: usize = 48;
/// After a stop, grams this many notes on also count, in case the first holds a slip.
const LOOK_AHEAD: usize = 12;
/// A player who stumbles goes back at most this many notes without a gram to show where.
const STUMBLE: usize = 16;

/// The songs to look for.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Shortlisted(&'a [Shortlist]),
    Given(Slot),
}

pub fn runs(repertoire: &Repertoire, playing: &Playing, scope: Scope) -> Vec<Run> {
    let (shortlists, given) = match scope {
        Scope::Shortlisted(shortlists) => (shortlists, None),
        Scope::Given(song) => (&[Shortlist { from: 0, songs: vec![song] }][..], Some(song)),
    };
    let mut search = Search {
        repertoire,
        playing,
        cursors: Vec::new(),
        offers: Vec::new(),
        unknown: Unknown { score: 0.0, mark: None, last_song: given },
        trail: Trail::default(),
    };
    for (at, shortlist) in shortlists.iter().enumerate() {
        let end = shortlists.get(at + 1).map_or(playing.presses.len(), |next| next.from);
        for press in shortlist.from..end {
            search.leave(playing.presses[press].pause);
            search.put_down(press, &shortlist.songs);
            search.advance(press);
        }
    }
    search.leave(1.0);
    let mut runs = search.trail.runs(search.unknown.mark);
    lead_in::extend(repertoire, playing, &mut runs);
    runs
}

/// The best path that is in no song at present.
struct Unknown {
    score: f32,
    mark: Option<MarkId>,
    last_song: Option<Slot>,
}

struct Search<'a> {
    repertoire: &'a Repertoire,
    playing: &'a Playing,
    /// Best first, and then those just put down.
    cursors: Vec<Cursor>,
    /// Room for their successors.
    offers: Vec<Cursor>,
    unknown: Unknown,
    trail: Trail,
}

impl Search<'_> {
    fn leave(&mut self, pause: f32) {
        let Some(best) = self.cursors.first() else { return };
        let score = best.score - LEAVE.after(pause);
        if score > self.unknown.score {
            self.unknown = Unknown { score, mark: best.mark, last_song: Some(best.song) };
        }
    }

    /// Adds cursors at the places where the player may be starting at this press.
    fn put_down(&mut self, at: usize, shortlist: &[Slot]) {
        let best = self.cursors.first().filter(|best| best.score > self.unknown.score);
        let current = best.map(|best| best.song).or(self.unknown.last_song);
        let settled = best.is_some() && self.playing.presses[at].pause < STOP;
        // While a song is going well, only those that fit the coming notes better are rivals.
        let rivals = shortlist.iter().filter(|&&song| Some(song) != current);
        let ahead = shortlist.iter().take_while(|&&song| !settled || Some(song) != current).count();
        for song in current.into_iter().chain(rivals.take(ahead).copied()) {
            self.put_down_in(song, at, Some(song) == current);
        }
    }

    fn put_down_in(&mut self, song: Slot, at: usize, current: bool) {
        let chart = self.repertoire.chart(song);
        let presses = &self.playing.presses[at..];
        let (key, pause) = (presses[0].key, presses[0].pause);
        let from = self.cursors.iter().find(|cursor| cursor.song == song).copied();
        let returns = self.unknown.last_song == Some(song);
        let entered = self.unknown.score - if returns { RETURN } else { ENTER }.after(pause);
        let (cursors, unknown) = (&mut self.cursors, &self.unknown);
        let first_new = cursors.len();
        let mut put = |place: Place, doubt: f32| {
            let entry = (entered - start_cost(chart, place), unknown.mark);
            let jump = from.map(|from| {
                (from.score - JUMP.after(pause) - jump_cost(chart, &from, place), from.mark)
            });
            let (score, mark) = jump.filter(|jump| jump.0 >= entry.0).unwrap_or(entry);
            let same = |other: &Cursor| (other.part, other.end) == (place.part, place.step);
            if !cursors[first_new..].iter().any(same) {
                cursors.push(Cursor::before(song, place, score - doubt, mark));
            }
        };

        let stopped = pause >= STOP && (self.playing.timed || at == 0);
        for (ahead, press) in presses.iter().enumerate().take(if stopped { LOOK_AHEAD } else { 1 })
        {
            let places = press.gram.map_or(&[][..], |gram| chart.places_of(gram));
            if !stopped && from.is_some_and(|from| is_expected(places, &from)) {
                return;
            }
            for &(_, Place { part, step }) in nearest(places, from.as_ref()) {
                let start = chart.line(part)[(step as usize).saturating_sub(ahead)].chord_start;
                put(Place { part, step: start }, 0.0);
            }
        }
        if stopped {
            let played = Part::ALL.into_iter().filter(|&part| !chart.line(part).is_empty());
            played.for_each(|part| put(Place { part, step: 0 }, 0.0));
        }
        if let Some(from) = from.filter(|_| current && presses[0].opens_chord) {
            let behind = chart.line(from.part)[..from.end as usize].iter().rev().take(STUMBLE);
            for (back, step) in behind.enumerate().filter(|(_, step)| step.key == key) {
                put(Place { part: from.part, step: step.chord_start }, back as f32 * 0.02);
            }
        }
    }

    /// Moves every cursor on by a press and keeps the best.
    fn advance(&mut self, at: usize) {
        let press = &self.playing.presses[at];
        let mut best = self.unknown.score;
        let mut song_bests = SongBests::default();
        for cursor in self.cursors.drain(..) {
            let chart = self.repertoire.chart(cursor.song);
            let song_best = song_bests.of(cursor.song);
            let floor = (best - BEAM).max(*song_best - SONG_BEAM);
            cursor.take(chart, press, self.playing.timed, floor, |next| {
                *song_best = song_best.max(next.score);
                keep_better(&mut self.offers, next);
            });
            best = best.max(*song_best);
        }
        self.offers
            .retain(|next| next.score >= (best - BEAM).max(*song_bests.of(next.song) - SONG_BEAM));
        self.offers.sort_unstable_by(|a, b| {
            let place = |cursor: &Cursor| (cursor.song, cursor.part, cursor.end);
            b.score.total_cmp(&a.score).then_with(|| place(a).cmp(&place(b)))
        });
        self.offers.truncate(MOST_CURSORS);
        std::mem::swap(&mut self.cursors, &mut self.offers);

        // Scores are kept near zero, where they are precise.
        self.unknown.score -= best;
        for cursor in &mut self.cursors {
            cursor.score -= best;
            cursor.mark = Some(self.trail.push(cursor.mark_at(at)));
        }
        if self.trail.needs_sweeping() {
            let tips = self.cursors.iter_mut().map(|cursor| &mut cursor.mark);
            self.trail.sweep(tips.chain([&mut self.unknown.mark]).flatten().collect());
        }
    }
}

/// The best score so far of each of the few songs in the beam.
#[derive(Default)]
struct SongBests(Vec<(Slot, f32)>);

impl SongBests {
    fn of(&mut self, song: Slot) -> &mut f32 {
        let at = self.0.iter().position(|entry| entry.0 == song).unwrap_or_else(|| {
            self.0.push((song, f32::NEG_INFINITY));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }
}

/// Whether a gram is found right where a cursor is, so that there is no call to look elsewhere.
fn is_expected(places: &[(Gram, Place)], cursor: &Cursor) -> bool {
    let place = |step| Place { part: cursor.part, step };
    let from = place(cursor.end.saturating_sub(1));
    let next = places.get(places.partition_point(|entry| entry.1 < from));
    next.is_some_and(|entry| entry.1 <= place(cursor.end + grams::LENGTH as u32 / 2))
}

/// Of too many places, those around the cursor, or else the first.
fn nearest<'a>(places: &'a [(Gram, Place)], cursor: Option<&Cursor>) -> &'a [(Gram, Place)] {
    let Some(spare) = places.len().checked_sub(MOST_PLACES) else { return places };
    let here = cursor.map_or(0, |cursor| {
        places.partition_point(|entry| entry.1 < Place { part: cursor.part, step: cursor.end })
    });
    &places[here.saturating_sub(MOST_PLACES / 2).min(spare)..][..MOST_PLACES]
}

/// What it costs to start just here.
fn start_cost(chart: &Chart, place: Place) -> f32 {
    let line = chart.line(place.part);
    let bar = |step: u32| chart.notes[line[step as usize].note as usize].bar;
    let alone = if place.part == Part::Both { 0.0 } else { OTHER_HANDS / 2.0 };
    alone
        + match place.step.checked_sub(1) {
            None => -FROM_THE_TOP,
            Some(before) if bar(before) == bar(place.step) => MID_BAR,
            Some(_) => 0.0,
        }
}

/// What it costs to go from a cursor to a place. Distance is measured on the page, so that a
/// repeat left out or played once more is no distance at all.
fn jump_cost(chart: &Chart, from: &Cursor, to: Place) -> f32 {
    let (here, there) = (from.head(chart).note, chart.line(to.part)[to.step as usize].note);
    let (bar, target) = (chart.written_bar(here), chart.written_bar(there));
    // Going back over what was just played is commoner than skipping ahead.
    let bars = if target > bar { 2.0 * (target - bar - 1) as f32 } else { (bar - target) as f32 };
    let distance = if to.step == 0 { bars.min(8.0) } else { bars }.ln_1p();
    let hands = if to.part == from.part { 0.0 } else { OTHER_HANDS };
    distance + hands + start_cost(chart, to).max(0.0) + if there <= here { BACKWARDS } else { 0.0 }
}
