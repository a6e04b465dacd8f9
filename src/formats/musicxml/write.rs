//! A sheet as partwise MusicXML 3.1.

use std::fmt::{self, Write};

use quick_xml::escape::partial_escape;

use super::values::VALUE_NAMES;
use crate::model::{Beam, Entry, Head, Micros, NoteValue, Quarters, Register, Sheet, SheetBar};

/// Notation programs number the voices of a second staff from 5.
const VOICES_PER_STAFF: usize = 4;
const MOST_BEAMS: usize = 8;

pub fn write(sheet: &Sheet) -> String {
    let staves = sheet.bars.iter().flat_map(|bar| &bar.staves);
    let lengths = staves.flat_map(|staff| &staff.voices).flatten().map(|entry| entry.length);
    let division = lengths.fold(Quarters::ONE, Quarters::common_step);
    let mut writer = XmlWriter { xml: String::new(), division, is_swung: sheet.is_swung };
    // Writing to a string cannot fail.
    let _ = writer.sheet(sheet);
    with_title(&writer.xml, &sheet.title)
}

/// Gives a title to what `write` made of a sheet that had none.
pub fn with_title(xml: &str, title: &str) -> String {
    let title: String = title.chars().filter(|&c| is_allowed_in_xml(c)).collect();
    if title.trim().is_empty() {
        return xml.into();
    }
    let work = format!("<work><work-title>{}</work-title></work>", partial_escape(&title));
    xml.replacen("<identification>", &format!("{work}\n<identification>"), 1)
}

struct XmlWriter {
    xml: String,
    /// Every duration is a multiple of it.
    division: Quarters,
    is_swung: bool,
}

/// The staff and the voice of a note. Both count from 0.
#[derive(Clone, Copy)]
struct VoiceSlot {
    staff: usize,
    voice: usize,
    shares_staff: bool,
}

