//! Finds a diary's header, and what each of its columns holds.

use std::mem::discriminant;

use super::Result;
use super::dates;
use super::length::Unit;
use super::table::{DELIMITERS, Row, Rows};
use crate::error::Message;
use crate::formats::FormatError;
use crate::formats::decode::{folded, is_listed, quoted, split_camel_case};
use crate::model::DiaryField;

/// Titles and export details may stand above the header, on at most this many rows.
const ROWS_SEARCHED: usize = 30;
/// How many rows below the header show what its columns hold.
const ROWS_JUDGED: usize = 20;
const LONGEST_HEADING: usize = 60;

// These lists are in lower case without accents. A heading is recognised only if all its words are,
// so `max minutes` and `goal` are not.
const DATE: &str = "date dates datum fecha data when timestamp datetime дата 日付 日期";
const DAY: &str = "day tag jour dia giorno dag";
const START: &str = "start started starts starting begin began from beginn anfang von debut inicio \
     inizio desde starttime startzeit начало 開始 开始";
const END: &str = "end ended ends ending finish finished stop stopped to until ende bis fin fine fim \
     hasta einde endtime endzeit конец 終了 结束";
const TIME: &str = "time zeit uhrzeit heure hora ora tijd temps tiempo время 時間 时间";
const LENGTH: &str = "duration length long elapsed dauer ubungszeit duree duracion durata duracao \
     duur длительность 練習時間";
const SONG: &str = "song songs piece pieces repertoire exercise exercises composition stuck stucke lied morceau pieza obra cancion \
     brano musica stuk пьеса произведение 曲 曲名 曲目";
const TITLE: &str = "title work titel titre titulo titolo werk oeuvre œuvre";
const NOTE: &str = "note notes comment comments remark remarks annotation description details memo activity \
     task focus what notiz notizen bemerkung bemerkungen kommentar beschreibung commentaire \
     commentaires remarque remarques nota notas comentario comentarios opmerking заметки メモ 备注";
const PLAYER: &str = "player pianist student pupil";
/// These words turn `time` into a length, as in `time spent`. Elsewhere they mean nothing.
const SPENT: &str = "practice practise practiced practised practicing practising played playing \
     spent total logged tracked worked piano";
const PIANO: &str = "piano klavier fortepian фортепиано пианино ピアノ 钢琴 鋼琴 피아노 🎹";
const FILLER: &str = "session of the at in on for i you my your we did was were today de du how many \
     much name local number no yyyy dd";

/// The words in time trackers' other headings. Nobody misses these columns, so they get no warning.
const TRACKERS: &str = "id user username member email e mail group team client customer project projekt \
     projet habit instrument tag tags record category categories billable amount rate price currency hourly fixed \
     internal cost profit usd eur gbp type account staff vat order exported creation date workspace";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Date,
    /// A `day` column gives the date only if there is no `Date` column, beside which it is the
    /// weekday.
    Day,
    Start,
    End,
    EndDate,
    /// A `time` column is the start if another column gives the length, and otherwise the length.
    Time,
    Length(Unit),
    Song,
    /// A `title` column gives the song, but is no evidence that the table is about music.
    Title,
    Note,
    Piano,
    Player,
}

