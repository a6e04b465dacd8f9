//! The versions of songs' notes, and how hands of a given size play them.

use std::collections::BTreeMap;

use rusqlite::params;
use rusqlite::types::ValueRef;

use crate::error::{Error, Result};
use crate::model::{
    Bar, Finger, FingerSource, Fingering, Format, HandSpan, Harmony, Micros, Note, PackedHarmony,
    PlayedNote, Quarters, ReadOptions, RenditionId, Score, ScoreId, ScoreNote, Sha256, SongId,
};
use crate::store::values::{Json, integer, optional};
use crate::store::{Reader, Writer};

const NOTES: &str = "score_notes (score_id, seq, onset_us, length_us, key, hand, finger, strike,
                                  start, bar_seq, grace, ornamented)";

/// A score as one size of hand plays it.
#[derive(Clone)]
pub struct Rendition {
    pub score: ScoreId,
    pub hand_span: HandSpan,
    /// The version of the analysis that fingered it.
    pub version: i64,
    pub fingering: Vec<Fingering>,
}

impl Rendition {
    pub fn notes(&self, score: &Score) -> Result<Vec<PlayedNote>> {
        if self.fingering.len() != score.notes.len() {
            return Err(Error::damaged("a logged song's fingering does not fit its notes"));
        }
        let notes = score.notes.iter().zip(&self.fingering);
        Ok(notes.map(|(written, &fingering)| PlayedNote::new(&written.note, fingering)).collect())
    }
}

/// Refuses times that no score has, since sums of them could overflow.
fn time_after(onset: Micros, length: Micros) -> Result<Micros> {
    let is_possible = |time: Micros| time.0.unsigned_abs() < 1 << 50;
    let is_sound = is_possible(onset) && is_possible(length) && length >= Micros::ZERO;
    is_sound
        .then(|| onset + length)
        .ok_or_else(|| Error::damaged("a time in a score is out of range"))
}

/// Where a score was read from.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreOrigin {
    pub sha256: Sha256,
    pub format: Format,
    pub options: ReadOptions,
    /// Which of the file's songs.
    pub part: usize,
}

impl Reader<'_> {
    pub fn score(&self, id: ScoreId) -> Result<Score> {
        let Json(fermatas): Json<Vec<i64>> =
            self.value("SELECT fermatas FROM scores WHERE id = ?", [id])?;
        let Json(harmonies): Json<Vec<PackedHarmony>> =
            self.value("SELECT harmonies FROM scores WHERE id = ?", [id])?;
        Ok(Score {
            fermatas: fermatas.into_iter().map(Quarters).collect(),
            harmonies: harmonies.into_iter().map(Harmony::unpack).collect(),
            learned: self.score_origin(id)?.options.learned,
            ..self.bars_and_notes(id)?
        })
    }

    /// The part of a score that every format of log has.
    pub fn bars_and_notes(&self, id: ScoreId) -> Result<Score> {
        let bars = self.all(
            "SELECT written, label, start, length, metre FROM score_bars WHERE score_id = ? ORDER BY seq",
            [id],
            |row| {
                let (written, label, start, length, metre) = row.try_into()?;
                Ok(Bar { written, label, start, length, metre })
            },
        )?;
        let notes = self.all(
            "SELECT onset_us, length_us, key, hand, finger, strike, start, bar_seq, grace, ornamented
             FROM score_notes WHERE score_id = ? ORDER BY seq",
            [id],
            |row| {
                let (onset, length, key, hand, finger, strike, start, bar, grace, ornamented) = row.try_into()?;
                let release = time_after(onset, length)?;
                let note = Note { hand, finger, strike, ..Note::new(key, onset, release) };
                Ok(ScoreNote { note, start, bar, grace, ornamented })
            },
        )?;
        if notes.iter().any(|note| note.bar as usize >= bars.len()) {
            return Err(Error::damaged("a score has lost some of its bars"));
        }
        Ok(Score { bars, notes, ..Score::default() })
    }

    /// Of one play-through at the written tempo.
    pub fn score_length(&self, id: ScoreId) -> Result<Micros> {
        self.value("SELECT length_us FROM scores WHERE id = ?", [id])
    }

    pub fn score_origin(&self, id: ScoreId) -> Result<ScoreOrigin> {
        let origin = self.first(
            "SELECT sha256, format, options, part FROM scores WHERE id = ?",
            [id],
            |row| {
                let (sha256, format, Json(options), part) = row.try_into()?;
                Ok(ScoreOrigin { sha256, format, options, part })
            },
        )?;
        origin.ok_or_else(|| Error::damaged("a score is missing"))
    }

    /// Every score, with the number of its notes.
    pub fn score_sizes(&self) -> Result<Vec<(ScoreId, usize)>> {
        let sql =
            "SELECT id, (SELECT coalesce(max(seq) + 1, 0) FROM score_notes WHERE score_id = id)
                   FROM scores ORDER BY id";
        self.rows(sql, [])
    }

    /// The songs whose present score was read from this file.
    pub fn songs_from_source(&self, sha256: Sha256) -> Result<Vec<SongId>> {
        self.column(
            "SELECT songs.id FROM scores JOIN songs ON score_id = scores.id WHERE sha256 = ?",
            [sha256],
        )
    }

    /// The printed number of each bar, by `Bar::written`.
    pub fn bar_labels(&self, score: ScoreId) -> Result<BTreeMap<u32, String>> {
        let sql = "SELECT DISTINCT written, label FROM score_bars WHERE score_id = ?";
        Ok(self.rows(sql, [score])?.into_iter().collect())
    }

    /// Visits every song that has a score, with the score's cached template if there is one.
    pub fn each_template(
        &self,
        mut visit: impl FnMut(SongId, ScoreId, Option<&[u8]>) -> Result<()>,
    ) -> Result<()> {
        self.each(
            "SELECT id, score_id, template FROM songs LEFT JOIN score_templates USING (score_id)
             WHERE score_id IS NOT NULL ORDER BY id",
            [],
            |row| visit(row.get(0)?, row.get(1)?, row.get_ref(2)?.as_blob().ok()),
        )
    }

    pub fn find_rendition(
        &self,
        score: ScoreId,
        span: HandSpan,
        analysis: i64,
    ) -> Result<Option<RenditionId>> {
        self.maybe("SELECT id FROM renditions  WHERE score_id = ? AND hand_span_mm = ? AND analysis_version = ?",
            params![score, span, analysis])
    }

    pub fn rendition_record(&self, id: RenditionId) -> Result<Rendition> {
        let sql = "SELECT score_id, hand_span_mm, analysis_version, fingering FROM renditions WHERE id = ?";
        let found = self.first(sql, [id], |row| {
            let (score, hand_span, version, Json::<Vec<(u8, u8, u32)>>(compact)) =
                row.try_into()?;
            let fingering = compact.into_iter().map(|(finger, is_written, strike)| {
                Some(Fingering {
                    finger: Finger::new(finger)?,
                    source: FingerSource::of(is_written == 1),
                    strike,
                })
            });
            Ok(fingering.collect::<Option<_>>().map(|fingering| Rendition {
                score,
                hand_span,
                version,
                fingering,
            }))
        })?;
        found.flatten().ok_or_else(|| Error::damaged("a logged song's fingering cannot be read"))
    }

    pub fn score_of_rendition(&self, id: RenditionId) -> Result<ScoreId> {
        self.value("SELECT score_id FROM renditions WHERE id = ?", [id])
    }

    pub fn rendition(&self, id: RenditionId) -> Result<Vec<PlayedNote>> {
        let rendition = self.rendition_record(id)?;
        rendition.notes(&self.bars_and_notes(rendition.score)?)
    }
}

