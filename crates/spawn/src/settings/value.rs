//! How a cvar's text becomes a value.

use crate::PerClass;
use std::ops::RangeInclusive;

pub(super) trait CvarValue: Sized {
    const IS_SWITCH: bool = false;

    /// The error says what was expected.
    fn read(text: &str, range: &RangeInclusive<f32>) -> Result<Self, String>;
    fn write(&self) -> String;
}

impl CvarValue for f32 {
    fn read(text: &str, range: &RangeInclusive<f32>) -> Result<Self, String> {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("a number from {} to {}", range.start(), range.end()))
    }

    fn write(&self) -> String {
        self.to_string()
    }
}

/// The game drops the fraction of a whole-number cvar.
impl CvarValue for i32 {
    fn read(text: &str, range: &RangeInclusive<f32>) -> Result<Self, String> {
        f32::read(text, range).map(|number| number as i32)
    }

    fn write(&self) -> String {
        self.to_string()
    }
}

impl CvarValue for usize {
    fn read(text: &str, range: &RangeInclusive<f32>) -> Result<Self, String> {
        f32::read(text, range).map(|number| number as usize)
    }

    fn write(&self) -> String {
        self.to_string()
    }
}

impl CvarValue for bool {
    const IS_SWITCH: bool = true;

    fn read(text: &str, _: &RangeInclusive<f32>) -> Result<Self, String> {
        i32::read(text, &(0.0..=1e6)).map(|number| number != 0).map_err(|_| "0 or 1".into())
    }

    fn write(&self) -> String {
        u8::from(*self).to_string()
    }
}

fn read_list(text: &str, range: &RangeInclusive<f32>) -> Result<Vec<f32>, String> {
    let words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let numbers = words.map(|word| f32::read(word, range)).collect::<Result<Vec<_>, _>>().ok();
    let expected = || format!("up to six numbers from {} to {}", range.start(), range.end());
    numbers.filter(|numbers| (1..=6).contains(&numbers.len())).ok_or_else(expected)
}

/// A missing or non-positive entry becomes 1.
impl CvarValue for PerClass<f32> {
    fn read(text: &str, range: &RangeInclusive<f32>) -> Result<Self, String> {
        let numbers = read_list(text, range)?;
        Ok(Self(std::array::from_fn(|class| numbers.get(class).copied().filter(|&own| own > 0.0).unwrap_or(1.0))))
    }

    fn write(&self) -> String {
        self.0.write()
    }
}

/// One value for each difficulty level. The last one given stands for the levels above it.
impl CvarValue for [f32; 6] {
    fn read(text: &str, range: &RangeInclusive<f32>) -> Result<Self, String> {
        let numbers = read_list(text, range)?;
        Ok(std::array::from_fn(|level| numbers[level.min(numbers.len() - 1)]))
    }

    fn write(&self) -> String {
        self.map(|number| number.to_string()).join(" ")
    }
}
