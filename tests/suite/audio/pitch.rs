//! Pianos that are out of tune.

use super::*;

/// The same sound played back slowly, so that it is 60 cents flat. Also gives what is then played.
fn flat_sound(played: &[Press], seconds: u32) -> (Vec<u8>, Vec<Press>) {
    let slow = |&press: &Press| Press { at: press.at * 207 / 200, ..press };
    // Each sample comes twice, which keeps the rate above the lowest that is read.
    let samples = tones(played, seconds).iter().flat_map(|&sample| [sample; 2]).collect();
    let bytes = wav::<i16>(samples, hound::SampleFormat::Int, 2 * RATE * 200 / 207);
    (bytes, played.iter().map(slow).collect())
}

#[test]
fn a_flat_piano_gives_the_keys_that_were_pressed_at_their_times() {
    let (log, (bytes, played)) = (listening(), flat_sound(&tune(12, 1, 60), 17));
    log.write("flat.wav", bytes);
    log.ok(&format!("import flat.wav {HEARD}"));
    assert_heard(&log, &played);
}

#[test]
fn the_pitch_is_shown_over_time_and_travels_with_a_merged_log() {
    let (log, technician) = (listening(), Log::new());
    log.write("in/2026-01-05 18.00.00.wav", sound(&tune(14, 1, 30), 10));
    log.write("in/2026-03-02 18.00.00.wav", flat_sound(&tune(15, 1, 30), 10).0);
    log.ok("piano add Upright");
    log.ok(&format!("import in --piano Upright {HEARD}"));
    technician.ok(&format!("merge '{}'", log.db().display()));
    for log in [log, technician] {
        let fleet = &log.rows("report fleet --piano Upright --format csv")[0];
        for (column, expected) in [("a4_hz", 425.1), ("pitch_cents", -59.7), ("drift_cents", -59.7)]
        {
            assert!((fleet[column].parse::<f64>().unwrap() - expected).abs() < 1.0, "{fleet:?}");
        }
        assert_eq!(fleet["pitch_day"], "2026-03-02");
        let shown = log.ok("piano show Upright");
        assert!(
            shown.contains("cents flat) on 2 Mar 2026") && shown.contains(") on 5 Jan 2026"),
            "{shown}"
        );
        assert!(log.ok("report fleet").contains("Upright: A4 = 425."));
        assert_eq!(log.column("export performances", "transcriber"), ["transcriber"; 2]);
    }
}
