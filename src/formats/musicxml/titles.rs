//! The title and the composer of a score.

use super::tree::Element;
use crate::formats::decode::{LONGEST_NAME, folded, one_line};

/// What notation programs leave in a field that nobody filled in, without numbers and punctuation.
const PLACEHOLDERS: &str = "untitled|untitled score|untitled project|new score|score|title|subtitle|flow|\
     unbenannt|unbenannte partitur|titel|sans titre|partition sans titre|titre|\
     sin titulo|partitura sin titulo|titulo|senza titolo|partitura senza titolo|titolo|\
     partitura sem titulo|naamloze partituur|без названия|партитура без названия|\
     無題|無題のスコア|未命名|未命名乐谱|未命名樂譜|composer|composer arranger|komponist|\
     komponist arrangeur|compositeur|compositeur arrangeur|compositor|compositor arreglista|\
     compositor arranjador|compositore|compositore arrangiatore|componist|componist arrangeur";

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
        [work, movement] => work.or(movement).or_else(|| credit(root, "title")).or_else(|| {
            let size = |words: &Element| {
                words.attribute("font-size")?.parse::<f64>().ok().map(|size| size as u32)
            };
            let centred = untyped_credits(root, "center")
                .filter(|_| fields.into_iter().flatten().any(is_placeholder));
            name(centred.min_by_key(|words| std::cmp::Reverse(size(words)))?)
        }),
    }
}

pub fn composer(root: Element) -> Option<String> {
    let creators =
        root.all("identification").flat_map(|identification| identification.all("creator"));
    let fields: Vec<_> = creators.filter(|creator| creator.is("type", "composer")).collect();
    let has_placeholder = fields.iter().copied().any(is_placeholder);
    (fields.into_iter().find_map(name))
        .or_else(|| credit(root, "composer"))
        .or_else(|| untyped_credits(root, "right").filter(|_| has_placeholder).find_map(name))
}

/// Text printed on the page that says what kind of text it is.
fn credit(root: Element, kind: &str) -> Option<String> {
    root.all("credit")
        .filter(|credit| credit.all("credit-type").any(|found| found.text() == kind))
        .find_map(|credit| name(credit.child("credit-words")?))
}

/// Older programs do not say what printed text is, but a title is centred and a composer stands
/// at the right. That is relied on only to replace a placeholder.
fn untyped_credits<'a>(root: Element<'a>, side: &str) -> impl Iterator<Item = Element<'a>> {
    let on_first_page =
        root.all("credit").filter(|credit| credit.attribute("page").is_none_or(|page| page == "1"));
    let untyped = on_first_page.filter(|credit| credit.child("credit-type").is_none());
    let words = untyped.filter_map(|credit| credit.child("credit-words"));
    words.filter(move |words| words.is("justify", side) || words.is("halign", side))
}

/// An element's text as one short line, unless it is blank or a placeholder.
pub fn name(element: Element) -> Option<String> {
    Some(one_line(&element.text(), LONGEST_NAME))
        .filter(|line| !line.is_empty() && !is_placeholder(element))
}

fn is_placeholder(element: Element) -> bool {
    let text = folded(&one_line(&element.text(), LONGEST_NAME));
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let words = words.join(" ");
    let is_file_name =
        [".xml", ".musicxml", ".mxl", ".mscz"].iter().any(|ending| text.ends_with(ending));
    is_file_name
        || text.starts_with("music21")
        || PLACEHOLDERS.split('|').any(|placeholder| placeholder == words)
}
