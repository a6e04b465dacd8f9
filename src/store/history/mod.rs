//! What merging and undo know of the past, and erasing it.

pub mod erasure;
pub mod identities;
pub mod logs;
pub mod row_images;
pub mod steps;
pub mod undo;
