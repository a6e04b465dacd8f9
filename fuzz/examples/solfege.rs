#![no_main]

use pianolog::internals::{formats::invariants, model::Format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariants::check(Format::Solfege, bytes));
