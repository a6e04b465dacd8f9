//! A learner practises folk tunes, and following must tell what happened.

mod barring;
mod bars;
mod catalogue;
mod learner;
mod live;
mod naming;
mod own_way;
mod robustness;
mod stops;
mod trouble;
