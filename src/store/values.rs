//! The model's types as SQL values, and SQLite's errors as ours.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, Row};

use crate::error::{Error, ErrorKind, Result};
use crate::model::{
    Counts, DatedBy, DiaryId, DiaryRowId, Finger, FingerprintId, Format, GoalId, Hand, HandSpan,
    ImportId, Key, Kind, LogId, MarkId, Metre, Micros, Moment, PerformanceId, PianoId, PlayerId,
    Quarters, RenditionId, ScaleKind, ScoreId, ServiceId, ServiceKind, SessionId, SongId,
    SongState, Velocity,
};

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let unchanged = |kind, cause: &str| Self::new(kind, format!("{cause}; nothing was lost"));
        let ours = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => unchanged(
                ErrorKind::Busy,
                "another program is keeping the log locked, so try again when it is done",
            ),
            Some(ErrorCode::DiskFull) => {
                unchanged(ErrorKind::Database, "the disk is full, so free some space and try again")
            }
            Some(ErrorCode::ReadOnly) => unchanged(
                ErrorKind::Database,
                "the log is read-only, so check the permissions of the file and its folder",
            ),
            Some(ErrorCode::SystemIoFailure) => unchanged(
                ErrorKind::Database,
                "the disk refused a read or write: it may be full, over its quota or failing",
            ),
            Some(ErrorCode::CannotOpen) => Self::new(
                ErrorKind::Database,
                "cannot open the log; check the path, and the permissions of the file and its folder",
            ),
            Some(ErrorCode::NotADatabase) => Self::new(
                ErrorKind::Incompatible,
                "this is not a pianolog database, and was left untouched; choose another file",
            ),
            Some(ErrorCode::OperationInterrupted) => Self::cancelled(),
            Some(ErrorCode::DatabaseCorrupt) => Self::damaged(&error),
            _ if is_impossible_value(&error) => Self::damaged(&error),
            _ => Self::new(ErrorKind::Database, format!("the log refused a request: {error}")),
        };
        ours.caused_by(error)
    }
}

/// Whether the schema refused a value, such as a name that is taken.
pub fn breaks_a_constraint(error: &Error) -> bool {
    let cause =
        std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<rusqlite::Error>());
    cause.and_then(rusqlite::Error::sqlite_error_code) == Some(ErrorCode::ConstraintViolation)
}

/// Whether the log holds a value that pianolog would never have written.
fn is_impossible_value(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
    matches!(
        error,
        FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..)
    )
}

macro_rules! wrapped_integers {
    ($($name:ident),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(self.0.into())
            }
        }
        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )*};
}

wrapped_integers!(
    PianoId,
    PlayerId,
    SongId,
    ScoreId,
    RenditionId,
    ServiceId,
    GoalId,
    MarkId,
    DiaryId,
    DiaryRowId,
    SessionId,
    PerformanceId,
    ImportId,
    FingerprintId,
    LogId,
    Micros,
    Quarters
);

/// Types with fewer values than their column: `$get` gives the column, `$new` checks it.
macro_rules! checked {
    ($($name:ident as $column:ty: $get:expr, $new:expr;)*) => {$(
        impl ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(<$column>::from($get(*self)).into())
            }
        }
        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                $new(<$column>::column_result(value)?).ok_or(FromSqlError::InvalidType)
            }
        }
    )*};
}

checked! {
    Key as u8: Key::number, Key::new;
    Finger as u8: Finger::number, Finger::new;
    Velocity as u8: Velocity::value, Velocity::new;
    HandSpan as u16: HandSpan::millimetres, HandSpan::new;
    Hand as String: Hand::name, |name| Hand::BOTH.into_iter().find(|hand| hand.name() == name);
    Kind as String: Kind::name, |name| Kind::ALL.into_iter().find(|kind| kind.name() == name);
    Format as String: Format::name, |name| Format::ALL.into_iter().find(|each| each.name() == name);
    DatedBy as String: DatedBy::name, |name| DatedBy::ALL.into_iter().find(|by| by.name() == name);
    SongState as String: SongState::name, |name| SongState::ALL.into_iter().find(|it| it.name() == name);
    ServiceKind as String: ServiceKind::name, |name| ServiceKind::ALL.into_iter().find(|it| it.name() == name);
    ScaleKind as String: ScaleKind::name, |name| ScaleKind::ALL.into_iter().find(|it| it.name() == name);
    Metre as String: |metre: Metre| metre.to_string(), |text: String| text.parse().ok();

}

impl ToSql for Counts {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        json_text(self.as_slice())
    }
}

impl FromSql for Counts {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match compact_counts(value.as_bytes()?) {
            Some(counts) => Ok(Self::new(counts)),
            None => Json::column_result(value).map(|Json(counts)| Self::new(counts)),
        }
    }
}

/// Reads `[3,0,12]` just as we write it. Long reports spend most of their time here, and a general
/// JSON reader is much slower.
fn compact_counts(json: &[u8]) -> Option<Vec<i64>> {
    let digits = json.strip_prefix(b"[")?.strip_suffix(b"]")?;
    let (mut counts, mut count) = (Vec::with_capacity(Key::COUNT), None::<i64>);
    for &byte in digits {
        match byte {
            b',' => counts.push(count.take()?),
            b'0'..=b'9' => {
                count = Some(count.unwrap_or(0).checked_mul(10)?.checked_add((byte - b'0').into())?)
            }
            _ => return None,
        }
    }
    counts.push(count?);
    Some(counts)
}

pub struct Json<T>(pub T);

impl<T: serde::Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        json_text(&self.0)
    }
}

fn json_text(value: &(impl serde::Serialize + ?Sized)) -> rusqlite::Result<ToSqlOutput<'static>> {
    let json = serde_json::to_string(value);
    json.map(Into::into).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

impl<T: serde::de::DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let parsed = serde_json::from_slice(value.as_bytes()?);
        parsed.map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

pub fn integer(value: impl Into<i64>) -> ValueRef<'static> {
    ValueRef::Integer(value.into())
}

pub fn optional(value: Option<impl Into<i64>>) -> ValueRef<'static> {
    value.map_or(ValueRef::Null, integer)
}

/// Reads the three columns from `first` on: the instant, its offset and whether it has a time.
pub fn moment(row: &Row, first: usize) -> Result<Moment> {
    Moment::from_parts(row.get(first)?, row.get(first + 1)?, row.get(first + 2)?)
        .ok_or_else(|| Error::damaged("a time is out of range"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_corruption_is_called_damage_and_the_cause_is_kept() {
        let sql = rusqlite::Connection::open_in_memory().unwrap();
        let read = |query| {
            Error::from(sql.query_row(query, [], |row| row.get::<_, Key>(0)).err().unwrap())
        };
        assert!(read("SELECT 200").to_string().contains("damaged"));
        let mistake = read("SELECT key FROM absent");
        assert!(!mistake.to_string().contains("damaged"), "{mistake}");
        assert!(std::error::Error::source(&mistake).unwrap().is::<rusqlite::Error>());
    }

    #[test]
    fn counts_are_any_json_array_of_whole_numbers_and_nothing_else() {
        let read = |json: &str| Counts::column_result(json.into()).ok();
        for json in ["[3,0,120]", "[3, 0, 120]", "[3,0,120,0]"] {
            assert_eq!(read(json), Some(Counts::new(vec![3, 0, 120])), "{json}");
        }
        assert_eq!(read("[]"), Some(Counts::default()));
        for json in ["", "[3,,1]", "[3,]", "[3", "[1.5]", "[9223372036854775808]"] {
            assert_eq!(read(json), None, "{json}");
        }
    }
}
