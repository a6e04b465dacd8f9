//! Verifying and repairing the log.

use crate::error::Result;
use crate::tracker::Tracker;
use crate::tracker::analyst::{self, ANALYSIS_VERSION};

/// What [`Tracker::check`] found, in words for the user.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Findings {
    /// Corruption of the file itself. The only remedy is to go back to a backup.
    pub damage: Vec<String>,
    /// Totals that differ from what was played, which [`Tracker::repair`] rebuilds.
    pub wrong_totals: Vec<String>,
    /// How many recordings an older version analysed. This is not a fault.
    pub outdated: usize,
}

impl Findings {
    /// Whether nothing is wrong.
    pub fn is_sound(&self) -> bool {
        self.damage.is_empty() && self.wrong_totals.is_empty()
    }
}

impl Tracker {
    /// Verifies the file and the kept copies of imports, and counts every total again from the
    /// stored notes and logged songs.
    pub fn check(&self) -> Result<Findings> {
        self.store.read(|db| {
            if let Some(damage) = db.damage_in_a_line()? {
                return Ok(Findings { damage: vec![damage], ..Findings::default() });
            }
            Ok(Findings {
                damage: db.lost_sources()?,
                wrong_totals: db.wrong_totals(|entry| analyst::count(db, entry))?,
                outdated: db.count_analysed_before(ANALYSIS_VERSION)?,
            })
        })
    }

    /// Rebuilds every total from the stored notes and logged songs.
    pub fn repair(&mut self) -> Result<()> {
        self.store.write(|db| db.repair(analyst::count))
    }
}
