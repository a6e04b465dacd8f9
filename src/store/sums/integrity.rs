//! The part of `check` that needs no analysis: the file, the sessions and the sums of totals.

use std::collections::BTreeMap;

use super::totals::scope_of;
use crate::error::{Result, unless_damaged};
use crate::model::{PianoAndPlayer, Scope, Sha256, Shares, StoredEntry, Tally};
use crate::store::playing::sessions::sittings;
use crate::store::{Detail, Reader, Writer};

impl Reader<'_> {
    /// Damage to the file itself, which no rebuilding mends.
    pub fn damage(&self) -> Result<Vec<String>> {
        let mut found: Vec<String> = self.column("PRAGMA integrity_check(20)", [])?;
        found.retain(|line| line != "ok");
        if found.is_empty() {
            found = self.column(
                "SELECT DISTINCT \"table\" || ' refers to rows of ' || parent || ' that are missing'
                 FROM pragma_foreign_key_check",
                [],
            )?;
        }
        Ok(found)
    }

    /// The imported files that are needed and do not unpack to the bytes that they were.
    pub fn lost_sources(&self) -> Result<Vec<String>> {
        let mut lost = Vec::new();
        let sql = "SELECT sha256, path FROM imports
                   WHERE EXISTS (SELECT 1 FROM performances WHERE import_id = imports.id)
                   UNION ALL SELECT sha256, 'score ' || id FROM scores";
        self.each(sql, [], |row| {
            let (sha256, name): (Sha256, String) = row.try_into()?;
            if unless_damaged(self.source_bytes(sha256))?.is_none() {
                lost.push(format!("the kept copy of {name} is lost or altered"));
            }
            Ok(())
        })?;
        Ok(lost)
    }

    /// Every stored total that differs from what `recount` makes of the performances.
    pub fn wrong_totals(
        &self,
        mut recount: impl FnMut(&StoredEntry) -> Result<Shares>,
    ) -> Result<Vec<String>> {
        let mut wrong = Vec::new();
        let mut days: BTreeMap<_, Tally> = BTreeMap::new();
        let day_ends_at = self.settings()?.day_ends_at;
        for session in self.session_ids()? {
            let entries = self.entries_of_session(session)?;
            if sittings(&entries) != [self.session_span(session)?] {
                wrong.push(format!("session {session} does not match its performances"));
            }
            let Some(first) = entries.first() else { continue };
            let overlaps = self.overlaps_in(first.who.player, session)?;
            for entry in &entries {
                let (mut shares, overlap) =
                    (recount(entry)?, overlaps.get(&entry.id).copied().unwrap_or_default());
                let day = entry.slot.start.day(day_ends_at);
                for tally in shares.values_mut() {
                    tally.totals.overlap = overlap;
                    *days.entry((day, entry.who)).or_default() += tally;
                }
                if unless_damaged(self.shares(entry.id, day))? != Some(shares) {
                    wrong.push(format!(
                        "the totals of performance {} do not match what was played",
                        entry.id
                    ));
                }
            }
        }
        for (day, piano, player) in
            self.rows("SELECT day, piano_id, player_id FROM day_totals", [])?
        {
            days.entry((day, PianoAndPlayer { piano, player })).or_default();
        }

        let differs = |scope: Scope, right: &Tally| -> Result<bool> {
            Ok(unless_damaged(self.total(&scope, Detail::Everything))?.as_ref() != Some(right))
        };
        let mut lifetimes: BTreeMap<PianoAndPlayer, Tally> = BTreeMap::new();
        for (&(day, who), right) in &days {
            *lifetimes.entry(who).or_default() += right;
            if differs(scope_of(who).on_days(day, day), right)? {
                wrong.push(format!("the totals of {day} do not match its performances"));
            }
        }
        for piano in self.pianos()? {
            for player in self.players()? {
                let who = PianoAndPlayer { piano: piano.id, player: player.id };
                if differs(scope_of(who), lifetimes.entry(who).or_default())? {
                    wrong.push(format!(
                        "the lifetime totals of {:?} on {:?} are wrong",
                        player.name, piano.name
                    ));
                }
                if unless_damaged(self.scale_sums_are_right(who))? != Some(true) {
                    wrong.push(format!(
                        "the scales of {:?} on {:?} are wrong",
                        player.name, piano.name
                    ));
                }
            }
            for id in unless_damaged(self.wrong_service_snapshots(piano.id))?.unwrap_or_default() {
                wrong.push(format!("the presses before service {id} are wrong"));
            }
        }
        Ok(wrong)
    }
}

impl Writer<'_> {
    /// Makes every session fit its performances, and every total what `recount` makes of them.
    pub fn repair(
        &mut self,
        mut recount: impl FnMut(&Reader, &StoredEntry) -> Result<Shares>,
    ) -> Result<()> {
        for session in self.session_ids()? {
            for entry in self.entries_of_session(session)? {
                let shares = recount(self, &entry)?;
                self.set_shares(entry.id, &shares)?;
            }
            self.regroup(session)?;
        }
        self.rebuild_totals()
    }
}