impl XmlWriter {
    fn sheet(&mut self, sheet: &Sheet) -> fmt::Result {
        self.xml += concat!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n",
            "<!DOCTYPE score-partwise PUBLIC \"-//Recordare//DTD MusicXML 3.1 Partwise//EN\" ",
            "\"http://www.musicxml.org/dtds/partwise.dtd\">\n",
            "<score-partwise version=\"3.1\">\n",
        );
        self.xml += concat!(
            "<identification><encoding><software>pianolog</software>",
            "<supports element=\"accidental\" type=\"yes\"/><supports element=\"beam\" type=\"yes\"/>",
            "<supports element=\"stem\" type=\"yes\"/></encoding></identification>\n",
            "<part-list><score-part id=\"P1\"><part-name print-object=\"no\">Piano</part-name>",
            "<score-instrument id=\"P1-I1\"><instrument-name>Piano</instrument-name></score-instrument>",
            "<midi-instrument id=\"P1-I1\"><midi-channel>1</midi-channel><midi-program>1</midi-program>",
            "</midi-instrument></score-part></part-list>\n<part id=\"P1\">\n",
        );
        for (at, bar) in sheet.bars.iter().enumerate() {
            self.bar(at.checked_sub(1).map(|at| &sheet.bars[at]), bar, sheet.bars.get(at + 1))?;
        }
        self.xml.write_str("</part>\n</score-partwise>\n")
    }

    fn bar(
        &mut self,
        before: Option<&SheetBar>,
        bar: &SheetBar,
        after: Option<&SheetBar>,
    ) -> fmt::Result {
        let implicit = if bar.length < bar.metre.bar_length() { " implicit=\"yes\"" } else { "" };
        writeln!(self.xml, "<measure number=\"{}\"{implicit}>", bar.number)?;
        self.attributes(before, bar)?;
        if let Some(quarter) = bar.tempo {
            self.tempo(bar, quarter)?;
        }
        if before.is_none() && self.is_swung {
            self.direction("above", format_args!("<words font-weight=\"bold\">Swing</words>"), 0)?;
        }
        for (staff, content) in bar.staves.iter().enumerate() {
            let (opening, closing) = (content.first_register(), content.last_register());
            // An octave line cannot hang from a bar's rest that is not printed.
            let leader = content.voices.iter().position(|voice| voice.iter().any(|e| !e.hidden));
            for (voice, entries) in content.voices.iter().enumerate() {
                if staff + voice > 0 {
                    let length = bar.length.0 / self.division.0;
                    writeln!(self.xml, "<backup><duration>{length}</duration></backup>")?;
                }
                if Some(voice) == leader
                    && before.is_none_or(|b| b.staves[staff].last_register() != opening)
                {
                    self.octave_line(staff, opening, false)?;
                }
                let line = VoiceSlot { staff, voice, shares_staff: content.voices.len() > 1 };
                let mut register = opening;
                for entry in entries {
                    self.change_register(staff, register, entry.register)?;
                    register = entry.register;
                    self.entry(entry, line)?;
                }
            }
            if after.is_none_or(|after| after.staves[staff].first_register() != closing) {
                self.octave_line(staff, closing, true)?;
            }
        }
        let style = match after {
            None => Some("light-heavy"),
            Some(after) => (after.key.fifths != bar.key.fifths).then_some("light-light"),
        };
        if let Some(style) = style {
            writeln!(
                self.xml,
                "<barline location=\"right\"><bar-style>{style}</bar-style></barline>"
            )?;
        }
        self.xml.write_str("</measure>\n")
    }

    /// Writes the key, time signature and clefs, where they differ from the bar before.
    fn attributes(&mut self, before: Option<&SheetBar>, bar: &SheetBar) -> fmt::Result {
        let mut changes = String::new();
        if before.is_none() {
            write!(changes, "<divisions>{}</divisions>", Quarters::ONE.0 / self.division.0)?;
        }
        if before.is_none_or(|before| before.key.fifths != bar.key.fifths) {
            let mode = if bar.key.minor { "minor" } else { "major" };
            write!(changes, "<key><fifths>{}</fifths><mode>{mode}</mode></key>", bar.key.fifths)?;
        }
        if before.is_none_or(|before| before.metre != bar.metre) {
            let (count, unit) = (bar.metre.count(), bar.metre.unit());
            write!(changes, "<time><beats>{count}</beats><beat-type>{unit}</beat-type></time>")?;
        }
        if before.is_none() {
            changes += "<staves>2</staves>";
        }
        for (staff, content) in bar.staves.iter().enumerate() {
            let register = content.first_register();
            let earlier = before.map(|before| before.staves[staff].last_register());
            if earlier.is_none_or(|earlier| earlier.is_treble() != register.is_treble()) {
                changes += &clef(staff, register);
            }
        }
        if changes.is_empty() {
            Ok(())
        } else {
            writeln!(self.xml, "<attributes>{changes}</attributes>")
        }
    }

    fn tempo(&mut self, bar: &SheetBar, quarter: Micros) -> fmt::Result {
        let beat = bar.metre.beat_length();
        let Some(value) = NoteValue::of(beat) else { return Ok(()) };
        let per_minute = (60.0 / quarter.seconds() / beat.as_f64()).round().max(1.0);
        writeln!(
            self.xml,
            "<direction placement=\"above\"><direction-type><metronome><beat-unit>{}</beat-unit>{}\
             <per-minute>{per_minute}</per-minute></metronome></direction-type><staff>1</staff>\
             <sound tempo=\"{}\"/></direction>",
            value_name(value),
            if value.dotted { "<beat-unit-dot/>" } else { "" },
            per_minute * beat.as_f64(),
        )
    }

    fn change_register(&mut self, staff: usize, from: Register, to: Register) -> fmt::Result {
        if from == to {
            return Ok(());
        }
        self.octave_line(staff, from, true)?;
        if from.is_treble() != to.is_treble() {
            writeln!(self.xml, "<attributes>{}</attributes>", clef(staff, to))?;
        }
        self.octave_line(staff, to, false)
    }

    fn octave_line(&mut self, staff: usize, register: Register, stops: bool) -> fmt::Result {
        // The type says which way the notes are moved on the page.
        let (placement, kind) = match register.octaves() {
            0 => return Ok(()),
            1.. => ("above", "down"),
            _ => ("below", "up"),
        };
        let (kind, number) = (if stops { "stop" } else { kind }, staff + 1);
        let sign = format_args!("<octave-shift type=\"{kind}\" size=\"8\" number=\"{number}\"/>");
        self.direction(placement, sign, staff)
    }

    /// A change of pedal is a stop and a start, since programs misread MusicXML's own sign for it.
    fn pedal(&mut self, kind: &str, staff: usize) -> fmt::Result {
        self.direction("below", format_args!("<pedal type=\"{kind}\" line=\"yes\"/>"), staff)
    }

    fn direction(&mut self, placement: &str, sign: fmt::Arguments, staff: usize) -> fmt::Result {
        writeln!(
            self.xml,
            "<direction placement=\"{placement}\"><direction-type>{sign}</direction-type>\
             <staff>{}</staff></direction>",
            staff + 1
        )
    }

    fn entry(&mut self, entry: &Entry, line: VoiceSlot) -> fmt::Result {
        if entry.presses_pedal {
            self.pedal("start", line.staff)?;
        }
        for (at, head) in entry.graces.iter().enumerate() {
            // One grace note is a slashed eighth, and several are sixteenths under a beam.
            let (halvings, beams) = match (at, entry.graces.len() - 1 - at) {
                (0, 0) => (3, Vec::new()),
                (0, _) => (4, vec![Beam::Begin; 2]),
                (_, 0) => (4, vec![Beam::End; 2]),
                _ => (4, vec![Beam::Continue; 2]),
            };
            let value = Some(NoteValue { halvings, dotted: false });
            let grace = Entry { value, beams, stem_up: true, ..Entry::default() };
            self.note(&grace, Some(head), false, line)?;
        }
        if entry.heads.is_empty() {
            self.note(entry, None, false, line)?;
        }
        for (at, head) in entry.heads.iter().enumerate() {
            self.note(entry, Some(head), at > 0, line)?;
        }
        if entry.lifts_pedal { self.pedal("stop", line.staff) } else { Ok(()) }
    }

    /// An entry without length is a grace note.
    fn note(
        &mut self,
        entry: &Entry,
        head: Option<&Head>,
        in_chord: bool,
        line: VoiceSlot,
    ) -> fmt::Result {
        let xml = &mut self.xml;
        let is_grace = entry.length == Quarters::ZERO;
        *xml += if entry.hidden { "<note print-object=\"no\">" } else { "<note>" };
        if is_grace {
            *xml += if entry.beams.is_empty() { "<grace slash=\"yes\"/>" } else { "<grace/>" };
        }
        *xml += if in_chord { "<chord/>" } else { "" };
        match head.map(|head| head.pitch) {
            Some(pitch) => {
                write!(xml, "<pitch><step>{}</step>", pitch.letter())?;
                if pitch.alter != 0 {
                    write!(xml, "<alter>{}</alter>", pitch.alter)?;
                }
                write!(xml, "<octave>{}</octave></pitch>", pitch.octave())?;
            }
            None if entry.value.is_none() => *xml += "<rest measure=\"yes\"/>",
            None => match entry.rest_at {
                Some(line) => write!(
                    xml,
                    "<rest><display-step>{}</display-step><display-octave>{}</display-octave></rest>",
                    line.letter(),
                    line.octave()
                )?,
                None => *xml += "<rest/>",
            },
        }
        if !is_grace {
            write!(xml, "<duration>{}</duration>", entry.length.0 / self.division.0)?;
        }
        ties(xml, "tie", head)?;
        write!(xml, "<voice>{}</voice>", line.staff * VOICES_PER_STAFF + line.voice + 1)?;
        if let Some(value) = entry.value {
            write!(
                xml,
                "<type>{}</type>{}",
                value_name(value),
                if value.dotted { "<dot/>" } else { "" }
            )?;
        }
        if let Some(head) = head.filter(|head| head.accidental) {
            write!(xml, "<accidental>{}</accidental>", accidental_name(head.pitch.alter))?;
        }
        if let Some(tuplet) = entry.tuplet {
            let (actual, normal) = (tuplet.actual, tuplet.normal);
            write!(
                xml,
                "<time-modification><actual-notes>{actual}</actual-notes><normal-notes>{normal}</normal-notes>"
            )?;
            if entry.value != Some(tuplet.unit) {
                write!(xml, "<normal-type>{}</normal-type>", value_name(tuplet.unit))?;
            }
            *xml += "</time-modification>";
        }
        if head.is_some() && entry.value.is_some_and(|value| value.halvings > 0) {
            *xml += if entry.stem_up { "<stem>up</stem>" } else { "<stem>down</stem>" };
        }
        write!(xml, "<staff>{}</staff>", line.staff + 1)?;
        for (level, &beam) in
            entry.beams.iter().enumerate().take(if in_chord { 0 } else { MOST_BEAMS })
        {
            write!(xml, "<beam number=\"{}\">{}</beam>", level + 1, beam_name(beam))?;
        }
        notations(xml, entry, head, in_chord, line)?;
        xml.write_str("</note>\n")
    }
}

