//! Folds a rough sitting into one pass.
//!
//! The sitting is copied to a draft from stop to stop. After each stop, what comes next is followed
//! through the draft so far. Playing that only goes over known ground is left out. If it gets past the
//! end of the draft, it was a restart, and the draft goes on from there. If it turns off earlier into
//! something new, it was the music itself that came back, and it is copied again.
//!
//! A repeat that is played without a stop is thus written out, unless `loops` takes it for a drill.
//! A long `sitting` is folded part by part, and only the parts that are needed are joined.

use std::ops::Range;

use super::discover::between_silences;
use super::hearing::Hearing;
use super::loops::without_loops;
use super::seams::{LONGEST_REST, PLAIN_STOP, append};
use super::sitting::needed_parts;
use crate::analysis::follow::{Guide, Pass, pauses};
use crate::model::{Hands, Note};

/// From this value of `pauses`, the player may have gone back.
const STOP: f32 = 0.15;
/// Up to this many unknown presses between passes are a fumble, and no new music.
const FUMBLE: usize = 10;
/// A pass that comes within this many notes of an end of the draft has reached it. The last of them
/// are often the slips that made the player stop.
const NEAR_END: usize = 6;
/// A player who stumbles goes back by up to this many notes. Any other jump without a stop must lead
/// to half as many, and match this share of its presses.
const STUMBLE: usize = 32;
const SURE_FIT: f32 = 0.88;
/// The presses that are followed at first after a stop. The number doubles while all are known.
const LOOK_AHEAD: usize = 128;
/// The share of a passage for one hand that must be found among the playing of both.
const PRACTISED_APART: f32 = 0.8;

pub fn fold(sitting: &[Note]) -> Vec<Note> {
    let notes = without_hands_apart(sitting);
    let fold = |notes: &[Note]| folded_onto(Vec::new(), &without_loops(notes));
    let fold_part = |part: &[Note]| {
        let folded = fold(part);
        // Drills hide their best go among the others, so there every plain stop begins a part.
        match Hearing::of(&Guide::new(&folded), part).is_rough() {
            true => {
                joined(phrases(part, PLAIN_STOP).into_iter().map(|it| fold(&part[it])).collect())
            }
            false => folded,
        }
    };
    joined(between_silences(&notes).into_iter().map(|it| fold_part(&notes[it])).collect())
}

