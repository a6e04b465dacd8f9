//! Finds swing, and writes it as straight eighths.
//!
//! Swung playing cuts nearly every divided beat into a long and a short note. Taken literally that is
//! a page of triplets or of 12/8, but musicians write even eighths and mark them "Swing".

use std::ops::RangeInclusive;

use super::quantile;
use crate::model::{Beat, BeatSource, Metre, Quantisation, QuantisedNote, Quarters, Take};

/// Where in the beat an off-beat may lie, since players even some out, and where their median must
/// lie. Beyond that are even eighths on one side and dotted rhythms on the other.
const OFF_BEAT: RangeInclusive<f64> = 0.43..=0.8;
const USUAL_OFF_BEAT: RangeInclusive<f64> = 0.58..=0.72;
/// At least this many beats are swung, and this share of all beats.
const LEAST_SWUNG: usize = 6;
const LEAST_SHARE: f64 = 0.3;
/// The other divided beats, as a share of the swung ones. Triplets belong to swing, but not where
/// the beat was heard as dotted, since then they are the running eighths of 6/8.
const MOST_OTHERS: f64 = 0.25;
const MOST_TRIPLETS: f64 = 0.7;
/// Long and short notes in a dotted beat of more seconds than this are a song in 6/8.
const SLOWEST_DOTTED: f64 = 0.72;

/// The quantisation in straight eighths, if it is swung.
pub(super) fn straightened(take: &Take, read: &Quantisation) -> Option<Quantisation> {
    let metre = read.bars.first()?.metre;
    let beat = metre.beat_length();
    let is_dotted = metre.is_compound() && read.source == BeatSource::Detect;
    if !(beat == Quarters::ONE || is_dotted)
        || read.bars.iter().any(|bar| bar.metre.beat_length() != beat)
    {
        return None;
    }
    let mut notes = read.notes.clone();
    notes.sort_by_key(|note| note.start);
    let (mut swung, mut shares, mut seconds) = (Vec::new(), Vec::new(), Vec::new());
    let (mut triplets, mut others) = (0.0, 0.0);
    // The last beat is taken to be as long as the one before.
    let &[before, last] = read.beats.last_chunk()?;
    let end = Beat {
        position: last.position + beat,
        time: last.time + (last.time - before.time),
        ..last
    };
    for pair in read.beats.windows(2).chain([&[last, end][..]]) {
        let (from, length) = (pair[0].position, (pair[1].time - pair[0].time).seconds());
        let later = &notes[notes.partition_point(|note| note.start <= from)..];
        let within = &later[..later.partition_point(|note| note.start < pair[1].position)];
        let share =
            |note: &QuantisedNote| (take.notes[note.note].onset - pair[0].time).seconds() / length;
        let key = |note: &QuantisedNote| take.notes[note.note].key;
        let repeats_a_key = || {
            (1..within.len())
                .any(|at| within[..at].iter().any(|other| key(other) == key(&within[at])))
        };
        let Some(first) = within.first() else { continue };
        if within.iter().all(|note| OFF_BEAT.contains(&share(note))) && !repeats_a_key() {
            swung.push(from);
            shares.push(share(first));
            seconds.push(length);
        } else if !is_dotted && 3 * (first.start - from).0 == beat.0 {
            triplets += 1.0;
        } else {
            others += 1.0;
        }
    }
    let (count, usual) = (swung.len() as f64, quantile(&mut shares, 0.5)?);
    let is_swing = swung.len() >= LEAST_SWUNG
        && count >= LEAST_SHARE * read.beats.len() as f64
        && others <= MOST_OTHERS * count
        && triplets <= MOST_TRIPLETS * count
        && USUAL_OFF_BEAT.contains(&usual)
        && !(is_dotted && quantile(&mut seconds, 0.5)? > SLOWEST_DOTTED);
    is_swing.then(|| Quantisation { swing: Some(usual), ..rewritten(read, &swung, beat) })
}

/// Moves what lies within the `swung` beats to their middles, and makes every beat a quarter note.
fn rewritten(read: &Quantisation, swung: &[Quarters], beat: Quarters) -> Quantisation {
    let scaled = |position: Quarters| Quarters(position.0 * Quarters::ONE.0 / beat.0);
    let half = Quarters::ratio(1, 2);
    let swung_beat = |position: Quarters| {
        let from = *swung[..swung.partition_point(|&from| from < position)].last()?;
        (position < from + beat).then(|| scaled(from))
    };
    let mut straight = read.clone();
    for note in &mut straight.notes {
        let end = note.start + note.length;
        let start = swung_beat(note.start).map_or(scaled(note.start), |from| from + half);
        let end = swung_beat(end).map_or(scaled(end), |from| {
            let is_late = (scaled(end) - from).as_f64() > *OFF_BEAT.end() || start == from + half;
            from + if is_late { Quarters::ONE } else { half }
        });
        (note.start, note.length) = (start, (end - start).max(Quarters(1)));
    }
    for bar in &mut straight.bars {
        (bar.start, bar.length) = (scaled(bar.start), scaled(bar.length));
        bar.metre = Metre::new(bar.metre.beats(), 4).unwrap_or(bar.metre);
    }
    straight.beats.iter_mut().for_each(|beat| beat.position = scaled(beat.position));
    straight
}
