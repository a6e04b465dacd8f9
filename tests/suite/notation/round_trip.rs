//! What holds for the files written from any playing at all.

use std::collections::HashMap;

use pianolog::Tracker;
use pianolog::music::Hand;
use pianolog::notation::{BeatChoice, Metre, Quantised};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::played::{Played, QUARTER, Sequenced, ticks};
use super::printed::{self, Bar, Entry, Head};

fn any_playing() -> impl Strategy<Value = Played> {
    let metres = select(
        &["4/4", "3/4", "2/4", "6/8", "2/2", "3/8", "5/4", "7/8", "12/8", "6/4", "9/16"][..],
    );
    let parts = select(&[1, 1, 2, 2, 4, 4, 3, 3, 5, 6, 7, 8, 9, 11, 12, 16, 32, 256][..]);
    let position = (parts, 0.0..1.0);
    let within = |quarters: f64| {
        move |(parts, share): (i64, f64)| {
            QUARTER * (1 + (share * quarters * parts as f64) as i64) / parts
        }
    };
    let (start, length) = (position.clone().prop_map(within(12.0)), position.prop_map(within(3.0)));
    let (key, hand) = (prop_oneof![60..64u8, 21..=108u8], select(&[Hand::Left, Hand::Right][..]));
    let note = (start, key, hand, length).prop_map(|(start, key, hand, length)| Sequenced {
        start,
        key,
        hand,
        length,
    });
    let pedal = prop::collection::vec(0.0..16.0, 0..12);
    (metres, prop::collection::vec(note, 1..60), pedal).prop_map(|(metre, notes, mut pedal)| {
        pedal.sort_by(f64::total_cmp);
        Played { notes, ..Played::new(metre).pedal(&pedal) }
    })
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values
}

/// Each press on the page, with its entry and its staff.
fn struck(bars: &[Bar]) -> impl Iterator<Item = (&Head, &Entry, usize)> {
    let staves = bars.iter().flat_map(|bar| bar.staves.iter().enumerate());
    let entries =
        staves.flat_map(|(staff, voices)| voices.iter().flatten().map(move |entry| (entry, staff)));
    let heads =
        entries.flat_map(|(entry, staff)| entry.heads.iter().map(move |head| (head, entry, staff)));
    heads.filter(|(head, ..)| !head.tied_from_before)
}

/// How long an entry looks, by its value, dot and tuplet.
fn apparent_length(entry: &Entry) -> Option<i64> {
    let dot = if entry.has("dot") { 1.5 } else { 1.0 };
    let squeeze = entry.tuplet.map_or(1.0, |(actual, normal)| normal / actual);
    Some(ticks(4.0 / entry.value? * dot * squeeze))
}

fn assert_voice_is_sound(entries: &[Entry], bar: &Bar) {
    let (mut reached, mut in_tuplet, mut open_beams) = (bar.start, false, 0);
    for entry in entries.iter().filter(|entry| !entry.has("grace")) {
        assert_eq!(entry.start, reached);
        assert_eq!(apparent_length(entry).unwrap_or(bar.length), entry.length);
        reached += entry.length;
        assert_eq!(in_tuplet, entry.tuplet.is_some() && !entry.has("tuplet start"));
        in_tuplet = entry.tuplet.is_some() && !entry.has("tuplet stop");
        let count = |kinds: [&str; 2]| {
            entry.beams.iter().filter(|beam| kinds.contains(&beam.as_str())).count()
        };
        assert_eq!(open_beams, count(["continue", "end"]));
        open_beams = count(["begin", "continue"]);
    }
    assert_eq!((reached, in_tuplet, open_beams), (bar.start + bar.length, false, 0));
}

fn assert_signs_give_every_pitch(voices: &[Vec<Entry>], fifths: i8) {
    let order = if fifths > 0 { "FCGDAEB" } else { "BEADGCF" };
    let altered = &order[..usize::from(fifths.unsigned_abs())];
    // A chord that has grace notes is read before the other voice's chord at the same place.
    let is_plain = |voice: &[Entry], start| {
        !voice.iter().any(|entry| entry.start == start && entry.has("grace"))
    };
    let mut entries: Vec<_> =
        voices.iter().flat_map(|voice| voice.iter().map(move |entry| (entry, voice))).collect();
    entries.sort_by_key(|(entry, voice)| (entry.start, is_plain(voice, entry.start)));
    let mut signs = HashMap::new();
    for head in
        entries.iter().flat_map(|(entry, _)| &entry.heads).filter(|head| !head.tied_from_before)
    {
        if head.accidental {
            signs.insert((head.letter, head.octave), head.alter);
        }
        let by_key = fifths.signum() * i8::from(altered.contains(head.letter));
        assert_eq!(*signs.get(&(head.letter, head.octave)).unwrap_or(&by_key), head.alter);
    }
}

