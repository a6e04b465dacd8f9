//! Zips, encodings, titles and damage.

use proptest::prelude::*;

use super::*;
use crate::formats::invariants::zipped;
use crate::formats::musicxml::{read_all, sniff};

fn headed(heading: &str) -> String {
    document(heading, &[("Piano", measures(OPENING, &[whole("C4"), whole("D4")]))])
}

fn titled(title: &str) -> String {
    headed(&format!("<work><work-title>{title}</work-title></work>"))
}

fn declared(encoding: &str, title: &str) -> String {
    format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>{}", titled(title))
}

fn mxl(score: &[u8]) -> Vec<u8> {
    let index = b"<container><rootfiles><rootfile full-path=\"a/s.xml\"/></rootfiles></container>";
    let decoy = titled("Decoy");
    zipped(&[("b.xml", decoy.as_bytes()), ("META-INF/container.xml", index), ("a/s.xml", score)])
}

#[test]
fn every_encoding_is_read_plain_and_zipped() {
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{}", declared("UTF-16", "Für")).encode_utf16().flat_map(bytes).collect()
    };
    let legacy = |label, encoding: &'static encoding_rs::Encoding, title| {
        (encoding.encode(&declared(label, title)).0.into_owned(), title)
    };
    let files = [
        (utf_16(u16::to_le_bytes), "Für"),
        (utf_16(u16::to_be_bytes), "Für"),
        (format!("\u{FEFF}{}", declared("UTF-8", "Für")).into_bytes(), "Für"),
        (declared("UTF-16", "Für").into_bytes(), "Für"),
        legacy("ISO-8859-1", encoding_rs::WINDOWS_1252, "Für"),
        legacy("Shift_JIS", encoding_rs::SHIFT_JIS, "練習曲"),
        legacy("windows-1251", encoding_rs::WINDOWS_1251, "Этюд"),
    ];
    for (case, (plain, title)) in files.iter().enumerate() {
        for bytes in [plain, &mxl(plain)] {
            assert!(sniff(bytes), "case {case}");
            let file = read(bytes, true).unwrap();
            assert_eq!((file.title.as_deref(), &*keys(&file)), (Some(*title), "C4 D4"), "{case}");
            assert_eq!(file.warnings, [""; 0], "case {case}");
        }
    }
}

#[test]
fn text_that_belies_its_encoding_is_read_with_a_warning() {
    let xml = declared("UTF-8", "Für");
    let file = read(&encoding_rs::WINDOWS_1252.encode(&xml).0, true).unwrap();
    assert_eq!(file.title.unwrap(), "Für");
    assert!(file.warnings[0].contains("encoding"));
}

#[test]
fn a_zip_without_an_index_gives_its_first_score() {
    let bytes = zipped(&[("cover.txt", &b"Study"[..]), ("s.musicxml", titled("Study").as_bytes())]);
    assert_eq!(read(&bytes, true).unwrap().title.unwrap(), "Study");
}

#[test]
fn other_zips_and_other_xml_are_not_scores() {
    let letter = zipped(&[("word/document.xml", b"<document/>")]);
    assert!(!sniff(&letter) && !sniff(b"<html></html>") && !sniff(b"Do4 <score-partwise>"));
    assert!(refusal(letter).contains("no readable MusicXML score"));
    assert!(refusal("<museScore/>").contains("this XML is <museScore>"));
}

#[test]
fn titles_and_composers_are_one_line_of_decoded_text() {
    let title = |heading: &str| open(&headed(heading)).title;
    let work = "<work><work-title>Sonata</work-title></work>";
    let credit =
        "<credit><credit-type>title</credit-type><credit-words>Air</credit-words></credit>";
    assert_eq!(title(&format!("{work}<movement-title>II</movement-title>")).unwrap(), "Sonata: II");
    assert_eq!(title(credit).unwrap(), "Air");
    assert_eq!(title("<movement-title> </movement-title>"), None);
    let awkward = titled("F&#252;r\n  A &amp; <![CDATA[<B>]]>\u{1B}");
    assert_eq!(open(&awkward).title.unwrap(), "Für A & <B>");
    let creators = "<identification><creator type=\"lyricist\">Müller</creator>\
                    <creator type=\"composer\">Schubert</creator></identification>";
    assert_eq!(open(&headed(creators)).composer.unwrap(), "Schubert");
}