impl Role {
    fn of_field(field: DiaryField, heading: &str) -> Self {
        match field {
            DiaryField::Date => Self::Date,
            DiaryField::Start => Self::Start,
            DiaryField::End => Self::End,
            DiaryField::EndDate => Self::EndDate,
            DiaryField::Duration => match role(heading) {
                Some(Self::Length(unit)) => Self::Length(unit),
                _ => Self::Length(Unit::Unstated),
            },
            DiaryField::Hours => Self::Length(Unit::Hours),
            DiaryField::Minutes => Self::Length(Unit::Minutes),
            DiaryField::Seconds => Self::Length(Unit::Seconds),
            DiaryField::Song => Self::Song,
            DiaryField::Note => Self::Note,
            DiaryField::Piano => Self::Piano,
            DiaryField::Player => Self::Player,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Header<'a> {
    pub row: Row<'a>,
    /// The recognised columns and their roles. Of several with one role, the first is preferred.
    columns: Vec<(usize, Role)>,
    pub body: Rows<'a>,
}

impl<'a> Header<'a> {
    /// Tries each delimiter, and takes the row with the most recognised headings.
    pub fn find(text: &'a str, mapped: &[(DiaryField, String)]) -> Option<Self> {
        let mut best: Option<Self> = None;
        for delimiter in DELIMITERS {
            let mut body = Rows::new(text, delimiter);
            // Timewarrior's CSV extension writes no header.
            if body.clone().next().is_some_and(|row| dates::is_compact(row.text(0))) {
                let row = Row { line: 1, cells: ["start", "end", "tags"].map(Into::into).into() };
                return Some(Self::new(row, body, mapped));
            }
            for _ in 0..ROWS_SEARCHED {
                let Some(row) = body.next() else { break };
                let header = Self::new(row, body.clone(), mapped);
                if header.columns.len() > best.as_ref().map_or(0, |best| best.columns.len()) {
                    best = Some(header);
                }
            }
        }
        best
    }

    fn new(row: Row<'a>, body: Rows<'a>, mapped: &[(DiaryField, String)]) -> Self {
        let known = row.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, role(cell)?)));
        let mut columns: Vec<_> = known.collect();
        // A running total or a form's own timestamp is used only if there is no better column.
        columns.sort_by_cached_key(|&(at, _)| {
            let heading = folded(&row.cells[at]);
            heading.contains("total") || heading == "timestamp"
        });
        let given = mapped.iter().filter_map(|(field, name)| {
            let at = columns_called(&row, name).into_iter().next()?;
            Some((at, Role::of_field(*field, &row.cells[at])))
        });
        let given: Vec<_> = given.collect();
        columns.retain(|(at, role)| {
            given.iter().all(|(own, given)| own != at && discriminant(given) != discriminant(role))
        });
        columns.extend(given);
        Self { row, columns, body }
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(move |column| column.1 == role).map(|column| column.0)
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.all(role).next()
    }

    /// The filled cells of a column in the first rows.
    pub fn first_cells(&self, column: Option<usize>) -> impl Iterator<Item = String> {
        self.body.clone().take(ROWS_JUDGED).filter_map(move |row| row.cell(column).map(Into::into))
    }

    /// The column with this heading, in any case and with spaces for underscores.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.row.cells.iter().position(|cell| cell.replace(' ', "_").eq_ignore_ascii_case(name))
    }

    /// The columns that an option names, or an error that lists those the table has.
    pub fn find_columns(&self, flag: &str, name: &str) -> Result<Vec<usize>> {
        Some(columns_called(&self.row, name)).filter(|found| !found.is_empty()).ok_or_else(|| {
            let all = self.row.cells.iter().map(|cell| quoted(cell)).collect::<Vec<_>>().join(", ");
            let cause = format!("there is no column {}, only {all}", quoted(name));
            FormatError::at_line(self.row.line, Message::hinted(cause, format!("check {flag}")))
        })
    }

    /// The headings of the columns that are not read, other than those of time trackers.
    pub fn unknown(&self) -> impl Iterator<Item = &str> {
        let mut is_read = vec![false; self.row.cells.len()];
        self.columns.iter().for_each(|&(at, _)| is_read[at] = true);
        let unread = self.row.cells.iter().zip(is_read).filter(|&(_, is_read)| !is_read);
        unread.map(|(heading, _)| heading.as_ref()).filter(|heading: &&str| {
            role(heading).is_none()
                && !words(heading).iter().all(|word| {
                    is_listed(TRACKERS, word.trim_end_matches(char::is_numeric))
                        || !word.contains(char::is_alphabetic)
                })
        })
    }

    pub fn lengths(&self) -> impl Iterator<Item = (usize, Unit)> {
        self.columns.iter().filter_map(|&(at, role)| match role {
            Role::Length(unit) => Some((at, unit)),
            _ => None,
        })
    }
}

