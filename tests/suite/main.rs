//! The tests that drive the program or the library, a file for each subject.
//!
//! They are one program, so that they are linked once and share the cores. Only a test that needs its
//! own allocator, features or profile stands beside this folder.

#[path = "../common/mod.rs"]
mod common;

mod audio;
mod diary;
mod docs;
mod everyday;
mod health;
mod import;
mod learning;
mod library;
mod long_output;
mod marks;
mod merge;
mod notation;
mod plan;
mod play;
mod progress;
mod readers;
mod record;
mod record_faults;
mod reimport;
mod reports;
mod rescue;
mod safety;
mod scales;
mod serve;
mod sessions;
mod songs;
mod studio;
mod text;
mod travel;
mod undo;
mod upgrade;
