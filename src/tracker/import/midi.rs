//! Tells which takes of a MIDI file are new, which are known, and which have grown.

use std::collections::HashSet;

use super::writing::{Arrival, file_name};
use crate::error::Result;
use crate::model::{Fingerprint, Format, Origin, PerformanceId, Played, Scope, Tally};
use crate::store::{Detail, KnownRecording, Reader, Writer};
use crate::tracker::analyst::{Analyst, Setting};

pub fn write(db: &mut Writer, analyst: &Analyst, arrival: &mut Arrival) -> Result<()> {
    let (name, transpose) = (file_name(&arrival.report.name), arrival.options.read.transpose);
    let prints: Vec<_> =
        arrival.playing.parts.iter().filter_map(|part| part.fingerprint.as_ref()).collect();
    let earlier = match arrival.options.again || arrival.options.live_take.is_some() {
        true => prints.iter().map(|_| None).collect(),
        false => earlier_recordings(db, &prints, &name, transpose)?,
    };
    let first_known = earlier
        .iter()
        .enumerate()
        .find_map(|(part, known)| Some((known.as_ref()?.performance?, part)));
    if let Some((id, part)) = first_known {
        arrival.place_beside(&db.entry(id)?, part);
    }
    let mut unchanged = Vec::new();
    for (part, (print, earlier)) in prints.into_iter().zip(earlier).enumerate() {
        let performance = match &earlier {
            None => arrival.add(db, part)?.id,
            Some(known) if known.fingerprint.presses() >= print.presses() => {
                arrival.report.skipped += 1;
                let is_same = known.fingerprint.presses() == print.presses();
                unchanged.extend(known.performance.filter(|_| is_same).map(|id| (id, part)));
                continue;
            }
            Some(KnownRecording { performance: Some(id), .. }) => {
                lengthen(db, analyst, arrival, part, *id)?
            }
            // What was removed stays removed, and only what was played after it is added.
            Some(removed) => {
                let first_note = removed.fingerprint.presses();
                let Some(tail) = arrival.playing.parts[part].take.tail(first_note) else {
                    continue;
                };
                let analysis = analyst.analyse(
                    &tail,
                    Format::Midi,
                    arrival.options.song,
                    Setting::of(db, arrival.who)?,
                );
                arrival.add_from(db, part, first_note, &tail, &analysis)?.id
            }
        };
        db.remember_recording(earlier.map(|known| known.id), performance, print, &name, transpose)?;
    }
    if !arrival.report.performances.is_empty() {
        follow_grown_file(db, arrival, &unchanged)?;
    }
    Ok(())
}

/// For each take, the recording that it is, begins or continues. All are looked up before any is
/// stored, and none is given twice, because the takes of one file are never the same playing.
fn earlier_recordings(
    db: &Reader,
    prints: &[&Fingerprint],
    name: &str,
    transpose: i8,
) -> Result<Vec<Option<KnownRecording>>> {
    let mut claimed = HashSet::new();
    let mut earlier: Vec<Option<KnownRecording>> = prints.iter().map(|_| None).collect();
    for only_the_same in [true, false] {
        for (print, earlier) in
            prints.iter().zip(&mut earlier).filter(|(_, earlier)| earlier.is_none())
        {
            let fits = |known: &KnownRecording| {
                let (ours, theirs) = (*print, &known.fingerprint);
                !claimed.contains(&known.id)
                    // Removing a recording and importing it transposed is how to correct it.
                    && (known.performance.is_some() || known.transpose == transpose)
                    && (!only_the_same || ours.presses() == theirs.presses())
                    && (ours.begins_with(theirs) || theirs.begins_with(ours))
            };
            let candidates = db.recordings_like(print, name)?.into_iter().filter(fits);
            *earlier = candidates.min_by_key(|known| {
                (std::cmp::Reverse(known.fingerprint.presses()), known.performance.is_none())
            });
            claimed.extend(earlier.as_ref().map(|known| known.id));
        }
    }
    Ok(earlier)
}

/// The performance keeps its start, its piano, its player and any song that it was given.
fn lengthen(
    db: &mut Writer,
    analyst: &Analyst,
    arrival: &mut Arrival,
    part: usize,
    id: PerformanceId,
) -> Result<PerformanceId> {
    let entry = db.entry(id)?;
    let Played::Recorded(origin, choice) = entry.played else { return Ok(id) };
    let Some(take) = arrival.playing.parts[part].take.tail(origin.first_note) else {
        return Ok(id);
    };
    let analysis = analyst.analyse(&take, Format::Midi, choice, Setting::of(db, entry.who)?);
    let mut added = Tally::default();
    added.add_times(&db.total(&Scope::of_performance(id), Detail::Sums)?, -1);
    analysis.shares.values().for_each(|tally| added += tally);
    db.set_played(
        &entry,
        Played::Recorded(Origin { import: arrival.import, part, ..origin }, choice),
    )?;
    db.remove_quantisation(id)?;
    analysis.store(db, id)?;
    db.set_length(&entry, take.length())?;
    arrival.report.totals += added.totals;
    arrival.report.performances.push(id);
    Ok(id)
}

/// Points the earlier takes of a grown file at its latest copy, so that one copy is kept, not all.
fn follow_grown_file(
    db: &mut Writer,
    arrival: &Arrival,
    takes: &[(PerformanceId, usize)],
) -> Result<()> {
    for &(id, part) in takes {
        let entry = db.entry(id)?;
        let Played::Recorded(origin, _) = entry.played else { continue };
        let before = db.import(origin.import)?;
        if before.options == arrival.options.read
            && file_name(&before.path) == file_name(&arrival.report.name)
        {
            db.set_origin(&entry, arrival.import, part)?;
        }
    }
    Ok(())
}
