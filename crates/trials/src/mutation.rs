//! Seeded damage, of the kinds that find faults without a fuzzer's feedback.

use mapscope_map::Rng;
use rand::RngExt;
use std::ops::Range;

/// Small counts, the ends of each range, and as floats NaN, infinity, the largest coordinate and the least above zero.
const WORDS: [i32; 11] = [0, 1, -1, 77, 0xFFFF, 0x7FC0_0000, 0x7F80_0000, 0x4974_2400, 0x0080_0000, i32::MAX, i32::MIN];

#[rustfmt::skip]
const NUMBERS: [&str; 14] = [
    "0", "-1", "255", "1e-40", "1000000", "-999999", "2147483647", "-2147483648", "4294967295", "18446744073709551615",
    "3e38", "1e300", "NaN", "inf",
];

/// `bytes` cut short, or changed in up to three places.
pub fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if rng.random_ratio(1, 6) {
        bytes.truncate(rng.random_range(0..bytes.len()));
        return bytes;
    }
    let is_text = is_text(&bytes);
    for _ in 0..rng.random_range(1..=3) {
        let at = rng.random_range(0..bytes.len());
        match rng.random_range(0..8) {
            0 => bytes[at] = rng.random(),
            1 => {
                _ = bytes.splice(at..at, bytes[at..].iter().take(rng.random_range(1..40)).copied().collect::<Vec<_>>())
            }
            _ if is_text => {
                let number = numbers(&bytes).find(|number| number.end > at).unwrap_or(at..at);
                bytes.splice(number, NUMBERS[rng.random_range(0..NUMBERS.len())].bytes());
            }
            _ => {
                let word = WORDS[rng.random_range(0..WORDS.len())].to_le_bytes();
                bytes[at & !1..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new);
            }
        }
    }
    bytes
}

pub fn is_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).is_ok()
}

/// `text` with each of its numbers in turn at each extreme.
pub fn extremes(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    numbers(text).flat_map(|at| NUMBERS.map(|new| [&text[..at.start], new.as_bytes(), &text[at.end..]].concat()))
}

/// The digits in a name are not a number.
fn numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_part = |byte: &u8| byte.is_ascii_digit() || b"-.".contains(byte);
    let starts =
        move |&at: &usize| is_part(&text[at]) && !is_part(&text[at - 1]) && !text[at - 1].is_ascii_alphabetic();
    (1..text.len()).filter(starts).map(move |at| at..at + text[at..].iter().take_while(|byte| is_part(byte)).count())
}
