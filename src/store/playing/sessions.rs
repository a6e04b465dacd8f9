//! Joins and splits sessions as performances are added, moved and removed.

use std::ops::Range;

use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{
    Micros, PianoAndPlayer, PianoId, SESSION_GAP, SessionId, Slot, StoredEntry, join_notes,
    join_spans,
};
use crate::store::{Reader, Thing, Writer};

impl Reader<'_> {
    pub fn session_note(&self, id: SessionId) -> Result<Option<String>> {
        self.first("SELECT note FROM sessions WHERE id = ?", [id], |row| Ok(row.get(0)?))?
            .ok_or_else(|| {
                Error::not_found(format!(
                    "there is no session {id}; `pianolog session list` shows them"
                ))
            })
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
        let ends: Option<(Micros, Micros)> = self.first(sql, [id], |row| Ok(row.try_into()?))?;
        ends.map(|(start, end)| start..end).ok_or_else(|| Error::damaged("a session is missing"))
    }
}

/// The sittings that a session's performances, in order of start, make by the rule.
pub(in crate::store) fn sittings(entries: &[StoredEntry]) -> Vec<Range<Micros>> {
    join_spans(entries.iter().map(|entry| entry.slot.span()), SESSION_GAP)
}

impl Writer<'_> {
    pub fn set_session_note(&mut self, id: SessionId, note: Option<&str>) -> Result<()> {
        let sql = "UPDATE sessions SET note = ?1 WHERE id = ?2 AND note IS NOT ?1";
        if self.run(sql, params![note, id])? > 0 {
            self.revise(Thing::Note(id));
        }
        Ok(())
    }

    pub fn add_session_note(&mut self, id: SessionId, note: Option<&str>) -> Result<()> {
        match note {
            Some(_) => {
                self.set_session_note(id, join_notes(self.session_note(id)?, note).as_deref())
            }
            None => Ok(()),
        }
    }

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
        let mut note = None;
        for &session in &sessions {
            let own = self.session_span(session)?;
            span = span.start.min(own.start)..span.end.max(own.end);
            if sessions.len() > 1 {
                note = join_notes(note, self.session_note(session)?.as_deref());
            }
            if session != kept {
                self.move_revisions(Thing::Note(session), Thing::Note(kept))?;
                self.run(
                    "UPDATE performances SET session_id = ? WHERE session_id = ?",
                    [kept, session],
                )?;
                self.run("DELETE FROM sessions WHERE id = ?", [session])?;
            }
        }
        if note.is_some() {
            self.run("UPDATE sessions SET note = ? WHERE id = ?", params![note, kept])?;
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
        .map(drop)
    }

    /// After a performance has left: drops the session if it is empty, and splits it at any gap that
    /// has opened. The earliest part keeps the id and the note.
    pub(in crate::store) fn regroup(&mut self, session: SessionId) -> Result<()> {
        let entries = self.entries_of_session(session)?;
        let sittings = sittings(&entries);
        let Some((earliest, later)) = sittings.split_first() else {
            return self.run("DELETE FROM sessions WHERE id = ?", [session]).map(drop);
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
        let mut entries = Vec::new();
        for &session in sessions {
            entries.extend(self.entries_of_session(session)?);
            self.regroup(session)?;
        }
        for entry in entries.iter().filter(|entry| entry.slot.start.has_time()) {
            self.join_sessions(
                self.sessions_near(entry.who, &entry.slot.span())?,
                entry.slot.span(),
            )?;
        }
        Ok(())
    }

    /// Changes the time that a performance takes up, which may join or split sessions.
    pub fn set_length(&mut self, entry: &StoredEntry, length: Micros) -> Result<()> {
        self.touch(entry.id)?;
        self.run("UPDATE performances SET length_us = ? WHERE id = ?", params![length, entry.id])?;
        self.regroup(self.entry(entry.id)?.session)?;
        if entry.slot.start.has_time() {
            let span = Slot { length, ..entry.slot }.span();
            self.join_sessions(self.sessions_near(entry.who, &span)?, span)?;
        }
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
        // A whole session keeps its id and note; a part of one sets out as a new session.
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
            self.revise(Thing::Performance(entry.id));
        }
        let mut near = if has_time { self.sessions_near(who, &span)? } else { Vec::new() };
        if !near.contains(&session) {
            near.push(session);
        }
        self.join_sessions(near, span)
    }
}
