//! The answers that reports give, as values.

mod attempts;
mod comparison;
mod debrief;
mod health;
mod live;
mod next;
mod overview;
mod page;
mod passages;
mod pianos;
mod practice;
mod progress;
mod scales;
mod songs;
mod studio;
mod travel;
mod trouble;
mod wear;

pub use attempts::{Go, Mistake, RunThrough, Turn, WrongNote};
pub use comparison::{Comparison, Form, Occasion, Progress};
pub use debrief::{Debrief, PersonalBest, PieceDebrief};
pub use health::{Fault, Hint, SessionTally};
pub use live::{MistakeKind, NoteMistake, Position, Repetition};
pub use next::{GoalProgress, Obstacle, Plan, Readiness, Reason, Suggestion};
pub use overview::Overview;
pub use page::{Audience, Page};
pub use passages::TimedPassage;
pub use pianos::{KeyDue, PianoState, PianoUse, PitchReading, Silence};
pub use practice::{By, Calendar, FilterNames, Period, Practice, Streak};
pub use scales::{
    LateStep, Scale, ScaleKind, ScalePractice, ScaleProgress, ScaleTallies, ScaleTally,
};
pub use songs::{BarOptions, BarPractice, SongPractice};
pub use studio::{DayStatus, Studio, StudioDay, StudioPlayer};
pub use travel::{BarTravel, FingerTravel, PlayThrough, Travel};
pub use trouble::{Habit, HabitKind, SpeltKey, Trouble};
pub use wear::{KeyWear, Wear};
