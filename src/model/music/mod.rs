//! Keys, fingers, notes, time and scores: what is played, apart from any log.

mod distance;
mod drums;
mod finger;
mod gesture;
mod key;
mod note;
mod passage;
mod read_options;
mod score;
mod take;
mod tempo;
mod time;

pub use distance::Distance;
pub use drums::{DrumChannels, DrumSwitch};
pub use finger::{Finger, FingerSource, Fingering, Hand, HandSpan};
pub use gesture::GestureWatch;
pub use key::{Key, Keyboard, NoteNames};
pub use note::{Note, Velocity};
pub use passage::{BarTally, Following, Hands, Match, MissedNote, Passage, Placement};
pub use read_options::{DateOrder, DiaryField, ReadOptions};
pub use score::{Bar, BarRange, Harmony, Learned, PackedHarmony, Score, ScoreNote};
pub use take::{Format, Pedal, PedalMove, Take, TextEvent};
pub use tempo::{Metre, TempoMap, Ticks};
pub use time::{Micros, Quarters};
