use std::ops::Range;

use super::*;
use crate::model::{Micros, Moment, PianoId, ServiceId, Tally};

const MAJOR: [usize; 7] = [0, 2, 4, 5, 7, 9, 11];
const FAULTS: [Fault; 3] = [Fault::StuckLoud, Fault::DoubleStriking, Fault::Silent];

/// The strikes of one session, by key.
type PerKey = [Strikes; Key::COUNT];

fn strikes(presses: i64, velocity: i64) -> Strikes {
    Strikes { presses, velocity_sum: presses * velocity, doubles: 0 }
}

/// A piece over four octaves in one major key, with passing notes. Each seed gives another.
fn piece(seed: usize) -> PerKey {
    std::array::from_fn(|number| {
        let scatter = ((number * 31 + seed * 17) * (number + seed + 5) % 23) as i64;
        match (40..88).contains(&number) {
            true if MAJOR.contains(&((number + seed * 5) % 12)) => strikes(30 + 3 * scatter, 60),
            true => strikes(scatter / 4, 70),
            false => Strikes::default(),
        }
    })
}

fn tune(presses: &[(usize, i64)]) -> PerKey {
    let mut playing = [Strikes::default(); Key::COUNT];
    for &(number, count) in presses {
        playing[number] = strikes(count, 64);
    }
    playing
}

fn repertoire(sessions: usize) -> Vec<PerKey> {
    (0..sessions).map(piece).collect()
}

fn plant(mut log: Vec<PerKey>, fault: Fault, number: usize, days: Range<usize>) -> Vec<PerKey> {
    for own in log[days].iter_mut().map(|playing| &mut playing[number]) {
        match fault {
            Fault::StuckLoud => *own = strikes(own.presses, 127),
            Fault::DoubleStriking => own.doubles = own.presses / 10,
            Fault::Silent => *own = Strikes::default(),
        }
    }
    log
}

fn noon(day: usize) -> Moment {
    Moment::from_parts(Micros::from_secs(day as i64 * 86_400 + 43_200), 0, true).unwrap()
}

fn session((day, playing): (usize, &PerKey)) -> SessionTally {
    let mut tally = Tally::default();
    for (number, own) in playing.iter().enumerate() {
        tally.medium_presses.add(number, own.presses);
        tally.velocity_sums.add(number, own.velocity_sum);
        tally.double_strikes.add(number, own.doubles);
    }
    SessionTally { started_at: noon(day), day: noon(day).day(0), tally }
}

fn judge(log: &[PerKey], services: &[Service]) -> Vec<Hint> {
    hints(Keyboard::FULL, &log.iter().enumerate().map(session).collect::<Vec<_>>(), services)
}

fn flagged(log: &[PerKey], services: &[Service]) -> Vec<(usize, Fault)> {
    judge(log, services).iter().map(|hint| (hint.key.index(), hint.fault)).collect()
}

fn service(day: usize, keys: &str) -> Service {
    let (id, piano, keys) = (ServiceId(1), PianoId(1), keys.parse().ok());
    Service { id, piano, at: noon(day), work: "new contact".into(), keys, kind: None, cost: None }
}

#[test]
fn a_healthy_piano_has_no_hints_at_any_point_of_its_history() {
    let log = repertoire(30);
    for sessions in 0..=log.len() {
        assert_eq!(flagged(&log[..sessions], &[]), [], "after {sessions} sessions");
    }
}

#[test]
fn each_fault_is_found_on_every_key_of_the_middle_octave() {
    for fault in FAULTS {
        for number in 60..72 {
            let log = plant(repertoire(30), fault, number, 20..30);
            assert_eq!(flagged(&log, &[]), [(number, fault)]);
        }
    }
}

#[test]
fn each_fault_is_dated_when_one_piece_is_played_every_day() {
    for fault in FAULTS {
        let log = plant(vec![piece(0); 20], fault, 62, 10..20);
        let key = Key::new(62).unwrap();
        assert_eq!(judge(&log, &[]), [Hint { key, fault, since: noon(10).day(0) }]);
    }
}

#[test]
fn two_odd_sessions_are_no_fault() {
    for fault in FAULTS {
        assert_eq!(flagged(&plant(vec![piece(0); 20], fault, 62, 18..20), &[]), []);
    }
}

#[test]
fn a_hint_goes_when_the_fault_does() {
    for fault in FAULTS {
        assert_eq!(flagged(&plant(vec![piece(0); 60], fault, 62, 10..56), &[]), []);
    }
}

#[test]
fn a_service_of_the_key_clears_its_hint_until_the_fault_shows_again() {
    for fault in FAULTS {
        let log = plant(vec![piece(0); 40], fault, 62, 20..40);
        assert_eq!(flagged(&log, &[service(39, "D4")]), []);
        assert_eq!(flagged(&log, &[service(39, "all")]), []);
        assert_eq!(flagged(&log, &[service(39, "E4-C5")]), [(62, fault)]);
        assert_eq!(judge(&log, &[service(30, "D4")])[0].since, noon(30).day(0));
    }
}

#[test]
fn neighbouring_keys_may_fail_together() {
    for fault in [Fault::StuckLoud, Fault::DoubleStriking] {
        let log = plant(plant(vec![piece(0); 20], fault, 62, 10..20), fault, 64, 10..20);
        assert_eq!(flagged(&log, &[]), [(62, fault), (64, fault)]);
    }
}

#[test]
fn a_change_in_every_key_at_once_is_no_fault() {
    for fault in [Fault::StuckLoud, Fault::DoubleStriking] {
        let everywhere = |log, number| plant(log, fault, number, 20..30);
        assert_eq!(flagged(&(0..Key::COUNT).fold(repertoire(30), everywhere), &[]), []);
    }
}

#[test]
fn a_key_that_was_dead_from_the_start_is_found_once_much_music_has_passed_it_by() {
    let log = plant(repertoire(40), Fault::Silent, 61, 0..40);
    assert_eq!(flagged(&log[..8], &[]), []);
    assert_eq!(flagged(&log, &[]), [(61, Fault::Silent)]);
}

#[test]
fn a_fortnight_on_a_piece_that_leaves_a_key_out_is_no_fault() {
    let mut log = repertoire(20);
    log.extend(plant(vec![piece(1); 14], Fault::Silent, 62, 0..14));
    assert_eq!(flagged(&log, &[]), []);
}

#[test]
fn a_beginner_may_change_tune_or_key() {
    let ode_to_joy = tune(&[(55, 3), (60, 33), (62, 48), (64, 54), (65, 24), (67, 18)]);
    let little_lamb = tune(&[(60, 27), (62, 90), (64, 99), (67, 18)]);
    let scale = |tonic: usize| {
        let steps = (0..14).map(|step| (tonic + step / 7 * 12 + MAJOR[step % 7], 20));
        tune(&steps.collect::<Vec<_>>())
    };
    for (first, second) in
        [(ode_to_joy, little_lamb), (scale(55), scale(60)), (scale(60), scale(55))]
    {
        assert_eq!(flagged(&[[first; 15], [second; 15]].concat(), &[]), []);
    }
}

#[test]
fn presses_without_a_velocity_say_nothing() {
    let log = plant(vec![piece(0); 20], Fault::Silent, 62, 10..20);
    let mut sessions: Vec<_> = log.iter().enumerate().map(session).collect();
    let mut from_a_score = session((20, &tune(&[])));
    from_a_score.tally.key_presses.add(62, 500);
    sessions.push(from_a_score);
    assert_eq!(hints(Keyboard::FULL, &sessions, &[]).len(), 1);
}
