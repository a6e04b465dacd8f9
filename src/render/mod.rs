//! Report values to text and pictures. Nothing here reads the log or the clock.
//!
//! `terminal`, `svg` and `html` take the filter in words, such as `piano Kawai, since 1 Mar 2026`.

pub mod columns;
pub mod html;
pub mod periods;
pub mod phrases;
mod scale;
pub mod svg;
pub mod table;
pub mod terminal;
pub mod timing;
pub mod words;

pub use phrases::Wording;
