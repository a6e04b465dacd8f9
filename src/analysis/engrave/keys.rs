//! The key of each bar, and the key signatures, which change far more seldom.

use super::SheetNote;
use super::bars::Bars;
use super::viterbi::{cheapest, least};
use crate::model::Tonality;

/// How common each semitone above the tonic is in a key, in rough percentages.
const MAJOR: [f32; 12] = [19.0, 0.7, 13.0, 0.8, 15.0, 10.0, 1.5, 19.0, 0.9, 9.5, 1.0, 9.6];
const MINOR: [f32; 12] = [19.0, 1.2, 11.5, 14.0, 1.0, 10.5, 1.4, 19.0, 8.5, 2.2, 4.5, 7.2];
/// Costs are in natural logarithms of probability. A bar counts as at most this many notes.
const NOTES_IN_A_BAR: f32 = 10.0;
const MODULATION: f32 = 4.0;
const MODULATION_PER_FIFTH: f32 = 0.7;
/// Pieces tend to start and end over their tonic.
const TONIC_IN_BASS: f32 = 2.0;
/// Where the notes leave it open, fewer sharps or flats are likelier.
const PER_ACCIDENTAL: f32 = 0.25;
/// The cost of a bar, indexed by the fifths between its key and the signature.
const MISFIT: [f32; 7] = [0.0, 0.15, 0.4, 0.9, 1.0, 1.0, 1.0];
/// A bar costs this much more under any signature but the home key's, and so does each change. A
/// passage then needs some thirty bars in a far key to get a signature of its own.
const AWAY_FROM_HOME: f32 = 0.25;
const NEW_SIGNATURE: f32 = 11.0;
/// In the vote for the home key, the first and the last bar each get this share of extra votes.
const OUTER_BAR: f32 = 0.25;

/// The key and the key signature of every bar.
pub struct Keys {
    /// A key that has two names, such as F sharp and G flat, takes the one nearer to the signature.
    pub local: Vec<Tonality>,
    pub signatures: Vec<Tonality>,
}

/// States 0 to 11 are the major keys by their sharps around the circle; the relative minors follow.
fn tonic(state: usize) -> usize {
    (state * 7 + if state < 12 { 0 } else { 9 }) % 12
}

/// The steps from one key to another around the circle of fifths, -6 to 5.
fn fifths_between(from: usize, to: usize) -> i8 {
    ((to % 12 + 18 - from % 12) % 12) as i8 - 6
}

fn distance(from: usize, to: usize) -> u8 {
    fifths_between(from, to).unsigned_abs()
}

pub fn find(presses: &[SheetNote], bars: &Bars) -> Keys {
    let states = local_keys(presses, bars);
    let home = home_key(&states);
    let costs = states.iter().map(|&state| {
        std::array::from_fn(|signature| {
            MISFIT[usize::from(distance(signature, state))]
                + AWAY_FROM_HOME * f32::from(signature != home % 12)
        })
    });
    let circle = cheapest::<12>(costs, |_, _, _| NEW_SIGNATURE);
    let mut keys = Keys { local: Vec::new(), signatures: Vec::new() };
    for section in circle.chunk_by(|a, b| a == b) {
        let (place, states) = (section[0], &states[keys.local.len()..][..section.len()]);
        let bars_in = |key: usize| states.iter().filter(|&&state| state == key).count();
        let minor =
            if place == home % 12 { home >= 12 } else { bars_in(place + 12) > bars_in(place) };
        let before = keys.signatures.last().map(|signature| signature.fifths);
        let fifths = match fifths_between(0, place) {
            // Six flats are more usual than six sharps, unless the music comes from the sharp side.
            -6 if before.is_some_and(|before| before > 0) => 6,
            fifths => fifths,
        };
        keys.signatures.extend(section.iter().map(|_| Tonality { fifths, minor }));
        keys.local.extend(states.iter().map(|&state| {
            let near = fifths + fifths_between(place, state);
            let plain = if near.abs() > 7 { near - 12 * near.signum() } else { near };
            Tonality { fifths: plain, minor: state >= 12 }
        }));
    }
    keys
}

fn home_key(states: &[usize]) -> usize {
    let mut votes = [0.0f32; 24];
    states.iter().for_each(|&state| votes[state] += 1.0);
    for &state in states.first().into_iter().chain(states.last()) {
        votes[state] += OUTER_BAR * states.len() as f32;
    }
    // A piece in a minor key often ends in the major.
    let parallel = |state: usize| if state < 12 { 0.0 } else { votes[(state + 3) % 12] };
    least((0..24).map(|state| -votes[state] - parallel(state).min(votes[state]) / 2.0)).0
}

fn local_keys(presses: &[SheetNote], bars: &Bars) -> Vec<usize> {
    let surprise = [MAJOR, MINOR].map(|profile| profile.map(|percent| -(percent / 100.0).ln()));
    let class = |press: &SheetNote| press.key.index() % 12;
    let last_chord = presses.chunk_by(|a, b| a.start == b.start).next_back();
    let basses = [presses.first(), last_chord.and_then(<[SheetNote]>::first)];
    let costs = bars.iter().enumerate().map(|(at, bar)| {
        let mut counts = [0.0f32; 12];
        bar.starting(presses).iter().for_each(|press| counts[class(press)] += 1.0);
        // A much repeated note says little more about the key than one that is struck once.
        let counts = counts.map(f32::sqrt);
        let scale = (NOTES_IN_A_BAR / counts.iter().sum::<f32>()).min(1.0);
        let basses =
            basses.iter().flatten().filter(|bass| (bar.start..bar.end).contains(&bass.start));
        let mut costs: [f32; 24] = std::array::from_fn(|state| {
            let notes =
                (0..12).map(|step| counts[(tonic(state) + step) % 12] * surprise[state / 12][step]);
            let tonics = basses.clone().filter(|bass| class(bass) == tonic(state)).count();
            let accidentals = if at == 0 { distance(0, state) } else { 0 };
            scale * notes.sum::<f32>() + PER_ACCIDENTAL * f32::from(accidentals)
                - TONIC_IN_BASS * tonics as f32
        });
        let (_, floor) = least(costs.into_iter());
        costs.iter_mut().for_each(|cost| *cost -= floor);
        costs
    });
    cheapest(costs, |_, from, to| MODULATION + MODULATION_PER_FIFTH * f32::from(distance(from, to)))
}
