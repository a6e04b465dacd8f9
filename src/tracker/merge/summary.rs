//! What a caller can say about a merge, and what it says back.

use std::path::Path;

use super::decide::Published;
use super::plan::Plan;
use super::state::is_undated;
use crate::error::{Error, Message, Result};
use crate::model::Kind;
use crate::model::counted;
use crate::tracker::names::tidy_name;

/// How to merge. Start from [`MergeOptions::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergeOptions {
    /// Who the other log's default player is here. They are added if need be, and the answer is
    /// remembered for that log.
    pub player: Option<String>,
    /// Which piano here the other log's default one is, likewise.
    pub piano: Option<String>,
    /// Names each log's default player or piano after its file, unless it has a name already.
    pub name_after_file: Option<NameAfterFile>,
    /// Takes the other log's changes to what was made here, and joins pianos and players of one name.
    /// This is for one person's two computers.
    pub accept_changes: bool,
    /// Says what would happen, and stores nothing.
    pub dry_run: bool,
}

/// What a log's file is named after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum NameAfterFile {
    /// Its default player.
    Player,
    /// Its default piano.
    Piano,
}

/// What the caller has said about one log.
pub struct Naming {
    pub piano: Option<String>,
    pub player: Option<String>,
    /// The name of its file, without the extension, and what is to be named after that.
    pub file: String,
    pub after_file: Option<Kind>,
    pub accepts: bool,
    pub is_dry_run: bool,
    /// Whether no other log is merged with it.
    pub is_only: bool,
}

impl MergeOptions {
    pub(super) fn naming_for(&self, path: &Path, is_only: bool) -> Result<Naming> {
        let tidy =
            |name: &Option<String>| name.as_deref().map(|it| tidy_name("name", it)).transpose();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Naming {
            piano: tidy(&self.piano)?,
            player: tidy(&self.player)?,
            file: tidy_name("name of the file", &stem)?,
            after_file: self.name_after_file.map(|what| match what {
                NameAfterFile::Player => Kind::Player,
                NameAfterFile::Piano => Kind::Piano,
            }),
            accepts: self.accept_changes,
            is_dry_run: self.dry_run,
            is_only,
        })
    }
}

impl Naming {
    /// A file need not be merged again while this stays the same.
    pub fn key(&self) -> String {
        let after_file = self.after_file.map(|kind| (kind.name(), &self.file));
        serde_json::json!([self.piano, self.player, after_file, self.accepts]).to_string()
    }

    pub fn names_the_player(&self) -> bool {
        self.player.is_some() || self.after_file == Some(Kind::Player)
    }

    pub fn names_one(&self) -> bool {
        self.piano.is_some() || self.player.is_some() || self.after_file.is_some()
    }
}

/// What became of one other log.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergedLog {
    /// Its path, as it was given or found.
    pub name: String,
    /// Why it was refused. The error names the file.
    pub failure: Option<Error>,
    /// The names here of the players whose playing was added.
    pub players: Vec<String>,
    /// The names here of the pianos on which that was played.
    pub pianos: Vec<String>,
    /// How many performances were added.
    pub performances: usize,
    /// How many songs were added.
    pub songs: usize,
    /// How many goals were added.
    pub goals: usize,
    /// How many goals of minutes a day were added.
    pub daily_goals: usize,
    /// How many trouble spots were dismissed.
    pub dismissals: usize,
    /// How many services were added.
    pub services: usize,
    /// How many entries of any kind were corrected, or made longer.
    pub corrected: usize,
    /// How many entries of any kind were removed.
    pub removed: usize,
    /// What the other log has changed in things that were made here. None of it was taken.
    pub differences: Vec<String>,
    /// What was left out or kept apart, and why.
    pub warnings: Vec<Message>,
}

impl MergedLog {
    pub(super) fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub(super) fn count(&mut self, plan: &Plan) {
        match (&plan.ours.state, &plan.decision.state, plan.kind) {
            _ if !plan.changes_state() => {}
            (None, _, Kind::Performance) => self.performances += 1,
            (None, _, Kind::Song) => self.songs += 1,
            (None, _, Kind::Service) => self.services += 1,
            (None, Some(goal), Kind::DailyGoal) if !is_undated(goal) => self.daily_goals += 1,
            (None, Some(fields), Kind::Goal) if fields.get("dismissal") == Some(&true.into()) => {
                self.dismissals += 1;
            }
            (None, _, Kind::Goal) => self.goals += 1,
            (None, ..) => {}
            (_, Some(_), _) => self.corrected += 1,
            (_, None, _) => self.removed += 1,
        }
        let what = match (&plan.ours.state, &plan.decision.declined) {
            (None, _) | (_, Published::Withheld) => return,
            (_, Published::Removed) => "was removed there".into(),
            (Some(ours), Published::Present(wanted)) => {
                let differing = ours.iter().filter(|&(name, own)| wanted.get(name) != Some(own));
                let names = Vec::from_iter(differing.map(|(name, _)| name.replace('_', " ")));
                format!("has another {} there", names.join(" and "))
            }
        };
        self.differences.push(format!(
            "{} {} {what}",
            plan.kind.name(),
            plan.id.unwrap_or_default()
        ));
    }

    /// The warnings, and then what the other log has changed in this one's own entries.
    pub(crate) fn remarks(&self) -> Vec<Message> {
        const LISTED: usize = 10;
        let more = self.differences.len().saturating_sub(LISTED);
        let mut lines = Vec::from_iter(self.differences.iter().take(LISTED).cloned());
        lines.extend((more > 0).then(|| format!("and {more} more")));
        let kept = (!lines.is_empty()).then(|| {
            let text =
                format!("these were made here, and stay as they are:\n  {}", lines.join(";\n  "));
            Message::hinted(text, "--accept-changes takes the other log's changes")
        });
        self.warnings.iter().cloned().chain(kept).collect()
    }

    /// The things that were added, such as `3 performances, 1 song`.
    pub(crate) fn additions(&self) -> String {
        let counts = [
            (self.performances, "performance", "performances"),
            (self.songs, "song", "songs"),
            (self.goals, "goal", "goals"),
            (self.daily_goals, "daily goal", "daily goals"),
            (self.dismissals, "dismissed spot", "dismissed spots"),
            (self.services, "service", "services"),
        ];
        let counts = counts.into_iter().filter(|count| count.0 > 0);
        counts
            .map(|(count, one, many)| counted(count as i64, one, many))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The merge in one sentence.
    pub(crate) fn account(&self, is_dry_run: bool) -> String {
        let verb = |done, wanted| if is_dry_run { wanted } else { done };
        let (mut parts, added) = (Vec::new(), self.additions());
        if !added.is_empty() {
            let whose = match self.players.is_empty() {
                true => String::new(),
                false => format!(" ({} on {})", self.players.join(", "), self.pianos.join(", ")),
            };
            parts.push(format!("{} {added}{whose}", verb("added", "would add")));
        }
        parts.extend(
            (self.corrected > 0)
                .then(|| format!("{} {}", verb("corrected", "would correct"), self.corrected)),
        );
        parts.extend(
            (self.removed > 0)
                .then(|| format!("{} {}", verb("removed", "would remove"), self.removed)),
        );
        match parts.is_empty() {
            true => format!("{}: nothing new.", self.name),
            false => format!("{}: {}.", self.name, parts.join("; ")),
        }
    }

    pub(super) fn name_playing(&mut self, player: String, piano: String) {
        for (names, name) in [(&mut self.players, player), (&mut self.pianos, piano)] {
            if let Err(place) = names.binary_search(&name) {
                names.insert(place, name);
            }
        }
    }
}
