//! Shares one hand's notes between an upper and a lower voice.
//!
//! The second voice appears only while a note is held as others move. Voices never cross: a held
//! note ends when the moving ones reach it, and when a third voice would be needed.

use super::bars::Bars;
use super::{EIGHTH, SheetNote};
use crate::model::{Key, Quarters};

const UPPER: usize = 0;
const LOWER: usize = 1;

/// Notes on one stem.
#[derive(Clone, Copy, Debug)]
pub struct Chord<'a> {
    pub start: Quarters,
    pub end: Quarters,
    /// From the lowest up; never empty.
    pub presses: &'a [SheetNote],
    voice: usize,
}

impl<'a> Chord<'a> {
    fn new(presses: &'a [SheetNote], voice: usize) -> Self {
        let start = presses[0].start;
        Self {
            start,
            end: presses.iter().map(|press| press.end).fold(start, Quarters::max),
            presses,
            voice,
        }
    }

    fn low(&self) -> Key {
        self.presses[0].key
    }

    fn high(&self) -> Key {
        self.presses[self.presses.len() - 1].key
    }

    /// Whether `presses` could go in the other voice without crossing this chord.
    fn leaves_room_for(&self, presses: &[SheetNote]) -> bool {
        if self.voice == UPPER {
            presses[presses.len() - 1].key < self.low()
        } else {
            presses[0].key > self.high()
        }
    }

    /// The semitones between the two lowest notes plus those between the two highest.
    fn distance(&self, other: &Self) -> u16 {
        let gap = |a: Key, b: Key| u16::from(a.number().abs_diff(b.number()));
        gap(self.low(), other.low()) + gap(self.high(), other.high())
    }
}

/// The upper and the lower voice, each in order and without overlaps.
pub fn separate<'a>(presses: &'a [SheetNote], bars: &Bars) -> [Vec<Chord<'a>>; 2] {
    let mut chords = assign(presses);
    drop_tails(&mut chords, bars);
    shorten_held(&mut chords, bars);
    place_lone_chords(&mut chords, bars);
    [UPPER, LOWER]
        .map(|voice| chords.iter().filter(|chord| chord.voice == voice).copied().collect())
}

fn assign(presses: &[SheetNote]) -> Vec<Chord<'_>> {
    let mut chords: Vec<Chord> = Vec::new();
    let mut latest: [Option<usize>; 2] = [None; 2];
    let mut strikes = presses.chunk_by(|a, b| a.start == b.start).peekable();
    while let Some(strike) = strikes.next() {
        let now = strike[0].start;
        let mut held = latest.map(|index| index.filter(|&index| chords[index].end > now));
        for slot in &mut held {
            if let Some(index) = slot.take_if(|index| !chords[*index].leaves_room_for(strike)) {
                chords[index].end = now;
            }
        }
        if let [Some(upper), Some(lower)] = held {
            let new = Chord::new(strike, UPPER);
            let nearer = if new.distance(&chords[upper]) <= new.distance(&chords[lower]) {
                upper
            } else {
                lower
            };
            chords[nearer].end = now;
            held[chords[nearer].voice] = None;
        }
        let parts = match held {
            [Some(_), _] => [&[], strike],
            [_, Some(_)] => [strike, &[]],
            _ => divide(strike, strikes.peek().copied()),
        };
        for (voice, part) in parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            latest[voice] = Some(chords.len());
            chords.push(Chord::new(part, voice));
        }
    }
    chords
}

/// Splits a chord between the upper and the lower voice, when neither is holding a note.
fn divide<'a>(strike: &'a [SheetNote], next: Option<&[SheetNote]>) -> [&'a [SheetNote]; 2] {
    let Some(next) = next else { return [strike, &[]] };
    let outlasts = |press: &SheetNote| press.end > next[0].start;
    let top =
        strike.iter().rev().take_while(|p| outlasts(p) && p.key > next[next.len() - 1].key).count();
    let bottom = strike.iter().take_while(|p| outlasts(p) && p.key < next[0].key).count();
    let split = if top > 0 { strike.len() - top } else { bottom };
    let (lower, upper) = strike.split_at(split);
    [upper, lower]
}

