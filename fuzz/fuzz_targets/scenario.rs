#![no_main]

#[path = "../../tests/scenario_trial/mod.rs"]
#[allow(dead_code, reason = "the sample reaches the fuzzer as a file")]
mod scenario_trial;

libfuzzer_sys::fuzz_target!(init: mapscope_fuzz::use_one_thread(), |bytes: &[u8]| {
    // Hours of game time are legal, and would look like a hang.
    let text = String::from_utf8_lossy(bytes);
    if text.matches("tick").count() == text.matches("tick: LAST,").count() {
        _ = scenario_trial::play(bytes);
    }
});
