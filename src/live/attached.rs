//! The ports and devices that are plugged in, and how one of them is chosen.

use std::path::PathBuf;

use super::error::InputError;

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
    /// The arguments that choose it, with its name.
    pub fn describe(&self) -> String {
        match &self.path {
            Some(path) => format!("--device {}  ({})", path.display(), self.name),
            None => format!("--port {:?}", self.name),
        }
    }
}

/// The first input of the only instrument. Pianos often have a second, for their MIDI socket.
pub(super) fn sole(inputs: Vec<Attached>) -> Result<Option<Attached>, InputError> {
    if inputs.iter().all(|input| input.instrument == inputs[0].instrument) {
        Ok(inputs.into_iter().next())
    } else {
        Err(InputError::Several(inputs.iter().map(Attached::describe).collect()))
    }
}

/// The port with exactly this name, or else the only instrument whose name contains it.
pub(super) fn named(mut ports: Vec<Attached>, wanted: &str) -> Result<Attached, InputError> {
    if let Some(exact) = ports.iter().find(|port| port.name == wanted) {
        return Ok(exact.clone());
    }
    let part = split_address(wanted).map_or(wanted, |(name, _)| name).to_lowercase();
    ports.retain(|port| port.name.to_lowercase().contains(&part));
    sole(ports)?.ok_or_else(|| InputError::Missing(format!("a MIDI port named {wanted:?}")))
}

/// ALSA ends a port's name with `CLIENT:PORT`, numbers that change when it is plugged in again.
/// Gives the name without them, and the client.
pub(super) fn split_address(full_name: &str) -> Option<(&str, u8)> {
    let (name, address) = full_name.rsplit_once(' ')?;
    let (client, port) = address.split_once(':')?;
    port.parse::<u8>().and(client.parse()).ok().map(|client| (name, client))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ports() -> Vec<Attached> {
        let port = |(name, instrument): (&str, &str)| Attached {
            name: name.into(),
            path: None,
            instrument: instrument.into(),
        };
        [("Grand:MIDI 1", "20"), ("Grand:MIDI 2", "20"), ("Pad 2", "24"), ("Pad", "28")]
            .map(port)
            .into()
    }

    #[test]
    fn a_port_is_chosen_by_its_whole_name_or_by_a_part_that_fits_one_instrument() {
        let chosen = |wanted| named(ports(), wanted).map(|port| port.name);
        assert_eq!(chosen("Pad").unwrap(), "Pad");
        assert_eq!(chosen("grand").unwrap(), "Grand:MIDI 1");
        assert_eq!(chosen("Grand:MIDI 2 32:1").unwrap(), "Grand:MIDI 2");
        assert!(matches!(chosen("organ"), Err(InputError::Missing(_))));
        assert_eq!(
            chosen("pad").unwrap_err().to_string(),
            "several MIDI inputs are attached; choose one:\n  --port \"Pad 2\"\n  --port \"Pad\""
        );
    }
}
