//! Piano and hands: wear, key health, services and travel, over any period.

use chrono::{Days, NaiveDate};
use clap::ValueEnum;
use maud::{Markup, html};

use crate::error::Result;
use crate::model::{Filter, PianoId, ServiceId, ServiceKind, When};
use crate::render::html::{pianos, playing};
use crate::render::phrases;
use crate::stand::frame::{self, action, empty, select};
use crate::stand::request::{Outcome, Request, address};
use crate::tracker::studio::services::ServiceEntry;

/// Each period's name, and its days up to today.
const PERIODS: [(&str, Option<u64>); 5] = [
    ("Today", Some(1)),
    ("Week", Some(7)),
    ("Month", Some(30)),
    ("Year", Some(365)),
    ("All", None),
];

pub fn page(request: &Request) -> Result<Markup> {
    let Request { log, fields, wording, .. } = request;
    let (since, until) = (fields.get::<NaiveDate>("since")?, fields.get::<NaiveDate>("until")?);
    let piano = fields.get("piano")?.map_or(request.piano(), PianoId);
    let period =
        Filter { since: since.map(When::Date), until: until.map(When::Date), ..Filter::default() };
    // The piano has everyone's playing, and the hands are those of whoever is playing.
    let wear = log.wear(&Filter { piano: Some(piano), ..period })?;
    let travel = log.travel(&Filter { player: Some(request.player()), ..period })?;
    let (mut all, states) = (log.pianos()?, log.fleet(Some(piano))?);
    all.sort_by_key(|it| it.id != piano);
    let link = |piano: PianoId, since: Option<NaiveDate>, until: Option<NaiveDate>| {
        let [since, until] = [since, until].map(|day| day.map(|day| day.to_string()));
        address("/piano", &[("piano", Some(piano.to_string())), ("since", since), ("until", until)])
    };
    let main = html! {
        header {
            h1 { "Piano and hands" }
            .row {
                @for (name, days) in PERIODS {
                    @let first = days.map(|days| wording.today - Days::new(days - 1));
                    a.button href=(link(piano, first, None)) aria-current=(since == first && until.is_none()) { (name) }
                }
            }
            details open[until.is_some()] {
                summary { @if all.len() > 1 { "Another piano, or other days" } @else { "Other days" } }
                form.row action="/piano" {
                    @if all.len() > 1 { (select("Piano", "piano", all.iter().map(|it| (it.id, &*it.name)))) }
                    label { "From" input type="date" name="since" value=[since]; }
                    label { "To" input type="date" name="until" value=[until]; }
                    button { "Show" }
                }
            }
        }
        #use data-refresh {
            @if wear.presses() == 0 && travel.totals.presses == 0 {
                section {
                    (empty(
                        "No keys were pressed in this period. Playing, recordings and songs that are logged \
                         all add to the wear of the keys and the travel of the fingers.",
                        html! { a.button href="/add" { "Add a recording" } },
                    ))
                }
            }
            @if wear.presses() > 0 { (playing::keyboard(&wear, &Vec::from_iter(&states), *wording)) }
            @if travel.totals.presses > 0 { (playing::hands(&travel, *wording)) }
            @for state in &states {
                section #service {
                    h2 { (pianos::name(state)) }
                    p.quiet { (wording.piano(&state.piano)) }
                    (pianos::facts(state, *wording))
                    details {
                        summary { "Log a tuning or other service" }
                        (action("add-service", &[("piano", &piano)], html! {
                            (select("Kind", "kind", ServiceKind::value_variants().iter().map(|it| (it.name(), it.name()))))
                            label { "Day, if not today" input type="date" name="day"; }
                            label { "Keys" input name="keys" placeholder="All, or C4-C5, G5"; }
                            label.wide-field { "What was done" input name="work"; }
                            button { "Log it" }
                        }))
                        @if let Some(last) = state.services.last() {
                            (action("remove-service", &[("service", &last.id)], html! {
                                p.grow.quiet { "The latest: " (wording.service(last)) }
                                button.danger { "Remove it" }
                            }))
                        }
                    }
                }
            }
        }
    };
    Ok(frame::page("Piano", "Piano and hands", None, main))
}

pub fn add_service(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, wording, .. } = request;
    let added = log.add_service(&ServiceEntry {
        piano: fields.get("piano")?.map(PianoId),
        // Today's service is of this moment, so that this morning's playing came before it.
        at: fields.get("day")?.filter(|&day| day != wording.today).map(When::Date),
        work: fields.get("work")?,
        keys: fields.get("keys")?,
        kind: fields.choice("kind")?,
        cost: None,
    })?;
    let reset = (!added.reset.is_empty())
        .then(|| format!("The count starts again for {}.", wording.keys(added.reset)));
    let logged = format!("Logged: {}.", wording.service(&added.service));
    Ok(Outcome::changed(phrases::joined([Some(logged), reset], " ")))
}

pub fn remove_service(request: &mut Request) -> Result<Outcome> {
    request.log.remove_service(ServiceId(request.fields.need("service")?))?;
    Ok(Outcome::changed("Removed the service."))
}
