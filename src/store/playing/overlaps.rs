//! The part of each typed-in entry that other playing by the same player also covers.

use std::collections::BTreeMap;
use std::ops::Range;

use rusqlite::params;

use crate::error::Result;
use crate::model::{
    Micros, PerformanceId, PlayerId, SESSION_GAP, SessionId, TimeUse, join_spans, overlaps,
};
use crate::store::{Reader, Writer};

impl Reader<'_> {
    /// The player's timed sessions in or near this span, on any piano.
    fn sessions_of_player(&self, player: PlayerId, span: &Range<Micros>) -> Result<Vec<SessionId>> {
        self.column(
            "SELECT s.id FROM sessions s CROSS JOIN pianos ON pianos.id = piano_id
             WHERE player_id = ?1 AND has_time AND started_us < ?3 AND ended_us > ?2
               AND ended_us < ?3 + (SELECT max(ended_us - started_us) FROM sessions WHERE has_time)
             ORDER BY folded, ended_us",
            params![player, span.start - SESSION_GAP, span.end + SESSION_GAP],
        )
    }

    /// The right overlap of each typed-in entry of one of a player's sessions.
    pub(in crate::store) fn overlaps_in(
        &self,
        player: PlayerId,
        session: SessionId,
    ) -> Result<BTreeMap<PerformanceId, Micros>> {
        let mut typed = BTreeMap::new();
        let mut hull: Option<Range<Micros>> = None;
        let sql = "SELECT p.id, p.started_us, p.started_us + length_us
                       FROM performances p JOIN sessions s ON s.id = session_id
                       WHERE s.id = ? AND has_time AND import_id IS NULL";
        self.each(sql, [session], |row| {
            let (id, start, end): (PerformanceId, Micros, Micros) = row.try_into()?;
            typed.insert(id, Micros::ZERO);
            hull =
                Some(hull.take().map_or(start..end, |all| all.start.min(start)..all.end.max(end)));
            Ok(())
        })?;
        let Some(hull) = hull else { return Ok(typed) };
        // Ties are ordered by names and not by ids, so that merged logs agree on who is charged.
        let sql = "SELECT p.id, started_us, length_us, import_id IS NULL,
                          (SELECT coalesce(sum(playing_us), 0) FROM performance_totals WHERE performance_id = p.id)
                   FROM performances p LEFT JOIN songs ON songs.id = song_id
                   WHERE session_id = ? AND started_us < ? ORDER BY folded";
        let (mut ids, mut uses) = (Vec::new(), Vec::new());
        for session in self.sessions_of_player(player, &hull)? {
            self.each(sql, params![session, hull.end], |row| {
                let (id, start, length, is_typed, playing): (_, Micros, Micros, bool, _) =
                    row.try_into()?;
                ids.push(id);
                uses.push(TimeUse {
                    span: start..start + length,
                    playing: (!is_typed).then_some(playing),
                });
                Ok(())
            })?;
        }
        for (id, overlap) in ids.into_iter().zip(overlaps(&uses)) {
            typed.entry(id).and_modify(|own| *own = overlap);
        }
        Ok(typed)
    }
}

impl Writer<'_> {
    pub(in crate::store) fn settle_overlaps(&mut self) -> Result<()> {
        let spans = Vec::from_iter(std::mem::take(&mut self.unsettled.spans));
        for of_player in spans.chunk_by(|one, other| one.0 == other.0) {
            let player = of_player[0].0;
            let mut sessions = Vec::new();
            for span in join_spans(of_player.iter().map(|&(_, start, end)| start..end), SESSION_GAP)
            {
                sessions.extend(self.sessions_of_player(player, &span)?);
            }
            sessions.sort();
            sessions.dedup();
            for session in sessions {
                for (id, overlap) in self.overlaps_in(player, session)? {
                    self.set_overlap(id, overlap)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn set_overlap(&mut self, id: PerformanceId, overlap: Micros) -> Result<()> {
        // A typed-in entry has one row of totals.
        let sql = "UPDATE performance_totals SET overlap_us = ?1 WHERE performance_id = ?2 AND overlap_us <> ?1";
        if self.changes(sql, params![overlap, id])? {
            let entry = self.entry(id)?;
            let day = self.day_of(entry.slot.start)?;
            self.unsettled.days.insert((day, entry.who));
            self.unsettled.sessions.insert(entry.session);
        }
        Ok(())
    }
}
