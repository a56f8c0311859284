//! What JSON readers share.

use serde::{Deserialize, Deserializer, de::Error};

/// For `#[serde(deserialize_with)]`. JSON has one kind of number, and many programs write 2 as `2.0`.
pub fn whole<'de, D: Deserializer<'de>, T: TryFrom<i64>>(source: D) -> Result<T, D::Error> {
    let number = f64::deserialize(source)?;
    let whole = (number.fract() == 0.0).then(|| T::try_from(number as i64).ok()).flatten();
    whole.ok_or_else(|| D::Error::custom(format!("{number} is not a whole number in range")))
}
