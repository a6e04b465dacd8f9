//! How values whose fields are private are serialised.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::{BarRange, Cost, Distance, Finger, KeySet, Keyboard, Moment};

macro_rules! serialise_as {
    ($($name:ident: $convert:expr,)*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                $convert(self).serialize(out)
            }
        }
    )*};
}

serialise_as! {
    BarRange: ToString::to_string,
    Cost: ToString::to_string,
    KeySet: ToString::to_string,
    Keyboard: ToString::to_string,
    Moment: ToString::to_string,
    Distance: |distance: &Distance| distance.inches(),
    Finger: |finger: &Finger| finger.number(),
}

/// A map as a list of pairs, since the keys of JSON can only be text.
pub fn pairs<S: Serializer>(
    map: &BTreeMap<impl Serialize, impl Serialize>,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(map)
}
