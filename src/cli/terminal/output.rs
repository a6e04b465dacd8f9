//! Where results go: standard output, or a file that appears whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::console;
use crate::draft::{Draft, Readers};
use crate::error::{Error, Result};
use crate::render::table::{self, Column, Layout, OutputFormat};
use crate::tracker::{Tracker, is_database};

/// Writes to standard output, exactly as given.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    buffered(io::stdout().lock(), write)
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush().map_err(Error::output)
}

/// Prints coloured text. The colours are left out in a pipe and under `NO_COLOR`.
pub fn styled(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Error::output)
}

/// One line that says what was done.
pub fn line(text: impl Display) -> Result<()> {
    to_stdout(|out| writeln!(out, "{}", console::harmless(text)).map_err(Error::output))
}

/// Prints rows. For people, the sentence `if_none` replaces an empty table.
pub fn list<T>(layout: Layout, columns: &[Column<T>], items: &[T], if_none: &str) -> Result<()> {
    if items.is_empty() && layout.format == OutputFormat::Table {
        return line(if_none);
    }
    to_stdout(|out| table::write_all(out, layout, columns, items).map_err(Error::output))
}

pub fn one<T>(layout: Layout, columns: &[Column<T>], item: &T) -> Result<()> {
    to_stdout(|out| table::write_one(out, layout, columns, item).map_err(Error::output))
}

pub fn bytes(log: &Tracker, target: Option<&Path>, bytes: &[u8]) -> Result<()> {
    to_target(log, target, &|out| out.write_all(bytes).map_err(Error::output))
}

/// Writes to a file, or to standard output if there is no target or it is `-`.
pub fn to_target(
    log: &Tracker,
    target: Option<&Path>,
    write: &dyn Fn(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let Some(target) = target.filter(|&path| path != Path::new("-")) else {
        return to_stdout(write);
    };
    check_target(log, target)?;
    let failure = |cause: io::Error| Error::io(target, format!("cannot write it: {cause}"));
    let about =
        |error: Error| if error.is_of_log() { error } else { error.about(target.display()) };
    if fs::metadata(target).is_ok_and(|existing| !existing.is_file()) {
        // A device or a pipe cannot be replaced, only written to.
        return buffered(File::options().write(true).open(target).map_err(failure)?, write)
            .map_err(about);
    }
    let draft = Draft::new(target, Readers::Anyone).map_err(failure)?;
    buffered(draft.file(), write).map_err(about)?;
    draft.finish().map_err(failure)
}

/// Refuses to write over this log, or any other database.
pub fn check_target(log: &Tracker, target: &Path) -> Result<()> {
    log.check_is_not_the_log(target)?;
    match target.is_file() && is_database(target) {
        true => Err(Error::io(
            target,
            "this is a database, and was left untouched; choose another name",
        )),
        false => Ok(()),
    }
}

/// Formats that people know by a file's extension. The first five are plain text.
const FORMATS: [(&str, &[&str]); 17] = [
    ("CSV", &["csv", "tsv"]),
    ("JSON", &["json"]),
    ("MusicXML", &["musicxml", "xml"]),
    ("SVG", &["svg", "xml"]),
    ("HTML", &["html", "htm"]),
    ("plain text", &["txt"]),
    ("MIDI", &["mid", "midi", "smf", "kar", "rmi"]),
    ("compressed MusicXML", &["mxl"]),
    ("a MuseScore file", &["mscz", "mscx"]),
    ("WAV", &["wav"]),
    ("MP3", &["mp3"]),
    ("FLAC", &["flac"]),
    ("compressed audio", &["ogg", "opus", "m4a", "aac", "mp4"]),
    ("a spreadsheet", &["xlsx", "xls", "ods"]),
    ("PDF", &["pdf"]),
    ("a picture", &["png", "jpg", "jpeg", "gif"]),
    ("a database", &["db", "sqlite"]),
];

/// Warns if the name of `target` promises another format than the one that is written. `written` is
/// the usual extension of that format, such as `mid`.
pub fn warn_if_misnamed(target: Option<&Path>, written: &str) {
    let Some(target) = target else { return };
    let named = target.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let format = |extension: &str| FORMATS.iter().position(|(_, all)| all.contains(&extension));
    let (Some(promised), Some(actual)) = (format(&named), format(written)) else { return };
    let (name, extensions) = FORMATS[actual];
    if !(extensions.contains(&named.as_str()) || (named == "txt" && actual < promised)) {
        console::warning(format_args!(
            "{} will hold {name}, not {}; such a file usually ends in .{written}",
            target.display(),
            FORMATS[promised].0
        ));
    }
}
