//! Decodes the events of a track one at a time, and finds where they start again after damage.

use crate::model::{Key, Keyboard};

pub const NOTE_OFF: u8 = 0x80;
pub const NOTE_ON: u8 = 0x90;
pub const CONTROLLER: u8 = 0xb0;
pub const PROGRAM_CHANGE: u8 = 0xc0;
pub const SYSTEM_EXCLUSIVE: u8 = 0xf0;
const END_OF_EXCLUSIVE: u8 = 0xf7;
const META: u8 = 0xff;
const META_END_OF_TRACK: u8 = 0x2f;
const LARGEST_NUMBER: u32 = 0x0fff_ffff;
/// This many equal bytes in a row are a wiped sector or padding.
const FILLER_RUN: usize = 12;
/// This many plausible events in a row do not arise by chance.
const CONVINCING_EVENTS: usize = 8;
/// Bounds the work of looking ahead, which may be done at every byte of a damaged track.
const LOOKAHEAD_BYTES: usize = 256;
/// After damage, reading resumes at a status byte if there is one within this many bytes.
const STATUS_REACH: usize = 96;
/// Random bytes give a delta time of this size or more far more often than playing does.
const UNUSUAL_DELTA: u32 = 1 << 11;

#[derive(Clone, Copy, Debug)]
pub enum Message<'a> {
    Channel { status: u8, data: [u8; 2] },
    Meta { kind: u8, data: &'a [u8] },
    Exclusive(&'a [u8]),
    EndOfTrack,
    Other,
}

impl Message<'_> {
    pub fn is_release(self) -> bool {
        matches!(
            self,
            Self::Channel { status: NOTE_OFF..NOTE_ON, .. }
                | Self::Channel { status: NOTE_ON..0xa0, data: [_, 0] }
        )
    }

    pub fn is_off_the_piano(self) -> bool {
        matches!(self, Self::Channel { status: NOTE_OFF..0xa0, data: [key, _] }
            if !Key::new(key).is_some_and(|key| Keyboard::FULL.contains(key)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    CutOff,
    Garbled,
}

/// Ways of writing a track that can only be told apart by trying them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A real-time byte is an event with a delta time, or interrupts the data of another.
    Usual,
    /// Real-time bytes stand between a delta time and its event.
    RealTimeAfterDelta,
    /// Real-time bytes stand between events, with no delta time.
    RealTimeBeforeDelta,
    /// Velocities and other values run over 127.
    EightBitData,
    /// The track is damaged, so an unusual event is accepted only if plausible events follow it.
    Damaged,
}

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    /// The file, up to where the track must stop.
    bytes: &'a [u8],
    pub at: usize,
    /// The status is kept across meta and system events, because some instruments rely on that.
    running_status: Option<u8>,
    dialect: Dialect,
}

pub fn is_real_time(byte: u8) -> bool {
    matches!(byte, 0xf8..=0xfe)
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], at: usize, dialect: Dialect) -> Self {
        Self { bytes, at, running_status: None, dialect }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// The next delta time and message.
    #[inline]
    pub fn event(&mut self) -> Result<(u32, Message<'a>), Fault> {
        match self.dialect {
            Dialect::Damaged => self.checked_event(),
            // This dialect accepts almost any byte, so only an impossible key reveals a misreading.
            Dialect::EightBitData => match self.unchecked_event()? {
                (_, message) if message.is_off_the_piano() => Err(Fault::Garbled),
                event => Ok(event),
            },
            _ => self.unchecked_event(),
        }
    }

    fn checked_event(&mut self) -> Result<(u32, Message<'a>), Fault> {
        let before = *self;
        if let Some(in_step) = self.back_in_step() {
            *self = in_step;
            return self.unchecked_event();
        }
        let (delta, message) = self.unchecked_event()?;
        let is_usual = match message {
            Message::Channel { status, .. } => before.is_on_channel_of(status),
            Message::EndOfTrack => true,
            _ => false,
        };
        let is_credible = self.at - before.at <= LOOKAHEAD_BYTES
            && !message.is_off_the_piano()
            && (is_usual && delta < UNUSUAL_DELTA || self.rest().is_empty() || self.is_at_events());
        if is_credible { Ok((delta, message)) } else { Err(Fault::Garbled) }
    }

    /// Whether the reader may be one byte out of step. After a lost or added byte, a status and a
    /// key can pass for a delta time, and the velocity and next delta time for a message under
    /// running status. That can go on for event after event.
    pub fn could_be_out_of_step(&self) -> bool {
        matches!(*self.rest(), [status @ NOTE_OFF..0xc0, 0..0x80, 0..0x80, ..] if self.is_on_channel_of(status))
    }

    /// The cursor one byte back, if the events are out of step here and plausible from there.
    fn back_in_step(&self) -> Option<Self> {
        let back = Self { at: self.at - 1, running_status: None, ..*self };
        (self.could_be_out_of_step() && back.is_at_events()).then_some(back)
    }

    fn is_on_channel_of(&self, status: u8) -> bool {
        self.running_status.is_some_and(|running| running & 0x0f == status & 0x0f)
    }

    #[inline]
    fn unchecked_event(&mut self) -> Result<(u32, Message<'a>), Fault> {
        if self.rest().first_chunk::<FILLER_RUN>().is_some_and(|run| *run == [run[0]; FILLER_RUN]) {
            return Err(Fault::Garbled);
        }
        self.skip_real_time_in(Dialect::RealTimeBeforeDelta);
        let delta = self.number()?;
        self.skip_real_time_in(Dialect::RealTimeAfterDelta);
        let status = match *self.rest().first().ok_or(Fault::CutOff)? {
            0..0x80 => self.running_status.ok_or(Fault::Garbled)?,
            _ => self.byte()?,
        };
        if status >= SYSTEM_EXCLUSIVE {
            return Ok((delta, self.system_message(status)?));
        }
        let data = match status {
            0xc0..0xe0 => [self.value()?, 0],
            _ => [self.data_byte()?, self.value()?],
        };
        self.running_status = Some(status);
        Ok((delta, Message::Channel { status, data }))
    }

    fn system_message(&mut self, status: u8) -> Result<Message<'a>, Fault> {
        match status {
            META => {
                let kind = self.byte()?;
                if kind == META_END_OF_TRACK {
                    self.at += usize::from(self.rest().first() == Some(&0));
                    self.running_status = None;
                    return Ok(Message::EndOfTrack);
                }
                let length = self.number()?;
                return Ok(Message::Meta { kind, data: self.take(length as usize)? });
            }
            SYSTEM_EXCLUSIVE => {
                let length = self.exclusive_length()?;
                return Ok(Message::Exclusive(self.take(length)?));
            }
            END_OF_EXCLUSIVE => {
                let length = self.number()?;
                self.take(length as usize)?;
            }
            // Time code and song select carry one byte, song position two.
            0xf1 | 0xf3 => drop(self.data_byte()?),
            0xf2 => drop((self.data_byte()?, self.data_byte()?)),
            _ => {}
        }
        Ok(Message::Other)
    }

    /// The length of a system exclusive message. The stated length is cut short if it would run
    /// past the message's end byte and swallow notes.
    fn exclusive_length(&mut self) -> Result<usize, Fault> {
        let stated = self.number()? as usize;
        let rest = self.rest();
        if stated == 0 || rest.get(stated - 1) == Some(&END_OF_EXCLUSIVE) {
            return Ok(stated);
        }
        let first_status = rest.iter().take(stated).position(|&byte| byte >= 0x80);
        Ok(first_status.filter(|&at| rest[at] == END_OF_EXCLUSIVE).map_or(stated, |at| at + 1))
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        let taken = self.rest().get(..length).ok_or(Fault::CutOff)?;
        self.at += length;
        Ok(taken)
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.take(1)?[0])
    }

    fn data_byte(&mut self) -> Result<u8, Fault> {
        loop {
            match self.byte()? {
                byte @ 0..0x80 => return Ok(byte),
                byte if is_real_time(byte) => {}
                _ => return Err(Fault::Garbled),
            }
        }
    }

    /// The last data byte of a message: a velocity or an amount, never a key.
    fn value(&mut self) -> Result<u8, Fault> {
        match self.dialect {
            Dialect::EightBitData => Ok(self.byte()?.min(0x7f)),
            _ => self.data_byte(),
        }
    }

    /// A variable-length quantity.
    fn number(&mut self) -> Result<u32, Fault> {
        let mut number = 0;
        loop {
            let byte = self.byte()?;
            number = number << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(number);
            }
            if number > LARGEST_NUMBER >> 7 {
                return Err(Fault::Garbled);
            }
        }
    }

    fn skip_real_time_in(&mut self, dialect: Dialect) {
        if self.dialect == dialect {
            self.at += self.rest().iter().take_while(|&&byte| is_real_time(byte)).count();
        }
    }

    /// Whether plausible events start here, and go on for a while or until the track ends.
    pub fn is_at_events(&self) -> bool {
        self.look_ahead().is_some()
    }

    /// Where the next long run of plausible events starts that has a press among them.
    pub fn next_playing(&self) -> Option<usize> {
        (self.at..self.bytes.len()).find(|&at| {
            let run = Self { at, ..*self }.look_ahead();
            run.is_some_and(|run| run.events == CONVINCING_EVENTS && run.has_press)
        })
    }

    /// Moves on to where plausible events start again, or to the end.
    pub fn recover(&mut self) {
        // A stray high byte would join the next delta time and make it a long silence.
        let joins_delta =
            |rest: &[u8]| matches!(rest, [0x80..=0xff, 0x80..=0xff, ..] | [0xc0..=0xff, ..]);
        let starts = |at, running_status| {
            let cursor = Self { at, running_status, ..*self };
            (!joins_delta(cursor.rest()) && cursor.is_at_events()).then_some(cursor)
        };
        let (from, end) = (self.at + 1, self.bytes.len());
        let first = (from..end).find_map(|at| starts(at, self.running_status));
        // The running status may have changed within the damage.
        let near = first.map_or(0..0, |first| first.at..end.min(first.at + STATUS_REACH));
        let surer = near.into_iter().find_map(|at| starts(at, None));
        *self = surer.or(first).unwrap_or(Self { at: end, ..*self });
    }

    fn look_ahead(&self) -> Option<Run> {
        let end = self.bytes.len().min(self.at + LOOKAHEAD_BYTES);
        let mut ahead = Self { bytes: &self.bytes[..end], ..*self };
        let mut run = Run { events: 0, has_press: false };
        // Under running status any text decodes as presses, so a run must also hold a status byte
        // or a release.
        let mut could_be_text = true;
        while run.events < CONVINCING_EVENTS {
            let start = ahead.at;
            match ahead.unchecked_event() {
                Ok((_, Message::EndOfTrack)) => return Some(run),
                Ok((_, message)) if message.is_off_the_piano() => return None,
                Ok((_, Message::Channel { status: NOTE_ON..0xa0, data: [_, 1..=0x7f] })) => {
                    run.has_press = true;
                }
                Ok(_) => {}
                Err(Fault::CutOff) if end == self.bytes.len() => break,
                Err(_) => return None,
            }
            could_be_text &= self.bytes[start..ahead.at].iter().all(|byte| matches!(byte, 1..0x80));
            run.events += 1;
        }
        (!could_be_text).then_some(run)
    }
}

/// A run of plausible events.
struct Run {
    events: usize,
    has_press: bool,
}
