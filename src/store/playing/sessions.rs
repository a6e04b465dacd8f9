//! Joins and splits sessions as performances are added, moved and removed.

use std::ops::Range;

use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{
    Micros, PianoAndPlayer, PianoId, SESSION_GAP, SessionId, Slot, StoredEntry, join_notes,
    join_spans,
};
use crate::store::{Reader, Writer};

impl Reader<'_> {
    /// The notes of a session's performances, each text once.
    pub fn session_note(&self, id: SessionId) -> Result<Option<String>> {
        let sql = "SELECT note FROM performances WHERE session_id = ? ORDER BY started_us, id";
        let mut notes: Vec<Option<String>> = self.column(sql, [id])?;
        if notes.is_empty() {
            return Err(Error::not_found(format!("there is no session {id}"))
                .with_hint("`pianolog session list` shows them"));
        }
        notes.dedup();
        Ok(notes.iter().fold(None, |all, note| join_notes(all, note.as_deref())))
    }

    pub fn session_ids(&self) -> Result<Vec<SessionId>> {
        self.column("SELECT id FROM sessions ORDER BY id", [])
    }

    /// Oldest first.
    pub fn latest_sessions(&self, piano: PianoId, most: u32) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE piano_id = ? ORDER BY ended_us DESC LIMIT ?";
        Ok(self.column(sql, params![piano, most])?.into_iter().rev().collect())
    }

    /// The timed sessions that playing during `span` would be part of, in order of time.
    pub fn sessions_near(
        &self,
        who: PianoAndPlayer,
        span: &Range<Micros>,
    ) -> Result<Vec<SessionId>> {
        let mut statement = self.sql.prepare_cached(
            "SELECT id, started_us FROM sessions
             WHERE piano_id = ? AND ended_us > ? AND player_id = ? AND has_time ORDER BY ended_us",
        )?;
        let mut rows = statement.query(params![who.piano, span.start - SESSION_GAP, who.player])?;
        let mut near = Vec::new();
        // These sessions never overlap each other, so the first that starts too late is the end.
        while let Some(row) = rows.next()? {
            if row.get::<_, Micros>(1)? >= span.end + SESSION_GAP {
                break;
            }
            near.push(row.get(0)?);
        }
        Ok(near)
    }

    pub fn session_span(&self, id: SessionId) -> Result<Range<Micros>> {
        let sql = "SELECT started_us, ended_us FROM sessions WHERE id = ?";
        let ends: Option<(Micros, Micros)> = self.row(sql, [id])?;
        ends.map(|(start, end)| start..end).ok_or_else(|| Error::damaged("a session is missing"))
    }
}

/// The sittings that a session's performances, in order of start, make by the rule.
pub(in crate::store) fn sittings(entries: &[StoredEntry]) -> Vec<Range<Micros>> {
    join_spans(entries.iter().map(|entry| entry.slot.span()), SESSION_GAP)
}

