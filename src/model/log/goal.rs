//! What a player is working towards.
