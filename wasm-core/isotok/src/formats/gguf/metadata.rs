//! The start of a GGUF file: a header, and then keys with typed values. The tensors that follow are
//! never read. Each count is checked against the bytes that are left, before anything is allocated.

use crate::base::error::{Error, Result, error, fail, printable};
use crate::base::limits::Limits;

pub const MAGIC: &[u8] = b"GGUF";
/// A published model has about fifty.
const MOST_KEYS: u64 = 65_536;

// The types of values that are no integers.
const FLOAT: u32 = 6;
const FLAG: u32 = 7;
const STRING: u32 = 8;
const ARRAY: u32 = 9;
/// By type, the bytes that a value takes. For a string, that is its length alone.
const SIZES: [u64; 13] = [1, 1, 2, 2, 4, 4, 4, 1, 8, 0, 8, 8, 8];

/// A value as the file has it. An array's `bytes` are its items.
#[derive(Clone, Copy)]
struct Value<'a> {
    of_type: u32,
    /// Only an array has one.
    count: Option<usize>,
    bytes: &'a [u8],
}

pub struct Metadata<'a> {
    entries: Vec<(&'a [u8], Value<'a>)>,
    /// Where it ends in the file.
    pub len: usize,
}

/// Why the bytes are no metadata.
pub enum Flaw {
    /// It goes on, and the file must have at least so many bytes.
    Unfinished(u64),
    Broken(Error),
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

struct Reader<'a> {
    file: &'a [u8],
    at: usize,
    limits: Limits,
}

impl<'a> Reader<'a> {
    /// `later` bytes are sure to follow these, which tells a host how far to read.
    #[inline]
    fn take(&mut self, len: u64, later: u64) -> Result<&'a [u8], Flaw> {
        let (start, end) = (self.at, len.saturating_add(self.at as u64));
        if end > self.file.len() as u64 {
            return Err(Flaw::Unfinished(end.saturating_add(later)));
        }
        self.at = end as usize;
        Ok(&self.file[start..self.at])
    }

    #[inline]
    fn number<const N: usize>(&mut self, later: u64) -> Result<u64, Flaw> {
        let mut bytes = [0; 8];
        bytes[..N].copy_from_slice(self.take(N as u64, later)?);
        Ok(u64::from_le_bytes(bytes))
    }

    #[inline]
    fn string(&mut self, later: u64) -> Result<&'a [u8], Flaw> {
        let len = self.number::<8>(later)?;
        self.take(len, later)
    }

    fn header(&mut self) -> Result<u64, Flaw> {
        self.take(MAGIC.len() as u64, 0)?;
        let refusal = match self.number::<4>(0)? {
            2 | 3 => None,
            version if version.trailing_zeros() >= 16 && version > 0 => {
                Some(error!(Vocabulary, "it is big-endian, and only the usual byte order is read"))
            }
            version => {
                Some(error!(Vocabulary, "it has version {version}, and only 2 and 3 are read"))
            }
        };
        refusal.map_or(Ok(()), Err)?;
        let (_tensors, keys) = (self.number::<8>(0)?, self.number::<8>(0)?);
        if keys > MOST_KEYS {
            Err(error!(Vocabulary, "it claims {keys} keys; is the file damaged?"))?;
        }
        Ok(keys)
    }

    fn value(&mut self, key: &[u8]) -> Result<Value<'a>, Flaw> {
        let (mut of_type, mut count) = (self.number::<4>(0)? as u32, None);
        if of_type == ARRAY {
            (of_type, count) = (self.number::<4>(0)? as u32, Some(self.number::<8>(0)?));
        }
        let size = match SIZES.get(of_type as usize) {
            Some(0) => Err(error!(Vocabulary, "{} has arrays in an array", shown(key)))?,
            Some(&size) => size,
            None => Err(error!(Vocabulary, "{} has the unknown type {of_type}", shown(key)))?,
        };
        let (start, items) = (self.at, count.unwrap_or(1));
        let bytes = match count {
            None if of_type == STRING => self.string(0)?,
            // Too many for the file's limit is left to that, since such a count is rather damage.
            Some(count) if of_type == STRING && count <= self.limits.file_size / size => {
                self.limits.check_entries(count as usize).map_err(|it| it.at(shown(key)))?;
                (0..count).rev().try_for_each(|later| self.string(size * later).map(drop))?;
                &self.file[start..self.at]
            }
            _ => self.take(items.saturating_mul(size), 0)?,
        };
        Ok(Value { of_type, count: count.map(|it| it as usize), bytes })
    }
}

