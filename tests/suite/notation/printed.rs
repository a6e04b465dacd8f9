//! Written MusicXML, as an independent parser reads it.

use roxmltree::{Document, Node, ParsingOptions};

use super::played::QUARTER;

const VALUES: [&str; 12] = [
    "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th",
    "512th", "1024th",
];

#[derive(Clone, Debug, Default)]
pub struct Bar {
    /// Positions and lengths are in parts of a `QUARTER`, from the start of the page.
    pub start: i64,
    pub length: i64,
    pub metre: String,
    pub fifths: i8,
    pub minor: bool,
    /// The upper staff's voices, then the lower one's.
    pub staves: [Vec<Vec<Entry>>; 2],
}

/// A note, chord or rest. A grace note is an entry without length.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub start: i64,
    pub length: i64,
    /// 4 is a quarter note; none for a whole-bar rest.
    pub value: Option<f64>,
    /// The share of its value that it lasts in a tuplet, as notes played and notes written.
    pub tuplet: Option<(f64, f64)>,
    pub heads: Vec<Head>,
    pub beams: Vec<String>,
    /// The clef's sign, followed by the direction of any octave line.
    pub register: String,
    /// The names of its elements, and each with its type or text, such as `dot` and `stem up`.
    pub marks: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Head {
    pub letter: char,
    pub alter: i8,
    pub octave: i8,
    pub accidental: bool,
    pub tied_from_before: bool,
    pub finger: Option<u8>,
}

impl Entry {
    pub fn has(&self, mark: &str) -> bool {
        self.marks.iter().any(|own| own == mark)
    }
}

impl Head {
    pub fn key(&self) -> u8 {
        (12 * (self.octave + 1) + "C D EF G A B".find(self.letter).unwrap() as i8 + self.alter)
            as u8
    }
}

fn text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.descendants()
        .find(|child| child.has_tag_name(name))
        .map(|child| child.text().unwrap_or(""))
}

fn number<T: std::str::FromStr>(node: Node, name: &str) -> Option<T> {
    text(node, name)?.parse().ok()
}

fn marks(node: Node) -> Vec<String> {
    let of = |node: Node| {
        let name = node.tag_name().name();
        let detail = node.attribute("type").or(node.attribute("print-object")).or(node.text());
        [name.to_owned(), format!("{name} {}", detail.unwrap_or(""))]
    };
    node.descendants().filter(Node::is_element).flat_map(of).collect()
}

fn head(note: Node) -> Option<Head> {
    Some(Head {
        letter: number(note, "step")?,
        alter: number(note, "alter").unwrap_or(0),
        octave: number(note, "octave")?,
        accidental: text(note, "accidental").is_some(),
        tied_from_before: marks(note).contains(&"tie stop".into()),
        finger: number(note, "fingering"),
    })
}