#[test]
fn placeholders_give_way_to_what_is_printed() {
    let fields = "<work><work-title>Untitled score</work-title></work><movement-title>Subtitle</movement-title>\
                  <identification><creator type=\"composer\">Composer / arranger</creator></identification>";
    let typed = "<credit><credit-type>title</credit-type><credit-words>Air</credit-words></credit>\
                 <credit><credit-type>composer</credit-type><credit-words>Bach</credit-words></credit>";
    let placed = "<credit><credit-words justify=\"center\" font-size=\"12\">from a suite</credit-words></credit>\
                  <credit><credit-words justify=\"center\" font-size=\"24\">Air</credit-words></credit>\
                  <credit><credit-words justify=\"right\">Bach</credit-words></credit>";
    for (credits, expected) in
        [(typed, Some(("Air", "Bach"))), (placed, Some(("Air", "Bach"))), ("", None)]
    {
        let file = open(&headed(&format!("{fields}{credits}")));
        assert_eq!((file.title.as_deref(), file.composer.as_deref()), expected.unzip());
    }
}

#[test]
fn the_heading_gives_the_title_and_the_composer_without_saying_which_is_which() {
    let credit = |attributes: &str, text: &str| {
        format!("<credit><credit-words {attributes}>{text}</credit-words></credit>")
    };
    let centred = |size: u8, text| credit(&format!("justify='center' font-size='{size}'"), text);
    let others = centred(14, "1st Movement")
        + &centred(30, "© 2020 A Publisher")
        + &credit("justify='center' default-y='60'", "All rights reserved")
        + &credit("font-size='12'", "Words by Anon")
        + &credit("justify='right'", "arr. B. Other");
    let file = open(&headed(&others));
    assert_eq!((file.title, file.composer), (None, None));
    for title in [
        centred(12, "for Anna") + &centred(24, "Evening Song"),
        centred(24, "Evening</credit-words><credit-words>Song"),
        centred(24, "Evening Song</credit-words><credit-words font-size='12'>for Anna"),
        credit("font-size='22.5'", "Evening Song"),
        credit("halign='center'", "Evening Song"),
    ] {
        let composer = credit("justify='right'", "A. Writer\n(1900-1950)");
        let file = open(&headed(&format!("{others}{title}{composer}")));
        assert_eq!(file.title.as_deref(), Some("Evening Song"), "{title}");
        assert_eq!(file.composer.as_deref(), Some("A. Writer"));
    }
}

#[test]
fn an_opus_gives_each_of_its_scores_in_order() {
    let link = |kind: &str, file: &str| format!("<{kind} xlink:href=\"{file}\"/>");
    let links = [
        link("score", "1.xml"),
        link("opus-link", "more.xml"),
        link("score", "tacet.xml"),
        link("score", "lost.xml"),
        link("score", "3.xml"),
    ];
    let bytes = zipped(&[
        (
            "META-INF/container.xml",
            "<container><rootfiles><rootfile full-path=\"a/book.xml\"/></rootfiles></container>"
                .into(),
        ),
        ("a/3.xml", headed("")),
        ("a/2.xml", titled("Adagio")),
        ("a/1.xml", titled("Allegro")),
        ("a/tacet.xml", piano(&[String::new()])),
        (
            "a/more.xml",
            format!("<opus>{}{}</opus>", link("score", "2.xml"), link("opus-link", "book.xml")),
        ),
        ("a/book.xml", format!("<opus><title>Sonata</title>{}</opus>", links.concat())),
    ]);
    let files = read_all(&bytes, true).unwrap();
    assert!(
        files.iter().map(|file| file.title.as_deref().unwrap()).eq(["Allegro", "Adagio", "Sonata"])
    );
    let [lost, tacet] = &files[0].warnings[..] else { panic!("{:?}", files[0].warnings) };
    assert!(lost.ends_with("\"lost.xml\"") && tacet.starts_with("movement 3: left out"));
}