/// The playing between the stops that have at least this value of `pauses`.
fn phrases(notes: &[Note], stop: f32) -> Vec<Range<usize>> {
    let pauses = pauses(notes);
    let stops = (0..=notes.len()).filter(|&at| pauses.get(at).is_none_or(|&it| it >= stop));
    Vec::from_iter(stops).windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn joined(parts: Vec<Vec<Note>>) -> Vec<Note> {
    let parts = needed_parts(parts);
    let draft = parts.into_iter().reduce(|draft, part| folded_onto(draft, &part));
    // Goes that had stops and fumbles between them may now lie side by side.
    without_loops(&draft.unwrap_or_default())
}

/// The draft with what a take plays on past its end or leads into its start with, if there is any.
pub fn extended(draft: &[Note], take: &Hearing) -> Option<Vec<Note>> {
    let Hearing { notes, passes, .. } = take;
    let mut longer = draft.to_vec();
    let unknown_before = |at: usize| take.unknown_before(at);
    let goes_on = |&at: &usize| {
        passes[at].span().end + NEAR_END >= draft.len() && unknown_before(at + 1).len() > FUMBLE
    };
    if let Some(at) = (0..passes.len()).find(goes_on) {
        // In practice, what follows the page is more drilling of what is known.
        let end = if take.is_rough() { unknown_before(at + 1).end } else { notes.len() };
        longer = folded_onto(longer, &notes[passes[at].presses().start..end]);
    }
    let leads_in =
        |&at: &usize| passes[at].span().start <= NEAR_END && unknown_before(at).len() > FUMBLE;
    if let Some(at) = (0..passes.len()).find(leads_in) {
        let (before, first) = (unknown_before(at), passes[at].span().start);
        let mut opening = fold(&notes[before.clone()]);
        append(
            &mut opening,
            &longer[first..],
            notes[before.end].onset - notes[before.end - 1].onset,
        );
        longer = opening;
    }
    (longer.len() > draft.len()).then_some(longer)
}

fn folded_onto(mut draft: Vec<Note>, notes: &[Note]) -> Vec<Note> {
    let pauses = pauses(notes);
    let is_stop = |at: usize| pauses.get(at).is_none_or(|&pause| pause >= STOP);
    let mut at = 0;
    while at < notes.len() {
        let known = known_from(&draft, notes, at, is_stop);
        let new = known.last().map_or(at, |pass| pass.presses().end);
        if !known.is_empty() && notes.len() - new <= NEAR_END {
            break;
        }
        let length = draft.len();
        let reaches_end = |pass: &Pass| pass.span().end + NEAR_END >= length;
        let from = match &known[..] {
            [] => at,
            [.., last] if reaches_end(last) => {
                draft.truncate(last.span().end);
                new
            }
            [.., before, _] if is_stop(new) && !reaches_end(before) => new,
            [.., last] => {
                let start = last.presses().start;
                (at..=start).rev().take(FUMBLE).find(|&at| is_stop(at)).unwrap_or(start)
            }
        };
        at = (new + 1..notes.len()).find(|&at| is_stop(at)).unwrap_or(notes.len());
        let before = &notes[from.saturating_sub(1)];
        let gap = match draft.last() {
            Some(last) if from == 0 => last.release + LONGEST_REST - last.onset,
            _ => notes[from].onset.min(before.release + LONGEST_REST) - before.onset,
        };
        append(&mut draft, &notes[from..at], gap);
    }
    draft
}

/// The passes through the draft that follow one another from this press on.
fn known_from(
    draft: &[Note],
    notes: &[Note],
    from: usize,
    is_stop: impl Fn(usize) -> bool,
) -> Vec<Pass> {
    let (guide, mut length) = (Guide::new(draft), LOOK_AHEAD);
    loop {
        let ahead = &notes[from..notes.len().min(from + length)];
        let (mut known, mut end) = (Vec::<Pass>::new(), from);
        for mut pass in guide.passes(ahead) {
            pass.matches.iter_mut().for_each(|(press, _)| *press += from);
            let start = pass.presses().start;
            let follows = match known.last() {
                // More than a slip or two before the first pass would be the next bar of the piece.
                None => start <= end + NEAR_END / 2,
                Some(_) if start > end + FUMBLE => false,
                Some(last) => (end..=start).any(&is_stop) || is_sure_in_flow(last, &pass),
            };
            if !follows {
                break;
            }
            end = pass.presses().end;
            known.push(pass);
        }
        if ahead.len() < length || end + LOOK_AHEAD / 2 < from + length {
            return known;
        }
        length *= 2;
    }
}

/// Whether a jump without a stop is real. Much new music can be pieced together from like bars.
fn is_sure_in_flow(last: &Pass, next: &Pass) -> bool {
    let back = last.span().end.checked_sub(next.span().start);
    let is_stumble =
        back.is_some_and(|back| back <= STUMBLE) && next.matches.len() == next.presses().len();
    is_stumble || next.matches.len() >= STUMBLE / 2 && next.fit() >= SURE_FIT
}

/// Leaves out what one hand practised alone, if both played it too.
fn without_hands_apart(notes: &[Note]) -> Vec<Note> {
    let all = phrases(notes, STOP);
    let phrases = || all.iter().cloned();
    let is_apart = |phrase: &Range<usize>| {
        notes[phrase.clone()].iter().all(|note| note.hand == notes[phrase.start].hand)
    };
    let notes_of = |phrase: Range<usize>| &notes[phrase];
    let together: Vec<Note> =
        phrases().filter(|it| !is_apart(it)).flat_map(notes_of).copied().collect();
    let guide = Guide::new(&together);
    let is_practice = |phrase: &Range<usize>| {
        let passes = guide.passes(notes_of(phrase.clone()));
        let alone = passes.iter().filter(|pass| pass.hands != Hands::Both);
        alone.map(|pass| pass.matches.len()).sum::<usize>() as f32
            >= PRACTISED_APART * phrase.len() as f32
    };
    phrases().filter(|it| !(is_apart(it) && is_practice(it))).flat_map(notes_of).copied().collect()
}
