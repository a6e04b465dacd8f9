//! Writes one take as a file of its own, which reads as the same take and holds nothing else.

use super::{midi_writer, write_events};
use crate::model::{Format, Micros, Note, ReadOptions, Take, TextEvent};

/// Also gives the options to read it with. The keys are those that the piano sent, as in the file
/// that the take came from, so that the take is known again whatever its transposition.
pub fn write_take(take: &Take, format: Format, read: &ReadOptions) -> (Vec<u8>, ReadOptions) {
    let mut take = take.clone();
    let keys = take.notes.iter_mut().map(|note| &mut note.key);
    for key in keys.chain(take.events.iter_mut().map(|event| &mut event.key)) {
        *key = key.transposed(-i32::from(read.transpose)).unwrap_or(*key);
    }
    let bytes = match format {
        Format::Fingered => fingered(&take.notes).into(),
        Format::Solfege => {
            let keys: Vec<_> = take.notes.iter().map(|note| note.key.to_string()).collect();
            format!("{}\n{}\n0\n", keys.len(), keys.join(" ")).into()
        }
        Format::Events => write_events(&[events_of(take)]).into(),
        _ => midi_writer::as_played(&take),
    };
    let ReadOptions { transpose, bpm, .. } = *read;
    (bytes, ReadOptions { transpose, bpm, split_after_s: None, ..ReadOptions::default() })
}

fn fingered(notes: &[Note]) -> String {
    let milliseconds = |time: Micros| time.0 as f64 / 1000.0;
    let (mut text, mut clock) = (String::new(), Micros::ZERO);
    for strike in notes.chunk_by(|one, other| one.strike == other.strike) {
        let Note { onset, release, .. } = strike[0];
        if onset > clock {
            text += &format!("{} 0\n", milliseconds(onset - clock));
        }
        text += &format!("{} {}", milliseconds(release - onset), strike.len());
        for note in strike {
            text += &format!(" {} {}", note.finger.map_or(1, |finger| finger.number()), note.key);
        }
        (text, clock) = (text + "\n", release);
    }
    text
}

/// The take's events from its first note on, since its beginning may have been removed.
fn events_of(mut take: Take) -> Vec<TextEvent> {
    let presses = take.events.iter().enumerate().filter(|(_, event)| event.press);
    let first = presses.map(|(at, _)| at).nth_back(take.notes.len().saturating_sub(1));
    take.events.split_off(first.unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::{Content, read};

    fn takes(bytes: &[u8], options: &ReadOptions) -> (Format, Vec<Take>) {
        let reading = read(bytes, options).unwrap();
        let Content::Takes(takes) = reading.content else { panic!("no takes") };
        (reading.format, takes)
    }

    #[test]
    fn every_take_of_every_format_reads_back_alone_and_the_same() {
        let samples: [&[u8]; 6] = [
            include_bytes!("../../tests/samples/midi/hands.mid"),
            include_bytes!("../../tests/samples/midi/parts.mid"),
            include_bytes!("../../examples/practice/2026-03-02 18.30.00.mid"),
            include_bytes!("../../tests/samples/fingered/cadence.txt"),
            include_bytes!("../../tests/samples/solfege/tunes.txt"),
            include_bytes!("../../tests/samples/events/overlap.txt"),
        ];
        let options =
            ReadOptions { transpose: -3, split_after_s: Some(1.5), ..ReadOptions::default() };
        for (format, all) in samples.map(|sample| takes(sample, &options)) {
            for take in all {
                let (bytes, options) = write_take(&take, format, &options);
                let (found, alone) = takes(&bytes, &options);
                assert_eq!((found, alone.len()), (format, 1));
                assert_eq!(alone[0].notes.len(), take.notes.len());
                assert_eq!(alone[0].pedalling.len(), take.pedalling.len());
                for (note, was) in alone[0].notes.iter().zip(&take.notes) {
                    // Times are rounded to the microsecond from another start.
                    let moved = [note.onset - was.onset, note.release - was.release];
                    assert!(moved.iter().all(|time| time.0.abs() <= 2));
                    assert_eq!(Note { onset: was.onset, release: was.release, ..*note }, *was);
                }
            }
        }
    }
}