fn shown(key: &[u8]) -> String {
    printable(&String::from_utf8_lossy(&key[..key.len().min(100)]), 80)
}

impl<'a> Metadata<'a> {
    /// `file` is any start of the file.
    pub fn scan(file: &'a [u8], limits: &Limits) -> Result<Self, Flaw> {
        let (mut reader, mut entries) = (Reader { file, at: 0, limits: *limits }, Vec::new());
        let mut key = &b"the header"[..];
        let mut read_all = || {
            for _ in 0..reader.header()? {
                key = b"a key";
                key = reader.string(0)?;
                entries.push((key, reader.value(key)?));
            }
            Ok(())
        };
        match read_all() {
            Ok(()) => Ok(Self { entries, len: reader.at }),
            Err(Flaw::Unfinished(needed)) if needed > limits.file_size => Err(error!(
                Limit + RaiseLimit,
                "with the length or count of {}, the metadata would hold more than {} bytes; unless the file is damaged, raise the limit file_size",
                shown(key),
                limits.file_size
            ))?,
            Err(flaw) => Err(flaw),
        }
    }

    /// The keys that start with `prefix`, without that.
    pub fn keys_after(&self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.entries.iter().filter_map(move |it| str::from_utf8(it.0).ok()?.strip_prefix(prefix))
    }

    fn get(
        &self,
        key: &str,
        types: &[u32],
        is_array: bool,
        what: &str,
    ) -> Result<Option<Value<'a>>> {
        let mut values = self.entries.iter().filter(|it| it.0 == key.as_bytes()).map(|it| it.1);
        match (values.next(), values.next()) {
            (_, Some(_)) => fail!(Vocabulary, "it has {} twice", shown(key.as_bytes())),
            (Some(it), _) if it.count.is_some() != is_array || !types.contains(&it.of_type) => {
                fail!(Vocabulary, "{} has the wrong type; it must be {what}", shown(key.as_bytes()))
            }
            (value, _) => Ok(value),
        }
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>> {
        let value = self.get(key, &[STRING], false, "a string")?;
        let not_text = |_| error!(Vocabulary, "{} is not UTF-8", shown(key.as_bytes()));
        value.map(|it| str::from_utf8(it.bytes).map_err(not_text)).transpose()
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        Ok(self.get(key, &[FLAG], false, "true or false")?.map_or(default, |it| it.bytes != [0]))
    }

    /// A negative number is read as a huge one.
    pub fn integer(&self, key: &str) -> Result<Option<u64>> {
        let value = self.get(key, &[0, 1, 2, 3, 4, 5, 10, 11], false, "an integer")?;
        Ok(value.map(|it| it.bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte))))
    }

    pub fn bytes(&self, key: &str) -> Result<Option<&'a [u8]>> {
        Ok(self.get(key, &[0, 1], true, "an array of bytes")?.map(|it| it.bytes))
    }

    /// Each item is four bytes, the lowest first.
    pub fn floats(&self, key: &str) -> Result<Option<&'a [[u8; 4]]>> {
        Ok(self.get(key, &[FLOAT], true, "an array of float32")?.map(|it| it.bytes.as_chunks().0))
    }

    pub fn integers(&self, key: &str) -> Result<Option<&'a [[u8; 4]]>> {
        Ok(self.get(key, &[4, 5], true, "an array of int32")?.map(|it| it.bytes.as_chunks().0))
    }

    /// An item that is not UTF-8 is `None`.
    pub fn texts(
        &self,
        key: &str,
    ) -> Result<impl ExactSizeIterator<Item = Option<&'a str>> + use<'a>> {
        let Some(Value { count, mut bytes, .. }) =
            self.get(key, &[STRING], true, "an array of strings")?
        else {
            fail!(Vocabulary, "it lacks {key}")
        };
        Ok((0..count.unwrap_or(0)).map(move |_| {
            let len = u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?);
            str::from_utf8(bytes.split_off(..len as usize)?).ok()
        }))
    }
}
