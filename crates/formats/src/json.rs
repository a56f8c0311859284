//! What JSON readers share.

use serde::{Deserialize, Deserializer, de::Error};

/// For `#[serde(deserialize_with)]`. JSON has one kind of number, and many programs write 2 as `2.0`.
pub fn whole<'de, D: Deserializer<'de>, T: TryFrom<i64>>(source: D) -> Result<T, D::Error> {
    let number = f64::deserialize(source)?;
    let whole = (number.fract() == 0.0).then(|| T::try_from(number as i64).ok()).flatten();
    whole.ok_or_else(|| D::Error::custom(format!("{number} is not a whole number in range")))
}

/// A file's `version`, which is asked for first: a later format may not parse as this one.
pub fn version(text: &str) -> serde_json::Result<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(deserialize_with = "whole")]
        version: u32,
    }
    serde_json::from_str(text).map(|Versioned { version }| version)
}
