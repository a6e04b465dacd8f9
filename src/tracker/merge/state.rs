//! An entity as plain fields, which can be compared and taken over one by one.
//!
//! Receipts hold these fields as JSON, so their names and forms never change. A field that refers to
//! a piano, a player or a song is named after its kind, and holds its id.

use std::collections::HashMap;

use chrono::NaiveDate;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, Result, unless};
use crate::model::{
    BarRange, Cost, DailyGoal, DatedBy, Entity, Fields, Goal, GoalId, HandSpan, Key, Keyboard,
    Kind, Logged, Micros, Moment, PerformanceId, PerformanceState, Piano, PianoAndPlayer, PianoId,
    Played, Player, PlayerId, Service, ServiceId, ServiceKind, Slot, Song, SongChoice, SongId,
    SongState, StoredMark, When,
};
use crate::store::Reader;
use crate::tracker::clock;
use crate::tracker::names::tidy_name;
use crate::tracker::playing::log::check_times;
use crate::tracker::write::Change;

/// The fields of a piano that an export holds only if that piano is asked for.
pub const PIANO_DETAILS: [&str; 4] = ["make", "serial", "room", "service_interval"];
/// Far beyond any entry, and far below what would overflow a sum.
const LONGEST: i64 = 1 << 49;

/// `None` if the entity has been removed.
pub fn state_of(db: &Reader, Entity { kind, id }: Entity) -> Result<Option<Fields>> {
    let read = || {
        Ok(match kind {
            Kind::Piano => of_piano(&db.piano(PianoId(id))?),
            Kind::Player => of_player(&db.player(PlayerId(id))?),
            Kind::Song => {
                let song = db.song(SongId(id))?;
                let origin = song.score.map(|score| db.score_origin(score)).transpose()?;
                fields(json!({
                    "title": song.title, "composer": song.composer, "state": song.state.name(),
                    "added_on": song.added_on,
                    "score": origin.map(|origin| (origin.sha256[..8].to_vec(), origin.part, origin.options)),
                }))
            }
            Kind::Performance => {
                let id = PerformanceId(id);
                of_performance(&db.performance_state(id)?, &db.marks_of(id)?)
            }
            Kind::Service => {
                let Service { piano, at, work, keys, kind, cost, .. } =
                    db.service(ServiceId(id))?;
                fields(json!({
                    "piano": piano, "time": parts(at), "work": work, "kind": kind.map(ServiceKind::name),
                    "keys": keys.map(|keys| Vec::from_iter(keys.keys().map(Key::number))),
                    "cost": cost.map(|cost| cost.0),
                }))
            }
            Kind::Goal => {
                let Goal { player, song, bars, tempo, days, set_on, due_on, is_dismissal, .. } =
                    db.goal(GoalId(id))?;
                fields(json!({
                    "player": player, "song": song, "bars": bars.map(|bars| (bars.first, bars.last)),
                    "tempo": tempo, "days": days, "since": set_on, "due": due_on,
                    "dismissal": is_dismissal,
                }))
            }
            Kind::DailyGoal => {
                let DailyGoal { player, since, minutes, days_a_week, .. } =
                    db.daily_goal_with(id)?;
                fields(json!({
                    "player": player, "since": since, "minutes": minutes, "days_a_week": days_a_week,
                }))
            }
        })
    };
    unless(ErrorKind::NotFound, read())
}

fn fields(object: Value) -> Fields {
    if let Value::Object(fields) = object { fields } else { Fields::new() }
}

fn parts(moment: Moment) -> (i64, i32, bool) {
    (moment.utc().0, moment.offset_s(), moment.has_time())
}

fn of_piano(piano: &Piano) -> Fields {
    fields(json!({
        "name": piano.name, "keys": [piano.keys.low().number(), piano.keys.high().number()],
        "service_interval": piano.service_interval,
        "make": piano.make, "serial": piano.serial, "room": piano.room,
    }))
}

fn of_player(player: &Player) -> Fields {
    fields(json!({ "name": player.name, "hand": player.hand_span.millimetres() }))
}

