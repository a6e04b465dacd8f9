//! The rule of merging, as a pure function.
//!
//! What was made in a log is changed only there. A log that has received an entity follows its
//! maker's corrections, field by field, except in the fields that it has changed itself. Any other
//! change is only a proposal, which is listed, or taken if the user accepts changes. Versions rise
//! with each change, so no clock decides anything.

use crate::model::{Fields, History, LogId, Receipt, Uid};

/// The entity here that a claim is about. It is all empty if this log has never heard of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ours {
    pub history: History,
    pub state: Option<Fields>,
}

/// What another log says of an entity, with our ids in its fields.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The entity's uids and version in the log that made it.
    pub uids: Vec<Uid>,
    pub version: i64,
    /// Whether the other log is that maker.
    pub is_direct: bool,
    pub token: Option<i64>,
    pub state: Published,
    /// The other log's own view of something that it received.
    pub view: Published,
    /// The state in which every new piano or player begins.
    pub blank: Option<Fields>,
    /// Every uid that the other log knows it by.
    pub aliases: Vec<Alias>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Published {
    Present(Fields),
    Removed,
    /// The other log cannot say, or it refers to something that this log lacks.
    #[default]
    Withheld,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub uid: Uid,
    pub token: Option<i64>,
    pub is_direct: bool,
}

/// The log that is being merged.
#[derive(Clone, Debug, Default)]
pub struct Sender {
    pub log: LogId,
    /// Copies of it that the user has said are the same person's, such as a restored backup.
    pub kin: Vec<LogId>,
    /// Whether its proposals are taken.
    pub accepts: bool,
}

#[derive(Debug, PartialEq)]
pub struct Decision {
    /// The state that the entity is to have here.
    pub state: Option<Fields>,
    pub receipts: Vec<Receipt>,
    /// The state that the other log proposes for something made here, if that was not taken.
    pub declined: Published,
}

impl Published {
    pub fn fields(&self) -> Option<&Fields> {
        if let Self::Present(fields) = self { Some(fields) } else { None }
    }

    pub fn fields_mut(&mut self) -> Option<&mut Fields> {
        if let Self::Present(fields) = self { Some(fields) } else { None }
    }
}

pub fn decide(ours: &Ours, theirs: &Claim, from: &Sender) -> Decision {
    let (state, receipts) = (ours.state.clone(), ours.history.receipts.clone());
    let mut decision = Decision { state, receipts, declined: Published::Withheld };
    let (is_new, source) = (*ours == Ours::default(), ours.history.source());
    if let Some(uid) = theirs.uids.first().filter(|_| theirs.state != Published::Withheld) {
        let is_of_source =
            source.is_some_and(|it| it.log == from.log && theirs.uids.contains(&it.uid));
        if is_new || source.is_some_and(|source| has_authority(source, theirs, from)) {
            decision.follow(source, uid, theirs, from);
        } else if theirs.is_direct && !is_of_source {
            decision.compare(&ours.history, uid, theirs, from);
        }
    } else if is_new {
        return decision;
    }
    match (&theirs.view, theirs.state.fields(), &decision.state) {
        (Published::Removed, _, Some(_)) => drop(decision.propose(None, &ours.history, from)),
        (Published::Present(view), Some(base), Some(own)) => {
            let wanted = with_changes(own, base, view, |_| true);
            decision.propose(Some(wanted), &ours.history, from);
        }
        _ => {}
    }
    decision.note_aliases(&ours.history, &theirs.aliases, from.log);
    if decision.state.is_none() {
        decision.receipts.iter_mut().for_each(|receipt| receipt.state = None);
    }
    decision.receipts.sort_by(|one, other| (&one.uid, one.log).cmp(&(&other.uid, other.log)));
    decision
}

/// Whether a claim is later news from the maker of something that was received.
fn has_authority(source: &Receipt, theirs: &Claim, from: &Sender) -> bool {
    if !theirs.uids.contains(&source.uid) {
        return false;
    }
    // A copy of a log has made all that the log had made, but must not remove or change it for both.
    let is_same_maker = source.log == from.log || from.kin.contains(&source.log);
    if source.is_direct && theirs.is_direct && !is_same_maker {
        return source.is_removed && theirs.state.fields().is_some();
    }
    theirs.version > source.version || theirs.version == source.version && theirs.is_direct
}

