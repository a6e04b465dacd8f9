//! The answers that reports give, as values.

mod health;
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
mod wear;

pub use health::{Fault, Hint, SessionTally};
pub use next::{GoalProgress, Plan, Reason, Suggestion};
pub use overview::Overview;
pub use page::{Audience, Page};
pub use passages::TimedPassage;
pub use pianos::{KeyDue, PianoState, PianoUse, Silence};
pub use practice::{By, Calendar, FilterNames, Period, Practice, Streak};
pub use scales::{
    LateStep, Scale, ScaleKind, ScalePractice, ScaleProgress, ScaleTallies, ScaleTally,
};
pub use songs::{BarOptions, BarPractice, SongPractice, Trouble};
pub use studio::{DayStatus, Studio, StudioDay, StudioPlayer};
pub use travel::{BarTravel, FingerTravel, PlayThrough, Travel};
pub use wear::{KeyWear, Wear};