impl Writer<'_> {
    /// The session for a new performance. One with no time goes into `undated`, or else a new one.
    pub(in crate::store) fn session_for(
        &mut self,
        who: PianoAndPlayer,
        slot: &Slot,
        undated: Option<SessionId>,
    ) -> Result<SessionId> {
        let near = match slot.start.has_time() {
            true => self.sessions_near(who, &slot.span())?,
            false => self.undated_session(who, slot, undated)?,
        };
        match self.join_sessions(near, slot.span())? {
            Some(session) => Ok(session),
            None => self.new_session(who, slot.start.has_time(), slot.span()),
        }
    }

    /// Puts an entry with no time into another session of its day, piano and player, if that is one.
    pub fn join_undated(&mut self, entry: &StoredEntry, other: Option<SessionId>) -> Result<()> {
        let mut sessions = self.undated_session(
            entry.who,
            &entry.slot,
            other.filter(|&other| other != entry.session),
        )?;
        if !sessions.is_empty() && !entry.slot.start.has_time() {
            sessions.push(entry.session);
            self.join_sessions(sessions, entry.slot.span())?;
        }
        Ok(())
    }

    /// The session, unless it has been moved or removed since the caller was given it.
    fn undated_session(
        &self,
        who: PianoAndPlayer,
        slot: &Slot,
        id: Option<SessionId>,
    ) -> Result<Vec<SessionId>> {
        self.column(
            "SELECT id FROM sessions
             WHERE id = ? AND piano_id = ? AND player_id = ? AND started_us = ? AND NOT has_time",
            params![id, who.piano, who.player, slot.start.utc()],
        )
    }

    fn new_session(
        &self,
        who: PianoAndPlayer,
        has_time: bool,
        span: Range<Micros>,
    ) -> Result<SessionId> {
        self.insert(
            "INSERT INTO sessions (piano_id, player_id, has_time, started_us, ended_us)
             VALUES (?, ?, ?, ?, ?)",
            params![who.piano, who.player, has_time, span.start, span.end],
        )
        .map(SessionId)
    }

    /// Makes one session of these, under the lowest id, that covers `span` too.
    fn join_sessions(
        &mut self,
        sessions: Vec<SessionId>,
        mut span: Range<Micros>,
    ) -> Result<Option<SessionId>> {
        let Some(&kept) = sessions.iter().min() else { return Ok(None) };
        for &session in &sessions {
            let own = self.session_span(session)?;
            span = span.start.min(own.start)..span.end.max(own.end);
            if session != kept {
                self.run(
                    "UPDATE performances SET session_id = ? WHERE session_id = ?",
                    [kept, session],
                )?;
                self.run("DELETE FROM sessions WHERE id = ?", [session])?;
            }
        }
        self.set_session_span(kept, &span)?;
        Ok(Some(kept))
    }

    fn set_session_span(&mut self, id: SessionId, span: &Range<Micros>) -> Result<()> {
        self.unsettled.sessions.insert(id);
        self.run(
            "UPDATE sessions SET started_us = ?, ended_us = ? WHERE id = ?",
            params![span.start, span.end, id],
        )
    }

    /// After a performance has left: drops the session if it is empty, and splits it at any gap that
    /// has opened. The earliest part keeps the id.
    pub(in crate::store) fn regroup(&mut self, session: SessionId) -> Result<()> {
        let entries = self.entries_of_session(session)?;
        let sittings = sittings(&entries);
        let Some((earliest, later)) = sittings.split_first() else {
            return self.run("DELETE FROM sessions WHERE id = ?", [session]);
        };
        self.set_session_span(session, earliest)?;
        for sitting in later {
            let part = self.new_session(entries[0].who, true, sitting.clone())?;
            self.unsettled.sessions.insert(part);
            self.run(
                "UPDATE performances SET session_id = ?
                 WHERE session_id = ? AND started_us BETWEEN ? AND ?",
                params![part, session, sitting.start, sitting.end],
            )?;
        }
        Ok(())
    }

    /// Makes these sessions fit their performances, and joins them to any that they now reach.
    pub(in crate::store) fn fit_sessions(&mut self, sessions: &[SessionId]) -> Result<()> {
        let mut timed = Vec::new();
        for &session in sessions {
            let entries = self.entries_of_session(session)?;
            if let Some(first) = entries.first().filter(|first| first.slot.start.has_time()) {
                timed.extend(sittings(&entries).into_iter().map(|span| (first.who, span)));
            }
            self.regroup(session)?;
        }
        for (who, span) in timed {
            self.join_sessions(self.sessions_near(who, &span)?, span)?;
        }
        Ok(())
    }

    /// Gives a performance a session of its own, which is yet to be fitted to its neighbours.
    pub(in crate::store) fn set_apart(&mut self, entry: &StoredEntry) -> Result<SessionId> {
        let session =
            self.new_session(entry.who, entry.slot.start.has_time(), entry.slot.span())?;
        self.run(
            "UPDATE performances SET session_id = ? WHERE id = ?",
            params![session, entry.id],
        )?;
        self.touch(entry.id).map(|()| session)
    }

    /// Changes the time that a performance takes up, which may join or split sessions.
    pub fn set_length(&mut self, entry: &StoredEntry, length: Micros) -> Result<()> {
        self.touch(entry.id)?;
        self.run("UPDATE performances SET length_us = ? WHERE id = ?", params![length, entry.id])?;
        self.fit_sessions(&[entry.session])?;
        self.touch(entry.id)
    }

    /// Gives performances of one session a piano, a player and new times, which must still make
    /// one sitting.
    /// The caller counts them again if the piano's keys differ. Gives the session they end up in.
    pub fn move_performances(
        &mut self,
        moves: &[(StoredEntry, Slot)],
        who: PianoAndPlayer,
    ) -> Result<Option<SessionId>> {
        let Some(&(first, first_slot)) = moves.first() else { return Ok(None) };
        let has_time = first_slot.start.has_time();
        let span = moves.iter().fold(first_slot.span(), |all, (_, slot)| {
            all.start.min(slot.span().start)..all.end.max(slot.span().end)
        });
        // A whole session keeps its id; a part of one sets out as a new session.
        let whole = moves.len() == self.entries_of_session(first.session)?.len();
        let session =
            if whole { first.session } else { self.new_session(who, false, span.clone())? };
        for (entry, slot) in moves {
            self.touch(entry.id)?;
            self.run(
                "UPDATE performances SET session_id = ?, started_us = ?, offset_s = ?, day = ?,
                     dated_by = ?, length_us = ? WHERE id = ?",
                params![
                    session,
                    slot.start.utc(),
                    slot.start.offset_s(),
                    self.day_of(slot.start)?,
                    slot.dated_by,
                    slot.length,
                    entry.id,
                ],
            )?;
        }
        if !whole {
            self.regroup(first.session)?;
        }
        self.run(
            "UPDATE sessions SET piano_id = ?, player_id = ?, has_time = ? WHERE id = ?",
            params![who.piano, who.player, has_time, session],
        )?;
        self.set_session_span(session, &span)?;
        for (entry, _) in moves {
            self.touch(entry.id)?;
            // What still overlaps is found again before the commit.
            self.set_overlap(entry.id, Micros::ZERO)?;
        }
        let mut near = if has_time { self.sessions_near(who, &span)? } else { Vec::new() };
        if !near.contains(&session) {
            near.push(session);
        }
        self.join_sessions(near, span)
    }
}
