//! How each of a player's songs stands, read once and only when it is asked for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use chrono::NaiveDate;

use crate::error::Result;
use crate::model::{BarPractice, BarTally, Micros, PlayerId, Scope, Score, Song, SongId};
use crate::store::{Detail, Reader};
use crate::tracker::reports::first_of;
use crate::tracker::reports::history::{History, attempts, up_to};

/// A song is in hand if it was played within this many days of the player's last practice.
const IN_HAND_DAYS: u64 = 28;
/// Each song is judged on at most this many of its latest days of playing.
const DAYS_READ: usize = 16;

/// A song that has a score, and how its bars go.
pub struct Study {
    pub history: History,
    pub bars: Vec<BarPractice>,
    /// It is read only for a song with a trouble spot.
    pub score: Option<Score>,
}

impl Study {
    /// The median of these bars' latest tempos, which one slow drill or one rushed bar does not move.
    pub fn tempo(&self, passage: Range<usize>) -> Option<f64> {
        let mut tempos =
            Vec::from_iter(self.bars[passage].iter().filter_map(|it| it.recent.tempo()));
        tempos.sort_by(f64::total_cmp);
        let middle = |at: usize| tempos.get(at / 2);
        Some((middle(tempos.len())? + middle(tempos.len() - 1)?) / 2.0)
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.bars.len()
    }

    /// The time that these bars have had since a day began.
    pub fn time_since(&self, day: NaiveDate, passage: &Range<usize>) -> Micros {
        let own = attempts(self.history.split_at(day).1);
        let time = |it: &BarTally| it.turn.map_or(it.elapsed, |turn| turn.length);
        own.filter(|attempt| passage.contains(&(attempt.bar as usize))).map(time).sum()
    }
}

/// One player's songs as they stand at the end of a day.
pub struct Studies<'a> {
    pub db: &'a Reader<'a>,
    /// All of the player's playing up to `today`.
    pub own: Scope,
    pub today: NaiveDate,
    /// The last day before today on which they practised.
    pub last_practised: Option<NaiveDate>,
    /// The time of each day's practice lately, today's apart.
    pub daily: BTreeMap<NaiveDate, Micros>,
    /// The time that each song has had today.
    pub played_today: BTreeMap<SongId, Micros>,
    /// The last day of each song in hand before today, and the time that it had then.
    pub in_hand: BTreeMap<SongId, (NaiveDate, Micros)>,
    read: BTreeMap<SongId, Rc<Study>>,
}

impl<'a> Studies<'a> {
    pub fn new(db: &'a Reader<'a>, player: PlayerId, today: NaiveDate) -> Result<Self> {
        let last_practised = db.last_practised(player, today.pred_opt().unwrap_or(today))?;
        let mut studies = Self {
            db,
            own: Scope { player: Some(player), last_day: Some(today), ..Scope::default() },
            today,
            last_practised,
            daily: BTreeMap::new(),
            played_today: BTreeMap::new(),
            in_hand: BTreeMap::new(),
            read: BTreeMap::new(),
        };
        let first = first_of(IN_HAND_DAYS, last_practised.unwrap_or(today));
        db.each_slice(&studies.own.on_days(first, today), Detail::Sums, |slice| {
            studies.add(slice.day, slice.song, slice.tally.totals.practice());
            Ok(())
        })?;
        Ok(studies)
    }

    fn add(&mut self, day: NaiveDate, song: Option<SongId>, time: Micros) {
        if day < self.today {
            *self.daily.entry(day).or_default() += time;
        }
        let Some(song) = song else { return };
        if day == self.today {
            *self.played_today.entry(song).or_default() += time;
        } else {
            let latest = self.in_hand.entry(song).or_insert((day, Micros::ZERO));
            *latest = (day, if latest.0 == day { latest.1 + time } else { time });
        }
    }

    /// The last day before today on which a song was played.
    pub fn last_played(&self, song: SongId) -> Result<Option<NaiveDate>> {
        match (self.in_hand.get(&song), self.last_practised) {
            (Some(&(day, _)), _) => Ok(Some(day)),
            (None, None) => Ok(None),
            (None, last_day) => self.db.last_played(song, &Scope { last_day, ..self.own }),
        }
    }

    /// A song with no score has none.
    pub fn of(&mut self, song: &Song) -> Result<Option<Rc<Study>>> {
        if song.has_score() && !self.read.contains_key(&song.id) {
            let last = match self.played_today.contains_key(&song.id) {
                true => self.today,
                false => self.last_played(song.id)?.unwrap_or(self.today),
            };
            let history = History::read(self.db, song, &up_to(last, &self.own), DAYS_READ)?;
            let mut bars = history.judged(&history.takes);
            let score = history.spell(self.db, &mut bars)?;
            self.read.insert(song.id, Rc::new(Study { history, bars, score }));
        }
        Ok(self.read.get(&song.id).cloned())
    }

    pub fn written_tempo(&self, song: &Song) -> Result<Option<f64>> {
        song.score.map_or(Ok(None), |score| self.db.written_tempo(score))
    }
}
