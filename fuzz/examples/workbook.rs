#![no_main]

use pianolog::internals::{formats::invariants, model::Format};

/// Each sample, and the entry of it that holds its cells.
const SAMPLES: [(&[u8], &str); 2] = [
    (include_bytes!("../../tests/samples/diary/workbook.xlsx"), "xl/worksheets/sheet1.xml"),
    (include_bytes!("../../tests/samples/diary/workbook.ods"), "content.xml"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (sample, cells) in SAMPLES {
        let mut entries = invariants::unzipped(sample).unwrap();
        entries.iter_mut().find(|(name, _)| name == cells).unwrap().1 = bytes.into();
        invariants::check(Format::Diary, &invariants::zipped(&entries));
    }
});
