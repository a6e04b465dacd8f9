//! Which notes need a sharp, flat or natural printed.

use crate::model::{Entry, Head, Pitch, Tonality};

/// The accidentals in force on one staff, kept as the latest pitch on each line and space.
#[derive(Default)]
pub struct InForce {
    this_bar: Vec<Pitch>,
    /// Pitches of the bar before. A different note on the same line gets a courtesy accidental.
    last_bar: Vec<Pitch>,
}

impl InForce {
    /// Marks the next bar.
    pub fn mark(&mut self, signature: Tonality, voices: &mut [Vec<Entry>]) {
        self.last_bar = std::mem::take(&mut self.this_bar);
        let mut entries: Vec<&mut Entry> = voices.iter_mut().flatten().collect();
        entries.sort_by_key(|entry| (entry.start, entry.graces.is_empty()));
        for entry in entries {
            for chord in entry.graces.chunks_mut(1).chain([&mut entry.heads[..]]) {
                chord.iter_mut().for_each(|head| self.mark_head(signature, head));
                // Two notes on one line both need their signs.
                for at in 1..chord.len() {
                    if chord[at - 1].pitch.degree == chord[at].pitch.degree {
                        for head in &mut chord[at - 1..=at] {
                            head.accidental = !head.tied_from_before;
                        }
                    }
                }
            }
        }
    }

    fn mark_head(&mut self, signature: Tonality, head: &mut Head) {
        let pitch = head.pitch;
        if head.tied_from_before {
            // A tie carries its sign over the bar line for its own note only.
            if !self.last_bar.contains(&pitch) {
                self.last_bar.push(pitch);
            }
            return;
        }
        let same_line = |other: &Pitch| other.degree == pitch.degree;
        head.accidental = match self.this_bar.iter_mut().find(|other| same_line(other)) {
            Some(latest) => std::mem::replace(latest, pitch) != pitch,
            None => {
                self.this_bar.push(pitch);
                pitch.alter != in_signature(pitch, signature)
                    || self.last_bar.iter().any(|other| same_line(other) && *other != pitch)
            }
        };
    }
}

/// How the signature alters a pitch's letter.
fn in_signature(pitch: Pitch, signature: Tonality) -> i8 {
    // Sharps come in the order F C G D A E B, and flats in the reverse.
    let order = (2 * pitch.degree.rem_euclid(7) + 1) % 7;
    (signature.fifths + 6 - order).div_euclid(7)
}
