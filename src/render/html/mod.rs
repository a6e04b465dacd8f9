//! The report as one page that needs no network and no script, to send to a teacher or technician.

mod page;
mod pianos;
mod playing;
mod progress;
mod scales;
mod songs;
mod studio;

use maud::{Markup, html};

use super::svg::Figure;
pub use page::page;

fn heading(title: &str, lead: &str) -> Markup {
    html! { header { h2 { (title) } p.quiet { (lead) } } }
}

fn legends(figures: &[Figure]) -> Markup {
    html! { .legends { @for figure in figures { (figure.inline()) } } }
}
