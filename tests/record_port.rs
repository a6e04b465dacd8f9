//! `pianolog record` and `play` on a real MIDI port, of the JACK server that `.ci/midi-port` starts.

#![cfg(all(unix, feature = "jack"))]

mod common;

use common::Log;
use common::recorder::{Recorder, tapped};
use midir::os::unix::{VirtualInput, VirtualOutput};
use midir::{MidiInput, MidiOutput, MidiOutputConnection};
use rustix::process::Signal;

/// The piano is there until the result is dropped.
fn switch_on(name: &str) -> MidiOutputConnection {
    MidiOutput::new(name).unwrap().create_virtual("out").unwrap()
}

/// One test, since every port of the server is seen by every recorder.
#[test]
#[ignore = "needs a JACK server of its own; run .ci/midi-port"]
fn notes_arrive_in_order_from_a_port_that_comes_and_goes() {
    let log = Log::new();
    assert!(log.fails("record").contains("no MIDI input found"));
    let recorder = Recorder::start(&log, "--wait --gap 3600");
    recorder.wait_for("Waiting for a piano", 1);

    let takes = [[67, 60, 64], [50, 48, 72]];
    for (before, keys) in takes.iter().enumerate() {
        let mut piano = switch_on("Grand");
        recorder.wait_for("Listening to Grand:out", before + 1);
        assert_eq!(log.ok("record --list"), "--port \"Grand:out\"\n");
        assert!(log.fails("record --port grand").contains("into this log already"));
        for (played, &key) in keys.iter().enumerate() {
            piano.send(&[0xFE]).unwrap();
            tapped(&[key]).chunks(3).for_each(|message| piano.send(message).unwrap());
            log.wait_for_journalled(2 * (played + 1));
        }
        drop(piano);
        recorder.wait_for("Grand:out has gone", before + 1);
        recorder.wait_for("Stored performance", before + 1);
    }
    recorder.signal(Signal::INT);
    recorder.succeeds();
    assert_eq!(log.keys(), takes.concat());

    let (_grand, mut pads) = (switch_on("Grand"), switch_on("Pads"));
    assert!(log.fails("record").contains("several MIDI inputs"));
    let recorder = Recorder::start(&log, "--port pad --gap 3600");
    recorder.wait_for("Listening to Pads:out", 1);
    pads.send(&[0x90, 36, 90]).unwrap();
    log.wait_for_journalled(1);
    recorder.signal(Signal::TERM);
    recorder.succeeds();
    assert_eq!(log.keys().last(), Some(&36));

    let (sender, sounded) = std::sync::mpsc::channel();
    let listen = move |_, bytes: &[u8], (): &mut ()| drop(sender.send(bytes.to_vec()));
    let speaker = MidiInput::new("Grand").unwrap().create_virtual("in", listen, ()).unwrap();
    log.ok("play 1");
    drop(speaker);
    assert_eq!(sounded.try_iter().flatten().collect::<Vec<_>>(), tapped(&takes[0]));
}