/// Ends a held note on a pulse that it only just outlasts, if the hand then returns to one voice.
fn drop_tails(chords: &mut [Chord], bars: &Bars) {
    let is_lone = lone(chords);
    for at in 0..chords.len() {
        let Chord { start, end, .. } = chords[at];
        let after = chords.partition_point(|chord| chord.start < end);
        let pulse = bars.pulse_at(end).start;
        let is_outlasting = start < pulse && chords[after - 1].start >= pulse;
        if is_outlasting && end - pulse < EIGHTH && is_lone.get(after) == Some(&true) {
            chords[at].end = pulse;
        }
    }
}

/// Ends a held note on a pulse or an eighth if a rest follows it in its voice. This avoids a tail
/// of tied notes.
fn shorten_held(chords: &mut [Chord], bars: &Bars) {
    let onsets: Vec<Quarters> = chords.iter().map(|chord| chord.start).collect();
    let mut next_in_voice = [bars.end(); 2];
    for chord in chords.iter_mut().rev() {
        let follower = std::mem::replace(&mut next_in_voice[chord.voice], chord.start);
        let next = onsets.get(onsets.partition_point(|&onset| onset <= chord.start));
        let Some(&next) = next.filter(|&&next| next < chord.end && chord.end < follower) else {
            continue;
        };
        let pulse = bars.pulse_at(chord.end);
        let eighth = chord.end - Quarters((chord.end - pulse.start).0 % EIGHTH.0);
        chord.end = if chord.end == pulse.start {
            chord.end
        } else if follower <= pulse.end {
            follower
        } else if pulse.start > next
            && 2 * (chord.end - pulse.start).0 < (pulse.end - pulse.start).0
        {
            pulse.start
        } else if eighth == chord.end && bars.pulse_at(chord.start).start == chord.start {
            eighth
        } else {
            pulse.end
        };
    }
}

/// A chord that sounds alone could be in either voice. It joins the nearer line where its bar has
/// two, and otherwise takes the upper voice.
fn place_lone_chords(chords: &mut [Chord], bars: &Bars) {
    let is_lone = lone(chords);
    let mut from = 0;
    for run in is_lone.chunk_by(|a, b| a == b) {
        let to = from + run.len();
        if run[0] {
            // The voice that moved last before the run, and the one that moves first after it.
            let before = from.checked_sub(1).map(|at| quicker(chords, at));
            let after = (to < chords.len()).then(|| match chords.get(to + 1) {
                Some(second) if second.start == chords[to].start => quicker(chords, to + 1),
                _ => chords[to],
            });
            for chord in &mut chords[from..to] {
                let (bar, pulse) = (bars.at(chord.start), bars.pulse_at(chord.start));
                let within = |start: Quarters, end: Quarters| {
                    before
                        .filter(|before| before.end > start)
                        .or(after.filter(|after| after.start < end))
                };
                let neighbour = within(pulse.start, pulse.end).or(within(bar.start, bar.end));
                chord.voice = neighbour.map_or(UPPER, |neighbour| neighbour.voice);
            }
        }
        from = to;
    }
}

/// For each chord, whether no other sounds with it.
fn lone(chords: &[Chord]) -> Vec<bool> {
    let mut reach = Quarters(i64::MIN);
    let is_lone = |(at, chord): (usize, &Chord)| {
        let clear_before = reach <= chord.start;
        reach = reach.max(chord.end);
        clear_before && chords.get(at + 1).is_none_or(|next| next.start >= chord.end)
    };
    chords.iter().enumerate().map(is_lone).collect()
}

/// The chord at `at`, or the one struck with it if that is shorter.
fn quicker<'a>(chords: &[Chord<'a>], at: usize) -> Chord<'a> {
    let partner = at.checked_sub(1).map(|before| chords[before]);
    partner.filter(|p| p.start == chords[at].start && p.end < chords[at].end).unwrap_or(chords[at])
}
