//! A bar's tally as the JSON array that the log stores.

use serde::{Deserialize, Serialize};

use crate::model::{BarTally, Hand, Hands, Micros, Mistake, Quarters, Turn, WrongNote};

/// The bar, its plays, notes, slips and missed notes, and its written and elapsed time. Format 1 ends
/// there. Format 2 adds the details of a bar's sum, and later formats those of a single attempt.
#[derive(Serialize, Deserialize)]
pub(super) struct BarRow(
    u32,
    u32,
    u32,
    u32,
    u32,
    i64,
    i64,
    #[serde(default)] Option<Sum>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Attempt>,
);

/// The hands, the counts, the squared errors, and each missed note's offset, key and times.
type Sum = (usize, [u32; 8], u64, Vec<(i64, u8, u16)>);

/// The hands, the turn's flags, start and length in milliseconds, the wrong keys, stops and steps, the
/// squared errors, and the wrong notes.
type Attempt = (usize, u8, [u32; 2], [u32; 3], u64, Vec<NoteRow>);

/// The offset, the hand, the kind of mistake, and the written and the played key.
type NoteRow = (i64, usize, u8, u8, u8);

fn note_row(note: &WrongNote) -> NoteRow {
    let kind = match note.mistake {
        Mistake::WrongKey { .. } => 0,
        Mistake::Added(_) => 1,
        Mistake::LeftOut(_) => 2,
        Mistake::Unsounded(_) => 3,
        Mistake::Missed(_) => 4,
    };
    let [written, played] =
        [note.mistake.written(), note.mistake.played()].map(|it| it.unwrap_or(0));
    (note.offset.0, note.hand.map_or(Hand::BOTH.len(), Hand::index), kind, written, played)
}

fn wrong_note((offset, hand, kind, written, played): NoteRow) -> WrongNote {
    let mistake = match kind {
        0 => Mistake::WrongKey { written, played },
        1 => Mistake::Added(played),
        2 => Mistake::LeftOut(written),
        3 => Mistake::Unsounded(written),
        _ => Mistake::Missed(written),
    };
    WrongNote { offset: Quarters(offset), hand: Hand::BOTH.get(hand).copied(), mistake }
}

fn sum_of(bar: &BarTally) -> Sum {
    let counts = [
        bar.wrong_keys,
        bar.stops,
        bar.faulty_plays,
        bar.stopped_plays,
        bar.most_mistakes,
        bar.fluent_plays,
        bar.best_tempo_tenths,
        bar.steps,
    ];
    let missed = bar
        .wrong_notes
        .chunk_by(PartialEq::eq)
        .filter_map(|same| Some((same[0].offset.0, same[0].mistake.written()?, same.len() as u16)));
    (bar.hands as usize, counts, bar.squared_errors, missed.collect())
}

fn attempt_of(bar: &BarTally, turn: Turn) -> Attempt {
    let flags =
        u8::from(turn.opens_go) | u8::from(turn.is_drill) << 1 | u8::from(turn.is_repeat) << 2;
    let times = [turn.start, turn.length].map(|it| u32::try_from(it.0 / 1000).unwrap_or(u32::MAX));
    let (counts, notes) = ([bar.wrong_keys, bar.stops, bar.steps], bar.wrong_notes.iter());
    (bar.hands as usize, flags, times, counts, bar.squared_errors, notes.map(note_row).collect())
}

impl From<&BarTally> for BarRow {
    fn from(it: &BarTally) -> Self {
        let sum = it.turn.is_none().then(|| sum_of(it));
        let attempt = it.turn.map(|turn| attempt_of(it, turn));
        Self(
            it.bar,
            it.plays,
            it.notes,
            it.slips,
            it.missed,
            it.timed.0,
            it.elapsed.0,
            sum,
            attempt,
        )
    }
}

