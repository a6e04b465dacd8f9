//! What a screen is asked, and what it answers.

use std::fmt::Display;
use std::str::FromStr;

use clap::ValueEnum;
use hyper::StatusCode;
use hyper::body::Bytes;
use maud::Markup;
use serde::Serialize;

use super::Stand;
use crate::error::{Error, Result};
use crate::model::{Filter, Micros, PianoId, PlayerId, Settings};
use crate::render::Wording;
use crate::render::words::sentence;
use crate::tracker::{Tracker, clock};

/// The fields of an address and of its form. One that is blank counts as absent.
#[derive(Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn add(&mut self, encoded: &[u8]) {
        self.0.extend(form_urlencoded::parse(encoded).into_owned());
    }

    /// The last of that name, so that a button can overrule a field of its form.
    pub fn text(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(own, _)| own == name)?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    pub fn get<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        self.parse(name, str::parse)
    }

    pub fn need<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.get(name)?.ok_or_else(|| Error::invalid(format!("the {name} is missing")))
    }

    /// One of the words that the command line takes for it.
    pub fn choice<T: ValueEnum>(&self, name: &str) -> Result<Option<T>> {
        self.parse(name, |word| T::from_str(word, true))
    }

    /// A time that is given in units of so many seconds.
    pub fn time(&self, name: &str, unit: f64) -> Result<Option<Micros>> {
        self.parse(name, |text| match text.parse::<f64>() {
            Ok(number @ 0.0..1e7) => Ok(Micros::from_secs_f64(number * unit)),
            _ => Err("give a number"),
        })
    }

    /// The part of a performance that `from` and `to` choose, in seconds.
    pub fn span(&self) -> Result<(Option<Micros>, Option<Micros>)> {
        Ok((self.time("from", 1.0)?, self.time("to", 1.0)?))
    }

    fn parse<T, E: Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let refusal =
            |cause| Error::invalid(format!("{text:?} will not do for the {name}: {cause}"));
        parse(text).map(Some).map_err(refusal)
    }
}

/// An address with those of the fields that have a value.
pub fn address(path: impl Display, fields: &[(&str, Option<String>)]) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(fields.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))));
    match query.finish() {
        query if query.is_empty() => path.to_string(),
        query => format!("{path}?{query}"),
    }
}

pub fn wording(settings: &Settings) -> Result<Wording> {
    Ok(Wording::new(settings, clock::today(settings.day_ends_at)?))
}

pub struct Request<'a> {
    pub stand: &'a Stand,
    pub log: Tracker,
    pub fields: Fields,
    pub settings: Settings,
    pub wording: Wording,
}

impl<'a> Request<'a> {
    pub fn new(stand: &'a Stand, fields: Fields) -> Result<Self> {
        let log = super::open_log(&stand.log, Default::default())?;
        let settings = log.settings()?;
        Ok(Self { stand, log, fields, wording: wording(&settings)?, settings })
    }

    /// Who is at the piano.
    pub fn player(&self) -> PlayerId {
        self.stand.recording.player.unwrap_or(self.settings.player)
    }

    /// The piano that the stand is on.
    pub fn piano(&self) -> PianoId {
        self.stand.recording.piano.unwrap_or(self.settings.piano)
    }

    /// Selects the playing of whoever is at the piano.
    pub fn own(&self) -> Filter {
        Filter { player: Some(self.player()), ..Filter::default() }
    }
}

/// What the browser is told when it has asked for something to be done.
#[derive(Default, Serialize)]
pub struct Outcome {
    said: String,
    /// The page to show next.
    next: Option<String>,
    #[serde(skip)]
    pub is_change: bool,
    /// The name of the step that the browser may offer to undo.
    pub undo: Option<String>,
}

impl Outcome {
    pub fn said(words: impl Display) -> Self {
        Self { said: words.to_string(), ..Self::default() }
    }

    pub fn changed(words: impl Display) -> Self {
        Self { is_change: true, ..Self::said(words) }
    }

    pub fn then(self, page: impl Display) -> Self {
        Self { next: Some(page.to_string()), ..self }
    }
}

pub struct Reply {
    pub status: StatusCode,
    pub media_type: &'static str,
    pub body: Bytes,
    /// Whether a browser may keep it for good.
    pub is_constant: bool,
}

impl Reply {
    pub const HTML: &str = "text/html; charset=utf-8";

    pub fn of(media_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self { status: StatusCode::OK, media_type, body: body.into(), is_constant: false }
    }

    pub fn page(markup: Markup) -> Self {
        Self::of(Self::HTML, markup.into_string())
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::of("application/json", serde_json::to_vec(value).unwrap_or_default())
    }

    /// Tells a script why nothing was done.
    pub fn refusal(status: StatusCode, cause: impl Display) -> Self {
        Self::json(&Outcome::said(sentence(cause))).with(status)
    }

    pub fn with(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}
