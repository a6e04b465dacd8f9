#![no_main]

use pianolog::internals::sound::{Cut, Decoder, Plan, header_date};
use pianolog::music::Micros;

/// A few bytes can stand for hours of silence, which would only slow the search.
const MOST_SAMPLES: usize = 200_000;

// The decoder catches symphonia's panics, so libFuzzer's hook, which aborts at any panic, is taken
// off. A panic that gets as far as the target still fails the run.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    header_date(file.path(), Micros::from_secs(60));
    let Ok(mut sound) = Decoder::open(file.path()) else { return };
    sound.date_tags();
    if !sound.read(MOST_SAMPLES).is_ok_and(|samples| samples.len() < MOST_SAMPLES) {
        return;
    }
    sound.warnings();
    let open = || Decoder::open(file.path()).unwrap();
    let plan = Plan::new(&mut open(), || Ok(())).unwrap();
    let cut = Cut { longest: Micros::from_secs(16), overlap: Micros::from_secs(1) };
    plan.pieces(open(), cut).for_each(|piece| drop(piece.unwrap()));
});