/// A piano or a player of whom nothing has been said.
pub fn blank(kind: Kind, name: &str) -> Fields {
    match kind {
        Kind::Piano => of_piano(&Piano::new(name.into(), Keyboard::FULL)),
        _ => of_player(&Player::new(name.into(), HandSpan::MEDIUM)),
    }
}

/// A recording has no times or minutes. Its song is an id, `null` for none or `"recognise"`, and that
/// of a logged entry is an id, `null` or `{"title": ...}`. A mark is its start, its end and its name.
fn of_performance(state: &PerformanceState, marks: &[StoredMark]) -> Fields {
    let marks = Vec::from_iter(marks.iter().map(|it| (it.span.start.0, it.span.end.0, &it.name)));
    let (song, times, minutes) = match state.played {
        Played::Recorded(_, SongChoice::Recognise) => (json!("recognise"), None, None),
        Played::Recorded(_, SongChoice::NoSong) => (Value::Null, None, None),
        Played::Recorded(_, SongChoice::Given(song)) => (json!(song), None, None),
        Played::Logged(Logged { song, times, .. }) => {
            let title = state.former_song.as_ref().map(|title| json!({ "title": title }));
            (json!(song.map(|id| json!(id)).or(title)), Some(times), Some(state.slot.length.0))
        }
    };
    fields(json!({
        "piano": state.who.piano, "player": state.who.player, "note": state.note, "song": song,
        "start": (parts(state.slot.start), state.slot.dated_by.name()), "times": times, "length": minutes,
        "marks": marks,
    }))
}

/// A field that is missing reads as `null`.
pub fn get<T: DeserializeOwned>(fields: &Fields, name: &str) -> Result<T> {
    T::deserialize(fields.get(name).unwrap_or(&Value::Null)).map_err(|_| impossible(name))
}

fn impossible(name: &str) -> Error {
    Error::format(format!("the log is damaged: it holds an impossible {name}"))
}

fn moment((utc, offset_s, has_time): (i64, i32, bool)) -> Result<Moment> {
    Moment::from_parts(Micros(utc), offset_s, has_time).ok_or_else(|| impossible("time"))
}

fn day(fields: &Fields, name: &str) -> Result<Option<NaiveDate>> {
    let day: Option<NaiveDate> = get(fields, name)?;
    day.map(|day| clock::moment(When::Date(day))).transpose().map(|_| day)
}

fn keys(fields: &Fields) -> Result<Option<Vec<Key>>> {
    let key = |number| Key::new(number).ok_or_else(|| impossible("key"));
    get::<Option<Vec<u8>>>(fields, "keys")?
        .map(|all| all.into_iter().map(key).collect())
        .transpose()
}

/// The change that gives an entity these fields. Songs and performances need more than their fields.
pub fn change_to(Entity { kind, id }: Entity, fields: &Fields) -> Result<Change<'static>> {
    let name = || tidy_name("name of a piano or player", &get::<String>(fields, "name")?);
    let since = || day(fields, "since")?.ok_or_else(|| impossible("day"));
    Ok(match kind {
        Kind::Piano => {
            let Some(&[low, high]) = keys(fields)?.as_deref() else {
                return Err(impossible("key"));
            };
            Change::Piano(Piano {
                id: PianoId(id),
                name: name()?,
                keys: Keyboard::between(low, high),
                service_interval: get(fields, "service_interval")?,
                make: get(fields, "make")?,
                serial: get(fields, "serial")?,
                room: get(fields, "room")?,
            })
        }
        Kind::Player => {
            let span = HandSpan::new(get(fields, "hand")?).ok_or_else(|| impossible("hand"))?;
            Change::Player(Player { id: PlayerId(id), ..Player::new(name()?, span) })
        }
        Kind::Service => {
            let kind: Option<String> = get(fields, "kind")?;
            Change::Service(Service {
                id: ServiceId(id),
                piano: get(fields, "piano")?,
                at: moment(get(fields, "time")?)?,
                work: get(fields, "work")?,
                keys: keys(fields)?.map(|keys| keys.into_iter().collect()),
                kind: ServiceKind::ALL
                    .into_iter()
                    .find(|each| Some(each.name()) == kind.as_deref()),
                cost: get::<Option<i64>>(fields, "cost")?.map(Cost),
            })
        }
        Kind::Goal => Change::Goal(Goal {
            id: GoalId(id),
            player: get(fields, "player")?,
            song: get(fields, "song")?,
            bars: get::<Option<_>>(fields, "bars")?.map(|(first, last)| BarRange { first, last }),
            tempo: get(fields, "tempo")?,
            days: get(fields, "days")?,
            set_on: since()?,
            due_on: day(fields, "due")?,
            is_dismissal: get::<Option<bool>>(fields, "dismissal")? == Some(true),
        }),
        Kind::DailyGoal => Change::DailyGoal(DailyGoal {
            id,
            player: get(fields, "player")?,
            // A goal that a fast clock has dated holds at once.
            since: since()?.min(clock::today(0)?),
            minutes: get(fields, "minutes")?,
            days_a_week: get(fields, "days_a_week")?,
        }),
        Kind::Song | Kind::Performance => return Err(impossible(kind.name())),
    })
}