impl Writer<'_> {
    /// The caller has kept the score's file with `keep_source`.
    pub fn add_score(&self, score: &Score, origin: &ScoreOrigin) -> Result<ScoreId> {
        let first_onset = score.notes.first().map_or(Micros::ZERO, |first| first.note.onset);
        let last_release = score.notes.iter().map(|written| written.note.release).max();
        let id = self.insert(
            "INSERT INTO scores (sha256, format, options, part, length_us, fermatas, harmonies)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                origin.sha256,
                origin.format,
                Json(&origin.options),
                origin.part,
                last_release.unwrap_or(first_onset) - first_onset,
                Json(score.fermatas.iter().map(|end| end.0).collect::<Vec<_>>()),
                Json(score.harmonies.iter().map(Harmony::pack).collect::<Vec<_>>()),
            ],
        )?;
        for (seq, bar) in score.bars.iter().enumerate() {
            self.run(
                "INSERT INTO score_bars (score_id, seq, written, label, start, length, metre)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![id, seq, bar.written, bar.label, bar.start, bar.length, bar.metre],
            )?;
        }
        self.insert_numbered(NOTES, id, &score.notes, |written| {
            let note = &written.note;
            [
                integer(note.onset.0),
                integer((note.release - note.onset).0),
                integer(note.key.number()),
                note.hand.map_or(ValueRef::Null, |hand| hand.name().into()),
                optional(note.finger.map(Finger::number)),
                optional(note.strike),
                integer(written.start.0),
                integer(written.bar),
                integer(written.grace),
                integer(written.ornamented),
            ]
        })?;
        Ok(ScoreId(id))
    }

    pub fn cache_template(&self, score: ScoreId, template: &[u8]) -> Result<()> {
        self.run(
            "REPLACE INTO score_templates (score_id, template) VALUES (?, ?)",
            params![score, template],
        )
    }

    pub fn add_rendition(&self, rendition: &Rendition) -> Result<RenditionId> {
        let Rendition { score, hand_span, version, fingering } = rendition;
        let compact = |played: &Fingering| {
            (
                played.finger.number(),
                u8::from(played.source == FingerSource::Written),
                played.strike,
            )
        };
        let fingering: Vec<_> = fingering.iter().map(compact).collect();
        self.insert(
            "INSERT INTO renditions (score_id, hand_span_mm, analysis_version, fingering)
             VALUES (?, ?, ?, ?)",
            params![score, hand_span, version, Json(fingering)],
        )
        .map(RenditionId)
    }
}