#[test]
fn only_short_plain_entities_are_expanded() {
    let doctype = "<!DOCTYPE score-partwise [<!ENTITY a \"Air\"><!ENTITY b \"&a;&a;\">\
                   <!ENTITY c SYSTEM \"title.txt\">]>";
    for (written, expected) in [("&a;", "Air"), ("&b;", "&b;"), ("&c;", "&c;")] {
        assert_eq!(open(&(doctype.to_owned() + &titled(written))).title.unwrap(), expected);
    }
}

#[test]
fn damage_is_refused_with_its_line_and_cause() {
    let xml = titled("Study");
    let cases = [
        (xml.replace("</part></score-partwise>", ""), "line 4: the file is cut off"),
        (xml.replacen("</pitch>", "</note>", 1), "line 2: the XML is damaged"),
        (xml.replace(">12</divisions>", ">0</divisions>"), "line 2: <divisions> must be"),
        (xml.replace(">48<", ">-1<"), "line 2: <duration> must be"),
        (xml.replace(">48<", ">1e18<"), "line 2: a bar lasts over"),
        (titled(&"<a>".repeat(100)), "line 1: the XML is nested more than"),
        (piano(&[String::new()]), "the score has no notes"),
    ];
    for (xml, start) in cases {
        assert!(refusal(&xml).starts_with(start), "{}", refusal(&xml));
    }
    let zip = mxl(xml.as_bytes());
    let cut = &zip[..zip.len() - 30];
    assert!(sniff(cut) && refusal(cut).contains("the zip cannot be read"));
}

#[test]
fn a_zip_that_unpacks_too_large_is_refused() {
    let xml = titled("Study") + &" ".repeat(64 << 20);
    assert!(refusal(zipped(&[("s.xml", xml.as_bytes())])).contains("more than 64 MiB"));
}

/// Whatever a bar can hold, in no sensible order.
fn any_bar() -> impl Strategy<Value = String> {
    let inside = ["", CHORD, LOWER, "<grace/>", "<tie type=\"start\"/>", "<tie type=\"stop\"/>"];
    let signs = [
        "<barline><repeat direction=\"forward\"/></barline>",
        "<barline><repeat direction=\"backward\"/></barline>",
        "<barline location=\"left\"><repeat direction=\"backward\" times=\"0\"/></barline>",
        "<barline><ending number=\"1\" type=\"start\"/></barline>",
        "<barline><ending number=\"2, 3\" type=\"start\"/></barline>",
        "<barline><ending type=\"stop\"/><segno/></barline>",
        "<barline><coda/></barline>",
        "<sound tempo=\"1999\"/>",
    ];
    let one_of = |texts: &[&'static str]| prop::sample::select(texts.to_vec());
    let notes = (one_of(&["C4", "D4"]), 0..9, one_of(&inside), one_of(&inside));
    let element = prop_oneof![
        4 => notes.prop_map(|(key, n, a, b)| note(key, f64::from(n) / 3.0, &format!("{a}{b}"))),
        1 => (0..5).prop_map(|quarters| backup(f64::from(quarters))),
        2 => one_of(&signs).prop_map(str::to_owned),
        1 => one_of(&["D.C.", "D.S.", "Fine", "To Coda"]).prop_map(words),
    ];
    prop::collection::vec(element, 0..8).prop_map(|elements| elements.concat())
}

proptest! {

    #[test]
    fn any_jumble_is_refused_or_played_in_order(bars in prop::collection::vec(any_bar(), 1..8)) {
        match read(piano(&bars).as_bytes(), true) {
            Err(fault) => prop_assert!(fault.cause.contains("no notes"), "{fault}"),
            Ok(ScoreFile { score, .. }) => {
                prop_assert!(score.notes.is_sorted_by_key(|at| at.note.onset));
                for at in &score.notes {
                    prop_assert!(0 <= at.note.onset.0 && at.note.onset <= at.note.release);
                    prop_assert!((at.bar as usize) < score.bars.len());
                }
            }
        }
    }
}
