//! Decides how a take stands to known ones that it does not equal. It needs no log.

use std::cmp::Reverse;

use crate::model::{Fingerprint, FingerprintId, Micros};
use crate::store::KnownTake;
use crate::tracker::import::arrival::{Action, TakeUpdate};

/// A known take, with the fewest presses that must match in the middle of a take. With none, only a
/// common beginning counts.
pub type Candidate<'a> = (&'a KnownTake, Option<usize>);

/// The action for the take, and the known takes that it uses up. `None` if it has nothing of theirs.
pub fn decide(
    part: usize,
    print: &Fingerprint,
    candidates: &[Candidate],
) -> Option<(Action, Vec<FingerprintId>)> {
    // The known takes that lie within this one, each with its place and whether it is the beginning.
    let mut within: Vec<(&KnownTake, Micros, bool)> = Vec::new();
    for &(known, fewest) in candidates {
        let whole = known.print.whole_print();
        let holds_it =
            place(print.presses(), fewest, known.print.begins_with(print), || whole?.find(print));
        if let Some((_, is_beginning)) = holds_it {
            let used = Vec::from_iter(is_beginning.then_some(known.id));
            return Some((Action::SkipTake { part, same: Some(known.id), follows: false }, used));
        }
        let in_it =
            place(known.print.presses(), fewest, known.print.is_beginning_of(print), || {
                print.find(whole?)
            });
        if let Some((lead, is_beginning)) = in_it
            && within.iter().all(|(other, ..)| other.id != known.id)
        {
            within.push((known, lead, is_beginning));
        }
    }
    within.sort_by_key(|&(known, lead, _)| {
        (known.performance.is_none(), lead, Reverse(known.print.presses()))
    });
    let (&(first, lead, is_beginning), others) = within.split_first()?;
    let Some(update) = TakeUpdate::of(part, first, false) else {
        // What was removed stays removed, and only what was played after it is added.
        let (first_note, removed) = (first.print.presses(), Some(first.id));
        return is_beginning
            .then(|| (Action::AddTake { part, first_note, removed }, vec![first.id]));
    };
    // Two beginnings of one take are copies that the user counted on purpose.
    let others = others.iter().filter(|other| !(is_beginning && other.2));
    let absorbed: Vec<_> = others.map(|(other, ..)| (other.id, other.performance)).collect();
    let used = absorbed.iter().map(|&(id, _)| id).chain([first.id]).collect();
    Some((Action::UpdateTake(TakeUpdate { lead, absorbed, ..update }), used))
}

/// Where a take of so many presses lies in another, and whether it is its beginning.
fn place(
    presses: usize,
    fewest: Option<usize>,
    is_beginning: bool,
    find: impl FnOnce() -> Option<Micros>,
) -> Option<(Micros, bool)> {
    match fewest {
        Some(fewest) if presses < fewest => None,
        _ if is_beginning => Some((Micros::ZERO, true)),
        _ => fewest.and_then(|_| find()).map(|lead| (lead, false)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Key, KnownPrint, Note, PerformanceId};

    /// The presses of a rising scale that `keep` picks, from its first press on.
    fn print(keep: impl Fn(u8) -> bool) -> Fingerprint {
        let kept: Vec<u8> = (0..60).filter(|&at| keep(at)).collect();
        let note = |&at: &u8| {
            let onset = Micros::from_millis(100 * i64::from(at - kept[0]));
            Note::new(Key::new(30 + at).unwrap(), onset, onset)
        };
        Fingerprint::new(&kept.iter().map(note).collect::<Vec<_>>(), 0)
    }

    fn known(id: i64, print: Fingerprint) -> KnownTake {
        let (import, part, file_name, transpose, left_out) = Default::default();
        let (id, performance) = (FingerprintId(id), Some(PerformanceId(id)));
        let print = KnownPrint::Whole(print);
        KnownTake { id, performance, import, part, file_name, transpose, left_out, print }
    }

    fn verdict(print: &Fingerprint, candidates: &[Candidate]) -> String {
        match decide(0, print, candidates).map(|(action, _)| action) {
            Some(Action::SkipTake { .. }) => "known".into(),
            Some(Action::AddTake { first_note, .. }) => format!("new from {first_note}"),
            Some(Action::UpdateTake(TakeUpdate { performance, lead, absorbed, .. })) => {
                format!("grows {performance} by {} before, with {}", lead.0, absorbed.len())
            }
            _ => "new".into(),
        }
    }

    #[test]
    fn hands_saved_apart_are_parts_of_the_whole_only_in_a_related_file() {
        let (whole, odd) = (print(|_| true), print(|at| at % 2 == 1));
        let hands = [known(1, odd.clone()), known(2, print(|at| at % 2 == 0))];
        assert_eq!(verdict(&whole, &[(&hands[0], Some(4))]), "grows 1 by 100000 before, with 0");
        let both = hands.each_ref().map(|hand| (hand, Some(4)));
        assert_eq!(verdict(&whole, &both), "grows 2 by 0 before, with 1");
        assert_eq!(verdict(&odd, &[(&known(3, whole.clone()), Some(4))]), "known");
        assert_eq!(verdict(&whole, &[(&hands[0], None), (&hands[1], Some(31))]), "new");
    }

    #[test]
    fn an_erased_take_is_known_by_its_hashes_when_it_is_shorter_or_has_grown() {
        let removed = print(|at| at < 40);
        let (sequence, whole, opening) =
            (removed.sequence_hash(40), removed.whole(), removed.opening());
        let print_kept = KnownPrint::Hashed { presses: 40, sequence, whole, opening };
        let erased = KnownTake { performance: None, print: print_kept, ..known(1, removed) };
        assert_eq!(verdict(&print(|_| true), &[(&erased, None)]), "new from 40");
        assert_eq!(verdict(&print(|at| at < 35), &[(&erased, None)]), "known");
        assert_eq!(verdict(&print(|at| at != 38), &[(&erased, None)]), "new");
    }
}