pub fn read(xml: &str) -> Vec<Bar> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).unwrap();
    let division = QUARTER / number::<i64>(document.root(), "divisions").unwrap();
    let (mut bar, mut clefs, mut lines) = (Bar::default(), ["", ""], ["", ""]);
    let read_bar = |measure: Node| {
        bar = Bar {
            start: bar.start + bar.length,
            length: 0,
            staves: Default::default(),
            ..bar.clone()
        };
        let (mut now, mut pending, mut latest) = (bar.start, Vec::new(), (0, 0));
        for node in measure.children().filter(Node::is_element) {
            let length = division * number(node, "duration").unwrap_or(0);
            let staff = number(node, "staff").unwrap_or(1) - 1;
            for sign in node.descendants() {
                let staff = || sign.attribute("number").unwrap().parse::<usize>().unwrap() - 1;
                match (sign.tag_name().name(), sign.attribute("type")) {
                    ("clef", _) => {
                        clefs[staff()] = if text(sign, "sign") == Some("G") { "G" } else { "F" }
                    }
                    ("octave-shift", Some("stop")) => lines[staff()] = "",
                    ("octave-shift", kind) => {
                        lines[staff()] = if kind == Some("down") { "8va" } else { "8vb" }
                    }
                    ("time", _) => {
                        bar.metre =
                            ["beats", "beat-type"].map(|name| text(sign, name).unwrap()).join("/")
                    }
                    ("key", _) => {
                        (bar.fifths, bar.minor) =
                            (number(sign, "fifths").unwrap(), text(sign, "mode") == Some("minor"))
                    }
                    ("pedal", Some("start")) => pending = marks(sign),
                    ("pedal", _) => {
                        bar.staves[latest.0][latest.1].last_mut().unwrap().marks.extend(marks(sign))
                    }
                    ("backup", _) => now -= length,
                    _ => {}
                }
            }
            let Some(voice) = number::<usize>(node, "voice") else { continue };
            latest = (staff, (voice - 1) % 4);
            let voices = &mut bar.staves[staff];
            voices.resize(voices.len().max(latest.1 + 1), Vec::new());
            if text(node, "chord").is_none() {
                let halvings = VALUES.iter().position(|&name| Some(name) == text(node, "type"));
                let beams = node.children().filter(|child| child.has_tag_name("beam"));
                voices[latest.1].push(Entry {
                    start: now,
                    length,
                    value: halvings.map(|halvings| (halvings as f64 - 1.0).exp2()),
                    tuplet: number(node, "actual-notes").zip(number(node, "normal-notes")),
                    beams: beams.map(|beam| beam.text().unwrap().to_owned()).collect(),
                    register: [clefs[staff], lines[staff]].concat(),
                    marks: std::mem::take(&mut pending),
                    heads: Vec::new(),
                });
                now += length;
            }
            let entry = voices[latest.1].last_mut().unwrap();
            entry.heads.extend(head(node));
            entry.marks.extend(marks(node));
        }
        bar.length = now - bar.start;
        bar.clone()
    };
    document.descendants().filter(|node| node.has_tag_name("measure")).map(read_bar).collect()
}

/// A staff as text: `|` parts its bars and `&` its voices. What is not printed is left out.
pub fn staff(xml: &str, staff: usize, show: impl Fn(&Entry) -> String) -> String {
    let voice = |entries: &Vec<Entry>| {
        entries
            .iter()
            .filter(|entry| !entry.has("note no"))
            .map(&show)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let bar = |bar: &Bar| bar.staves[staff].iter().map(voice).collect::<Vec<_>>().join(" & ");
    read(xml).iter().map(bar).collect::<Vec<_>>().join(" | ")
}

/// `4.~` is a dotted quarter note tied onward, `r8` an eighth rest and `R` a whole-bar rest.
/// `3(` opens a triplet and `[` a beam. `g` is a grace note, `tr` a trill and `^` a fermata.
pub fn value(entry: &Entry) -> String {
    let Some(value) = entry.value else { return "R".into() };
    let mark = |name: &str, text: &'static str| if entry.has(name) { text } else { "" };
    let beam = |kind: &str, text| {
        if entry.beams.first().is_some_and(|own| own == kind) { text } else { "" }
    };
    let opens = entry.tuplet.filter(|_| entry.has("tuplet start"));
    [
        &opens.map(|(actual, _)| format!("{actual}(")).unwrap_or_default(),
        beam("begin", "["),
        mark("rest", "r"),
        mark("grace", "g"),
        &value.to_string(),
        mark("dot", "."),
        mark("trill-mark", "tr"),
        mark("fermata", "^"),
        mark("tie start", "~"),
        beam("end", "]"),
        mark("tuplet stop", ")"),
    ]
    .concat()
}

/// Letters as spelled, with `!` where the accidental is printed.
pub fn names(entry: &Entry) -> String {
    let name = |head: &Head| {
        let sign = ["bb", "b", "", "#", "##"][(head.alter + 2) as usize];
        format!("{}{sign}{}", head.letter, if head.accidental { "!" } else { "" })
    };
    entry.heads.iter().map(name).collect::<Vec<_>>().join("+")
}
