//! Scales and arpeggios: their names and notes, and how they have been going.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use crate::model::{Counts, Hand, Key, Micros, NoteNames};

/// The kinds of scale and arpeggio that are recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScaleKind {
    /// The major scale.
    Major,
    /// The minor scale of the key signature alone.
    NaturalMinor,
    /// The minor scale with a raised seventh.
    HarmonicMinor,
    /// A raised sixth and seventh going up, and the natural minor coming down.
    MelodicMinor,
    /// Every key. Its tonic is the note that it starts on.
    Chromatic,
    /// The major triad, in any inversion.
    MajorArpeggio,
    /// The minor triad, in any inversion.
    MinorArpeggio,
    /// The dominant seventh, in any inversion. Its tonic is the chord's root.
    DominantSeventhArpeggio,
    /// The diminished seventh. Its tonic is the note that it starts on.
    DiminishedSeventhArpeggio,
}

impl ScaleKind {
    pub(crate) const ALL: [Self; 9] = [
        Self::Major,
        Self::NaturalMinor,
        Self::HarmonicMinor,
        Self::MelodicMinor,
        Self::Chromatic,
        Self::MajorArpeggio,
        Self::MinorArpeggio,
        Self::DominantSeventhArpeggio,
        Self::DiminishedSeventhArpeggio,
    ];

    /// The name that is stored and printed, such as `harmonic minor`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Major => "major",
            Self::NaturalMinor => "natural minor",
            Self::HarmonicMinor => "harmonic minor",
            Self::MelodicMinor => "melodic minor",
            Self::Chromatic => "chromatic",
            Self::MajorArpeggio => "major arpeggio",
            Self::MinorArpeggio => "minor arpeggio",
            Self::DominantSeventhArpeggio => "dominant seventh arpeggio",
            Self::DiminishedSeventhArpeggio => "diminished seventh arpeggio",
        }
    }

    /// Its notes going up or coming down, in semitones above the tonic.
    pub(crate) const fn degrees(self, rising: bool) -> &'static [u8] {
        match self {
            Self::Major => &[0, 2, 4, 5, 7, 9, 11],
            Self::MelodicMinor if rising => &[0, 2, 3, 5, 7, 9, 11],
            Self::NaturalMinor | Self::MelodicMinor => &[0, 2, 3, 5, 7, 8, 10],
            Self::HarmonicMinor => &[0, 2, 3, 5, 7, 8, 11],
            Self::Chromatic => &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
            Self::MajorArpeggio => &[0, 4, 7],
            Self::MinorArpeggio => &[0, 3, 7],
            Self::DominantSeventhArpeggio => &[0, 4, 7, 10],
            Self::DiminishedSeventhArpeggio => &[0, 3, 6, 9],
        }
    }

    pub(crate) const fn is_arpeggio(self) -> bool {
        self.degrees(true).len() < 7
    }

    /// The semitones from the tonic to its third.
    pub(crate) fn third(self) -> u8 {
        if self.degrees(true).contains(&4) { 4 } else { 3 }
    }

    /// This kind on every tonic, by fifths from the key that has no sharps or flats.
    pub(crate) fn circle_of_fifths(self) -> impl Iterator<Item = Scale> {
        let first = if self.third() == 4 { 0 } else { 9 };
        (0..12).map(move |fifths| Scale { kind: self, tonic: (first + 7 * fifths) % 12 })
    }

    /// Whether it is built on a key, so that a pianist would take it round the circle of fifths.
    pub(crate) fn has_key(self) -> bool {
        !matches!(self, Self::Chromatic | Self::DiminishedSeventhArpeggio)
    }
}

/// A scale or arpeggio on one tonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[non_exhaustive]
pub struct Scale {
    /// Which scale or arpeggio.
    pub kind: ScaleKind,
    /// The pitch class of its tonic, from 0 for C to 11 for B.
    pub tonic: u8,
}

impl Scale {
    /// How many semitones the key lies above the nearest tonic below it.
    pub(crate) fn degree_of(self, key: Key) -> u8 {
        (key.number() + 12 - self.tonic) % 12
    }

