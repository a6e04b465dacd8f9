//! The repertoire: adding, finding, changing and removing songs.

use std::sync::Arc;

use rayon::prelude::*;

use super::learning;
use super::options::{AddedSongs, SongOptions};
use super::put::put_song;
use super::song_file::SongFile;
use crate::error::{Error, Message, Result};
use crate::model::{Song, SongId};
use crate::tracker::Tracker;
use crate::tracker::files::{self, Found, Input};
use crate::tracker::names::{find, tidy_name};
use crate::tracker::playing::attribute;
use crate::tracker::write::{Change, commit};

/// How many files are read side by side, and then stored together.
const FILES_AT_ONCE: usize = 16;

impl Tracker {
    /// The repertoire, oldest first.
    pub fn songs(&self) -> Result<Vec<Song>> {
        self.store.read(|db| db.songs())
    }

    /// The song with this id, or this title without regard to case or accents. The error suggests
    /// near titles. Editing or removing a song takes no less than this.
    pub(crate) fn song_titled(&self, id_or_title: &str) -> Result<Song> {
        find("song", id_or_title, self.songs()?, |song| (song.id.0, &song.title))
    }

    /// Adds a song with no score, unless there is one of this title. Gives the song either way.
    pub fn add_song(&mut self, title: &str, composer: Option<&str>) -> Result<Song> {
        let title = tidy_name("title", title)?;
        let composer = composer.map(|name| tidy_name("composer", name)).transpose()?;
        self.change(format!("the addition of the song {title:?}"), |db| {
            match db.song_titled(&title)? {
                Some(known) => Ok(known),
                None => put_song(db, Song { composer, ..Song::titled(title.clone()) }),
            }
        })
    }

    /// Adds the songs of files and folders. For each file, `added` gets its name, its result and
    /// the total number of files. A result of `None` means that the file holds no song and was
    /// passed over.
    pub fn add_song_files(
        &mut self,
        inputs: Vec<Input>,
        options: &SongOptions,
        mut added: impl FnMut(&str, Result<Option<AddedSongs>>, usize),
    ) -> Result<()> {
        let all = files::find(inputs);
        if options.title.is_some() && !matches!(all[..], [Found::Named(_)]) {
            let cause = "a title names the song of one file, so it cannot go with a folder or \
                         several files";
            return Err(Error::invalid(cause).with_hint("leave out --title"));
        }
        let store = self.begin_step();
        for found in all.chunks(FILES_AT_ONCE) {
            let files: Vec<_> =
                found.par_iter().map(|found| SongFile::load(found, &options.read)).collect();
            let results: Vec<_> = commit(store, Some("the addition of songs"), |db| {
                let add = |file: Result<Option<SongFile>>| match file
                    .and_then(|file| file.map(|file| file.add(db, options)).transpose())
                {
                    Err(error) if error.is_of_log() => Err(error),
                    result => Ok(result),
                };
                files.into_iter().map(add).collect()
            })?;
            for (found, result) in found.iter().zip(results) {
                added(&found.name(), result.map_err(|error| error.about(found.name())), all.len());
            }
        }
        learning::catch_up(store, Some("the addition of songs"), false, &mut |_| {})
    }

    /// Changes a song's title, composer, state, player or score, and gives any warnings from reading
    /// the new score. A blank composer removes the present one. A new player gets the default player's
    /// recordings of the song.
    pub fn edit_song(
        &mut self,
        id: SongId,
        options: &SongOptions,
        score: Option<Input>,
    ) -> Result<Vec<Message>> {
        let read = |(name, bytes): (String, Arc<[u8]>)| {
            SongFile::read(&name, &bytes, &options.read).map_err(|error| error.about(name))
        };
        let file = score.map(|input| read(input.read()?)).transpose()?;
        let name = format!("the edit of song {id}");
        let (store, name) = (self.begin_step(), Some(name.as_str()));
        commit(store, name, |db| {
            let mut song = db.song(id)?;
            song.state = options.state.unwrap_or(song.state);
            song.player = options.player.unwrap_or(song.player);
            song.player.map(|id| db.player(id)).transpose()?;
            if let Some(title) = &options.title {
                song.title = tidy_name("title", title)?;
                if let Some(other) = db.song_titled(&song.title)?.filter(|other| other.id != id) {
                    return Err(Error::invalid(format!(
                        "song {} is called {:?} already",
                        other.id, other.title
                    )));
                }
            }
            if let Some(name) = &options.composer {
                song.composer =
                    (!name.trim().is_empty()).then(|| tidy_name("composer", name)).transpose()?;
            }
            if let Some(file) = &file {
                if file.scores.len() > 1 {
                    return Err(Error::format(format!(
                        "it holds {} songs, not one",
                        file.scores.len()
                    ))
                    .about(&file.name));
                }
                song.score = Some(file.store_score(db, 0)?);
            }
            db.apply(Change::Song(song))
        })?;
        if options.player.is_some() {
            let ids = store.read(|db| db.performances_of_song(id))?;
            attribute::to_players(store, name, &ids)?;
        }
        learning::catch_up(store, name, false, &mut |_| {})?;
        Ok(file.map(|file| file.warnings).unwrap_or_default())
    }

    /// Removes a song and its goals. Its playing keeps its time, wear and travel.
    pub fn remove_song(&mut self, id: SongId) -> Result<()> {
        self.change(format!("the removal of song {id}"), |db| {
            db.apply(Change::Remove(id.into())).map(drop)
        })
    }
}
