//! Instruments.

use crate::model::{Keyboard, PianoId};

/// The name of the piano and of the player that a new log starts with.
pub const DEFAULT_NAME: &str = "default";

/// An instrument. Wear is counted for each piano separately.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Piano {
    /// Its id.
    pub id: PianoId,
    /// Unique without regard to case or accents.
    pub name: String,
    /// Notes outside these keys are stored but not counted.
    pub keys: Keyboard,
    /// The presses of one key after which its owner wants it looked at.
    pub service_interval: Option<i64>,
    /// Its maker and model.
    pub make: Option<String>,
    /// Its serial number.
    pub serial: Option<String>,
    /// Where it stands.
    pub room: Option<String>,
}

impl Piano {
    /// A new piano with no details.
    pub(crate) fn new(name: String, keys: Keyboard) -> Self {
        let (id, service_interval, make, serial, room) = Default::default();
        Self { id, name, keys, service_interval, make, serial, room }
    }
}
