//! Beams and stems.

use super::EIGHTH;
use super::bars::Bar;
use super::clefs::height;
use crate::model::{Beam, Entry, Quarters};

/// Beams a bar's voices and turns their stems.
pub fn join(bar: &Bar, voices: &mut [Vec<Entry>]) {
    let sounding: Vec<Vec<(Quarters, Quarters)>> = (voices.iter())
        .map(|entries| {
            entries.iter().filter(|entry| !entry.hidden).map(|e| (e.start, e.end())).collect()
        })
        .collect();
    for (voice, entries) in voices.iter_mut().enumerate() {
        let other = sounding.get(1 - voice).map_or(&[][..], Vec::as_slice);
        let mut at = 0;
        while at < entries.len() {
            let size = group_size(bar, &entries[at..]);
            let group = &mut entries[at..at + size];
            let (start, end) = (group[0].start, group[size - 1].end());
            let beside = other.get(other.partition_point(|&(_, other_end)| other_end <= start));
            let shares_staff = beside.is_some_and(|&(other_start, _)| other_start < end);
            let stem_up = if shares_staff { voice == 0 } else { lies_low(group) };
            group.iter_mut().for_each(|entry| entry.stem_up = stem_up);
            if size > 1 {
                beam(bar, group);
            }
            at += size;
        }
    }
}

fn flags(entry: &Entry) -> usize {
    let value = entry.value.filter(|_| !entry.heads.is_empty());
    value.map_or(0, |value| usize::try_from(value.halvings - 2).unwrap_or(0))
}

/// How many entries from the first on share its beam.
fn group_size(bar: &Bar, entries: &[Entry]) -> usize {
    let start = bar.start + entries[0].start;
    // Four plain eighths that make up half a bar of common time are read as one group.
    let is_half_bar = bar.metre.bar_length() == Quarters::ratio(4, 1)
        && bar.metre.unit() <= 4
        && (start - bar.downbeat).0 % (4 * EIGHTH.0) == 0;
    let plain_eighth = |entry: &&Entry| {
        flags(entry) == 1
            && entry.length == EIGHTH
            && entry.tuplet.is_none()
            && entry.register == entries[0].register
    };
    if is_half_bar && entries.iter().take(4).filter(plain_eighth).count() == 4 {
        return 4;
    }
    let end = bar.pulse_at(start).end - bar.start;
    entries.iter().take_while(|entry| entry.start < end && flags(entry) > 0).count().max(1)
}

/// Whether the note furthest from the middle line is below it, so that the stems go up.
fn lies_low(group: &[Entry]) -> bool {
    let heights = group
        .iter()
        .flat_map(|entry| &entry.heads)
        .map(|head| height(head.pitch, group[0].register));
    heights.clone().min().zip(heights.max()).is_some_and(|(low, high)| low + high < 0)
}

fn beam(bar: &Bar, group: &mut [Entry]) {
    // Among notes quicker than sixteenths, a single beam joins one eighth's worth to the next.
    let is_dense = group.iter().any(|entry| flags(entry) > 2);
    let pulse = bar.pulse_at(bar.start + group[0].start).start - bar.start;
    let shared: Vec<usize> = (group.windows(2))
        .map(|pair| {
            let parts = is_dense
                && (pair[1].start - pulse).0 % EIGHTH.0 == 0
                && pair[1].tuplet.is_none_or(|tuplet| tuplet.first);
            if parts { 1 } else { flags(&pair[0]).min(flags(&pair[1])) }
        })
        .collect();
    for at in 0..group.len() {
        let before = at.checked_sub(1).map_or(0, |before| shared[before]);
        let after = shared.get(at).copied().unwrap_or(0);
        // A hook points at the note with which it makes up a longer value.
        let closes =
            after < before || at > 0 && group[at - 1].value.is_some_and(|value| value.dotted);
        let level = |level: usize| match (before > level, after > level) {
            (true, true) => Beam::Continue,
            (true, false) => Beam::End,
            (false, true) => Beam::Begin,
            (false, false) if closes => Beam::BackwardHook,
            (false, false) => Beam::ForwardHook,
        };
        group[at].beams = (0..flags(&group[at])).map(level).collect();
    }
    let is_one_tuplet = group.iter().enumerate().all(|(at, entry)| {
        entry.tuplet.is_some_and(|t| t.first == (at == 0) && t.last == (at + 1 == group.len()))
    });
    if is_one_tuplet {
        group
            .iter_mut()
            .flat_map(|entry| &mut entry.tuplet)
            .for_each(|tuplet| tuplet.bracket = false);
    }
}
