//! A catalogue offers only the songs that are worth following.

use super::learner::*;
use crate::analysis::follow::{Catalogue, Repertoire, Template};
use crate::model::{Hands, Note, SongId};

fn ids(repertoire: &Repertoire) -> Vec<SongId> {
    repertoire.songs.iter().map(|song| song.id).collect()
}

#[test]
fn a_song_is_offered_once_it_has_come_and_in_another_key_only_on_request() {
    let [doodle, ode] = [YANKEE_DOODLE, ODE].map(|tune| score(tune, LeftHand::Bass));
    let mut catalogue = Catalogue::default();
    catalogue.add(Template::new(&doodle));
    let notes = Learner::at(0.6).plays(&ode, 1..=16, Hands::Both).notes;
    assert_eq!(ids(&catalogue.likely_as_written(&notes)), []);

    catalogue.add(Template::new(&ode));
    assert_eq!(ids(&catalogue.likely_as_written(&notes)), [SongId(1)]);
    let melody = Learner::at(0.9).plays(&ode, 1..=16, Hands::Right).notes;
    assert_eq!(ids(&catalogue.likely_as_written(&melody)), [SongId(1)]);

    let higher = |note: &Note| Note { key: note.key.transposed(1).unwrap(), ..*note };
    let higher = Vec::from_iter(notes.iter().map(higher));
    assert_eq!(ids(&catalogue.likely_as_written(&higher)), []);
    assert_eq!(ids(&catalogue.likely_in_any_key(&higher)), [SongId(1)]);
}
