//! The exact rule, on event text and on a file's own grid, and when `auto` takes that grid.

use std::sync::Arc;

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::super::{quantise_events, summarise, to_events};
use super::learner::{Backing, tune, tunes};
use super::*;
use crate::model::{BeatSource, Grid, Metre, TempoMap, TextEvent, Ticks};

/// Each event is whether it is a press, its key and its tick.
fn events(events: &[(bool, u8, i64)]) -> Vec<TextEvent> {
    let event = |&(press, key, tick)| TextEvent { press, key: Key::new(key).unwrap(), tick };
    events.iter().map(event).collect()
}

/// A map of 480 ticks to the quarter note; a tempo is in milliseconds to the quarter note.
pub(super) fn map(tempos: &[(i64, i64)], metres: &[(i64, &str)]) -> Arc<TempoMap> {
    let tempos = tempos.iter().map(|&(tick, quarter)| (Ticks(tick), Micros::from_millis(quarter)));
    let metres = metres.iter().map(|&(tick, metre)| (Ticks(tick), metre.parse().unwrap()));
    Arc::new(TempoMap::new(480.try_into().unwrap(), tempos.collect(), metres.collect()))
}

/// Notes of one key, each from one tick to another.
fn sequenced(map: &Arc<TempoMap>, spans: &[(i64, i64)]) -> Take {
    let offset = spans.first().map_or(Micros::ZERO, |&(tick, _)| map.time_at(Ticks(tick)));
    let time = |tick| map.time_at(Ticks(tick)) - offset;
    let note = |&(from, to)| Note::new(Key::new(60).unwrap(), time(from), time(to));
    let notes = spans.iter().map(note).collect();
    Take { offset, notes, tempo_map: Some(map.clone()), ..Take::default() }
}

fn on_grid(take: &Take, grid: Option<&str>) -> Quantisation {
    let grid = grid.map(|grid| grid.parse().unwrap());
    read(take, &QuantiseOptions { grid, ..from(BeatChoice::File) }).unwrap()
}

fn spans(read: &Quantisation) -> Vec<(i64, i64)> {
    let tick = |at: Quarters| at.0 * 480 / Quarters::ONE.0;
    read.notes.iter().map(|note| (tick(note.start), tick(note.start + note.length))).collect()
}

#[test]
fn events_move_to_the_nearest_eighth_of_a_beat_and_ties_go_later() {
    let played = events(&[(true, 60, 29), (true, 64, 30), (false, 60, 1889), (false, 64, 1890)]);
    let moved = events(&[(true, 60, 0), (true, 64, 60), (false, 60, 1860), (false, 64, 1920)]);
    assert_eq!(quantise_events(&played), moved);
}

#[test]
fn releases_pair_with_presses_first_in_first_out() {
    // The first release ends the first press, so neither note collapses.
    let kept = events(&[(true, 60, 0), (true, 60, 120), (false, 60, 120), (false, 60, 240)]);
    assert_eq!(quantise_events(&kept), kept);
    let played = events(&[(true, 60, 0), (true, 60, 5), (false, 60, 10), (false, 60, 240)]);
    assert_eq!(quantise_events(&played), events(&[(true, 60, 0), (false, 60, 240)]));
}

#[test]
fn an_event_with_no_partner_is_moved_and_kept() {
    let played = events(&[(false, 60, 10), (true, 60, 20)]);
    assert_eq!(quantise_events(&played), events(&[(false, 60, 0), (true, 60, 0)]));
}

#[test]
fn the_grid_follows_the_tempo_map() {
    let map = map(&[(0, 500), (960, 1000)], &[]);
    let take = sequenced(&map, &[(450, 929), (989, 1470), (1500, 1520)]);
    let read = on_grid(&take, None);
    assert_eq!(spans(&read), [(480, 900), (960, 1500)]);
    let times: Vec<Micros> = read.beats.iter().map(|beat| beat.time + take.offset).collect();
    assert_eq!(times, [0, 500, 1000, 2000].map(Micros::from_millis));
    let summary = summarise(&take, &read);
    assert_eq!((summary.dropped, summary.largest_move), (1, Micros(60_417)));
}

#[test]
fn bars_keep_the_numbers_and_time_signatures_of_the_file() {
    // The change to 6/8 comes a beat early and cuts bar 3 short.
    let map = map(&[], &[(0, "3/4"), (3840, "6/8")]);
    let read = on_grid(&sequenced(&map, &[(1440, 1900), (4070, 5400)]), None);
    assert_eq!(bars(&read), [(2, 3.0, 3.0), (3, 6.0, 2.0), (4, 8.0, 3.0), (5, 11.0, 3.0)]);
    assert_eq!(spans(&read), [(1440, 1920), (4080, 5400)]);
    let counted: Vec<u8> = read.beats.iter().map(|beat| beat.beat).collect();
    assert_eq!(counted, [1, 2, 3, 1, 2, 1, 2, 1, 2]);
}

#[test]
fn a_metre_hint_replaces_the_time_signatures_of_the_file() {
    let take = sequenced(&map(&[], &[(1920, "2/4")]), &[(0, 2880)]);
    let options = QuantiseOptions { metre: Metre::new(3, 4), ..from(BeatChoice::File) };
    assert_eq!(bars(&read(&take, &options).unwrap()), [(1, 0.0, 3.0), (2, 3.0, 3.0)]);
}

#[test]
fn a_triplet_grid_has_three_points_in_the_time_of_two() {
    let take = sequenced(&map(&[], &[]), &[(10, 150), (170, 239), (240, 470)]);
    assert_eq!(spans(&on_grid(&take, Some("1/8t"))), [(0, 160), (320, 480)]);
}

