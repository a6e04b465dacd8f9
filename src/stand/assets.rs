//! The scripts and styles that are built in, and the engraver's, which are not.

use std::io::Read;
use std::sync::Mutex;

use hyper::body::Bytes;

use super::lock;
use super::request::Reply;
use crate::error::{Error, ErrorKind, Result};
use crate::render::{html, svg};
use crate::tracker::setup::Download;

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// The files of the engraver's package that a browser needs.
const ENGRAVER_FILES: [&str; 2] = ["verovio.mjs", "verovio-module.mjs"];

macro_rules! named {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("browser/", $name)))),*] };
}

const SCRIPTS: &[(&str, &str)] = &named![
    "add.js",
    "engraver.js",
    "live.js",
    "notation.js",
    "practise.js",
    "roll.js",
    "score.js",
    "song.js",
    "sound.js",
    "stand.js",
    "take.js"
];

pub fn own(name: &str) -> Option<Reply> {
    Some(match name {
        "stand.css" => {
            let sheets = [html::STYLE, svg::STYLE, include_str!("browser/stand.css")];
            Reply::of("text/css; charset=utf-8", sheets.concat())
        }
        "icon.svg" => Reply::of("image/svg+xml", include_str!("browser/icon.svg")),
        _ => Reply::of(SCRIPT, SCRIPTS.iter().find(|script| script.0 == name)?.1),
    })
}

/// The engraver's files, unpacked when they are first asked for. It may be set up at any time.
#[derive(Default)]
pub struct Engraver(Mutex<Vec<(&'static str, Bytes)>>);

impl Engraver {
    /// Where a browser finds it, if it has been set up. The version lets the browser keep it.
    pub fn address() -> Option<String> {
        let Download { title, .. } = Download::ENGRAVER;
        Download::ENGRAVER.require().ok().map(|_| format!("/engraver/{}", title.replace(' ', "-")))
    }

    pub fn file(&self, name: &str) -> Result<Reply> {
        let mut files = lock(&self.0);
        if files.is_empty() {
            *files =
                unpack(Download::ENGRAVER.open()?).map_err(|it| Error::of(ErrorKind::Io, it))?;
        }
        let (_, bytes) = (files.iter().find(|file| file.0 == name))
            .ok_or_else(|| Error::not_found("the engraver has no such file"))?;
        Ok(Reply { is_constant: true, ..Reply::of(SCRIPT, bytes.clone()) })
    }
}

fn unpack(package: impl Read) -> std::io::Result<Vec<(&'static str, Bytes)>> {
    let (mut archive, mut files) =
        (tar::Archive::new(flate2::read::GzDecoder::new(package)), vec![]);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if let Some(name) = ENGRAVER_FILES.into_iter().find(|name| path.ends_with(name)) {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.push((name, bytes.into()));
        }
    }
    Ok(files)
}
