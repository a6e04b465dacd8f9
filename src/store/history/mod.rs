//! What merging and undo know of the past.

pub mod revisions;
pub mod row_images;
pub mod undo;
