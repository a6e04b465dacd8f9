//! Feeds every reader its samples, whole and mutated, and checks what all readers share.

use std::fs;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

/// Values at the edges of what the formats hold, and the marks that give them their structure.
const TOKENS: &str = "0 -1 1 2 128 480 65536 4294967296 9223372036854775807 1e308 NaN 0.0001 \
                      \" , ; : # / \n \r \0 \x1b é ♯ \u{feff} < > & MThd MTrk";

fn samples(format: Format) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(format.name());
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// A runner that tries the same cases every time.
pub(super) fn seeded(cases: u32) -> TestRunner {
    let rng_seed = RngSeed::Fixed(88);
    TestRunner::new(Config { cases, rng_seed, failure_persistence: None, ..Config::default() })
}

#[derive(Clone, Debug)]
enum Mutation {
    Overwrite(u8),
    Insert(Vec<u8>),
    Remove(usize),
    CopyFrom(Index, usize),
    /// Replaces the next run of digits, which leaves a text's structure whole.
    ReplaceNumber(&'static str),
    CutOff,
}

impl Mutation {
    fn any() -> impl Strategy<Value = Self> {
        let token = || select(TOKENS.split(' ').collect::<Vec<_>>());
        prop_oneof![
            3 => any::<u8>().prop_map(Self::Overwrite),
            1 => vec(any::<u8>(), 1..4).prop_map(Self::Insert),
            2 => token().prop_map(|token| Self::Insert(token.into())),
            2 => (1..40_usize).prop_map(Self::Remove),
            2 => (any::<Index>(), 1..200_usize).prop_map(|(from, most)| Self::CopyFrom(from, most)),
            5 => token().prop_map(Self::ReplaceNumber),
            1 => Just(Self::CutOff),
        ]
    }

