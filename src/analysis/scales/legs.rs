//! Links each note to the one before it in its hand, and collects the chains that go one way.

use crate::model::{Micros, PlayedNote};

/// How many notes back the same hand's last note may be, with the other hand and slips in between.
const LOOK_BACK: usize = 4;
/// A fourth, as in an arpeggio. In a scale this bridges a missed note.
const WIDEST_STEP: u8 = 5;
/// A change of direction counts as this many semitones against a link.
const TURN_COST: u8 = 3;
/// Two notes closer than this were struck together.
const SHORTEST_STEP: Micros = Micros::from_millis(25);
const LONGEST_STEP: Micros = Micros::from_millis(2500);
/// Four notes within this time are a chord, and no part of a line.
const CHORD_SPREAD: Micros = Micros::from_millis(45);
const FEWEST_STEPS: u32 = 3;

/// Notes of one hand that keep rising or keep falling by small steps.
pub struct Leg {
    /// Indices of notes, in order. There are at least four.
    pub notes: Vec<usize>,
    pub rising: bool,
    /// Whether the other hand plays above it.
    pub is_lower: bool,
}

impl Leg {
    pub fn first(&self) -> usize {
        self.notes[0]
    }

    pub fn last(&self) -> usize {
        self.notes[self.notes.len() - 1]
    }
}

/// How a line reaches a note.
#[derive(Clone, Copy)]
struct Link {
    /// How many notes back the line's previous note is.
    back: u8,
    rising: bool,
    /// The steps so far in this direction, which is 0 where a line starts.
    steps: u32,
    /// Whether the hands meet here in contrary motion. Their legs end, or each would seem to go on
    /// into the other hand's next notes.
    is_meeting: bool,
    /// Whether a line may still go on from here, downwards and upwards. Contrary motion does both.
    is_open: [bool; 2],
    /// After this time, the line has stopped.
    open_until: Micros,
}

/// The legs in order of their first notes.
pub fn find(notes: &[PlayedNote]) -> Vec<Leg> {
    let links = link(notes);
    let is_end = |link: &Link| {
        link.steps >= FEWEST_STEPS && (link.is_meeting || link.is_open[usize::from(link.rising)])
    };
    let ends = links.iter().enumerate().filter(|(_, link)| is_end(link));
    let leg = |(end, link): (usize, &Link)| {
        let chain = std::iter::successors(Some(end), |&at| Some(at - usize::from(links[at].back)));
        let mut own: Vec<_> = chain.take(link.steps as usize + 1).collect();
        own.reverse();
        Leg { is_lower: is_lower(notes, &own), notes: own, rising: link.rising }
    };
    let mut legs: Vec<_> = ends.map(leg).collect();
    legs.sort_by_key(Leg::first);
    legs
}

/// Whether most of a leg's notes have a higher one next to them that is not the leg's own.
fn is_lower(notes: &[PlayedNote], own: &[usize]) -> bool {
    let has_higher = |&&at: &&usize| {
        let mut others = [at.wrapping_sub(1), at + 1]
            .into_iter()
            .filter(|other| own.binary_search(other).is_err());
        others.any(|other| notes.get(other).is_some_and(|other| other.key > notes[at].key))
    };
    2 * own.iter().filter(has_higher).count() > own.len()
}

fn link(notes: &[PlayedNote]) -> Vec<Link> {
    let mut links: Vec<Link> = Vec::with_capacity(notes.len());
    let mut chord_end = 0;
    for (at, note) in notes.iter().enumerate() {
        if notes.get(at + 3).is_some_and(|fourth| fourth.onset - note.onset < CHORD_SPREAD) {
            chord_end = at + 4;
        }
        let is_single = at >= chord_end;
        let open_until = note.onset + LONGEST_STEP;
        let mut own = Link {
            back: 0,
            rising: false,
            steps: 0,
            is_meeting: false,
            is_open: [is_single; 2],
            open_until,
        };
        if is_single && let Some(from) = best_predecessor(notes, &links) {
            let (before, step) = (&mut links[from], note.onset - notes[from].onset);
            own.back = (at - from) as u8;
            own.rising = note.key > notes[from].key;
            own.steps = if before.rising == own.rising && !before.is_meeting {
                before.steps + 1
            } else {
                1
            };
            // A line stops at a gap of three steps, which a very short step does not foretell.
            own.open_until = open_until.min(note.onset + Micros((3 * step.0).max(400_000)));
            before.is_open[usize::from(own.rising)] = false;
            // Only the other hand, at about the same time, may go on from that note as well.
            before.open_until = note.onset + Micros(step.0 / 2);
            let comes_towards = |other: usize| {
                let is_near = notes[other].key.number().abs_diff(note.key.number()) <= WIDEST_STEP;
                is_near
                    && links[other].rising != own.rising
                    && links[other].steps + 1 >= FEWEST_STEPS
            };
            own.is_meeting =
                own.steps >= FEWEST_STEPS && (at - FEWEST_STEPS as usize..at).any(comes_towards);
        }
        links.push(own);
    }
    links
}

/// The nearest key that can lead to the first note that has no link yet.
fn best_predecessor(notes: &[PlayedNote], links: &[Link]) -> Option<usize> {
    let note = &notes[links.len()];
    // Concert music makes every test here unpredictable, so they are combined without branches.
    let cost = |from: usize| {
        let (earlier, link) = (&notes[from], &links[from]);
        let (rising, width) =
            (note.key > earlier.key, note.key.number().abs_diff(earlier.key.number()));
        let fits = (width.wrapping_sub(1) < WIDEST_STEP)
            & link.is_open[usize::from(rising)]
            & (note.onset - earlier.onset >= SHORTEST_STEP)
            & (note.onset <= link.open_until);
        let turns = (link.steps > 0) & (link.rising != rising);
        let cost = usize::from(width + TURN_COST * u8::from(turns)) * 8 + (links.len() - from);
        if fits { cost } else { usize::MAX }
    };
    let best = (links.len().saturating_sub(LOOK_BACK)..links.len()).map(cost).min()?;
    (best < usize::MAX).then(|| links.len() - best % 8)
}
