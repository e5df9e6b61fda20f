#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gestalt3d_formats_fuzz::check("fuzz.bin", bytes));
