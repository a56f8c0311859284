//! What all targets share. Each runs the trial that it is named after.

pub use mapscope_trials::Trial;

#[macro_export]
macro_rules! target {
    () => {
        libfuzzer_sys::fuzz_target!(init: $crate::use_one_thread(), |bytes: &[u8]| {
            _ = ($crate::Trial::named(env!("CARGO_BIN_NAME")).run)(bytes);
        });
    };
}

/// Handing work to other threads costs more than these small jobs, and makes coverage differ from run to run.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("it is the first pool");
}
