//! Keys, fingers, notes, time and scores: what is played, apart from any log.

mod distance;
mod finger;
mod key;
mod note;
mod passage;
mod read_options;
mod score;
mod take;
mod tempo;
mod time;

pub use distance::*;
pub use finger::*;
pub use key::*;
pub use note::*;
pub use passage::*;
pub use read_options::*;
pub use score::*;
pub use take::*;
pub use tempo::*;
pub use time::*;
