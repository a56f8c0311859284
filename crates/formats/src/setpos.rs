//! Positions as people type them and as the game's console prints them.

use crate::is_sane;
use glam::Vec3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SetPos {
    pub position: Vec3,
    /// Pitch, yaw and roll in degrees, from a `setang` on the same line.
    pub angles: Option<Vec3>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a position; write three numbers such as -812,240,64 or paste a setpos line")]
pub struct NotAPosition(String);

impl std::str::FromStr for SetPos {
    type Err = NotAPosition;

    /// Reads `x,y,z`, `x y z`, `(x y z)` or `setpos x y z;setang p y r`.
    fn from_str(text: &str) -> Result<Self, NotAPosition> {
        let lower = text.to_lowercase().replace('\u{2212}', "-").replace("_exact", "");
        let (position, angles) = match lower.split_once("setang") {
            Some((position, angles)) => (position, Some(angles)),
            None => (lower.as_str(), None),
        };
        let position = position.split_once("setpos").map_or(position, |(_, numbers)| numbers);
        let read = |part| three_numbers(part).ok_or_else(|| NotAPosition(text.to_owned()));
        Ok(Self { position: read(position)?, angles: angles.map(read).transpose()? })
    }
}

impl std::fmt::Display for SetPos {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        // Adding zero turns -0 into 0.
        let whole = |vector: Vec3| (vector.round() + 0.0).to_array().map(|number| number.to_string()).join(" ");
        write!(formatter, "setpos {}", whole(self.position))?;
        self.angles.map_or(Ok(()), |angles| write!(formatter, ";setang {}", whole(angles)))
    }
}

/// A console command that goes to `position`.
pub fn setpos(position: Vec3) -> String {
    SetPos { position, angles: None }.to_string()
}

fn three_numbers(text: &str) -> Option<Vec3> {
    let words = text.split(|symbol: char| symbol.is_whitespace() || ",;()[]\"".contains(symbol));
    let numbers: Vec<f32> =
        words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect::<Option<_>>()?;
    Some(Vec3::from_array(numbers.try_into().ok()?)).filter(|&point| is_sane(point))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_common_spelling() {
        for text in
            ["-5,2,0.5", " -5, 2, 0.5 ", "(-5 2 .5)", "SETPOS -5 2 0.5", "] setpos_exact -5 2 0.5;setang_exact 1 2 0"]
        {
            assert_eq!(text.parse::<SetPos>().unwrap().position, Vec3::new(-5.0, 2.0, 0.5), "{text}");
        }
        let line = "setpos -5 2 0;setang 10 -90 0";
        assert_eq!(line.parse::<SetPos>().unwrap().to_string(), line);
    }

    #[test]
    fn refuses_what_is_not_three_usable_numbers() {
        for text in ["", "1,2", "1,5 2,5 3,5", "nan,0,0", "1e30,0,0", "a,b,c"] {
            assert!(text.parse::<SetPos>().is_err(), "{text}");
        }
    }
}
