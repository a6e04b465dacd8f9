//! A recording's timeline: what was played when.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use crate::error::Result;
use crate::model::{
    BarRange, BarTally, Go, Micros, PerformanceId, PlayedNote, Recording, ScoreId, SongId,
    TimedPassage,
};
use crate::store::Reader;
use crate::tracker::Tracker;

/// So long without a press ends a passage, or a go at some bars, unless the last key is still held.
const PAUSE: Micros = Micros::from_secs(4);
/// Goes that follow each other within this many bars are the drilling of one place.
const LONGEST_DRILL: u32 = 12;
/// A false start of fewer notes than this belongs to the go that follows it.
const FEWEST_NOTES: usize = 12;

/// Some consecutive notes of a recording, with the goes that they are.
struct Stretch<'a> {
    notes: Range<usize>,
    song: Option<SongId>,
    semitones: i8,
    goes: Vec<Go<'a>>,
    /// The values of `Bar::written` that the goes play.
    bars: Option<RangeInclusive<u32>>,
}

impl Tracker {
    /// The passages of a performance, in order. One that was logged, or is solfège, has none.
    pub fn passages(&self, id: PerformanceId) -> Result<Vec<TimedPassage>> {
        self.store.read(|db| {
            if !db.entry(id)?.played.is_timed() {
                return Ok(Vec::new());
            }
            let recording = db.recording(id)?;
            let (notes, mut timeline) = (&recording.notes, Vec::<TimedPassage>::new());
            let mut names = BTreeMap::new();
            for bars in &recording.bars {
                names.insert(bars.song, BarNames::of(db, bars.score)?);
            }
            for Stretch { notes: own, song, semitones, goes, bars } in stretches(&recording) {
                let from = round_start(notes, own.start);
                if let Some(last) = timeline.last_mut() {
                    last.to = last.to.min(from);
                }
                let released = notes[own.clone()]
                    .iter()
                    .map(|note| note.release.max(note.onset + Micros(1)))
                    .max();
                let names = song.and_then(|song| names.get(&song));
                timeline.push(TimedPassage {
                    from,
                    to: Micros::from_secs(released.unwrap_or_default().seconds().ceil() as i64),
                    song: song.map(|song| db.song(song)).transpose()?.map(|song| song.title),
                    bars: names.zip(bars).and_then(|(names, bars)| names.range(bars)),
                    presses: own.len(),
                    goes: goes.len(),
                    is_run_through: names.is_some_and(
                        |names| matches!(goes[..], [go] if go.is_run_through(names.0.len())),
                    ),
                    tally: goes.iter().flat_map(|go| go.0).sum::<BarTally>(),
                    semitones,
                });
            }
            Ok(timeline)
        })
    }
}

/// Cuts a recording where a go begins and where the song changes, and other playing at its pauses.
fn stretches(recording: &Recording) -> Vec<Stretch<'_>> {
    let goes = recording.bars.iter().flat_map(|song| Go::all(&song.bars));
    let mut goes = Vec::from_iter(goes.filter_map(|go| Some((go.time()?, go))));
    goes.sort_by_key(|(time, _)| time.start);
    let (notes, mut goes) = (&recording.notes, goes.into_iter().peekable());
    let (mut stretches, mut go_ends) = (Vec::<Stretch>::new(), Micros(i64::MIN));
    for (at, note) in notes.iter().enumerate() {
        let song = recording.passage_of(at).map(|passage| passage.song);
        let semitones = recording.passage_of(at).map_or(0, |passage| passage.semitones);
        let go = goes.next_if(|(time, _)| time.start <= note.onset && song.is_some());
        let bars = go.as_ref().and_then(|(_, go)| go.span());
        let after_pause = at > 0 && is_pause(&notes[at - 1], note);
        let is_in_go = bars.is_none() && note.onset <= go_ends;
        // Notes that are struck at one instant cannot be cut apart.
        let is_struck_with = at > 0 && notes[at - 1].onset == note.onset;
        let goes_on = |last: &Stretch| match (&last.bars, &bars) {
            (Some(last), Some(next)) => {
                last.end().max(next.end()) - last.start().min(next.start()) < LONGEST_DRILL
                    && next.start() <= last.end()
                    && last.start() <= next.end()
            }
            (None, Some(_)) => last.notes.len() < FEWEST_NOTES,
            (_, None) => true,
        };
        match stretches.last_mut() {
            Some(last)
                if is_struck_with
                    || is_in_go
                    || (last.song, last.semitones) == (song, semitones)
                        && !after_pause
                        && goes_on(last) =>
            {
                last.notes.end = at + 1;
                let ends = last.bars.iter().chain(&bars).flat_map(|it| [*it.start(), *it.end()]);
                last.bars = ends.clone().min().zip(ends.max()).map(|(low, high)| low..=high);
            }
            _ => stretches.push(Stretch {
                notes: at..at + 1,
                song,
                semitones,
                goes: Vec::new(),
                bars,
            }),
        }
        if let Some(((time, go), last)) = go.zip(stretches.last_mut()) {
            go_ends = time.end;
            last.goes.extend(go.span().map(|_| go));
        }
    }
    stretches
}

/// The roundest time that parts a note from the one before.
fn round_start(notes: &[PlayedNote], at: usize) -> Micros {
    let floor = |step: i64| Micros(notes[at].onset.0.div_euclid(step) * step);
    let Some(before) = notes[..at].last() else { return floor(1_000_000) };
    let finer = [100_000, 10_000, 1000].map(floor).into_iter().filter(|&it| it > before.onset);
    let second = Some(floor(1_000_000)).filter(|&it| it > before.onset && it >= before.release);
    second.into_iter().chain(finer).next().unwrap_or(notes[at].onset)
}

pub(super) fn is_pause(before: &PlayedNote, next: &PlayedNote) -> bool {
    next.onset - before.release >= PAUSE
}

/// The section and the printed number of each bar of a score, by `Bar::written`.
struct BarNames(BTreeMap<u32, (u32, String)>);

impl BarNames {
    fn of(db: &Reader, score: ScoreId) -> Result<Self> {
        let labels = db.bar_labels(score)?;
        let sections = BarRange::sections(labels.values().map(String::as_str));
        let named = labels.into_iter().zip(sections);
        Ok(Self(named.map(|((written, label), section)| (written, (section, label))).collect()))
    }

    fn range(&self, bars: RangeInclusive<u32>) -> Option<BarRange> {
        let name = |bar| self.0.get(bar).map(|(section, label)| (*section, label.as_str()));
        Some(BarRange::between(name(bars.start())?, name(bars.end())?))
    }
}

/// The earliest and latest bar of the notes at these indices, which lie in one passage.
pub(super) fn bars_of(
    db: &Reader,
    recording: &Recording,
    notes: &[usize],
) -> Result<Option<BarRange>> {
    let passage = notes.first().and_then(|&at| recording.passage_of(at));
    let Some(score) = passage.and_then(|passage| passage.score) else { return Ok(None) };
    let bars = notes.iter().filter_map(|&at| recording.notes[at].bar);
    let Some((first, last)) = bars.clone().min().zip(bars.max()) else { return Ok(None) };
    Ok(BarNames::of(db, score)?.range(first..=last))
}
