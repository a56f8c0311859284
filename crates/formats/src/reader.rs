//! Checked little-endian reading.

use crate::{FormatError, Result, error::damaged, is_sane};
use glam::Vec3;

/// A cursor that reports running out of bytes as an error naming `part`.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    pub part: &'static str,
}

macro_rules! numbers {
    ($($name:ident),*) => {
        impl Reader<'_> {
            $(pub fn $name(&mut self) -> Result<$name> {
                Ok(self.record(size_of::<$name>())?.$name(0))
            })*
        }
        impl Record<'_> {
            $(pub fn $name(self, at: usize) -> $name {
                $name::from_le_bytes(std::array::from_fn(|i| self.0[at + i]))
            })*
        }
    };
}
numbers!(u8, u16, u32, i32, f32);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], part: &'static str) -> Self {
        Self { rest: bytes, part }
    }

    /// A cursor at an offset that came from the file, and so may be negative or too large.
    pub fn at(bytes: &'a [u8], offset: impl TryInto<usize>, part: &'static str) -> Result<Self> {
        let mut reader = Self::new(bytes, part);
        reader.take(offset)?;
        Ok(reader)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn take(&mut self, count: impl TryInto<usize>) -> Result<&'a [u8]> {
        let split = count.try_into().ok().and_then(|count| self.rest.split_at_checked(count));
        let (taken, rest) = split.ok_or(FormatError::Truncated { part: self.part })?;
        self.rest = rest;
        Ok(taken)
    }

    pub fn record(&mut self, size: usize) -> Result<Record<'a>> {
        self.take(size).map(Record)
    }

    /// `count` records, all checked to be present before the caller allocates for them.
    pub fn records(&mut self, count: impl Into<u64>, size: usize) -> Result<Records<'a>> {
        Ok(records(self.take(count.into().saturating_mul(size as u64))?, size))
    }

    pub fn point(&mut self) -> Result<Vec3> {
        self.record(12)?.point(0)
    }

    pub fn cstr(&mut self) -> Result<String> {
        let length = self.rest.iter().position(|&byte| byte == 0).unwrap_or(self.rest.len());
        self.take(length + 1).map(padded_str)
    }
}

/// Bytes whose length has been checked, so fields at fixed offsets cannot fail.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub fn i16(self, at: usize) -> i16 {
        self.u16(at).cast_signed()
    }

    pub fn vec(self, at: usize) -> Vec3 {
        Vec3::new(self.f32(at), self.f32(at + 4), self.f32(at + 8))
    }

    /// A vector that must be a usable position.
    pub fn point(self, at: usize) -> Result<Vec3> {
        let point = self.vec(at);
        if is_sane(point) { Ok(point) } else { Err(damaged(format!("{point} is not a position in a map"))) }
    }
}

pub(crate) type Records<'a> = std::iter::Map<std::slice::ChunksExact<'a, u8>, fn(&'a [u8]) -> Record<'a>>;

pub(crate) fn records(bytes: &[u8], size: usize) -> Records<'_> {
    bytes.chunks_exact(size).map(Record)
}

/// Text up to the first NUL.
pub(crate) fn padded_str(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// `items[index]` for an index that came from the file.
pub(crate) fn lookup<'a, T>(items: &'a [T], index: impl Into<i64>, what: &str) -> Result<&'a T> {
    let index = index.into();
    let found = usize::try_from(index).ok().and_then(|index| items.get(index));
    found.ok_or_else(|| damaged(format!("it refers to {what} {index} of {}", items.len())))
}

/// `items[first..first + count]` for numbers that came from the file.
pub(crate) fn lookup_run<'a, T>(
    items: &'a [T],
    first: impl Into<i64>,
    count: impl Into<i64>,
    what: &str,
) -> Result<&'a [T]> {
    let (first, count) = (first.into(), count.into());
    let bounds = usize::try_from(first).ok().zip(usize::try_from(first + count).ok());
    let found = if count == 0 { Some(&items[..0]) } else { bounds.and_then(|(first, end)| items.get(first..end)) };
    found.ok_or_else(|| damaged(format!("it refers to {count} {what} from number {first} of {}", items.len())))
}

/// Bounds the work that references between records can ask for, so that a small file stays a small job.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn for_items(count: usize) -> Self {
        Self(count.saturating_mul(8).saturating_add(1024))
    }

    pub fn spend(&mut self, count: usize, what: &str) -> Result<()> {
        self.0 = self.0.checked_sub(count).ok_or_else(|| damaged(format!("its {what} overlap or form a cycle")))?;
        Ok(())
    }
}