/// The columns that a user means by this name. Failing an exact match, `activity` finds
/// `Activity name`, and `tag` or `tags` finds `tag1` and `tag2`.
pub fn columns_called(header: &Row<'_>, name: &str) -> Vec<usize> {
    let stem = |text: &str| {
        words(text).concat().trim_end_matches(char::is_numeric).trim_end_matches('s').to_owned()
    };
    let matching = |form: &dyn Fn(&str) -> String| {
        let wanted = form(name);
        let is_match = |&at: &usize| !wanted.is_empty() && form(&header.cells[at]) == wanted;
        Some((0..header.cells.len()).filter(is_match).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    matching(&folded).or_else(|| matching(&stem)).unwrap_or_default()
}

/// The words of a heading that mean something, in lower case without accents.
fn words(heading: &str) -> Vec<String> {
    let heading = folded(&split_camel_case(heading)).replace("(s)", " s");
    let all = heading.split(|c: char| !c.is_alphanumeric());
    all.filter(|word| !word.is_empty() && !is_listed(FILLER, word)).map(String::from).collect()
}

pub fn names_piano(cell: &str) -> bool {
    let cell = folded(cell);
    PIANO.split(' ').any(|piano| cell.contains(piano))
}

/// Whether the cell, or an item of it, says no more than `Piano` or `Piano practice`.
pub fn is_only_piano(cell: &str) -> bool {
    let is_plain = |word: &String| names_piano(word) || is_listed(SPENT, word) || word == "uben";
    names_piano(cell)
        && cell.split(',').any(|item| names_piano(item) && words(item).iter().all(is_plain))
}

pub fn role(heading: &str) -> Option<Role> {
    if heading.len() > LONGEST_HEADING {
        return None;
    }
    let words = words(heading);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let has = |list| words.iter().any(|word| is_listed(list, word));
    let is_known = |word: &&str| {
        let lists = [DATE, DAY, START, END, TIME, LENGTH, SONG, TITLE, NOTE, SPENT];
        lists.iter().any(|list| is_listed(list, word)) || Unit::of_heading(&[word]).is_some()
    };
    match words[..] {
        ["piano"] => return Some(Role::Piano),
        [word] if is_listed(PLAYER, word) => return Some(Role::Player),
        // Alone, these letters could be anything.
        ["s" | "m" | "mm" | "ss" | "decimal"] => return None,
        _ if !words.iter().all(is_known) => return None,
        _ => {}
    }
    // The `s` of `song(s)` is not seconds.
    let unit =
        Unit::of_heading(&words).filter(|&unit| unit != Unit::Seconds || !(has(SONG) || has(NOTE)));
    Some(match () {
        // `pieces (min)` is one part of the practice.
        () if has(SONG) && (unit.is_some() || has(LENGTH)) => return None,
        () if has(SONG) && !has(NOTE) => Role::Song,
        () if has(NOTE) && unit.is_none() => Role::Note,
        () if has(TITLE) => Role::Title,
        () if has(END) && has(DATE) && !has(TIME) => Role::EndDate,
        () if has(END) => Role::End,
        () if has(DATE) => Role::Date,
        () if has(START) => Role::Start,
        () if has(DAY) && unit.is_none() => {
            if has(TIME) {
                Role::Start
            } else {
                Role::Day
            }
        }
        () if has(TIME) && !has(SPENT) && matches!(unit, None | Some(Unit::HoursMinutes)) => {
            Role::Time
        }
        () if has(LENGTH) || has(TIME) => Role::Length(unit.unwrap_or(Unit::Unstated)),
        () => Role::Length(unit?),
    })
}
