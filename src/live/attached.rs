//! The ports and devices that are plugged in, and how one of them is chosen.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::error::EndpointError;

/// Where to listen, or where to play.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MidiEndpoint {
    /// The one piano that is attached.
    #[default]
    Any,
    /// A device node or a named pipe; `-` is standard input or output.
    Device(PathBuf),
    /// The port whose name is, or contains, this text.
    Port(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

/// A port or raw device that is plugged in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attached {
    /// The name stays the same when it is plugged in again, though a device's path may change.
    pub name: String,
    /// The device node. A port has none.
    pub path: Option<PathBuf>,
    /// Identifies the instrument, which may have several inputs.
    pub(super) instrument: String,
}

impl Attached {
    /// The port of this name. Only ALSA says which ports belong to one instrument. Elsewhere that
    /// is told from the ways in which drivers name an instrument's ports.
    #[cfg_attr(not(feature = "ports"), allow(dead_code))]
    pub(super) fn port(full_name: &str) -> Self {
        static INSTRUMENT: LazyLock<Regex> = LazyLock::new(|| {
            let forms = [
                // JACK's bridges: `a2j:Piano [20] (capture): Piano MIDI 2`.
                r"([^:]+:[^:]+):.+",
                // `Piano-2`, `Piano Port 2`, `Piano DAW Out` and `Piano:out_2`.
                r"(.+?)(?:-\d|(?:[ :_](?:port|midi|daw|din|ctrl|in|out)[ _]?\d?)+)",
            ];
            Regex::new(&format!("(?i)^(?:{})$", forms.join("|"))).expect("the pattern is valid")
        });
        let (name, instrument) = match split_address(full_name) {
            Some((name, client)) => (name, client.to_string()),
            None => {
                // Windows calls a second port `MIDIIN2 (FIRST)`.
                let inner = full_name.strip_suffix(')').filter(|name| name.starts_with("MIDI"));
                let first = inner
                    .and_then(|name| name.split_once(" ("))
                    .map_or(full_name, |(_, first)| first);
                let part =
                    INSTRUMENT.captures(first).and_then(|found| found.iter().flatten().nth(1));
                (full_name, part.map_or(first, |part| part.as_str()).to_owned())
            }
        };
        Self { name: name.into(), path: None, instrument }
    }

    /// The arguments that choose it, with its name.
    pub fn describe(&self) -> String {
        match &self.path {
            Some(path) => format!("--device {}  ({})", path.display(), self.name),
            None => format!("--port {:?}", self.name),
        }
    }
}

/// The first input of the only instrument. Pianos often have a second, for their MIDI socket.
pub(super) fn sole(inputs: Vec<Attached>) -> Result<Option<Attached>, EndpointError> {
    if inputs.iter().all(|input| input.instrument == inputs[0].instrument) {
        Ok(inputs.into_iter().next())
    } else {
        Err(EndpointError::Several(inputs.iter().map(Attached::describe).collect()))
    }
}

/// The port with exactly this name, or else the only instrument whose name contains it.
pub(super) fn named(mut ports: Vec<Attached>, wanted: &str) -> Result<Attached, EndpointError> {
    if let Some(exact) = ports.iter().find(|port| port.name == wanted) {
        return Ok(exact.clone());
    }
    let part = split_address(wanted).map_or(wanted, |(name, _)| name).to_lowercase();
    ports.retain(|port| port.name.to_lowercase().contains(&part));
    sole(ports)?.ok_or_else(|| EndpointError::Missing(format!("a MIDI port named {wanted:?}")))
}

/// ALSA ends a port's name with `CLIENT:PORT`, numbers that change when it is plugged in again.
/// Gives the name without them, and the client.
fn split_address(full_name: &str) -> Option<(&str, u8)> {
    let (name, address) = full_name.rsplit_once(' ')?;
    let (client, port) = address.split_once(':')?;
    port.parse::<u8>().and(client.parse()).ok().map(|client| (name, client))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ports() -> Vec<Attached> {
        ["Grand:MIDI 1 20:0", "Grand:MIDI 2 20:1", "Pad 2 24:0", "Pad 28:0"]
            .map(Attached::port)
            .into()
    }

    #[test]
    fn the_ports_of_one_piano_are_not_taken_for_two_pianos() {
        let chosen = |names: [&str; 2]| sole(names.map(Attached::port).into());
        for names in [
            ["Digital Piano-1", "Digital Piano-2"],
            ["Clavinova Port1", "Clavinova Port2"],
            ["Stage 88", "MIDIIN2 (Stage 88)"],
            ["Stage 88 MIDI", "MIDIIN2 (Stage 88 MIDI)"],
            ["Stage 88 MIDI Out", "Stage 88 DAW Out"],
            ["Grand:out", "Grand:out_2"],
            ["a2j:Grand [20] (capture): Grand MIDI 1", "a2j:Grand [20] (capture): Grand MIDI 2"],
        ] {
            assert_eq!(chosen(names).unwrap().unwrap().name, names[0]);
        }
        for names in [
            ["P-45", "P-125"],
            ["Room 1", "Room 2"],
            ["Digital Piano-1", "2- Digital Piano-1"],
            ["system:midi_capture_1", "system:midi_capture_2"],
            ["a2j:Grand [20] (capture): MIDI 1", "a2j:Pads [24] (capture): MIDI 1"],
        ] {
            assert!(matches!(chosen(names), Err(EndpointError::Several(_))), "{names:?}");
        }
    }

    #[test]
    fn a_port_is_chosen_by_its_whole_name_or_by_a_part_that_fits_one_instrument() {
        let chosen = |wanted| named(ports(), wanted).map(|port| port.name);
        assert_eq!(chosen("Pad").unwrap(), "Pad");
        assert_eq!(chosen("grand").unwrap(), "Grand:MIDI 1");
        assert_eq!(chosen("Grand:MIDI 2 32:1").unwrap(), "Grand:MIDI 2");
        assert!(matches!(chosen("organ"), Err(EndpointError::Missing(_))));
        assert_eq!(
            format!("{:#}", chosen("pad").unwrap_err().message()),
            "several MIDI inputs are attached; choose one:\n  --port \"Pad 2\"\n  --port \"Pad\""
        );
    }
}