    /// The tonic as musicians name the key: `Db` in the major, and `C#` in the minor.
    pub fn tonic_name(self, names: NoteNames) -> String {
        self.note_name(0, names)
    }

    /// The note that is `degree` semitones above the tonic, spelled as this scale writes it.
    pub fn note_name(self, degree: u8, names: NoteNames) -> String {
        const WHITE_KEYS: [u8; 7] = [0, 2, 4, 5, 7, 9, 11];
        // Letters count from C. These are the letter of each tonic, and the letters up to each degree.
        const MAJOR_TONICS: [usize; 12] = [0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6];
        const MINOR_TONICS: [usize; 12] = [0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6];
        const DEGREES: [usize; 12] = [0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6];
        let (tonic, degree) = (usize::from(self.tonic % 12), usize::from(degree % 12));
        let pitch = (tonic + degree) % 12;
        let letter = match self.kind {
            kind if !kind.has_key() => MINOR_TONICS[pitch],
            kind if kind.third() == 4 => MAJOR_TONICS[tonic] + DEGREES[degree],
            _ => MINOR_TONICS[tonic] + DEGREES[degree],
        };
        let white = WHITE_KEYS[letter % 7];
        let accidental = match (pitch + 12 - usize::from(white)) % 12 {
            sharps @ ..6 => "#".repeat(sharps),
            other => "b".repeat(12 - other),
        };
        let name = Key::new(60 + white).map(|key| key.name(names)).unwrap_or_default();
        name.replace('4', &accidental)
    }
}

/// What the runs of one scale add up to. A step leads from one note of a hand to its next.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ScaleTally {
    /// How often it was played. Up and down again is one run.
    pub runs: i64,
    /// The presses of those runs, with their slips, false starts and closing chords.
    pub presses: i64,
    /// The total length of the steps that were timed.
    #[serde(skip)]
    pub(crate) elapsed: Micros,
    /// The sum of the squared differences between each step and the local pace, in microseconds.
    #[serde(skip)]
    pub(crate) squares: i64,
    /// How often each step was timed, by `ScaleTally::step_index`.
    #[serde(skip)]
    pub(crate) step_counts: Counts,
    /// The sum of each step's differences from the local pace, in milliseconds. Within a run, each
    /// is taken to be their median.
    #[serde(skip)]
    pub(crate) step_delays: Counts,
}

/// The scales in some playing.
pub type ScaleTallies = BTreeMap<Scale, ScaleTally>;

/// A note of a scale that habitually comes late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LateStep {
    /// The hand that plays it.
    pub hand: Hand,
    /// Whether it is late on the way up, or else on the way down.
    pub rising: bool,
    /// The late note, in semitones above the tonic. [`Scale::note_name`] names it.
    pub degree: u8,
    /// How much longer than the local pace the step to it takes, on average.
    pub delay: Micros,
}

impl ScaleTally {
    pub(crate) fn step_index(hand: Hand, rising: bool, degree: u8) -> usize {
        hand.index() * 24 + usize::from(rising) * 12 + usize::from(degree)
    }

    /// Adds `other` so many times; -1 takes it away.
    pub(crate) fn add_times(&mut self, other: &Self, times: i64) {
        self.runs += other.runs * times;
        self.presses += other.presses * times;
        self.elapsed.0 += other.elapsed.0 * times;
        self.squares += other.squares * times;
        self.step_counts.add_times(&other.step_counts, times);
        self.step_delays.add_times(&other.step_delays, times);
    }

    fn per_step(&self, sum: i64) -> Option<f64> {
        let steps: i64 = self.step_counts.as_slice().iter().sum();
        (steps > 0).then(|| sum as f64 / steps as f64)
    }

    /// The speed of one hand. Stops are left out.
    pub fn notes_per_minute(&self) -> Option<f64> {
        self.per_step(self.elapsed.0).map(|step| 60e6 / step)
    }

