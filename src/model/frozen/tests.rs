//! Known values. If one of these fails, logs that people have would no longer be understood.

use super::fingerprint::Digest;
use super::*;
use crate::model::{
    DiaryLength, Format, Key, Micros, Moment, Note, PianoAndPlayer, PianoId, PlayerId, ReadOptions,
    SessionId, Take, Velocity, When,
};

fn two_notes() -> Vec<Note> {
    let note = |(key, ms)| Note {
        velocity: Velocity::new(80),
        ..Note::new(Key::new(key).unwrap(), Micros::from_millis(ms), Micros::from_secs(1))
    };
    [(60, 0), (64, 300)].map(note).into()
}

#[test]
fn names_fold_as_they_always_have() {
    assert_eq!(fold(" Für  ÉLISE"), "fur elise");
    assert_eq!(fold("Große Sonate – Lutosławski"), "grosse sonate – lutoslawski");
    assert_eq!(fold("ÆŒØĐıς’"), "aeoeodiσ'");
    assert_ne!(fold("ガラス"), fold("カラス"));
}

#[test]
fn fingerprints_are_what_they_always_were() {
    let print = Fingerprint::new(&two_notes(), 0);
    assert_eq!(print.to_bytes(), [60, 80, 0, 64, 80, 0xac, 0x02]);
    assert_eq!(print.whole(), Digest { hash: 1636234993087085501, last_ms: 300 });
}

#[test]
fn identities_are_what_they_always_were() {
    let (day, length) = ("2026-03-01".parse().unwrap(), Micros::from_secs(1800));
    let midnight = Moment::new("2026-03-01T00:00:00Z".parse().unwrap(), false).unwrap();
    let who = PianoAndPlayer { piano: PianoId(1), player: PlayerId(2) };
    let takes = [Take { notes: two_notes(), ..Take::default() }];
    let start = When::Local("2026-03-01T18:30:00".parse().unwrap());
    let row = identity::of_row(start, DiaryLength::Lasting(length), Some("Étude"), "#1");
    let found = [
        identity::of_live_take("token"),
        identity::of_session(SessionId(7), midnight, length, "Pupil"),
        identity::of_text(Format::Solfege, &takes, 0, who, day),
        row,
        identity::numbered(identity::of_row_with_note(row, Some("slow")), 0),
        identity::of_row_in_file(row, "diary.csv"),
    ];
    let starts = found.map(|hash| u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]));
    assert_eq!(
        starts,
        [0xa79c_4c9c, 0x70c4_1b35, 0xb09e_c96f, 0xb644_7884, 0x3d53_4771, 0x4165_bf5e]
    );
}

#[test]
fn the_default_read_options_are_stored_as_they_always_were() {
    let json = r#"{"channels":[],"tracks":[],"transpose":0,"bpm":null,"date_order":null,"repeats":true,"split_after_s":60.0}"#;
    assert_eq!(serde_json::to_string(&ReadOptions::default()).unwrap(), json);
    assert_eq!(serde_json::from_str::<ReadOptions>(json).unwrap(), ReadOptions::default());
}
