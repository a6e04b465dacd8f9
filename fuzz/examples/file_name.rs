#![no_main]

use pianolog::internals::formats::date_in_name;

libfuzzer_sys::fuzz_target!(|name: &str| {
    date_in_name(name);
});
