//! Input logs: a CSV of time, mouse counts and keys.

use glam::{Vec2, Vec3};
use mapscope_formats::setpos::SetPos;
use mapscope_world::{ViewAngles, wrapped};
use std::fmt::Write;

const VERSION: u32 = 1;
const COLUMNS: [&[&str]; 4] = [&["t", "time", "seconds"], &["dx"], &["dy"], &["keys"]];
/// Work grows with the time covered, not with the size of the file.
const MAX_SECONDS: f64 = 24.0 * 3600.0;
const MAX_COUNTS: f64 = 1e6;

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Keys: u8 {
        const FORWARD = 1;
        const BACK = 1 << 1;
        const LEFT = 1 << 2;
        const RIGHT = 1 << 3;
        const JUMP = 1 << 4;
        const DUCK = 1 << 5;
        const WALK = 1 << 6;
    }
}

/// The first name of each is the one that is written.
const KEY_NAMES: [(Keys, &[&str]); 7] = [
    (Keys::FORWARD, &["w", "forward"]),
    (Keys::BACK, &["s", "back"]),
    (Keys::LEFT, &["a", "moveleft"]),
    (Keys::RIGHT, &["d", "moveright"]),
    (Keys::JUMP, &["space", "jump"]),
    (Keys::DUCK, &["ctrl", "duck", "lctrl", "control"]),
    (Keys::WALK, &["shift", "walk", "lshift"]),
];

impl Keys {
    /// Forward and left, each -1, 0 or 1.
    pub fn heading(self) -> Vec2 {
        let axis = |plus, minus| f32::from(self.contains(plus)) - f32::from(self.contains(minus));
        Vec2::new(axis(Self::FORWARD, Self::BACK), axis(Self::LEFT, Self::RIGHT))
    }

    pub fn of_heading(heading: Vec2) -> Self {
        let ways =
            [(heading.x, Self::FORWARD), (-heading.x, Self::BACK), (heading.y, Self::LEFT), (-heading.y, Self::RIGHT)];
        ways.into_iter().filter(|(push, _)| *push > 0.0).map(|(_, key)| key).collect()
    }

