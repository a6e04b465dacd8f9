//! Reads the songs in one file, and chooses the titles under which they join the repertoire.

use std::collections::HashSet;
use std::path::Path;

use super::learning::file::{is_performed, learned, of_take, superseded_by};
use super::options::{AddedSongs, SongOptions};
use super::put::{UNTITLED, put_song};
use crate::analysis::follow::{Template, score_of_take};
use crate::error::{Error, Message, Result};
use crate::formats::{self, Content};
use crate::model::{Format, ReadOptions, Score, ScoreId, Song, SongId, fold, identity};
use crate::store::{ScoreOrigin, Source, Writer};
use crate::tracker::files::{Found, Input, has_extension};
use crate::tracker::musescore;
use crate::tracker::names::tidy_name;
use crate::tracker::write::Transaction;

/// A file that has been read for its songs.
pub struct SongFile {
    pub name: String,
    source: Source,
    format: Format,
    options: ReadOptions,
    pub scores: Vec<Score>,
    /// The title and the composer that the file gives each score.
    credits: Vec<(Option<String>, Option<String>)>,
    pub warnings: Vec<Message>,
}

impl SongFile {
    pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        let options = ReadOptions { split_after_s: None, ..options.clone() };
        // The log keeps the MusicXML, so that it never needs MuseScore again.
        let exported = formats::musescore_extension(bytes).map(|it| musescore::export(bytes, it));
        let exported = exported.transpose()?;
        let bytes = exported.as_deref().unwrap_or(bytes);
        let readings = formats::read_songs(bytes, &options).map_err(Error::format)?;
        let format = readings[0].format;
        let (mut scores, mut credits, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for reading in readings {
            match reading.content {
                Content::Score(score) => {
                    scores.push(Score { learned: options.learned.clone(), ..score })
                }
                Content::Takes(takes)
                    if format == Format::Midi
                        && matches!(&takes[..], [only] if is_performed(only)) =>
                {
                    let file = of_take(takes[0].notes.clone())?;
                    let credits = vec![(reading.title, reading.composer)];
                    return Ok(Self {
                        name: name.into(),
                        credits,
                        warnings: reading.warnings,
                        ..file
                    });
                }
                Content::Takes(takes) => {
                    scores.extend(takes.iter().map(|take| score_of_take(take, format)))
                }
                Content::Diary(_) => {
                    return Err(Error::format("this is a diary, not a song")
                        .with_hint("use `pianolog import`"));
                }
            }
            credits.resize(scores.len(), (reading.title, reading.composer));
            warnings.extend(reading.warnings);
        }
        if scores.iter().all(|score| score.notes.is_empty()) {
            return Err(Error::format("it holds no notes"));
        }
        let source = Source::pack(bytes, identity::of_bytes(bytes));
        Ok(Self { name: name.into(), source, format, options, scores, credits, warnings })
    }

    /// Gives `None` for a file that was found in a folder and holds no song.
    pub fn load(found: &Found, options: &ReadOptions) -> Result<Option<Self>> {
        if let Found::InFolder(path) = found
            && has_extension(path, &["mscz", "mscx"])
        {
            return Self::load(&Found::Named(Input::Path(path.clone())), options);
        }
        let is_wanted =
            |bytes: &[u8]| found.is_named() || formats::sniff(bytes) != Some(Format::Diary);
        let loaded = found.load()?.filter(|loaded| is_wanted(&loaded.bytes));
        loaded.map(|loaded| Self::read(&found.name(), &loaded.bytes, options)).transpose()
    }

    fn origin(&self, part: usize) -> ScoreOrigin {
        ScoreOrigin {
            sha256: self.source.sha256,
            format: self.format,
            options: self.options.clone(),
            part,
        }
    }

    pub fn store_score(&self, db: &Writer, part: usize) -> Result<ScoreId> {
        db.keep_source(&self.source)?;
        let id = db.add_score(&self.scores[part], &self.origin(part))?;
        db.cache_template(id, &Template::new(&self.scores[part]).to_bytes())?;
        Ok(id)
    }

    /// Adds the file's songs. Every title is checked first, so a refusal writes nothing.
    pub fn add(&self, db: &mut Transaction, options: &SongOptions) -> Result<AddedSongs> {
        let mut songs = AddedSongs { warnings: self.warnings.clone(), ..AddedSongs::default() };
        let given =
            options.composer.as_deref().map(|name| tidy_name("composer", name)).transpose()?;
        let mut to_add = Vec::new();
        for (part, own) in self.titles().iter().enumerate() {
            match self.title_and_song(db, part, options.title.as_deref(), own.as_deref())? {
                (title, Some(song)) if self.supersedes(db, &song)? => {
                    to_add.push((part, title, Some(song)))
                }
                (_, Some(song)) if song.has_score() => songs.known.push(song),
                (title, unscored) => to_add.push((part, title, unscored)),
            }
        }
        for (part, title, unscored) in to_add {
            let song = match unscored {
                Some(song) => song,
                None if self.options.learned.is_some() => Song::titled(title),
                // A title that the player chose gives way only to another that they choose.
                None => match superseded_by(db, &self.scores[part])? {
                    Some(song) if options.title.is_none() && !song.title.starts_with(UNTITLED) => {
                        song
                    }
                    Some(song) => Song { title, ..song },
                    None => Song::titled(title),
                },
            };
            let song = Song {
                score: Some(self.store_score(db, part)?),
                composer: song
                    .composer
                    .or(given.clone())
                    .or_else(|| tidy_name("composer", self.credits[part].1.as_deref()?).ok()),
                state: options.state.unwrap_or(song.state),
                player: options.player.unwrap_or(song.player),
                ..song
            };
            songs.added.push(put_song(db, song)?);
        }
        Ok(songs)
    }

