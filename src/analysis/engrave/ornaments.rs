//! Finds the trills and grace notes among one hand's notes.
//!
//! On a grid they are clusters or runs of tiny values. They are told from other notes by how they were
//! played: very quickly, and outside the rhythm.

use super::bars::Bars;
use super::{Role, SheetNote};
use crate::model::{Micros, Quarters};

/// No two notes of an ornament lie further apart.
const SLOWEST: Micros = Micros::from_millis(150);
/// A trill has at least this many notes, which are quicker than sixteenths on average.
const SHORTEST_TRILL: usize = 5;
const SIXTEENTH: Quarters = Quarters::ratio(1, 4);
/// How many notes of the hand's other voices may come between two notes of a trill.
const BETWEEN: usize = 4;
/// A grace note comes at least this long before the next note, and is let go this soon after it.
const QUICKEST_GRACE: Micros = Micros::from_millis(25);
const GRACE_OVERLAP: Micros = Micros::from_millis(70);
const MOST_GRACES: usize = 4;

/// `notes` are in the order in which they were played.
pub fn find(notes: &mut Vec<SheetNote>, bars: &Bars) {
    find_trills(notes, bars);
    let mut at = 0;
    while at < notes.len() {
        let leads_on = |pair: &&[SheetNote]| is_grace_of(&pair[0], &pair[1]);
        let graces = notes[at..].windows(2).take_while(leads_on).count();
        if (1..=MOST_GRACES).contains(&graces) {
            attach(&mut notes[at..=at + graces]);
        }
        at += graces + 1;
    }
}

/// Replaces each trill by its lower note.
fn find_trills(notes: &mut Vec<SheetNote>, bars: &Bars) {
    let mut is_absorbed = vec![false; notes.len()];
    // The notes of an alternation that was not a trill are not tried again.
    let mut is_tried = is_absorbed.clone();
    for first in 0..notes.len() {
        if is_tried[first] {
            continue;
        }
        let mut run = alternation(notes, first);
        if run.len() < SHORTEST_TRILL {
            continue;
        }
        run.iter().for_each(|&at| is_tried[at] = true);
        // A last note that is held, or that starts a new pulse, is where the trill resolves.
        let last = notes[run[run.len() - 1]];
        let resolves = last.start > notes[first].start
            && (last.release - last.onset > SLOWEST + SLOWEST
                || bars.pulse_at(last.start).start == last.start);
        let end = if resolves { last.start } else { last.end };
        run.truncate(run.len() - usize::from(resolves));
        let is_measured = run.iter().all(|&at| !notes[at].is_loose)
            && (last.start - notes[first].start).0
                >= SIXTEENTH.0 * (run.len() + usize::from(resolves) - 1) as i64;
        if !is_measured && end > notes[first].start {
            let lower =
                if notes[run[1]].key < notes[first].key { notes[run[1]] } else { notes[first] };
            let SheetNote { start, onset, .. } = notes[first];
            let release = last.onset;
            notes[first] = SheetNote {
                start,
                end,
                onset,
                release,
                role: Role::Trill,
                is_loose: false,
                ..lower
            };
            run[1..].iter().for_each(|&at| is_absorbed[at] = true);
        }
    }
    let mut absorbed = is_absorbed.into_iter();
    notes.retain(|_| absorbed.next() == Some(false));
}

/// The indices of the notes that quickly alternate between the key at `first` and a neighbour.
fn alternation(notes: &[SheetNote], first: usize) -> Vec<usize> {
    let mut run = vec![first];
    loop {
        let last = run[run.len() - 1];
        let continues = |&at: &usize| match run.len().checked_sub(2) {
            Some(before) => notes[at].key == notes[run[before]].key,
            None => matches!(notes[at].key.number().abs_diff(notes[last].key.number()), 1 | 2),
        };
        let soon = (last + 1..notes.len()).take(BETWEEN + 1);
        match soon.take_while(|&at| notes[at].onset - notes[last].onset <= SLOWEST).find(continues)
        {
            Some(next) => run.push(next),
            None => return run,
        }
    }
}

/// Whether a note is flicked on the way to the next. A spread chord differs, in that it is held.
fn is_grace_of(note: &SheetNote, next: &SheetNote) -> bool {
    (QUICKEST_GRACE..=SLOWEST).contains(&(next.onset - note.onset))
        && note.release - next.onset <= GRACE_OVERLAP
        && (note.is_loose || next.is_loose || note.start == next.start)
        && note.role == Role::Plain
}

/// Makes all but the last note grace notes of it, if it is clearly longer than they are. It takes the
/// start of whichever of them has a place in the rhythm.
fn attach(group: &mut [SheetNote]) {
    let mut placed = group.iter().filter(|note| !note.is_loose).map(|note| note.start);
    let start = placed.next();
    let is_one_place = placed.all(|other| Some(other) == start);
    let Some((main, graces)) = group.split_last_mut() else { return };
    let lead = main.onset - graces[graces.len() - 1].onset;
    if is_one_place && main.release - main.onset >= (lead + lead).min(SLOWEST) + GRACE_OVERLAP {
        main.start = start.unwrap_or(main.start).min(main.start);
        for grace in graces {
            (grace.start, grace.role) = (main.start, Role::GraceOf(main.key));
        }
    }
}
