#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| proofbook::fuzz::citations(text));
