#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| proofbook::fuzz::tap(text));
