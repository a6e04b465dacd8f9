//! The takes vote on the rhythm.
//!
//! Typical timing still has the liberties that most takes share, and one misread step would shift
//! every later bar line. So each take is also read on its own in the same pulse, and each step gets
//! the length that most readings give it.

use super::hearing::Hearing;
use super::timing;
use crate::analysis::follow::{Guide, Pass};
use crate::analysis::quantise::{
    QuantiseError, QuantiseInput, ScoreRun, guided, quantise, summarise,
};
use crate::model::{BeatChoice, Hand, Metre, Micros, Note, Quantisation, QuantiseOptions, Take};

/// Fewer takes have no majority, and a shorter pass cannot be read reliably.
const FEWEST_TAKES: usize = 3;
const SHORTEST_PASS: usize = 32;
/// Reading is slow, so no further takes are read after this many notes.
const MOST_NOTES: usize = 14_000;

/// A metre and the beats a minute, either of which may be left to the detector.
pub type Hints = (Option<Metre>, Option<f64>);

/// Detects the rhythm of notes that have hands. A guide that fits takes the place of the hints.
pub fn read(
    notes: &[Note],
    (metre, bpm): Hints,
    guide: Option<ScoreRun>,
) -> Result<Quantisation, QuantiseError> {
    let take = Take { notes: notes.to_vec(), ..Take::default() };
    let hands: Vec<_> = notes.iter().map(|note| note.hand.unwrap_or(Hand::Right)).collect();
    let input = QuantiseInput { take: &take, hands: &hands, run: guide };
    let options =
        QuantiseOptions { beats: BeatChoice::Detect, metre, bpm, ..QuantiseOptions::default() };
    guided(&input, &options).map_or_else(|| quantise(&input, &options), Ok)
}

/// The consensus in strict time, in the rhythm that most readings have, and the pulse to read it in.
pub fn voted(
    consensus: &[Note],
    first: &Quantisation,
    takes: &[Vec<Note>],
) -> Option<(Vec<Note>, Hints)> {
    let metre = first.bars.first()?.metre;
    let is_plain = first.swing.is_none() && first.bars.iter().all(|bar| bar.metre == metre);
    if takes.len() < FEWEST_TAKES || !is_plain {
        return None;
    }
    let bpm = summarise(&Take { notes: consensus.to_vec(), ..Take::default() }, first).tempo?.bpm;
    let in_strict_time = |notes: &[Note], read: &Quantisation| -> Vec<Note> {
        let placed = read.notes.iter().zip(notes).map(|(placed, note)| {
            let beats = placed.start.as_f64() / metre.beat_length().as_f64();
            let onset = Micros::from_secs_f64(60.0 / bpm * beats);
            Note { onset, release: onset + (note.release - note.onset), ..*note }
        });
        placed.collect()
    };
    let (mut readings, mut notes_read) = (Vec::new(), 0);
    for hearing in Hearing::of_all(&Guide::new(consensus), &[], takes) {
        if notes_read >= MOST_NOTES {
            break;
        }
        for pass in hearing.passes.iter().filter(|pass| pass.matches.len() >= SHORTEST_PASS) {
            let (presses, pace) = (pass.presses(), timing::pace(consensus, hearing.notes, pass));
            let notes = &hearing.notes[presses.clone()];
            let own = pace.and_then(|pace| read(notes, (Some(metre), Some(bpm / pace)), None).ok());
            let matches = pass.matches.iter().map(|&(press, note)| (press - presses.start, note));
            let pass = Pass { matches: matches.collect(), ..*pass };
            readings.extend(own.map(|own| (in_strict_time(notes, &own), pass)));
            notes_read += notes.len();
        }
    }
    let hearings = (readings.iter()).map(|(notes, pass)| Hearing {
        notes,
        passes: vec![pass.clone()],
        is_known: false,
    });
    let notes =
        timing::agreed(&in_strict_time(consensus, first), &Vec::from_iter(hearings), median);
    Some((notes, (Some(metre), Some(bpm))))
}

/// The median of the steps and the consensus's own, which also breaks a tie.
fn median(steps: &mut Vec<f64>, own: f64) -> f64 {
    steps.extend(std::iter::repeat_n(own, 1 + steps.len() % 2));
    steps.sort_unstable_by(f64::total_cmp);
    steps[steps.len() / 2]
}
