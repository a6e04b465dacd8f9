//! Follows which MIDI channels play drums, for files and for live input.
//!
//! Channel 10 always does. General MIDI 2, Yamaha's XG and Roland's GS can make any other channel
//! a drum channel too, by a bank select or by a system exclusive message.

/// Counted from 0, as on the wire.
const PERCUSSION_CHANNEL: u8 = 9;
const BANK_SELECT: u8 = 0;
const GM2_DRUM_BANK: u8 = 120;
/// XG's kits of sound effects and of drums. In GS these banks hold ordinary sounds.
const XG_DRUM_BANKS: [u8; 2] = [126, 127];

/// A message that may turn a channel's drums on or off. Channels count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrumSwitch {
    /// The instrument returns to its defaults.
    Reset {
        is_gs: bool,
    },
    Bank {
        channel: u8,
        bank: u8,
    },
    PartMode {
        channel: u8,
        is_drums: bool,
    },
}

impl DrumSwitch {
    /// Reads a message from its status byte and the bytes after that.
    pub fn of(status: u8, data: &[u8]) -> Option<Self> {
        Some(match (status, data) {
            (0xb0..=0xbf, &[BANK_SELECT, bank]) => Self::Bank { channel: status & 0x0f, bank },
            (0xf0, [0x7e, _, 0x09, 1 | 3, ..] | [0x43, 0x10..=0x1f, 0x4c, 0, 0, 0x7e, ..]) => {
                Self::Reset { is_gs: false }
            }
            (0xf0, [0x41, _, 0x42, 0x12, 0x40 | 0, 0, 0x7f, ..]) => Self::Reset { is_gs: true },
            (0xf0, &[0x43, 0x10..=0x1f, 0x4c, 0x08, channel @ 0..16, 0x07, mode, ..]) => {
                Self::PartMode { channel, is_drums: mode > 0 }
            }
            (0xf0, &[0x41, _, 0x42, 0x12, 0x40, block @ 0x10..=0x1f, 0x15, mode, ..]) => {
                // GS lists the part of channel 10 first.
                let channel = match block & 0x0f {
                    0 => PERCUSSION_CHANNEL,
                    part @ 1..=9 => part - 1,
                    part => part,
                };
                Self::PartMode { channel, is_drums: mode > 0 }
            }
            _ => return None,
        })
    }
}

/// The channels that play drums after the switches so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrumChannels {
    by_bank: [bool; 16],
    by_part_mode: [bool; 16],
    is_gs: bool,
}

impl DrumChannels {
    pub fn apply(&mut self, switch: DrumSwitch) {
        match switch {
            DrumSwitch::Reset { is_gs } => *self = Self { is_gs, ..Self::default() },
            DrumSwitch::Bank { channel, bank } => {
                self.by_bank[usize::from(channel)] =
                    bank == GM2_DRUM_BANK || !self.is_gs && XG_DRUM_BANKS.contains(&bank);
            }
            DrumSwitch::PartMode { channel, is_drums } => {
                self.by_part_mode[usize::from(channel)] = is_drums;
                self.by_bank[usize::from(channel)] &= is_drums;
            }
        }
    }

    /// Whether a channel, from 0 to 15, plays drums now.
    pub fn contains(&self, channel: u8) -> bool {
        let at = usize::from(channel);
        channel == PERCUSSION_CHANNEL || self.by_bank[at] || self.by_part_mode[at]
    }
}
