//! The report as one page that needs no network and no script, to send to a teacher or technician.
//! The stand shows its sections too.

mod page;
pub mod pianos;
pub mod playing;
pub mod progress;
mod scales;
mod songs;
pub mod studio;

use maud::{Markup, html};

use super::svg::Figure;
pub use page::page;

pub const STYLE: &str = include_str!("page.css");

fn heading(title: &str, lead: &str) -> Markup {
    html! { header { h2 { (title) } p.quiet { (lead) } } }
}

fn legends(figures: &[Figure]) -> Markup {
    html! { .legends { @for figure in figures { (figure.inline()) } } }
}