/// A song with these fields, and no score yet.
pub fn song_from(id: SongId, fields: &Fields) -> Result<Song> {
    let state: String = get(fields, "state")?;
    Ok(Song {
        id,
        // A title that pianolog made from a file's may be longer than one that is typed.
        title: get::<String>(fields, "title")?.replace(char::is_control, " "),
        composer: get(fields, "composer")?,
        state: SongState::ALL.into_iter().find(|each| each.name() == state).unwrap_or_default(),
        added_on: day(fields, "added_on")?,
        player: None,
        score: None,
    })
}

/// A performance with these fields. `like` gives what they do not: a recording's file and length, or
/// the version of a logged song.
pub fn performance_from(fields: &Fields, like: &PerformanceState) -> Result<PerformanceState> {
    let (start, dated_by): (_, String) = get(fields, "start")?;
    let dated_by = DatedBy::ALL.into_iter().find(|each| each.name() == dated_by);
    let song = fields.get("song").unwrap_or(&Value::Null);
    let id = song.as_i64().map(SongId);
    let (played, length) = match like.played {
        Played::Recorded(origin, _) => {
            let unnamed = if song.is_null() { SongChoice::NoSong } else { SongChoice::Recognise };
            (Played::Recorded(origin, id.map_or(unnamed, SongChoice::Given)), like.slot.length)
        }
        Played::Logged(Logged { rendition, .. }) => {
            let (times, length) = (get(fields, "times")?, Micros(get(fields, "length")?));
            check_times(u32::max(times, 1), length)?;
            (Played::Logged(Logged { song: id, rendition, times }), length)
        }
    };
    if !(0..LONGEST).contains(&length.0) {
        return Err(impossible("length"));
    }
    let slot = Slot { start: moment(start)?, dated_by: dated_by.unwrap_or(DatedBy::Given), length };
    clock::later(slot.start, length)?;
    Ok(PerformanceState {
        who: PianoAndPlayer { piano: get(fields, "piano")?, player: get(fields, "player")? },
        slot,
        played,
        note: get(fields, "note")?,
        former_song: song["title"].as_str().map(String::from),
        is_repeat: like.is_repeat,
    })
}

/// The marks in a performance's fields. Those that it has already, which are `ours`, keep their ids.
pub fn marks_from(fields: &Fields, ours: Vec<StoredMark>) -> Result<Vec<StoredMark>> {
    let mut ids: HashMap<_, _> = ours.into_iter().map(|mark| (mark.span, mark.id)).collect();
    let mark = |(from, to, name): (i64, i64, Option<String>)| {
        let span =
            Some(Micros(from)..Micros(to)).filter(|_| 0 <= from && from < to && to < LONGEST);
        let span = span.ok_or_else(|| impossible("mark"))?;
        let name = name.map(|name| tidy_name("name of a mark", &name)).transpose()?;
        Ok(StoredMark { id: ids.remove(&span).unwrap_or_default(), span, name })
    };
    get::<Option<Vec<_>>>(fields, "marks")?.into_iter().flatten().map(mark).collect()
}

/// Whether a daily goal has always held.
pub fn is_undated(goal: &Fields) -> bool {
    get(goal, "since").is_ok_and(|since: NaiveDate| since <= Moment::FIRST_DAY)
}
