//! Finds a diary's header, and what each of its columns holds.

use super::length::Unit;
use super::table::{DELIMITERS, Row, Rows};
use crate::formats::decode::{folded, is_listed};

/// Titles and export details may stand above the header, on at most this many rows.
const ROWS_SEARCHED: usize = 30;
/// How many rows below the header show what its columns hold.
pub const ROWS_JUDGED: usize = 20;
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
const NOTE: &str = "note notes comment comments remark remarks description details memo activity \
     task focus what notiz notizen bemerkung bemerkungen kommentar beschreibung commentaire \
     commentaires remarque remarques nota notas comentario comentarios opmerking заметки メモ 备注";
const PLAYER: &str = "player pianist student pupil";
/// These words turn `time` into a length, as in `time spent`. Elsewhere they mean nothing.
const SPENT: &str = "practice practise practiced practised practicing practising played playing \
     spent total logged tracked worked piano";
const FILLER: &str = "session of the at in on for i you my your we did was were today de du how many \
     much name local number no yyyy dd";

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
    Project,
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
    pub fn find(text: &'a str) -> Option<Self> {
        let mut best: Option<Self> = None;
        for delimiter in DELIMITERS {
            let mut body = Rows::new(text, delimiter);
            for _ in 0..ROWS_SEARCHED {
                let Some(row) = body.next() else { break };
                let header = Self::new(row, body.clone());
                if header.columns.len() > best.as_ref().map_or(0, |best| best.columns.len()) {
                    best = Some(header);
                }
            }
        }
        best
    }

    fn new(row: Row<'a>, body: Rows<'a>) -> Self {
        let known = row.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, role(cell)?)));
        let mut columns: Vec<_> = known.collect();
        // A running total or a form's own timestamp is used only if there is no better column.
        columns.sort_by_cached_key(|&(at, _)| {
            let heading = folded(&row.cells[at]);
            heading.contains("total") || heading == "timestamp"
        });
        Self { row, columns, body }
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(move |column| column.1 == role).map(|column| column.0)
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.all(role).next()
    }

    /// The column with this heading, in any case and with spaces for underscores.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.row.cells.iter().position(|cell| cell.replace(' ', "_").eq_ignore_ascii_case(name))
    }

    /// The headings that were not recognised.
    pub fn unknown(&self) -> impl Iterator<Item = &str> {
        let headings = self.row.cells.iter().map(AsRef::as_ref);
        headings.filter(|heading: &&str| {
            heading.contains(char::is_alphabetic) && role(heading).is_none()
        })
    }

    pub fn lengths(&self) -> impl Iterator<Item = (usize, Unit)> {
        self.columns.iter().filter_map(|&(at, role)| match role {
            Role::Length(unit) => Some((at, unit)),
            _ => None,
        })
    }
}

pub fn role(heading: &str) -> Option<Role> {
    if heading.len() > LONGEST_HEADING {
        return None;
    }
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(heading.chars()).zip(heading.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
    }
    let heading = folded(&spaced).replace("(s)", " s");
    let all = heading.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = all.filter(|word| !word.is_empty() && !is_listed(FILLER, word)).collect();
    let has = |list| words.iter().any(|word| is_listed(list, word));
    let is_known = |word: &&str| {
        let lists = [DATE, DAY, START, END, TIME, LENGTH, SONG, TITLE, NOTE, SPENT];
        lists.iter().any(|list| is_listed(list, word)) || Unit::of_heading(&[word]).is_some()
    };
    match words[..] {
        ["piano"] => return Some(Role::Piano),
        ["project" | "projekt" | "projet"] => return Some(Role::Project),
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