/// `own` with the fields that differ between `base` and `new`, where `may_change` allows.
fn with_changes(
    own: &Fields,
    base: &Fields,
    new: &Fields,
    may_change: impl Fn(&str) -> bool,
) -> Fields {
    let mut changed = own.clone();
    for (name, value) in &mut changed {
        if let Some(new) =
            new.get(name).filter(|&new| Some(new) != base.get(name) && may_change(name))
        {
            *value = new.clone();
        }
    }
    changed
}

/// An export leaves out fields, which then stay as they were last heard.
fn overlaid(base: Option<&Fields>, new: &Fields) -> Fields {
    base.into_iter().chain([new]).flat_map(Fields::clone).collect()
}

fn receipt(uid: &Uid, theirs: &Claim, log: LogId, state: Option<Fields>) -> Receipt {
    let Claim { version, is_direct, token, .. } = *theirs;
    let is_removed = theirs.state == Published::Removed;
    Receipt {
        uid: uid.clone(),
        log,
        version,
        is_source: false,
        is_direct,
        is_removed,
        token,
        state,
    }
}

impl Decision {
    fn keep(&mut self, receipt: Receipt) {
        self.receipts.retain(|other| (&other.uid, other.log) != (&receipt.uid, receipt.log));
        self.receipts.push(receipt);
    }

    /// Takes the maker's state, but for what has been changed or removed here.
    fn follow(&mut self, source: Option<&Receipt>, uid: &Uid, theirs: &Claim, from: &Sender) {
        let base = source.and_then(|source| source.state.as_ref());
        self.state = match (theirs.state.fields(), &self.state, base) {
            (Some(new), Some(own), Some(base)) => {
                let is_untouched = |name: &str| base.get(name).is_none_or(|was| *was == own[name]);
                Some(with_changes(own, base, new, is_untouched))
            }
            (Some(_), Some(own), None) => Some(own.clone()),
            (Some(new), None, _) if source.is_none_or(|source| source.is_removed) => {
                Some(new.clone())
            }
            _ => None,
        };
        let state = theirs.state.fields().map(|new| overlaid(base, new));
        let mut latest = receipt(source.map_or(uid, |source| &source.uid), theirs, from.log, state);
        // News that was passed on does not change which log is known as the maker.
        if let Some(source) = source.filter(|source| source.is_direct && !theirs.is_direct) {
            (latest.log, latest.is_direct, latest.token) = (source.log, true, source.token);
        }
        self.receipts.retain(|receipt| !receipt.is_source);
        self.keep(Receipt { is_source: true, ..latest });
    }

    /// For an entity that the other log has made too: proposes what it has changed since last time.
    fn compare(&mut self, history: &History, uid: &Uid, theirs: &Claim, from: &Sender) {
        let before = history.receipts.iter().find(|it| (&it.uid, it.log) == (uid, from.log));
        let before = before.filter(|before| before.state.is_some() || before.is_removed);
        if before.is_some_and(|before| theirs.version < before.version) {
            return;
        }
        // Of two copies of one log, the one with as many changes or more may have the later state.
        let copied = history.made.iter().find(|own| theirs.uids.contains(&own.uid));
        let may_be_later = copied.is_some_and(|own| theirs.version >= own.version.max(1));
        let base = match before {
            Some(before) => before.state.clone(),
            None if may_be_later => self.state.clone(),
            None => theirs.blank.clone(),
        };
        let is_pending = self.state.clone().zip(base.as_ref()).is_some_and(|(own, base)| {
            let wanted = theirs.state.fields().map(|new| with_changes(&own, base, new, |_| true));
            self.propose(wanted, history, from)
        });
        // A difference is listed once, and can be accepted for as long as the base stays as it is.
        if before.is_some_and(|before| before.version == theirs.version) {
            self.declined = Published::Withheld;
        }
        let new = theirs.state.fields().map(|new| overlaid(base.as_ref(), new));
        self.keep(receipt(uid, theirs, from.log, if is_pending { base } else { new }));
    }

    /// Returns whether it was declined.
    fn propose(&mut self, wanted: Option<Fields>, history: &History, from: &Sender) -> bool {
        if from.accepts {
            self.state = wanted;
        } else if wanted != self.state && history.source().is_none() {
            self.declined = wanted.map_or(Published::Removed, Published::Present);
            return true;
        }
        false
    }

