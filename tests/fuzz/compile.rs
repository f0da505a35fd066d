//! Feeds any bytes to the parser, the compiler and the formatter. From the repository root:
//!
//! ```sh
//! mkdir -p tests/fuzz/corpus/compile
//! cargo fuzz run --fuzz-dir tests/fuzz --dev --sanitizer none compile \
//!     tests/fuzz/corpus/compile tests/editor/conformance \
//!     -- -dict=tests/fuzz/imc.dict -max_len=600 -max_total_time=600 -entropic_scale_per_exec_time=1
//! ```

#![no_main]

#[path = "../editor/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariants::check(bytes));
