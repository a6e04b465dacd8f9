//! Written MIDI files, as an independent parser reads them.

use midly::{MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};

use super::played::Played;

/// The division, and for each track its events with their ticks.
fn events(played: &Played) -> (u16, Vec<String>) {
    let bytes = played.quantised().to_midi();
    let file = Smf::parse(&bytes).unwrap();
    let Timing::Metrical(division) = file.header.timing else { panic!("not metrical") };
    let tracks = file.tracks.iter().map(|track| {
        assert_eq!(track.last().unwrap().kind, TrackEventKind::Meta(MetaMessage::EndOfTrack));
        let mut tick = 0;
        let shown = track.iter().filter_map(|event| {
            tick += event.delta.as_int();
            Some(format!("{tick} {}", show(event.kind)?))
        });
        shown.collect::<Vec<_>>().join(", ")
    });
    (division.as_int(), tracks.collect())
}

fn show(event: TrackEventKind) -> Option<String> {
    use TrackEventKind::{Meta, Midi};
    Some(match event {
        Meta(MetaMessage::TrackName(name)) => String::from_utf8_lossy(name).into_owned(),
        Meta(MetaMessage::Tempo(quarter)) => format!("tempo {quarter}"),
        Meta(MetaMessage::TimeSignature(count, unit, click, _)) => {
            format!("{count}/{} click {click}", 1 << unit)
        }
        Midi { message: MidiMessage::NoteOn { key, .. }, .. } => format!("on {key}"),
        Midi { message: MidiMessage::NoteOff { key, .. }, .. } => format!("off {key}"),
        Midi { message: MidiMessage::Controller { controller, value }, .. } => {
            format!("cc{controller}={value}")
        }
        _ => return None,
    })
}

#[test]
fn a_file_carries_metre_tempo_hands_and_pedal() {
    let played = Played::new("6/8").right("C5:1 C5:2").left("C3:3").pedal(&[0.25, 2.5]);
    let (division, tracks) = events(&played);
    assert_eq!(division, 480);
    assert_eq!(
        tracks,
        [
            "0 Air, 0 6/8 click 36, 0 tempo 600000",
            "0 Right hand, 0 on 72, 480 off 72, 480 on 72, 1440 off 72",
            "0 Left hand, 0 on 48, 120 cc64=127, 1200 cc64=0, 1440 off 48",
        ]
    );
}

#[test]
fn an_upbeat_is_filled_out_to_a_bar() {
    let (_, tracks) = events(&Played::new("3/4").upbeat("1/4", 1.0).right("G4:1 C5:3"));
    assert_eq!(tracks[0], "0 Air, 0 3/4 click 24, 0 tempo 600000");
    assert_eq!(tracks[1], "0 Right hand, 960 on 67, 1440 off 67, 1440 on 72, 2880 off 72");
}

#[test]
fn the_division_grows_to_keep_tuplets_exact() {
    let (division, tracks) = events(&Played::new("2/4").right("C4:1/7 D4:6/7"));
    assert_eq!(
        (division, &*tracks[1]),
        (3360, "0 Right hand, 0 on 60, 480 off 60, 480 on 62, 3360 off 62")
    );
}

#[test]
fn a_key_is_free_before_the_other_hand_takes_it() {
    let (_, tracks) = events(&Played::new("2/4").left("C4").right("r C4"));
    assert_eq!(tracks[1], "0 Right hand, 480 on 60, 960 off 60");
    assert_eq!(tracks[2], "0 Left hand, 0 on 60, 479 off 60");
}