    fn note_aliases(&mut self, history: &History, aliases: &[Alias], log: LogId) {
        for Alias { uid, token, is_direct } in
            aliases.iter().filter(|it| !history.was_made_as(&it.uid))
        {
            let is_known = |it: &&mut Receipt| it.uid == *uid && (token.is_none() || it.log == log);
            match self.receipts.iter_mut().find(is_known) {
                Some(known) if !known.is_source => known.token = token.or(known.token),
                Some(_) => {}
                None => {
                    let (uid, token, is_direct) = (uid.clone(), *token, *is_direct);
                    self.receipts.push(Receipt {
                        uid,
                        log,
                        token,
                        is_direct,
                        ..Receipt::default()
                    });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Identity;

    fn fields(length: i64, note: &str) -> Option<Fields> {
        json!({ "length": length, "note": note }).as_object().cloned()
    }

    fn claim(version: i64, state: Option<Fields>) -> Claim {
        let state = state.map_or(Published::Removed, Published::Present);
        let (token, view, blank, aliases) = Default::default();
        Claim { uids: vec![vec![7]], version, is_direct: true, token, state, view, blank, aliases }
    }

    /// Returns whether a difference was listed.
    fn merge(ours: &mut Ours, theirs: &Claim, log: i64, accepts: bool) -> bool {
        let decision = decide(ours, theirs, &Sender { log: LogId(log), kin: Vec::new(), accepts });
        (ours.state, ours.history.receipts) = (decision.state, decision.receipts);
        decision.declined != Published::Withheld
    }

    fn received() -> Ours {
        let mut ours = Ours::default();
        merge(&mut ours, &claim(0, fields(10, "")), 1, false);
        assert_eq!(ours.state, fields(10, ""));
        ours
    }

    fn made() -> Ours {
        let made = vec![Identity { uid: vec![7], version: 0 }];
        Ours { history: History { made, receipts: Vec::new() }, state: fields(10, "") }
    }

    #[test]
    fn a_correction_is_followed_around_our_own_view_and_never_backwards() {
        let mut ours = Ours { state: fields(10, "private"), ..received() };
        merge(&mut ours, &claim(2, fields(20, "theirs")), 1, false);
        assert_eq!(ours.state, fields(20, "private"));
        merge(&mut ours, &claim(1, fields(15, "")), 1, false);
        merge(&mut ours, &Claim { is_direct: false, ..claim(2, None) }, 2, false);
        assert_eq!(ours.state, fields(20, "private"));
        merge(&mut ours, &Claim { is_direct: false, ..claim(3, None) }, 2, false);
        assert_eq!(ours.state, None);
        merge(&mut ours, &claim(4, fields(30, "")), 1, false);
        assert_eq!(ours.state, fields(30, ""));
    }

    #[test]
    fn what_was_removed_here_stays_removed_and_leaves_no_state() {
        let mut ours = Ours { state: None, ..received() };
        merge(&mut ours, &claim(5, fields(20, "secret")), 1, false);
        assert!(ours.state.is_none() && ours.history.receipts[0].state.is_none());
    }

    #[test]
    fn a_copy_of_the_maker_can_neither_remove_it_nor_keep_it_out() {
        let mut ours = received();
        merge(&mut ours, &claim(9, None), 2, false);
        assert_eq!(ours.state, fields(10, ""));
        let mut ours = Ours::default();
        merge(&mut ours, &claim(9, None), 2, false);
        merge(&mut ours, &claim(0, fields(10, "")), 1, false);
        assert_eq!(ours.state, fields(10, ""));
    }

    #[test]
    fn what_was_made_here_changes_only_when_changes_are_accepted() {
        let relayed = Claim { is_direct: false, ..claim(0, fields(10, "")) };
        for (theirs, wanted) in [
            (claim(1, fields(20, "")), fields(20, "")),
            (claim(1, None), None),
            (
                Claim { view: claim(0, fields(10, "there")).state, ..relayed.clone() },
                fields(10, "there"),
            ),
            (Claim { view: Published::Removed, ..relayed.clone() }, None),
        ] {
            let mut ours = made();
            assert!(merge(&mut ours, &theirs, 1, false));
            assert_eq!(ours.state, fields(10, ""));
            assert!(!merge(&mut ours, &theirs, 1, true));
            assert_eq!(ours.state, wanted);
        }
        let mut edited = Ours { state: fields(40, ""), ..made() };
        assert!(!merge(&mut edited, &relayed, 1, true));
        assert_eq!(edited.state, fields(40, ""));
    }
}
