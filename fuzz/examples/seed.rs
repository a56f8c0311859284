//! Writes each trial's samples into `corpus/`, for its target to start from.

use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    for trial in mapscope_fuzz::Trial::all() {
        let folder = Path::new("corpus").join(trial.name);
        fs::create_dir_all(&folder)?;
        for (number, sample) in (trial.samples)().iter().enumerate() {
            fs::write(folder.join(format!("sample-{number}")), sample)?;
        }
    }
    Ok(())
}
