//! Runs the `mapscope` program as a user would.

// Each test program uses its own share of these.
#![allow(dead_code)]

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::PathBuf,
    process::{Command, Output},
};

/// A file in the folder of real files.
pub fn data(path: &str) -> PathBuf {
    let folder = std::env::var_os("MAPSCOPE_TEST_DATA").expect("set MAPSCOPE_TEST_DATA to the folder of real files");
    let path = PathBuf::from(folder).join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// With no display, and with nothing of the user's own in reach.
pub fn run(words: &str, files: &[&dyn AsRef<OsStr>]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mapscope"));
    let home = tempfile::tempdir().unwrap();
    command
        .args(words.split_whitespace())
        .args(files)
        .env_remove("DISPLAY")
        .env("MAPSCOPE_HOME", home.path())
        .output()
        .unwrap()
}

pub fn json(words: &str, files: &[&dyn AsRef<OsStr>]) -> serde_json::Value {
    let output = run(words, &[files, &[&"--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The message of a run that must be refused as bad input.
pub fn refusal(words: &str, files: &[&dyn AsRef<OsStr>]) -> String {
    let output = run(words, files);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{words}");
    String::from_utf8(output.stderr).unwrap()
}

pub type Row = BTreeMap<String, String>;

pub fn read_csv(path: &std::path::Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// The rows that `--csv` writes.
pub fn rows(words: &str, files: &[&dyn AsRef<OsStr>]) -> Vec<Row> {
    let file = tempfile::NamedTempFile::new().unwrap();
    json(words, &[files, &[&"--csv", &file.path()]].concat());
    read_csv(file.path())
}

pub fn point(row: &Row, prefix: &str) -> bevy::math::Vec3 {
    ["x", "y", "z"].map(|axis| row[&format!("{prefix}{axis}")].parse().unwrap()).into()
}
