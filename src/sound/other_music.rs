//! Tells a piano from other music, in which the model hears plenty of notes too.
//!
//! It is in doubt about many of those, and about hardly any of a well recorded piano's. A worn piano
//! on a poor phone lies in between. Practice must not be lost, so only the plain cases are left out.

use std::ops::Range;

use crate::model::Micros;

/// Other music has more than this share of doubtful notes, in percent.
const OTHER_MUSIC: usize = 20;
/// A piece with no more than this share is a piano, whatever lies around it.
const PIANO: usize = 10;
/// A piece is judged by so many around it, since one alone varies much.
const POOLED: usize = 5;

/// How sure a transcriber was of one piece of a recording.
pub struct Confidence {
    pub span: Range<Micros>,
    pub notes: usize,
    /// The notes that it only just preferred to none.
    pub doubtful: usize,
}

/// The spans of the pieces that are to be left out.
pub fn other_music(pieces: &[Confidence]) -> Vec<Range<Micros>> {
    let exceeds = |pieces: &[Confidence], percent: usize| {
        let doubtful: usize = pieces.iter().map(|piece| piece.doubtful).sum();
        100 * doubtful > percent * pieces.iter().map(|piece| piece.notes).sum::<usize>()
    };
    let is_other = |&at: &usize| {
        let end = pieces.len().min(POOLED.max(at + 1 + POOLED / 2));
        let near = &pieces[end.saturating_sub(POOLED)..end];
        exceeds(&pieces[at..=at], PIANO) && exceeds(near, OTHER_MUSIC)
    };
    (0..pieces.len()).filter(is_other).map(|at| pieces[at].span.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which are left out of pieces that have so many doubtful notes in a hundred.
    fn left_out(doubtful: &[usize]) -> Vec<i64> {
        let piece =
            |(at, &doubtful)| Confidence { span: Micros(at)..Micros(at + 1), notes: 100, doubtful };
        let pieces: Vec<_> = (0..).zip(doubtful).map(piece).collect();
        other_music(&pieces).iter().map(|span| span.start.0).collect()
    }

    #[test]
    fn a_stretch_of_other_music_goes_but_not_the_playing_beside_it_or_one_doubt_amid_playing() {
        assert_eq!(left_out(&[2, 40, 35, 15, 30, 45, 5]), [1, 2, 3, 4, 5]);
        assert!(left_out(&[14, 12, 35, 15, 9]).is_empty());
    }
}
