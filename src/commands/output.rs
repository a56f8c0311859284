//! Tables, CSV files and progress bars.

use anyhow::{Context, Result, anyhow, ensure};
use mapscope_map::Progress;
use serde::Serialize;
use std::{
    fs::File,
    io::{ErrorKind, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

/// What a command prints.
pub struct Report {
    pub text: String,
    pub exit_code: u8,
}

impl Report {
    pub fn new(as_json: bool, json: serde_json::Value, text: impl ToString) -> Self {
        Self { text: if as_json { format!("{json:#}\n") } else { text.to_string() }, exit_code: 0 }
    }
    pub fn print(self) -> Result<ExitCode> {
        match std::io::stdout().write_all(self.text.as_bytes()) {
            // The reader has seen enough, as `head` does.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(error).context("cannot write to standard output")
            }
            _ => Ok(ExitCode::from(self.exit_code)),
        }
    }
}

/// Text in aligned columns.
#[derive(Default)]
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn with_heading(titles: &[&str]) -> Self {
        Self(vec![titles.iter().map(ToString::to_string).collect()])
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        // Names come from files, and must not steer the terminal.
        self.0.push(cells.into_iter().map(|cell| cell.to_string().replace(char::is_control, " ")).collect());
    }

    pub fn fact(&mut self, name: &str, value: impl ToString) {
        self.row([name.into(), value.to_string()]);
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let width = |column: usize| {
            self.0.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.0.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in &self.0 {
            let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            writeln!(formatter, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A CSV cell that a spreadsheet will not take for a formula.
pub struct Text<'a>(pub &'a str);

impl Serialize for Text<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let risky = self.0.starts_with(['\t', '\r']) || self.0.trim_start().starts_with(['=', '+', '-', '@']);
        serializer.collect_str(&format_args!("{}{}", if risky { "'" } else { "" }, self.0))
    }
}

/// The file of `--csv`, if there is one. Rows are written as they come, so their number costs no memory.
pub struct Rows {
    file: Option<(PathBuf, csv::Writer<File>)>,
    failure: Option<csv::Error>,
}

impl Rows {
    pub fn create(path: Option<&Path>, columns: &[&str]) -> Result<Self> {
        let open = |path: &Path| {
            refuse_to_overwrite_a_map(path)?;
            let mut writer = csv::WriterBuilder::new()
                .has_headers(false)
                .from_path(path)
                .map_err(|error| unwritable(path, error))?;
            writer.write_record(columns).map_err(|error| unwritable(path, error))?;
            anyhow::Ok((path.into(), writer))
        };
        Ok(Self { file: path.map(open).transpose()?, failure: None })
    }

    pub fn write(&mut self, row: impl Serialize) {
        if let Some((_, writer)) = self.file.as_mut().filter(|_| self.failure.is_none()) {
            self.failure = writer.serialize(row).err();
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some((path, mut writer)) = self.file else { return Ok(()) };
        self.failure.map_or_else(|| Ok(writer.flush()?), Err).map_err(|error| unwritable(&path, error))
    }
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!(
        "cannot write {}: {error}; choose a folder that you can write to, and close the file in other programs",
        path.display()
    )
}

/// `--csv map.bsp`, with the output's name forgotten, must not cost someone their map.
pub fn refuse_to_overwrite_a_map(path: &Path) -> Result<()> {
    const INPUTS: [&str; 17] = [
        "bsp", "nav", "bz2", "zip", "7z", "vpk", "lmp", "tri", "glb", "gltf", "json", "ron", "cfg", "pop", "dem",
        "jsonl", "onnx",
    ];
    let is_input = mapscope_map::has_extension(path, &INPUTS);
    ensure!(!(is_input && path.exists()), "will not write over {}; give the output a name of its own", path.display());
    Ok(())
}

/// Runs a job, with a bar on standard error if that is a terminal and the job takes long enough to need one.
pub fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(&progress);
    }
    let (running, finished) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watched = &progress;
        scope.spawn(move || {
            let style =
                indicatif::ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the template is valid");
            let bar = indicatif::ProgressBar::new(1000).with_style(style);
            while finished.recv_timeout(Duration::from_millis(200)) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                bar.set_message(watched.stage());
                bar.set_position((watched.share().unwrap_or(0.0) * 1000.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(&progress)
    })
}