/// An octave line that starts before a rest that is not printed has nothing to hang from.
fn assert_octave_lines_start_in_printed_voices(xml: &str) {
    for voice in xml.split("<measure").flat_map(|bar| bar.split("<backup>")) {
        let starts_line = ["\"up\" size", "\"down\" size"].iter().any(|sign| voice.contains(sign));
        assert!(!starts_line || voice.contains("<note>"), "{voice}");
    }
}

/// Checks a page, and that `song add` reads it whole.
fn sound_page(quantised: &Quantised, log: &mut Tracker) -> Vec<Bar> {
    let xml = String::from_utf8(quantised.to_musicxml(true)).unwrap();
    let bars = printed::read(&xml);
    for (bar, voices) in
        bars.iter().flat_map(|bar| bar.staves.iter().map(move |voices| (bar, voices)))
    {
        voices.iter().for_each(|entries| assert_voice_is_sound(entries, bar));
        assert_signs_give_every_pitch(voices, bar.fifths);
    }
    assert_octave_lines_start_in_printed_voices(&xml);
    if !quantised.notes().is_empty() {
        let songs = crate::common::add_songs(log, "page.musicxml", xml.as_bytes()).unwrap();
        assert_eq!(songs.warnings, [""; 0]);
        let through = log.play_through(&songs.added[0], None, None).unwrap().unwrap();
        assert_eq!(
            through.bars.iter().map(|bar| bar.presses as usize).sum::<usize>(),
            struck(&bars).count()
        );
    }
    bars
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_playing_gives_a_sound_page_and_a_midi_file_with_every_press(
        played in any_playing(),
        beats in select(&[BeatChoice::File, BeatChoice::Auto, BeatChoice::Detect][..]),
        grid in proptest::option::of(select(&["1/128", "1/128t", "1/8t"][..])),
    ) {
        let mut log = Tracker::in_memory().unwrap();
        let played = played.with(|options| (options.beats, options.grid) = (beats, grid.and_then(|grid| grid.parse().ok())));
        let quantised = played.quantised_in(&mut log);
        let (notes, bars) = (quantised.notes(), sound_page(&quantised, &mut log));
        if !struck(&bars).any(|(_, entry, _)| entry.has("trill-mark")) {
            let keys = sorted(notes.iter().map(|note| note.key.number()));
            prop_assert_eq!(sorted(struck(&bars).map(|(head, ..)| head.key())), keys);
        }
        let mut fresh = Tracker::in_memory().unwrap();
        let ids = fresh.import_bytes("again.mid", &quantised.to_midi(), &Default::default()).unwrap().performances;
        let hinted = played.with(|options| (options.beats, options.bpm, options.metre) = (BeatChoice::Detect, Some(60.0), Some(Metre::COMMON)));
        let again = ids.into_iter().flat_map(|id| fresh.quantise(id, &hinted.options).unwrap().notes());
        prop_assert_eq!(sorted(again.map(|note| (note.key, note.hand))), sorted(notes.iter().map(|note| (note.key, note.hand))));
    }

    #[test]
    fn on_a_grid_every_start_hand_and_finger_is_written_exactly(
        mut played in any_playing(),
        parts in select(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 12][..]),
        has_upbeat: bool,
    ) {
        let metre: Metre = played.metres[0].1.parse().unwrap();
        let (beat, step) = (metre.beat_length().0, metre.beat_length().0 / parts);
        // Five or seven to a dotted beat are more than the page can write.
        prop_assume!(!metre.is_compound() || [1, 2, 3, 6, 9, 12].contains(&parts));
        played.notes.truncate(25);
        played.notes.iter_mut().for_each(|note| (note.start, note.length) = (note.start / step * step, note.length.max(beat / 2)));
        played.notes.extend((0..12 * QUARTER / beat).map(|nth| Sequenced { start: nth * beat, key: 21, hand: Hand::Left, length: beat }));
        played.notes.sort_unstable();
        played.notes.dedup_by_key(|note| (note.start, note.key));
        if has_upbeat {
            played = played.upbeat(&format!("{}/{}", metre.count() / metre.beats(), metre.unit()), metre.beat_length().as_f64());
        }
        let mut log = Tracker::in_memory().unwrap();
        let quantised = played.quantised_in(&mut log);
        // Thirds of a beat may happen to fall as swing, which is written straight.
        prop_assume!(quantised.summary().swing.is_none());
        let (notes, bars) = (quantised.notes(), sound_page(&quantised, &mut log));
        prop_assert_eq!(
            sorted(notes.iter().map(|note| (note.start.0, note.key.number(), note.hand))),
            sorted(played.notes.iter().map(|note| (note.start, note.key, note.hand)))
        );
        prop_assert_eq!(
            sorted(struck(&bars).map(|(head, entry, staff)| (entry.start, head.key(), staff == 0, head.finger))),
            sorted(notes.iter().map(|note| (note.start.0, note.key.number(), note.hand == Hand::Right, Some(note.finger.digit()))))
        );
    }
}
