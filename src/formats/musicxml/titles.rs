//! The title and the composer of a score.

use std::cmp::Reverse;

use super::tree::Element;
use crate::formats::decode::{LONGEST_NAME, folded, is_listed, one_line};

/// What notation programs leave in a field that nobody filled in, without numbers and punctuation.
const PLACEHOLDERS: &str = "untitled|untitled score|untitled project|new score|score|title|subtitle|flow|\
     unbenannt|unbenannte partitur|titel|sans titre|partition sans titre|titre|\
     sin titulo|partitura sin titulo|titulo|senza titolo|partitura senza titolo|titolo|\
     partitura sem titulo|naamloze partituur|без названия|партитура без названия|\
     無題|無題のスコア|未命名|未命名乐谱|未命名樂譜|composer|composer arranger|komponist|\
     komponist arrangeur|compositeur|compositeur arrangeur|compositor|compositor arreglista|\
     compositor arranjador|compositore|compositore arrangiatore|componist|componist arrangeur";
/// The words of a text that only numbers a work, a movement or a page.
const NUMBERING: &str =
    "op opus no nr n bwv k kv d hob woo a b s st nd rd th movement mvt satz page seite i ii iii iv";
/// Words that credit someone other than the composer.
const OTHERS: &str = "arr arranged arrangement arranger transcribed transcription edited ed lyrics";
/// In points. Text of this size is a title wherever it stands.
const TITLE_SIZE: u32 = 18;
/// A4 in MusicXML's tenths, at the usual size of staff.
const USUAL_PAGE_HEIGHT: f64 = 1680.0;

pub fn title(root: Element) -> Option<String> {
    let fields = [
        root.child("work").and_then(|work| work.child("work-title")),
        root.child("movement-title"),
    ];
    match fields.map(|field| field.and_then(name)) {
        [Some(work), Some(movement)] if movement.contains(&work) => Some(movement),
        // Movements of one work must not all get the same title.
        [Some(work), Some(movement)] if !work.contains(&movement) => {
            Some(format!("{work}: {movement}"))
        }
        [work, movement] => {
            work.or(movement).or_else(|| credit(root, "title")).or_else(|| printed_title(root))
        }
    }
}

pub fn composer(root: Element) -> Option<String> {
    let creators =
        root.all("identification").flat_map(|identification| identification.all("creator"));
    let mut fields = creators.filter(|creator| creator.is("type", "composer"));
    (fields.find_map(name)).or_else(|| credit(root, "composer")).or_else(|| printed_composer(root))
}

/// Text printed on the page that says what kind of text it is.
fn credit(root: Element, kind: &str) -> Option<String> {
    root.all("credit")
        .filter(|credit| credit.all("credit-type").any(|found| found.text() == kind))
        .find_map(|credit| name(credit.child("credit-words")?))
}

/// Many programs do not say what printed text is. The title is the largest text of the heading, if
/// that is centred or plainly large.
fn printed_title(root: Element) -> Option<String> {
    let candidates = heading(root).filter_map(|credit| {
        let first = credit.child("credit-words")?;
        let size = font_size(first);
        // A sharp or a second line is a piece of its own, and a subtitle is a smaller one.
        let pieces = credit.all("credit-words");
        let pieces = pieces.take_while(|&piece| font_size(piece).is_none_or(|it| Some(it) >= size));
        let title = tidy(&pieces.map(Element::text).collect::<Vec<_>>().join(" "))?;
        let is_prominent = is_aligned(first, "center") || size >= Some(TITLE_SIZE);
        (is_prominent && !is_numbering(&title)).then_some((size, title))
    });
    Some(candidates.min_by_key(|&(size, _)| Reverse(size))?.1)
}

/// The composer stands at the right of the heading.
fn printed_composer(root: Element) -> Option<String> {
    let texts = heading(root).filter_map(|credit| credit.child("credit-words"));
    let texts = texts.filter(|&it| is_aligned(it, "right") && font_size(it) < Some(TITLE_SIZE));
    let mut names = texts.filter_map(|words| tidy(words.text().lines().next()?));
    names.find(|name| !is_numbering(name) && !words(name).iter().any(|it| is_listed(OTHERS, it)))
}

/// The credits of no stated kind in the upper half of the first page, without notices of copyright.
fn heading(root: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let layout = root.child("defaults").and_then(|defaults| defaults.child("page-layout"));
    let height = layout.and_then(|layout| layout.child("page-height")?.number());
    let is_in_heading = move |words: Element| {
        let from_bottom = words.attribute("default-y").and_then(|y| y.parse::<f64>().ok());
        let text = words.text().to_lowercase();
        from_bottom.is_none_or(|y| y > height.unwrap_or(USUAL_PAGE_HEIGHT) / 2.0)
            && !["©", "copyright", "http", "www."].iter().any(|notice| text.contains(notice))
    };
    root.all("credit").filter(move |credit| {
        credit.attribute("page").is_none_or(|page| page == "1")
            && credit.child("credit-type").is_none()
            && credit.child("credit-words").is_some_and(is_in_heading)
    })
}

fn is_aligned(words: Element, side: &str) -> bool {
    words.is("justify", side) || words.is("halign", side)
}

/// In whole points.
fn font_size(words: Element) -> Option<u32> {
    words.attribute("font-size")?.parse::<f64>().ok().map(|size| size as u32)
}

/// Whether a text only numbers something, as `1st Movement`, `Op. 52` and `- 1 -` do.
fn is_numbering(text: &str) -> bool {
    words(text).iter().all(|word| is_listed(NUMBERING, word))
}

/// An element's text as one short line, unless it is blank or a placeholder.
pub fn name(element: Element) -> Option<String> {
    tidy(&element.text())
}

fn tidy(text: &str) -> Option<String> {
    Some(one_line(text, LONGEST_NAME)).filter(|line| !line.is_empty() && !is_placeholder(line))
}

fn words(text: &str) -> Vec<String> {
    let text = folded(text);
    text.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).map(String::from).collect()
}

fn is_placeholder(text: &str) -> bool {
    let (words, text) = (words(text).join(" "), text.to_lowercase());
    let endings = [".xml", ".musicxml", ".mxl", ".mscz", ".mscx", ".mid", ".pdf"];
    endings.iter().any(|ending| text.ends_with(ending))
        || text.starts_with("music21")
        || PLACEHOLDERS.split('|').any(|placeholder| placeholder == words)
}
