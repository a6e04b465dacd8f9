//! The player's own score, with what goes wrong in colour.

use std::collections::HashMap;

use super::bars;
use crate::error::{Error, Result};
use crate::formats::musicxml::{self, Marks};
use crate::model::{BarOptions, BarPractice, Filter, Format, SongId, Trouble};
use crate::tracker::repertoire::goals::score_of;
use crate::tracker::{Tracker, musescore};

impl Tracker {
    /// The MusicXML that a song was added from, with its trouble spots in orange and the notes that
    /// are most often missed in red. A few words above each trouble spot say what goes wrong there.
    pub fn marked_score(
        &self,
        song: SongId,
        filter: &Filter,
        options: &BarOptions,
    ) -> Result<String> {
        self.store.read(|db| {
            let song = db.song(song)?;
            let origin = db.score_origin(score_of(&song)?)?;
            if origin.format != Format::MusicXml {
                return Err(Error::invalid(format!(
                    "the song {:?} was not added from MusicXML, so it has no page to mark",
                    song.title
                ))
                .with_hint(format!(
                    "give it one with `pianolog song edit {} --score FILE.musicxml`",
                    song.id
                )));
            }
            let bars = bars::selected(db, &song, filter, options)?;
            let marks: HashMap<_, _> = bars.into_iter().map(marks).collect();
            musicxml::mark(&db.source_bytes(origin.sha256)?, &origin.options, origin.part, &marks)
                .map_err(Error::format)
        })
    }

    /// A song's MusicXML for a screen to draw, or `None` if it was added from another kind of file.
    ///
    /// Each note has the id `n-BAR-OFFSET-KEY-N`, with the first three as a
    /// [`NoteMistake`](crate::report::NoteMistake) has them.
    pub fn page_with_ids(&self, song: SongId) -> Result<Option<String>> {
        self.store.read(|db| {
            let origin = db.score_origin(score_of(&db.song(song)?)?)?;
            if origin.format != Format::MusicXml {
                return Ok(None);
            }
            let bytes = db.source_bytes(origin.sha256)?;
            musicxml::with_ids(&bytes, &origin.options, origin.part)
                .map(Some)
                .map_err(Error::format)
        })
    }

    /// The marked score as a PDF file. This runs MuseScore, and fails if that is not installed.
    pub fn marked_pdf(
        &self,
        song: SongId,
        filter: &Filter,
        options: &BarOptions,
    ) -> Result<Vec<u8>> {
        musescore::print(self.marked_score(song, filter, options)?.as_bytes())
    }
}

fn marks(bar: BarPractice) -> (u32, Marks) {
    let remark = bar.trouble.map(|trouble| match trouble {
        Trouble { stops: None, .. } => "notes",
        Trouble { mistakes: None, .. } => "stops",
        _ => "notes, stops",
    });
    (bar.written, Marks { remark, missed: bar.often_missed })
}
