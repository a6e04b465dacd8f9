#![no_main]

use pianolog::internals::{formats::promises, model::Format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| promises::check(Format::Fingered, bytes));
