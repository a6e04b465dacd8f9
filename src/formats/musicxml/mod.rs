//! MusicXML: reading a score as the presses it asks for, and writing an engraved sheet.
//!
//! Reading goes in steps: `container` finds the text, `tree` parses it, `parts` finds the piano,
//! `page` reads its bars as printed, `shorthand` writes out what they abbreviate, `sections` divides
//! them at their signs, `unfold` puts them in playing order and `perform` turns their notes into
//! presses.

mod attributes;
mod container;
mod directions;
mod endings;
mod hands;
mod harmony;
mod mark;
mod notations;
mod page;
mod parts;
mod passes;
mod perform;
mod printed;
mod sections;
mod shorthand;
mod signs;
mod tempo;
#[cfg(test)]
mod tests;
mod titles;
mod tree;
mod unfold;
mod values;
mod words;
mod write;

use std::fmt::Display;

use super::FormatError;
use super::limits::check_song_notes;
use crate::model::Score;
use container::Documents;
use printed::PrintedBar;
use tree::{Element, Tree};

pub use container::sniff;
pub use mark::{Marks, mark, with_ids};
pub use write::{with_title, write};

/// What a MusicXML file holds for a pianist.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreFile {
    pub score: Score,
    pub title: Option<String>,
    pub composer: Option<String>,
    /// The first score of a file has the warnings of all.
    pub warnings: Vec<String>,
}

/// The first score of a file.
#[cfg(test)]
pub fn read(bytes: &[u8], repeats: bool) -> Result<ScoreFile, FormatError> {
    Ok(read_all(bytes, repeats)?.swap_remove(0))
}

/// Reads every score of a plain or compressed MusicXML file. There is at least one, and only an opus
/// has more. Without `repeats`, every printed bar is played once.
pub fn read_all(bytes: &[u8], repeats: bool) -> Result<Vec<ScoreFile>, FormatError> {
    let Documents { scores, title, mut warnings } = Documents::read(bytes)?;
    let (mut files, mut size) = (Vec::new(), 0);
    for (number, text) in (1..).zip(&scores) {
        let about = |remark: &dyn Display| format!("movement {number}: {remark}");
        let mut own_warnings = Vec::new();
        let mut file = read_score(text, repeats, &mut own_warnings);
        if scores.len() > 1 {
            own_warnings.extend(
                matches!(file, Ok(None)).then(|| "left out, since the piano has no notes".into()),
            );
            own_warnings.iter_mut().for_each(|warning| *warning = about(warning));
            file = file.map_err(|fault| FormatError::new(about(&fault)));
        }
        warnings.append(&mut own_warnings);
        if let Some(file) = file? {
            size += file.score.notes.len().max(file.score.bars.len());
            check_song_notes(size)?;
            files.push(ScoreFile { title: file.title.or(title.clone()), ..file });
        }
    }
    let no_notes = "the score has no notes for the piano to play; check that it is the right file";
    files.first_mut().ok_or_else(|| FormatError::new(no_notes))?.warnings = warnings;
    Ok(files)
}

/// Gives `None` for a score in which the piano has no notes.
fn read_score(
    text: &str,
    repeats: bool,
    warnings: &mut Vec<String>,
) -> Result<Option<ScoreFile>, FormatError> {
    let tree = Tree::parse(text)?;
    let root = tree.root();
    let Some(bars) = printed_bars(root, warnings)? else { return Ok(None) };
    let order = if repeats { unfold::order(&bars, warnings)? } else { unfold::straight(&bars) };
    let score = perform::play(&bars, &order)?;
    Ok(Some(ScoreFile {
        score,
        title: titles::title(root),
        composer: titles::composer(root),
        warnings: Vec::new(),
    }))
}

fn printed_bars(
    root: Element,
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<PrintedBar>>, FormatError> {
    let bars = page::read(root, &parts::find(root, warnings)?, warnings)?;
    Ok(Some(bars).filter(|bars| bars.iter().flat_map(|bar| &bar.notes).any(|note| !note.hidden)))
}

/// The XML text and the printed bars of the score that `read_all` gives at index `part`.
fn printed(bytes: &[u8], part: usize) -> Result<(String, Vec<PrintedBar>), FormatError> {
    let mut found = 0;
    for text in Documents::read(bytes)?.scores {
        let text = text.trim_start_matches('\u{feff}');
        if let Some(bars) = printed_bars(Tree::parse(text)?.root(), &mut Vec::new())? {
            if found == part {
                return Ok((text.into(), bars));
            }
            found += 1;
        }
    }
    Err(FormatError::new("the file no longer holds this score"))
}