fn is_allowed_in_xml(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

fn clef(staff: usize, register: Register) -> String {
    let (sign, line) = if register.is_treble() { ('G', 2) } else { ('F', 4) };
    format!("<clef number=\"{}\"><sign>{sign}</sign><line>{line}</line></clef>", staff + 1)
}

fn notations(
    xml: &mut String,
    entry: &Entry,
    head: Option<&Head>,
    in_chord: bool,
    line: VoiceSlot,
) -> fmt::Result {
    let mut marks = String::new();
    ties(&mut marks, "tied", head)?;
    if let Some(tuplet) = entry.tuplet.filter(|_| !in_chord) {
        if tuplet.first {
            write!(
                marks,
                "<tuplet type=\"start\" bracket=\"{}\"/>",
                if tuplet.bracket { "yes" } else { "no" }
            )?;
        }
        marks += if tuplet.last { "<tuplet type=\"stop\"/>" } else { "" };
    }
    if entry.trill && !in_chord {
        marks += "<ornaments><trill-mark/></ornaments>";
    }
    if entry.fermata && !in_chord {
        marks += if line.staff == 0 { "<fermata/>" } else { "<fermata type=\"inverted\"/>" };
    }
    if let Some(digit) = head.and_then(|head| head.digit) {
        let above = if line.shares_staff { line.voice == 0 } else { line.staff == 0 };
        let placement = if above { "above" } else { "below" };
        write!(
            marks,
            "<technical><fingering placement=\"{placement}\">{digit}</fingering></technical>"
        )?;
    }
    if marks.is_empty() { Ok(()) } else { write!(xml, "<notations>{marks}</notations>") }
}

fn ties(xml: &mut String, element: &str, head: Option<&Head>) -> fmt::Result {
    let ends = head
        .into_iter()
        .flat_map(|head| [("stop", head.tied_from_before), ("start", head.tied_onward)]);
    ends.filter(|&(_, tied)| tied)
        .try_for_each(|(end, _)| write!(xml, "<{element} type=\"{end}\"/>"))
}

/// Values too short for MusicXML to name get its shortest name; their durations stay exact.
fn value_name(value: NoteValue) -> &'static str {
    const WHOLE: i8 = 3;
    VALUE_NAMES[usize::try_from(WHOLE + value.halvings).unwrap_or(0).min(VALUE_NAMES.len() - 1)]
}

fn accidental_name(alter: i8) -> &'static str {
    match alter {
        ..=-2 => "flat-flat",
        -1 => "flat",
        0 => "natural",
        1 => "sharp",
        2.. => "double-sharp",
    }
}

fn beam_name(beam: Beam) -> &'static str {
    match beam {
        Beam::Begin => "begin",
        Beam::Continue => "continue",
        Beam::End => "end",
        Beam::ForwardHook => "forward hook",
        Beam::BackwardHook => "backward hook",
    }
}
