//! Says what became of a recorder's take.

use crate::cli::options::args;
use crate::cli::terminal::console;
use crate::render::{Wording, phrases};
use crate::tracker::Tracker;
use crate::tracker::record::StoredTake;

/// Stores what a recorder left behind. A failure is only a warning, so the command goes on.
pub fn recover(log: &mut Tracker) {
    for outcome in log.recover_takes() {
        match outcome
            .and_then(|take| Ok(summary(StoredTake { debrief: None, ..take }, args::wording(log)?)))
        {
            Ok(Some(summary)) => console::say(format_args!("Recovered {summary}")),
            Ok(None) => {}
            Err(error) => console::warning(error),
        }
    }
}

/// Prints the take's warnings, and returns a description to follow "Stored" or "Recovered".
pub fn summary(take: StoredTake, wording: Wording) -> Option<String> {
    let played = take.performance?;
    for warning in take.warnings {
        console::warning(format_args!("performance {}: {warning:#}", played.id));
    }
    let song = played.song.map_or(String::new(), |title| format!(", {title}"));
    let totals = match take.debrief {
        // The presses and travel end the debrief.
        Some(_) => phrases::time(played.totals),
        None => wording.totals(played.totals),
    };
    let start = played.started_at.brief();
    Some(format!("performance {} ({start}{song}): {totals}.", played.id))
}
