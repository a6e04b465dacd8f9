//! A take as notation, and the corrections to its beat, metre and bar lines.

use maud::{Markup, html};

use super::takes;
use crate::error::Result;
use crate::model::{Barring, Metre, PerformanceId, QuantiseOptions, SongId};
use crate::render::timing;
use crate::stand::assets::Engraver;
use crate::stand::frame::{self, action, select_or};
use crate::stand::request::{Outcome, Request, address};

const METRES: [&str; 8] = ["2/4", "3/4", "4/4", "2/2", "3/8", "6/8", "9/8", "12/8"];
const UPBEATS: [(f64, &str); 6] =
    [(0.0, "none"), (0.25, "¼"), (0.5, "½"), (1.0, "1"), (2.0, "2"), (3.0, "3")];

/// Looking changes nothing in the log. The corrections are in the page's address.
pub fn page(request: &Request, id: PerformanceId) -> Result<Markup> {
    let Request { log, fields, .. } = request;
    let (from, to) = fields.span()?;
    let (bpm, metre, upbeat) = (fields.get("bpm")?, fields.get("metre")?, fields.get("upbeat")?);
    let options = QuantiseOptions { bpm, metre, upbeat, from, to, ..QuantiseOptions::default() };
    let quantised = log.notate(id, &options)?;
    let summary = quantised.summary();
    let (read_bpm, read_metre) = (summary.tempo.map(|it| it.bpm), summary.metre);
    // Each correction keeps what is shown of the others.
    let link = |bpm: Option<f64>, metre: Option<Metre>, upbeat: Option<f64>| {
        let fields = [
            ("from", from.map(|time| time.seconds().to_string())),
            ("to", to.map(|time| time.seconds().to_string())),
            ("bpm", bpm.map(|bpm| format!("{bpm:.0}"))),
            ("metre", metre.map(|metre| metre.to_string())),
            ("upbeat", upbeat.map(|beats| beats.to_string())),
        ];
        address(format_args!("/takes/{id}/notation"), &fields)
    };
    let beats = f64::from(read_metre.unwrap_or(Metre::COMMON).beats());
    let title = super::take::title(&log.performance(id)?);
    let main = html! {
        header.bench {
            h1 { a href=(takes::part(format!("/takes/{id}"), from, to)) { (title) } }
            button.print.primary type="button" { "Print" }
            a.button #save download={ (title) ".musicxml" } { "Save" }
        }
        section #corrections {
            p.quiet { (timing::reading(&quantised.quantisation, &summary).join(" ")) }
            @if let Some(bpm) = read_bpm {
                .row {
                    span.quiet { "Notes" }
                    @for (times, label) in [(0.5, "Half as long"), (2.0, "Twice as long")] {
                        @if QuantiseOptions::BPM.contains(&(times * bpm).round()) {
                            a.button href=(link(Some(times * bpm), metre, None)) { (label) }
                        }
                    }
                    @if options.bpm.is_some() || metre.is_some() || upbeat.is_some() {
                        a.button href=(link(None, None, None)) { "As first read" }
                    }
                }
            }
            .row {
                span.quiet { "Metre" }
                @for own in METRES.iter().filter_map(|text| text.parse::<Metre>().ok()) {
                    a.button href=(link(bpm, Some(own), None)) aria-current=(read_metre == Some(own)) { (own) }
                }
            }
            .row {
                span.quiet { "Beats before the first bar line" }
                @for (own, label) in UPBEATS.into_iter().filter(|it| it.0 < beats) {
                    a.button href=(link(bpm, metre, Some(own))) aria-current=(upbeat == Some(own)) { (label) }
                }
            }
        }
        #sheet data-musicxml=(String::from_utf8_lossy(&quantised.to_musicxml(false))) {
            (frame::score())
            @if Engraver::address().is_none() { .reel { (frame::picture(id, from, to)) } }
        }
    };
    Ok(frame::page("Takes", &title, Some("notation"), main))
}

/// The same corrections for a song that was learned, which keeps them.
pub fn song_corrections(song: SongId) -> Markup {
    action(
        "correct-bars",
        &[("song", &song)],
        html! {
            (select_or(("Metre", "metre", "As it is"), METRES.map(|metre| (metre, metre))))
            label { "Beats a minute" input type="number" name="bpm" min="10" max="400"; }
            (select_or(("Beats before the first bar line", "upbeat", "As it is"), UPBEATS))
            label { "Number of the first bar" input type="number" name="first-bar"; }
            button { "Correct" }
        },
    )
}

pub fn correct_song(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, .. } = request;
    let (metre, bpm, upbeat) = (fields.get("metre")?, fields.get("bpm")?, fields.get("upbeat")?);
    let barring = Barring { metre, bpm, upbeat, first_bar: fields.get("first-bar")? };
    log.correct_bars(SongId(fields.need("song")?), &barring)?;
    Ok(Outcome::changed("The bars have been drawn again."))
}