#[test]
fn bar_lines_stay_on_a_grid_that_does_not_divide_the_bar() {
    let take = sequenced(&map(&[], &[(0, "3/4")]), &[(0, 1300), (1450, 2400)]);
    assert_eq!(spans(&on_grid(&take, Some("1/2"))), [(0, 1440), (1440, 2400)]);
}

#[test]
fn a_file_without_a_usable_grid_is_refused_with_the_reason() {
    let file = from(BeatChoice::File);
    assert_eq!(read(&take([(60, 0, 500)]), &file), Err(QuantiseError::NoTempoMap));
    let endless = sequenced(&map(&[(0, 1)], &[]), &[(0, 1 << 40)]);
    assert!(matches!(read(&endless, &file), Err(QuantiseError::TooManyBeats { notes: 1, .. })));
    let hinted = read(&endless, &QuantiseOptions { bpm: Some(90.0), ..file });
    assert!(hinted.unwrap_err().to_string().starts_with("a given bpm has no effect"));
}

#[test]
fn auto_takes_the_grid_of_playing_to_a_click_and_tells_dragging() {
    let mut rng = Rng::with_seed(1);
    let late = (0..64).map(|eighth| eighth * 240 + 20 + rng.i64(-20..=20));
    let spans: Vec<(i64, i64)> = late.map(|tick| (tick, tick + 200)).collect();
    let take = sequenced(&map(&[], &[]), &spans);
    let read = read(&take, &from(BeatChoice::Auto)).unwrap();
    assert_eq!(read.source, BeatSource::File);
    let behind = summarise(&take, &on_grid(&take, Some("1/8"))).behind_click.unwrap();
    assert!((17_000..25_000).contains(&behind.0), "{behind}");
}

#[test]
fn auto_drops_no_note_however_short() {
    let take = sequenced(&map(&[], &[]), &[(0, 10), (480, 490), (960, 1440)]);
    let read = read(&take, &from(BeatChoice::Auto)).unwrap();
    assert_eq!(spans(&read), [(0, 60), (480, 540), (960, 1440)]);
}

#[test]
fn auto_leaves_the_grid_of_free_playing() {
    for (tune, seed) in tunes().iter().zip(0..) {
        let take = Take { tempo_map: Some(map(&[], &[])), ..tune.play(Backing::OomPah, seed).take };
        let read = read(&take, &from(BeatChoice::Auto)).unwrap();
        assert_eq!(read.source, BeatSource::Detect, "{}", tune.name);
        assert_eq!(summarise(&take, &read).behind_click, None);
    }
}

#[test]
fn as_event_text_an_upbeat_ends_the_first_measure() {
    let tune = tune("God Rest You Merry");
    let (take, options) = (tune.play(Backing::HeldBass, 1).take, from(BeatChoice::Detect));
    let events = to_events(&take, &read(&take, &options).unwrap(), &options);
    let presses = events.iter().filter(|event| event.press).map(|event| event.tick);
    assert_eq!(presses.take(4).collect::<Vec<_>>(), [1440, 1920, 1920, 2400]);
}

fn any_spans() -> impl Strategy<Value = Vec<(i64, i64)>> {
    vec((0..20_000i64, 0..900i64), 0..40).prop_map(|mut spans| {
        spans.sort_unstable();
        spans.into_iter().map(|(start, length)| (start, start + length)).collect()
    })
}

fn any_grid() -> impl Strategy<Value = Option<&'static str>> {
    proptest::option::of(select(&["1/1", "1/4", "1/4t", "1/8t", "1/16", "1/32t", "1/128"][..]))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn quantising_events_twice_changes_nothing(
        mut played in vec((any::<bool>(), 60..63u8, 0..600i64), 0..60),
    ) {
        played.sort_by_key(|&(_, _, tick)| tick);
        let once = quantise_events(&events(&played));
        prop_assert!(once.is_sorted_by_key(|event| event.tick));
        prop_assert!(once.iter().all(|event| event.tick % 60 == 0));
        prop_assert_eq!(quantise_events(&once), once);
    }

    #[test]
    fn quantising_a_file_twice_changes_nothing(
        played in any_spans(),
        tempos in vec((0..20_000i64, 100..3000i64), 0..6),
        metres in vec((0..20_000i64, select(&["2/2", "3/4", "5/8", "6/8", "7/16"][..])), 0..4),
        grid in any_grid(),
    ) {
        let map = map(&tempos, &metres);
        let once = spans(&on_grid(&sequenced(&map, &played), grid));
        prop_assert_eq!(spans(&on_grid(&sequenced(&map, &once), grid)), once);
    }

    #[test]
    fn in_common_time_a_file_follows_the_rule_of_event_text_at_any_tempo(
        played in any_spans(),
        tempos in vec((0..20_000i64, 100..3000i64), 0..6),
        grid in any_grid(),
    ) {
        let step = |grid: &str| grid.parse::<Grid>().unwrap().step().0 * 480 / Quarters::ONE.0;
        let step = grid.map_or(60, step);
        let nearest = |tick: i64| (2 * tick + step) / (2 * step) * step;
        let moved = played.iter().map(|&(from, to)| (nearest(from), nearest(to)));
        let expected: Vec<(i64, i64)> = moved.filter(|(from, to)| from < to).collect();
        prop_assert_eq!(spans(&on_grid(&sequenced(&map(&tempos, &[]), &played), grid)), expected);
    }
}