impl From<BarRow> for BarTally {
    fn from(row: BarRow) -> Self {
        let BarRow(bar, plays, notes, slips, missed, timed, elapsed, sum, attempt) = row;
        let (timed, elapsed) = (Quarters(timed), Micros(elapsed));
        let mut it = Self { bar, plays, notes, slips, missed, timed, elapsed, ..Self::default() };
        match (attempt, sum) {
            (Some(attempt), _) => add_attempt(&mut it, attempt),
            (None, Some(sum)) => add_sum(&mut it, sum),
            // Without details, assume the least trouble: all of the mistakes came in one play, and as
            // many of them as possible were wrong keys.
            (None, None) => {
                it.wrong_keys = slips.min(missed);
                (it.faulty_plays, it.most_mistakes) = (it.mistakes().min(1), it.mistakes());
            }
        }
        it
    }
}

fn add_attempt(it: &mut BarTally, (hands, flags, times, counts, squared_errors, notes): Attempt) {
    let [start, length] = times.map(|millis| Micros::from_millis(millis.into()));
    let [opens_go, is_drill, is_repeat] = [0, 1, 2].map(|bit| flags >> bit & 1 == 1);
    it.turn = Some(Turn { start, length, opens_go, is_drill, is_repeat });
    it.hands = Hands::ALL.get(hands).copied().unwrap_or_default();
    [it.wrong_keys, it.stops, it.steps] = counts;
    it.squared_errors = squared_errors;
    it.wrong_notes = notes.into_iter().map(wrong_note).collect();
    it.rate_as_one_attempt();
}

fn add_sum(it: &mut BarTally, (hands, counts, squared_errors, missed): Sum) {
    it.hands = Hands::ALL.get(hands).copied().unwrap_or_default();
    it.right_hand_plays = it.plays * u32::from(it.hands == Hands::Right);
    it.left_hand_plays = it.plays * u32::from(it.hands == Hands::Left);
    [
        it.wrong_keys,
        it.stops,
        it.faulty_plays,
        it.stopped_plays,
        it.most_mistakes,
        it.fluent_plays,
        it.best_tempo_tenths,
        it.steps,
    ] = counts;
    it.squared_errors = squared_errors;
    for (offset, key, times) in missed {
        let note =
            WrongNote { offset: Quarters(offset), hand: None, mistake: Mistake::Missed(key) };
        it.wrong_notes.extend(std::iter::repeat_n(note, times.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads a row that must be written back as it was.
    fn read(json: &str) -> BarTally {
        let tally = serde_json::from_str::<BarRow>(json).unwrap().into();
        assert_eq!(serde_json::to_string(&BarRow::from(&tally)).unwrap(), json);
        tally
    }

    #[test]
    fn rows_of_every_format_are_read() {
        let first = serde_json::from_str::<BarRow>("[6,2,8,3,2,80640,8000000]").unwrap();
        let first = BarTally::from(first);
        assert_eq!(
            (first.bar, first.plays, first.mistakes(), first.tempo()),
            (6, 2, 3, Some(60.0))
        );
        assert_eq!(
            (first.hands, first.faulty_plays, first.unevenness_ms()),
            (Hands::Both, 1, None)
        );

        let sum = read("[6,9,80,3,2,80640,8000000,[2,[1,5,3,4,2,6,605,8],3200,[[10080,64,2]]]]");
        assert_eq!((sum.hands, sum.mistakes(), sum.stops), (Hands::Left, 4, 5));
        assert_eq!((sum.best_tempo_tenths, sum.unevenness_ms()), (605, Some(20.0)));
        assert_eq!((sum.wrong_notes.len(), sum.turn), (2, None));

        let one =
            read("[6,1,8,1,1,40320,4000000,null,[1,2,[1500,4100],[1,0,4],1600,[[0,1,0,66,65]]]]");
        assert_eq!((one.right_hand_plays, one.faulty_plays, one.best_tempo_tenths), (1, 1, 600));
        assert_eq!(one.wrong_notes[0].mistake, Mistake::WrongKey { written: 66, played: 65 });
        assert!(one.is_drill());
    }
}
