//! The signs that change the order of playing: repeats, endings and jumps.

use super::passes::Passes;
use crate::model::Quarters;

/// Segnos and codas have names, which are empty where the file gives none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sign {
    /// A bar line of any kind.
    Line,
    RepeatStart,
    RepeatEnd(Repeat),
    /// How often a repeated passage is played in all, as in `x4`.
    Count(u32),
    /// With the passes that it is for.
    EndingStart(Vec<u32>),
    EndingStop,
    Segno(String),
    Coda(String),
    ToCoda(String, Passes),
    Jump(Jump, Passes),
    /// The words of a jump ask for the repeats to be taken again.
    WithRepeats,
    /// Words that speak of a jump without ordering one, as `8va on D.S.` does.
    Mention,
    Fine(Passes),
    /// The heading of the middle section that a da capo leaves.
    Trio,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// How often the passage is played in all, if the sign says so.
    pub times: Option<u32>,
    /// It is taken after a D.C. or D.S. too.
    pub after_jump: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Jump {
    DaCapo,
    DalSegno(String),
}

/// What a sign is written as, from the least exact to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// Words and symbols, which are attached to any note that leaves room for them.
    Print,
    Playback,
    BarLine,
}

#[derive(Clone, Debug)]
pub struct PlacedSign {
    pub sign: Sign,
    /// From the start of the measure. It may lie beyond the end.
    pub place: Quarters,
    pub source: Source,
}

/// The signs at the two ends of a bar. `Sign` says what each is.
#[derive(Default)]
pub struct Signs {
    pub repeat_start: bool,
    pub repeat_end: Option<Repeat>,
    pub count: Option<u32>,
    pub ending: Option<Vec<u32>>,
    pub ending_stops: bool,
    pub segno: Option<Landmark>,
    pub coda: Option<Landmark>,
    pub to_coda: Option<(String, Passes)>,
    pub jump: Option<(Jump, Passes)>,
    pub jump_takes_repeats: bool,
    pub mentions_jump: bool,
    pub fine: Option<Passes>,
    pub starts_trio: bool,
}

impl Signs {
    /// `place` is from the start of the bar.
    pub fn add(&mut self, sign: Sign, place: Quarters) {
        match sign {
            Sign::Line => {}
            Sign::RepeatStart => self.repeat_start = true,
            Sign::RepeatEnd(repeat) => self.repeat_end = Some(repeat),
            Sign::Count(count) => self.count = Some(count),
            Sign::EndingStart(passes) => self.ending = Some(passes),
            Sign::EndingStop => self.ending_stops = true,
            Sign::Segno(name) => land(&mut self.segno, Landmark { name, place }),
            Sign::Coda(name) => land(&mut self.coda, Landmark { name, place }),
            Sign::ToCoda(name, passes) => self.to_coda = Some((name, passes)),
            Sign::Jump(jump, passes) => self.jump = Some((jump, passes)),
            Sign::WithRepeats => self.jump_takes_repeats = true,
            Sign::Mention => self.mentions_jump = true,
            Sign::Fine(passes) => self.fine = Some(passes),
            Sign::Trio => self.starts_trio = true,
        }
    }

    /// Whether the music may leave here after a jump.
    pub fn is_exit(&self) -> bool {
        self.fine.is_some() || self.to_coda.is_some()
    }
}

pub struct Landmark {
    pub name: String,
    /// From the start of the bar.
    pub place: Quarters,
}

/// A sign without a name does not replace another.
fn land(slot: &mut Option<Landmark>, landmark: Landmark) {
    if slot.is_none() || !landmark.name.is_empty() {
        *slot = Some(landmark);
    }
}
