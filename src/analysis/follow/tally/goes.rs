//! Joins attempts at bars into goes, and tells drilling from playing in context.
//!
//! A *leg* runs straight through the score. A *go* is a leg together with those that carry on after
//! its stumbles, or after a detour through bars that are much like those that were due.
//!
//! A bar is played in context when the player comes to it in the course of a phrase. It
//! is drilled when they pick it out with a bar or two around it, or come straight back to it.

use std::collections::HashSet;
use std::ops::Range;

use super::super::observations::seconds_between;
use super::super::timing::LONGEST_STOP;
use super::Attempt;
use crate::model::{Micros, Turn};

/// A go carries on from up to this many bars before or after the place where it broke off.
const RESUMES_WITHIN: u32 = 3;
/// It may take this many tries to get past that place. More are practice of the place itself.
const MOST_TRIES: usize = 3;
/// It takes this many bars to give any of them a context.
const PHRASE: usize = 4;
/// A bar that was among this many latest attempts is fresh in the fingers.
const JUST_PLAYED: usize = 8;

struct Leg {
    attempts: Range<usize>,
    /// Whether the playing went back to an earlier bar afterwards, so that this leg gained no ground.
    is_detour: bool,
}

/// Gives each attempt its `Turn`. The attempts are of one song, which has `bar_count` bars.
pub(super) fn mark(attempts: &mut [Attempt], bar_count: u32) {
    let mut legs = legs(attempts);
    let mut rest = &mut legs[..];
    while !rest.is_empty() {
        let taken = legs_of_go(attempts, rest);
        let (go, later) = rest.split_at_mut(taken);
        mark_go(attempts, go, bar_count as usize);
        rest = later;
    }
}

fn is_break_before(attempts: &[Attempt], at: usize) -> bool {
    seconds_between(attempts[at - 1].onsets.end, attempts[at].onsets.start) > LONGEST_STOP
}

fn legs(attempts: &[Attempt]) -> Vec<Leg> {
    let mut legs = Vec::<Leg>::new();
    for (at, attempt) in attempts.iter().enumerate() {
        match legs.last_mut().filter(|_| attempt.follows_on && !is_break_before(attempts, at)) {
            Some(leg) => leg.attempts.end = at + 1,
            None => legs.push(Leg { attempts: at..at + 1, is_detour: false }),
        }
    }
    legs
}

/// How many of these legs, from the first, are one go. Marks those of them that are detours.
fn legs_of_go(attempts: &[Attempt], legs: &mut [Leg]) -> usize {
    let mut taken = 1;
    while let Some(detours) = resumption(attempts, &legs[taken - 1], &legs[taken..]) {
        legs[taken..][..detours].iter_mut().for_each(|leg| leg.is_detour = true);
        taken += detours + 1;
    }
    taken
}

/// Which of the later legs, if any, takes a go past the place where one leg left it.
fn resumption(attempts: &[Attempt], left: &Leg, later: &[Leg]) -> Option<usize> {
    let reached = attempts[left.attempts.end - 1].tally.bar;
    let mut furthest_start = reached + RESUMES_WITHIN;
    for (at, leg) in later.iter().take(MOST_TRIES).enumerate() {
        let own = &attempts[leg.attempts.clone()];
        let start = own[0].tally.bar;
        let is_near = start.abs_diff(reached) <= RESUMES_WITHIN;
        if is_break_before(attempts, leg.attempts.start) || !is_near && !own[0].is_in_flow {
            return None;
        }
        let is_new_start = start == 0 && !is_near;
        if start <= furthest_start && !is_new_start && own.iter().any(|it| it.tally.bar > reached) {
            return Some(at);
        }
        furthest_start += own.len() as u32;
    }
    None
}

fn mark_go(attempts: &mut [Attempt], legs: &[Leg], bar_count: usize) {
    let bars_of = |attempts: &[Attempt], span: Range<usize>| {
        Vec::from_iter(attempts[span].iter().map(|attempt| attempt.tally.bar))
    };
    let whole = legs[0].attempts.start..legs[legs.len() - 1].attempts.end;
    // The opening bars have no way in, so there the bars that follow give the context.
    let mut phrase = HashSet::new();
    if attempts[whole.start].tally.bar == 0 {
        phrase.extend(bars_of(attempts, whole.clone()));
    }
    let mut played = HashSet::new();
    for Leg { attempts: leg, is_detour } in legs {
        phrase.extend(bars_of(attempts, leg.clone()));
        let is_fragment = phrase.len() < PHRASE.min(bar_count);
        let is_fresh_start =
            attempts[leg.start].tally.bar == 0 && leg.len() >= JUST_PLAYED.min(bar_count);
        for at in leg.clone() {
            let Attempt { onsets, tally, .. } = &attempts[at];
            let mut just_played = attempts
                [at.saturating_sub(JUST_PLAYED).min(leg.start)..leg.start]
                .iter()
                .map(|earlier| &earlier.tally);
            // An attempt that broke off early and the one that completes it are the same try.
            let is_retry = just_played.any(|earlier| {
                (earlier.bar, earlier.hands) == (tally.bar, tally.hands)
                    && earlier.plays >= tally.plays
            });
            let next = attempts.get(at + 1).filter(|_| !is_break_before(attempts, at + 1));
            let end = next.map_or(onsets.end, |next| next.onsets.start);
            let in_millis = |time: i64| Micros::from_millis(time.max(0) / 1000);
            let turn = Turn {
                start: in_millis(onsets.start.0),
                length: in_millis(end.0.saturating_sub(onsets.start.0)),
                opens_go: at == whole.start,
                is_drill: is_fragment || is_retry && !is_fresh_start,
                is_repeat: *is_detour || tally.plays > 0 && !played.insert(tally.bar),
            };
            attempts[at].tally.turn = Some(turn);
        }
    }
}
