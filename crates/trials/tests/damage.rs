//! Every reader, on its samples and on seeded damage to them.

use mapscope_map::Rng;
use mapscope_trials::{
    Trial,
    mutation::{damaged, extremes, is_text},
};
use rand::SeedableRng;

const CASES: u64 = 300;

#[test]
fn every_sample_is_accepted() {
    for trial in Trial::all() {
        for sample in (trial.samples)() {
            assert_eq!((trial.run)(&sample).map_err(|error| error.to_string()), Ok(()), "{}", trial.name);
        }
    }
}

#[test]
fn damage_is_read_or_refused_but_never_panics() {
    let mut faults = Vec::new();
    for trial in Trial::all() {
        let samples = (trial.samples)();
        let seeded =
            (0..CASES).map(|seed| damaged(&samples[seed as usize % samples.len()], &mut Rng::seed_from_u64(seed)));
        let panics = |bytes: &Vec<u8>| std::panic::catch_unwind(|| drop((trial.run)(bytes))).is_err();
        let extreme = samples.iter().filter(|sample| is_text(sample)).flat_map(|text| extremes(text));
        faults.extend(seeded.chain(extreme).find(panics).map(|bytes| (trial.name, bytes.escape_ascii().to_string())));
    }
    assert_eq!(faults, []);
}

#[test]
fn every_trial_has_a_fuzz_target() {
    let manifest = include_str!("../../../fuzz/Cargo.toml");
    let missing = Trial::all().filter(|trial| !manifest.contains(&format!("name = \"{}\"", trial.name)));
    assert_eq!(missing.map(|trial| trial.name).collect::<Vec<_>>(), [""; 0]);
}