    /// The speed as a metronome mark, with the notes to each of its beats: four, or two in slow scales.
    pub fn metronome(&self) -> Option<(f64, u8)> {
        /// A slower click is hard to play to.
        const SLOWEST_MARK: f64 = 50.0;
        let speed = self.notes_per_minute()?;
        let notes = if speed / 4.0 >= SLOWEST_MARK { 4 } else { 2 };
        Some((speed / f64::from(notes), notes))
    }

    /// The standard deviation of a hand's steps around the local pace, in milliseconds.
    pub fn unevenness_ms(&self) -> Option<f64> {
        self.per_step(self.squares).map(|variance| variance.sqrt() / 1000.0)
    }

    /// The latest of the steps that are late too often and by too much to be chance.
    pub fn late_step(&self) -> Option<LateStep> {
        /// One run of four octaves plays each step four times, and is still no sign of a habit.
        const FEWEST_RUNS: i64 = 3;
        const FEWEST_PLAYS: i64 = 4;
        /// A smaller delay is hard to hear.
        const LEAST_MS: f64 = 10.0;
        /// A two-handed scale has 28 steps, so chance passes this in about one scale of a hundred.
        const STANDARD_ERRORS: f64 = 3.4;
        let unevenness = self.unevenness_ms().filter(|_| self.runs >= FEWEST_RUNS)?;
        let late = |(hand, rising, degree)| {
            let index = Self::step_index(hand, rising, degree);
            let plays = Some(self.step_counts.get(index)).filter(|&plays| plays >= FEWEST_PLAYS)?;
            let delay_ms = self.step_delays.get(index) as f64 / plays as f64;
            let least = LEAST_MS.max(STANDARD_ERRORS * unevenness / (plays as f64).sqrt());
            let delay = Micros::from_secs_f64(delay_ms / 1000.0);
            (delay_ms >= least).then_some(LateStep { hand, rising, degree, delay })
        };
        let ways = Hand::BOTH.into_iter().flat_map(|hand| [(hand, false), (hand, true)]);
        let steps =
            ways.flat_map(|(hand, rising)| (0..12).map(move |degree| (hand, rising, degree)));
        steps.filter_map(late).max_by_key(|step| step.delay)
    }
}

/// One row of the report on scales.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ScalePractice {
    /// Which scale or arpeggio.
    pub scale: Scale,
    /// Its runs, speed and evenness.
    pub tally: ScaleTally,
    /// The latest day on which it was played.
    pub last_played: NaiveDate,
}

impl ScalePractice {
    /// A key counts as left out when it was not played in this many days up to the latest scale.
    pub const RECENT_DAYS: i64 = 28;

    /// For each kind that is being practised, the keys that are being left out, round the circle of
    /// fifths. Kinds with no key, such as the chromatic scale, are not listed.
    pub fn left_out(rows: &[Self]) -> Vec<(ScaleKind, Vec<Scale>)> {
        let Some(latest) = rows.iter().map(|row| row.last_played).max() else { return Vec::new() };
        let is_recent = |row: &&Self| (latest - row.last_played).num_days() < Self::RECENT_DAYS;
        let played: Vec<_> = rows.iter().filter(is_recent).map(|row| row.scale).collect();
        let missing = |kind: ScaleKind| {
            (kind, kind.circle_of_fifths().filter(|scale| !played.contains(scale)).collect())
        };
        let is_practised = |kind: &ScaleKind| played.iter().any(|scale| scale.kind == *kind);
        ScaleKind::ALL
            .into_iter()
            .filter(|kind| kind.has_key())
            .filter(is_practised)
            .map(missing)
            .collect()
    }
}

/// What the report page says of scales.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ScaleProgress {
    /// Every scale and arpeggio that was played.
    pub scales: Vec<ScalePractice>,
    /// For each of those, its runs in the first and the last week of the latest three months, if
    /// those are different weeks.
    #[serde(serialize_with = "crate::model::serial::pairs")]
    pub trends: BTreeMap<Scale, [ScaleTally; 2]>,
}
