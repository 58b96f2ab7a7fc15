//! How a packed file spells a value. Each type has one description, which both writes and reads.

use std::sync::Arc;

/// No list is longer, since ids have 21 bits.
const MOST_ITEMS: u32 = 1 << 21;

pub trait Field: Sized {
    fn write(&self, out: &mut Vec<u8>);
    /// Takes a value off `input`. `None` means that the file is damaged.
    fn read(input: &mut &[u8]) -> Option<Self>;
}

/// A struct is its fields in this order.
macro_rules! fields {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Field for $name {
            #[inline(never)]
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            #[inline(never)]
            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Field::read(input)?),* })
            }
        }
    )*};
}

/// An enum is a byte for the variant, and then that variant's fields.
macro_rules! variants {
    ($($name:ident {
        $($tag:literal => $variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?,)*
        $(never $other:pat,)?
    })*) => {$(
        impl Field for $name {
            #[inline(never)]
            fn write(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        u8::write(&$tag, out);
                        $($($item.write(out);)*)?
                        $($($field.write(out);)*)?
                    })*
                    $($other => unreachable!("such a tokenizer is packed as its files"),)?
                }
            }

            #[inline(never)]
            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(match u8::read(input)? {
                    $($tag => {
                        $($(let $item = Field::read(input)?;)*)?
                        $($(let $field = Field::read(input)?;)*)?
                        Self::$variant $(($($item),*))? $({ $($field),* })?
                    })*
                    _ => return None,
                })
            }
        }
    )*};
}
pub(super) use {fields, variants};

impl Field for u8 {
    #[inline(never)]
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline(never)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        input.split_off_first().copied()
    }
}

impl Field for bool {
    fn write(&self, out: &mut Vec<u8>) {
        u8::from(*self).write(out);
    }

    #[inline(never)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        u8::read(input).filter(|&byte| byte < 2).map(|byte| byte == 1)
    }
}

/// Seven bits in each byte, the lowest first. The top bit says that another byte follows.
impl Field for u32 {
    #[inline(never)]
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline(never)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        let len = 1 + input.iter().take(5).position(|&byte| byte < 0x80)?;
        let digits = input.split_off(..len)?.iter().rev();
        digits.fold(0, |number, &byte| number << 7 | u64::from(byte & 0x7f)).try_into().ok()
    }
}

impl Field for char {
    fn write(&self, out: &mut Vec<u8>) {
        u32::from(*self).write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        char::from_u32(u32::read(input)?)
    }
}

impl Field for f32 {
    fn write(&self, out: &mut Vec<u8>) {
        self.to_bits().write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        u32::read(input).map(f32::from_bits).filter(|number| !number.is_nan())
    }
}

#[inline(never)]
pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u32).write(out);
    out.extend(bytes);
}

#[inline(never)]
pub fn read_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u32::read(input)?;
    input.split_off(..len as usize)
}

#[inline(never)]
pub fn read_str<'a>(input: &mut &'a [u8]) -> Option<&'a str> {
    simdutf8::basic::from_utf8(read_bytes(input)?).ok()
}

impl Field for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(self.as_bytes(), out);
    }

    #[inline(never)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        read_str(input).map(String::from)
    }
}

impl<T: Field> Field for Option<T> {
    #[inline(never)]
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    #[inline(never)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        if bool::read(input)? { T::read(input).map(Some) } else { Some(None) }
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

fn read_count(input: &mut &[u8]) -> Option<usize> {
    u32::read(input).filter(|&count| count <= MOST_ITEMS).map(|count| count as usize)
}

impl<T: Field> Field for Vec<T> {
    #[inline(never)]
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    #[inline(never)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        let mut items = Vec::new();
        for _ in 0..read_count(input)? {
            items.push(T::read(input)?);
        }
        Some(items)
    }
}

/// A long list of numbers of `N` bytes: the lowest byte of each, then the next byte of each, and so
/// on. Bytes of one weight are alike, so gzip takes an eighth more off than with whole numbers.
pub struct Column<'a, const N: usize>([&'a [u8]; N]);

impl<'a, const N: usize> Column<'a, N> {
    #[inline(never)]
    pub fn write(numbers: &[u64], out: &mut Vec<u8>) {
        (numbers.len() as u32).write(out);
        for byte in 0..N {
            numbers.iter().for_each(|number| ((number >> (8 * byte)) as u8).write(out));
        }
    }

    #[inline(never)]
    pub fn read(input: &mut &'a [u8]) -> Option<Self> {
        let len = read_count(input)?;
        let bytes = input.split_off(..N * len)?;
        Some(Self(std::array::from_fn(|byte| &bytes[byte * len..][..len])))
    }

    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> u64 {
        self.0.iter().rev().fold(0, |number, bytes| number << 8 | u64::from(bytes[at]))
    }
}

/// Unigram's scores.
impl Field for Arc<[f64]> {
    fn write(&self, out: &mut Vec<u8>) {
        Column::<8>::write(bytemuck::cast_slice(self), out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let column = Column::<8>::read(input)?;
        let scores = Self::from_iter((0..column.len()).map(|at| f64::from_bits(column.get(at))));
        scores.iter().all(|&score| score < f64::INFINITY).then_some(scores)
    }
}
