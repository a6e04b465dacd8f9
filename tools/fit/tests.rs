//! Fits on small made-up works whose labels no pianist would give, so that only learning finds them.

use std::fs;

use pianolog::internals::analysis::fingering::SHIPPED;
use pianolog::internals::model::{Finger, Hand, Key, Micros, Note};

use crate::measure::Agreement;
use crate::work::Work;
use crate::{Round, corpus, fingers, hands};

/// A figure of keys and the fingers, 1 to 10, that play them, over and over.
fn repeating(figure: &[(u8, u8)], notes: usize) -> Work {
    let note = |(at, &(key, finger)): (i64, &(u8, u8))| {
        let [onset, release] = [at, at + 1].map(|at| Micros::from_millis(250 * at));
        let finger = Finger::new(finger);
        let note = Note::new(Key::new(key).unwrap(), onset, release);
        Note { finger, hand: finger.map(Finger::hand), ..note }
    };
    Work { notes: (0..).zip(figure.iter().cycle().take(notes)).map(note).collect() }
}

#[test]
fn fitting_fingers_is_repeatable_and_learns_its_labels() {
    let work = repeating(&[(60, 8), (64, 10), (62, 9), (64, 10)], 120);
    let weights = fingers::fit(&[&work], &[]);
    assert_eq!(weights, fingers::fit(&[&work], &[]));
    let right = |weights| Agreement::default().of_fingers(weights, &work).right;
    assert!(right(SHIPPED.digits) < 60);
    assert!(right(&weights) > 110, "{}", right(&weights));
}

#[test]
fn fitting_hands_is_repeatable_and_learns_its_labels() {
    let crossed = repeating(&[(84, 3), (48, 8), (50, 9), (52, 10)], 400);
    let weights = hands::fit(&[&crossed], &[]);
    assert_eq!(weights, hands::fit(&[&crossed], &[]));
    // The two keys together show that this is no lone line.
    let mut heard = crossed.clone();
    heard.notes[0].release = heard.notes[2].onset;
    let right = |weights| Agreement::default().of_hands(weights, &heard).right;
    assert!(right(SHIPPED.hands) < 200);
    assert!(right(&weights) > 380, "{}", right(&weights));
}

#[test]
fn each_work_is_measured_once_and_never_by_tables_fitted_on_it() {
    let works: Vec<_> = (1..=5).map(|notes| repeating(&[(60, 6)], notes)).collect();
    let lengths = |works: Vec<&Work>| works.iter().map(|it| it.notes.len()).collect::<Vec<_>>();
    let rounds = [0, 1].map(|fold| Round::HoldOut { fold, of: 2 });
    assert_eq!(rounds.map(|round| lengths(round.measured(&works))), [vec![1, 3, 5], vec![2, 4]]);
    assert_eq!(rounds.map(|round| lengths(round.fitted(&works))), [vec![2, 4], vec![1, 3, 5]]);
}

#[test]
fn labels_are_matched_to_notes_and_bad_ones_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let read = || corpus::read(folder.path(), "set").map_err(|error| error.to_string());
    fs::create_dir_all(folder.path().join("labels/set")).unwrap();
    fs::create_dir(folder.path().join("set")).unwrap();
    assert!(read().err().unwrap().ends_with("set: there is no .mid file here"));

    let header = b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0\x14";
    let track = b"\0\x90\x3c\x40\x60\x80\x3c\0\0\x90\x30\x40\x60\x80\x30\0\0\xff\x2f\0";
    fs::write(folder.path().join("set/two.mid"), [&header[..], track].concat()).unwrap();
    let with_labels = |rows: &str| {
        let path = folder.path().join("labels/set/two.csv");
        fs::write(path, format!("onset_s,key,hand,finger\n{rows}")).unwrap();
        read()
    };
    let works = with_labels("3.502,48,left,\n3.0,60,right,2\n").unwrap();
    let labels: Vec<_> = works[0].notes.iter().map(|note| (note.hand, note.finger)).collect();
    assert_eq!(labels, [(Some(Hand::Right), Finger::new(7)), (Some(Hand::Left), None)]);
    for (rows, fault) in [
        ("0,60,both,1\n", "two.csv: `both` is not a hand; use left or right"),
        ("0,60,left,6\n", "two.csv: 6 is not a finger; use 1 to 5"),
        ("0,61,left,1\n", "two.csv: no label matches a note"),
    ] {
        assert!(with_labels(rows).err().unwrap().ends_with(fault), "{rows}");
    }
}