    /// Whether this is a real score, and the song has only a learned one.
    fn supersedes(&self, db: &Writer, song: &Song) -> Result<bool> {
        Ok(self.options.learned.is_none() && learned(db, song)?.is_some())
    }

    fn numbered(&self, title: &str, part: usize) -> String {
        if self.scores.len() > 1 { format!("{title} {}", part + 1) } else { title.into() }
    }

    /// The file's own title for each song, if it gives one. Titles are numbered unless all differ.
    fn titles(&self) -> Vec<Option<String>> {
        let tidy = |(title, _): &(Option<String>, _)| tidy_name("title", title.as_deref()?).ok();
        let titles: Vec<_> = self.credits.iter().map(tidy).collect();
        if titles.iter().flatten().map(|title| fold(title)).collect::<HashSet<_>>().len()
            == titles.len()
        {
            return titles;
        }
        titles
            .iter()
            .enumerate()
            .map(|(part, title)| Some(self.numbered(title.as_ref()?, part)))
            .collect()
    }

    /// Chooses the title for one of the file's songs, and finds the existing song that it matches,
    /// if any. A song matches if it came from this same file, or if it has that title and
    /// the same score, a learned one or none.
    fn title_and_song(
        &self,
        db: &Writer,
        part: usize,
        given: Option<&str>,
        own: Option<&str>,
    ) -> Result<(String, Option<Song>)> {
        let is_from_here = |song: &Song| -> Result<bool> {
            Ok(song.score.map(|id| db.score_origin(id)).transpose()? == Some(self.origin(part)))
        };
        let is_learned = |song: &Song| learned(db, song).map(|it| it.is_some());
        if let Some(title) = given {
            let title = tidy_name("title", &self.numbered(&tidy_name("title", title)?, part))?;
            return match db.song_titled(&title)? {
                Some(song) if song.has_score() && !is_from_here(&song)? && !is_learned(&song)? => {
                    let Song { title, id, .. } = song;
                    let hint = format!(
                        "choose another title, or replace the score with \
                         `pianolog song edit {id} --score FILE`"
                    );
                    Err(Error::invalid(format!("{title:?} has another score already"))
                        .with_hint(hint))
                }
                song => Ok((title, song)),
            };
        }
        for id in db.songs_from_source(self.source.sha256)? {
            let song = db.song(id)?;
            if is_from_here(&song)? {
                return Ok((song.title.clone(), Some(song)));
            }
        }
        // The movements of one work often share its title, and their files' names tell them apart.
        let stem = tidy_name(
            "title",
            &Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy(),
        )?;
        let first = own.map_or_else(|| self.numbered(&stem, part), String::from);
        let mut others =
            own.map(|_| stem).into_iter().chain((2..).map(|number: u32| number.to_string()));
        // A score is often kept in two formats, such as MuseScore's own and its export.
        let has_these_notes = |song: &Song| -> Result<bool> {
            Ok(song.score.map(|id| db.score(id)).transpose()?.as_ref() == Some(&self.scores[part]))
        };
        // A learned song has changed since, if it came from this file at all.
        let is_earlier_self = |song: &Song| -> Result<bool> {
            Ok(superseded_by(db, &self.scores[part])?.is_some_and(|it| it.id == song.id))
        };
        let mut title = first.clone();
        loop {
            match (db.song_titled(&title)?, others.next()) {
                (Some(song), Some(other))
                    if song.has_score() && !has_these_notes(&song)? && !is_earlier_self(&song)? =>
                {
                    title = format!("{first} ({other})")
                }
                (song, _) => return Ok((title, song)),
            }
        }
    }
}

/// Reads a song's file again, and stores a new version of its score if the notes have changed.
pub fn read_again(db: &mut Transaction, id: SongId) -> Result<()> {
    let song = db.song(id)?;
    let Some(score) = song.score else { return Ok(()) };
    let origin = db.score_origin(score)?;
    let file = SongFile::read("", &db.source_bytes(origin.sha256)?, &origin.options)?;
    match file.scores.get(origin.part) {
        Some(today) if *today == db.score(score)? => {
            db.cache_template(score, &Template::new(today).to_bytes())
        }
        Some(_) => {
            let score = Some(file.store_score(db, origin.part)?);
            put_song(db, Song { score, ..song }).map(drop)
        }
        None => Err(Error::format("its file no longer holds it")),
    }
}