    /// Keys that do not move the player are passed over.
    fn named(text: &str) -> Self {
        let is_among = |names: &[&str], word: &str| names.iter().any(|name| name.eq_ignore_ascii_case(word));
        let words = text.split(|own: char| !own.is_alphanumeric());
        words.filter_map(|word| Some(KEY_NAMES.iter().find(|(_, names)| is_among(names, word))?.0)).collect()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Input {
    pub seconds: f64,
    /// Counts to the right and down since the row before.
    pub mouse: Vec2,
    /// Held from now until the next row.
    pub keys: Keys,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum InputError {
    #[error("it is a version {0} input log; open it with a newer Mapscope")]
    Version(String),
    #[error("it has no header row; begin it with t,dx,dy,keys")]
    NoHeader,
    #[error("it has no rows under its header; record it again")]
    Empty,
    #[error("line {line}: {problem}")]
    Row { line: usize, problem: String },
}

/// Where the camera is at a log's first row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Start {
    pub eye: Vec3,
    pub view: ViewAngles,
}

impl std::str::FromStr for Start {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pasted = text.parse::<SetPos>().ok().and_then(|own| Some((own.position, own.angles?)));
        let (eye, angles) = pasted.ok_or("paste a whole line from getpos, as in setpos 0 0 64;setang 0 90 0")?;
        Ok(Self { eye, view: ViewAngles { pitch: wrapped(angles.x).clamp(-89.0, 89.0), yaw: wrapped(angles.y) } })
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct InputLog {
    /// Empty where the log does not say.
    pub map: String,
    pub start: Option<Start>,
    /// In order of time.
    rows: Vec<Input>,
}

impl InputLog {
    pub fn rows(&self) -> &[Input] {
        &self.rows
    }

    /// A time that goes back is taken as that of the row before.
    pub fn push(&mut self, input: Input) {
        let seconds = self.rows.last().map_or(input.seconds, |last| last.seconds.max(input.seconds));
        self.rows.push(Input { seconds, ..input });
    }

    /// The times of the first and the last row.
    pub fn span(&self) -> (f64, f64) {
        let seconds = |row: Option<&Input>| row.map_or(0.0, |row| row.seconds);
        (seconds(self.rows.first()), seconds(self.rows.last()))
    }

    pub fn parse(text: &str) -> Result<Self, InputError> {
        let (mut log, mut layout) = (Self::default(), None);
        let text = text.replace("\r\n", "\n");
        for (line, text) in (1..).zip(text.split(['\n', '\r']).map(|own| own.trim_matches(' '))) {
            // A spreadsheet's errors, such as #N/A, begin as remarks do.
            let is_remark = |rest: &&str| layout.is_none() || !rest.starts_with(|own: char| own.is_ascii_uppercase());
            if let Some(comment) = text.trim_start_matches('"').strip_prefix('#').filter(is_remark) {
                check_version(comment)?;
                log.remark(comment).map_err(|problem| InputError::Row { line, problem: problem.into() })?;
            } else if layout.is_none() {
                layout = Layout::of_header(text);
            } else if let Some(layout) = layout.as_mut().filter(|_| text.contains(char::is_alphanumeric)) {
                layout.row(text).and_then(|row| log.add(row)).map_err(|problem| InputError::Row { line, problem })?;
            }
        }
        layout.ok_or(InputError::NoHeader)?;
        if log.rows.is_empty() { Err(InputError::Empty) } else { Ok(log) }
    }

    fn remark(&mut self, comment: &str) -> Result<(), &'static str> {
        // A spreadsheet pads the line with empty cells, and may quote it.
        let comment = comment.trim_end_matches([',', ';', '"', '\t', '|']).trim();
        match comment.split_once(' ').map(|(word, rest)| (word.to_lowercase(), rest.trim())) {
            Some((word, name)) if word == "map" && !name.contains(' ') => self.map = name.into(),
            Some((word, _)) if word.starts_with("setpos") => self.start = Some(comment.parse()?),
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, row: Input) -> Result<(), String> {
        let (first, last) = if self.rows.is_empty() { (row.seconds, row.seconds) } else { self.span() };
        if row.seconds < last {
            return Err(format!("the time goes back from {last} to {}; sort the rows by time", row.seconds));
        } else if row.seconds - first > MAX_SECONDS {
            return Err("this is over 24 hours after the first row; give times in seconds, or split the log".into());
        }
        self.rows.push(row);
        Ok(())
    }

    pub fn to_csv(&self) -> String {
        let mut text = format!("# Mapscope input log version {VERSION}\n");
        if !self.map.is_empty() && !self.map.contains(char::is_whitespace) {
            _ = writeln!(text, "# map {}", self.map);
        }
        if let Some(Start { eye, view }) = self.start {
            _ = writeln!(text, "# setpos {} {} {};setang {} {} 0", eye.x, eye.y, eye.z, view.pitch, view.yaw);
        }
        text += "t,dx,dy,keys\n";
        for Input { seconds, mouse, keys } in &self.rows {
            let held: Vec<_> = KEY_NAMES.iter().filter(|(key, _)| keys.contains(*key)).map(|own| own.1[0]).collect();
            _ = writeln!(text, "{seconds},{},{},{}", mouse.x, mouse.y, held.join(" "));
        }
        text
    }
}

fn check_version(comment: &str) -> Result<(), InputError> {
    let comment = comment.to_lowercase();
    let stated = comment.split_once("input log version ").and_then(|own| own.1.split(|c: char| !c.is_numeric()).next());
    match stated {
        Some(version) if version.parse() != Ok(VERSION) => Err(InputError::Version(version.into())),
        _ => Ok(()),
    }
}

/// How a file's rows are split, and where its columns are.
struct Layout {
    splitter: csv::Reader<std::io::Cursor<Vec<u8>>>,
    cells: csv::StringRecord,
    separator: u8,
    width: usize,
    columns: [usize; 4],
}

impl Layout {
    fn of_header(line: &str) -> Option<Self> {
        [b',', b';', b'\t', b'|'].into_iter().find_map(|separator| {
            let mut builder = csv::ReaderBuilder::new();
            let splitter = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(<_>::default());
            let mut layout = Self { splitter, cells: <_>::default(), separator, width: 0, columns: [0; 4] };
            layout.split(line);
            layout.width = layout.cells.len();
            for (column, names) in layout.columns.iter_mut().zip(COLUMNS) {
                let is_named = |cell: &str| names.iter().any(|name| name.eq_ignore_ascii_case(bare(cell)));
                *column = layout.cells.iter().position(is_named)?;
            }
            Some(layout)
        })
    }

    fn split(&mut self, line: &str) {
        line.as_bytes().clone_into(self.splitter.get_mut().get_mut());
        let rewound = self.splitter.seek_raw(std::io::SeekFrom::Start(0), csv::Position::new());
        if rewound.and_then(|()| self.splitter.read_record(&mut self.cells)).is_err() {
            self.cells.clear();
        }
    }

    fn row(&mut self, line: &str) -> Result<Input, String> {
        self.split(line);
        if self.cells.iter().skip(self.width).any(|cell| !bare(cell).is_empty()) {
            return Err("it has more cells than the header; put spaces between keys, and points in decimals".into());
        }
        let [t, dx, dy, keys] = self.columns.map(|column| bare(self.cells.get(column).unwrap_or_default()));
        let number = |name: &str, cell: &str, limit: f64| {
            // Spreadsheets that separate with semicolons write decimal commas.
            let plain = if self.separator == b';' { cell.replace(',', ".") } else { cell.to_owned() };
            let value = plain.parse().ok().filter(|value: &f64| value.abs() <= limit);
            value.ok_or_else(|| format!("{name} is {cell:?}; write a plain number such as 12.5, of at most {limit:e}"))
        };
        let counts = |name, cell: &str| if cell.is_empty() { Ok(0.0) } else { number(name, cell, MAX_COUNTS) };
        let (seconds, mouse) = (number("t", t, 1e10)?, Vec2::new(counts("dx", dx)? as f32, counts("dy", dy)? as f32));
        Ok(Input { seconds, mouse, keys: Keys::named(keys) })
    }
}

/// A quote after a space is not the CSV reader's to take off.
fn bare(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}