    fn apply(self, bytes: &[u8], at: Index) -> Vec<u8> {
        let from = |index: Index| &bytes[index.index(bytes.len() + 1)..];
        let (before, rest) = bytes.split_at(bytes.len() - from(at).len());
        let after = |count: usize| rest.get(count..).unwrap_or_default();
        match self {
            Self::Overwrite(byte) => [before, &[byte], after(1)].concat(),
            Self::Insert(new) => [before, &new, rest].concat(),
            Self::Remove(count) => [before, after(count)].concat(),
            Self::CopyFrom(index, most) => {
                [before, &from(index)[..most.min(from(index).len())], rest].concat()
            }
            Self::ReplaceNumber(token) => {
                let start = rest.iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let digits = after(start).iter().take_while(|byte| byte.is_ascii_digit()).count();
                [before, &rest[..start], token.as_bytes(), after(start + digits)].concat()
            }
            Self::CutOff => before.to_vec(),
        }
    }
}

#[test]
fn every_sample_is_known_by_its_content_and_read() {
    for format in Format::ALL {
        let samples = samples(format);
        assert!(!samples.is_empty(), "{format:?}");
        for bytes in samples {
            assert_eq!(read(&bytes, &ReadOptions::default()).map(|read| read.format), Ok(format));
        }
    }
}

#[test]
fn mutated_samples_are_read_soundly_or_refused() {
    for format in Format::ALL {
        let samples = samples(format);
        let cases = (0..samples.len(), vec((Mutation::any(), any::<Index>()), 1..5));
        let outcome = seeded(1000).run(&cases, |(sample, mutations)| {
            let mutate = |bytes: Vec<u8>, (mutation, at)| Mutation::apply(mutation, &bytes, at);
            invariants::check(format, &mutations.into_iter().fold(samples[sample].clone(), mutate));
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{format:?}: {failure}"));
    }
}

#[test]
fn zipped_samples_with_a_mutated_entry_are_read_soundly_or_refused() {
    for format in Format::ALL {
        for entries in samples(format).iter().filter_map(|bytes| invariants::unzipped(bytes)) {
            let cases = vec((0..entries.len(), Mutation::any(), any::<Index>()), 1..4);
            let outcome = seeded(100).run(&cases, |mutations| {
                let mut entries = entries.clone();
                for (entry, mutation, at) in mutations {
                    entries[entry].1 = mutation.apply(&entries[entry].1, at);
                }
                invariants::check(format, &invariants::zipped(&entries));
                Ok(())
            });
            outcome.unwrap_or_else(|failure| panic!("{format:?}: {failure}"));
        }
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let midi = samples(Format::Midi).remove(0);
    for (bytes, kind) in [
        (b"%PDF-1.7\n1 0 obj\n".to_vec(), "a PDF"),
        (invariants::zipped(&[("Study.mscx", "<museScore/>")]), "a MuseScore score"),
        (b"<?xml version='1.0'?>\n<museScore version='4.20'>".to_vec(), "a MuseScore score"),
        (b"<?xml version='1.0'?>\n<mei meiversion='5.0'>".to_vec(), "an MEI score"),
        (b"!! A study\n**dynam\t**kern\n.\t4c\n".to_vec(), "a Humdrum score"),
        (b"X:1\r\nT:Reel\r\nK:D\r\nA2 D4|".to_vec(), "ABC notation"),
        (b"% A study\n\\version \"2.24.0\"\n{ c4 d e f }".to_vec(), "a LilyPond score"),
        (b"\x0fSIBELIUS\0\0".to_vec(), "a Sibelius score"),
        (invariants::zipped(&[("NotationMetadata.xml", "")]), "a Finale score"),
        (b"\n<!DOCTYPE html><p>Not found".to_vec(), "a web page"),
        (b"{\\rtf1 2\\par Do4 Re4}".to_vec(), "plain text"),
        ([b"PK\x03\x04".as_slice(), &midi].concat(), "an archive"),
        (b"\0\x05\x16\x07\0\x02\0\0Mac OS X".to_vec(), "macOS"),
        (b"SQLite format 3\0".to_vec(), "`pianolog merge`"),
        (b" \r\n".to_vec(), "empty"),
        (
            b"Lesson notes\nKeep the wrist loose on C4.\n12\n".to_vec(),
            r#""Lesson notes" is not in a known format"#,
        ),
    ] {
        assert_eq!(sniff(&bytes), None, "{kind}");
        let error = read(&bytes, &ReadOptions::default()).unwrap_err();
        assert!(format!("{error:#}").contains(kind), "{error}");
    }
}

#[test]
fn a_file_over_the_limit_is_refused_by_its_size_alone() {
    assert_eq!(check_file_size(MAX_FILE_BYTES as u64), Ok(()));
    let error = read(&vec![0; MAX_FILE_BYTES + 1], &ReadOptions::default()).unwrap_err();
    assert!(error.cause.contains("128 MiB"), "{error}");
}

#[test]
fn transposing_moves_every_key_of_every_format() {
    let keys = |bytes: &[u8], transpose| -> Vec<u8> {
        match read(bytes, &ReadOptions { transpose, ..Default::default() }).unwrap().content {
            Content::Takes(takes) => {
                let notes = takes.iter().flat_map(|take| &take.notes).map(|note| note.key);
                let events = takes.iter().flat_map(|take| &take.events).map(|event| event.key);
                notes.chain(events).map(Key::number).collect()
            }
            Content::Score(score) => score.notes.iter().map(|at| at.note.key.number()).collect(),
            Content::Diary(_) => Vec::new(),
        }
    };
    for bytes in Format::ALL.into_iter().flat_map(samples) {
        let lowered: Vec<_> = keys(&bytes, 0).iter().map(|key| key - 3).collect();
        assert_eq!(keys(&bytes, -3), lowered);
    }
    assert_eq!([keys(b"1\nC8", 100), keys(b"1\nA0", -100)], [[127], [0]]);
}
