#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| proofbook::fuzz::go_test(text));
