//! Makes labelled examples: picks a piece, arranges it, gives it a tempo and has it played.

use crate::composer::compose;
use crate::corpus::Sources;
use crate::detect::classes::{Genre, Place, Pulse, SHAPES, STEPS, STYLES, Shape, step_class};
use crate::detect::features::{Features, OF_NOTES, features};
use crate::detect::sound::{Sound, sounds};
use crate::detect::{Passage, accent::accents, chords::chords};
use crate::model::Hand;
use crate::piece::Piece;
use crate::player::Player;
use crate::random::Random;

/// The most written chords in one example.
const CHORDS: usize = 128;
/// The share of features that are hidden.
const MISSING: f64 = 0.25;

pub struct Example {
    pub features: Vec<Features>,
    pub sounds: Vec<Sound>,
    /// For each chord, the true place, step, shape and style as indices of outputs, where they are known.
    pub labels: Vec<[Option<usize>; 4]>,
}

/// A piece as its player would meet it, with the seconds to its beat.
pub fn arrangement(sources: &Sources, genre: Genre, random: &mut Random) -> (Piece, f64, Player) {
    let is_learner = genre == Genre::Lesson;
    let piece = match (genre, random.between(0.0, 1.0)) {
        (Genre::Lesson, ..0.14) => random.pick(&sources.tunes).clone(),
        (Genre::Lesson, ..0.55) | (Genre::Concert, ..0.3) => compose(is_learner, random),
        (Genre::Lesson, ..0.6) | (Genre::Pop, _) => random.pick(&sources.pop).clone(),
        _ => written(sources, is_learner, random),
    };
    let mut piece =
        piece.excerpt(CHORDS, random.chance(if is_learner { 0.8 } else { 0.25 }), random);
    if is_learner && piece.density() > 1.8 && random.chance(0.7) {
        piece = piece.simplified(random);
    }
    if !piece.shape.compound && random.chance(if is_learner { 0.22 } else { 0.06 }) {
        piece = piece.syncopated(is_learner, random);
    }
    if random.chance(0.15) {
        let hand = if random.chance(0.8) { Hand::Left } else { Hand::Right };
        piece = piece.without(hand, *random.pick(&[2, 4, 4, 1000]));
    }
    if piece.shape == (Shape { beats: 4, compound: false }) && random.chance(0.04) {
        return (piece.swung(), random.between(0.3, 0.7), Player::steady(random));
    }
    if is_learner {
        let (piece, beat) = at_a_learners_pace(piece, random);
        (piece, beat, Player::learner(random))
    } else if let Some(beat) = piece.beat {
        (piece, beat * random.factor(0.12), Player::steady(random))
    } else {
        let beat = (0.33 * piece.density().powf(0.5) * random.factor(0.52)).clamp(0.2, 3.5);
        let beat = beat.max(0.075 * piece.density());
        (
            piece,
            beat,
            if random.chance(0.15) { Player::steady(random) } else { Player::concert(random) },
        )
    }
}

/// The written pieces are mostly dances in triple time, and plainer than concert music, so the others
/// are picked more often.
fn written(sources: &Sources, is_learner: bool, random: &mut Random) -> Piece {
    let piece = loop {
        let piece = random.pick(&sources.written);
        let metre = match piece.shape {
            Shape { compound: true, .. } if !is_learner => 1.0,
            Shape { beats: 4, .. } => 0.7,
            _ => 0.4,
        };
        if random.chance(metre * if is_learner { 1.0 } else { piece.density() / 3.0 }) {
            break piece;
        }
    };
    let is_sparse = piece.density() < 2.5 && !is_learner;
    let piece = match random.between(0.0, 1.0) {
        ..0.2 => piece.in_another_metre(random),
        ..0.5 if is_sparse => piece.in_longer_beats().unwrap_or_else(|| piece.clone()),
        _ => piece.clone(),
    };
    if is_learner && random.chance(0.6) {
        piece.simplified(random)
    } else if !is_learner && random.chance(0.15) {
        piece.mirrored()
    } else {
        piece
    }
}

/// Easy music is written with about one or two notes to a beat, and seldom in 2/4.
fn at_a_learners_pace(mut piece: Piece, random: &mut Random) -> (Piece, f64) {
    let gap = 0.4 * random.factor(0.4);
    if !piece.shape.compound && piece.density() * gap > 0.8 && piece.density() > 1.8 {
        piece = piece.in_shorter_beats().unwrap_or(piece);
    }
    if piece.shape == (Shape { beats: 2, compound: false }) {
        piece = piece.recounted(Shape { beats: 4, compound: false }, 1, 1);
    }
    let beat = (gap * piece.density()).clamp(0.28, if piece.shape.compound { 1.8 } else { 1.3 });
    (piece, beat)
}

pub fn example(sources: &Sources, random: &mut Random) -> Example {
    let genre = match random.between(0.0, 1.0) {
        ..0.33 => Genre::Lesson,
        ..0.42 => Genre::Pop,
        _ => Genre::Concert,
    };
    let (piece, beat, player) = arrangement(sources, genre, random);
    // The network is told the pulse in some examples. A user's hint may name an unusual level.
    let is_told = random.chance(0.5);
    let recounted = match random.between(0.0, 1.0) {
        ..0.1 if is_told => piece.in_shorter_beats(),
        ..0.2 if is_told => piece.in_longer_beats(),
        _ => None,
    };
    let beat = recounted.as_ref().map_or(beat, |other| beat * other.density() / piece.density());
    let piece = recounted.unwrap_or(piece);
    let played = player.play(&piece, beat, random);
    let chords = chords(&played.take.notes, &played.hands);
    let sounds = sounds(&played.take, &played.hands, &chords);
    let metre = Shape::USUAL[piece.shape.class()];
    let pulse = is_told.then(|| Pulse { metre, beat: (beat * random.factor(0.08)) as f32 });
    let passage = Passage { chords: &chords, sounds: &sounds };
    let accents = pulse.map(|pulse| accents(passage, pulse));
    let mut features = features(passage, pulse.zip(accents.as_deref()));
    // Each example lacks some of the features that describe its notes, so that none is relied on alone.
    for index in OF_NOTES {
        let scale = if random.chance(MISSING) { 0.0 } else { 1.0 / (1.0 - MISSING as f32) };
        features.iter_mut().for_each(|features| features[index] *= scale);
    }

    let mut latest = None;
    let labels = chords.iter().map(|chord| {
        let [shape, style] = [SHAPES.start + piece.shape.class(), STYLES.start + genre as usize]
            .map(|class| (!is_told).then_some(class));
        let mut starts = played.starts[chord.notes.clone()].iter().flatten().copied();
        let Some(start) = starts.find(|&start| Some(start) != latest) else {
            return [Some(Place::Loose as usize), None, shape, style];
        };
        let length = latest.replace(start).and_then(|before| start.checked_sub(before));
        let step = length.map(|length| STEPS.start + step_class(length));
        [Some(piece.shape.place(start) as usize), step, shape, style]
    });
    Example { labels: labels.collect(), features, sounds }
}
