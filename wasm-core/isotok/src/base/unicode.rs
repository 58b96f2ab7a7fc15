//! What a character is, by Unicode 16 on every host. One byte per character holds it all.

use crate::base::tables::unicode::{PROPERTIES, PYTHON_KINDS};
use crate::base::tables::{in_runs, spell_out};

static BASIC_PLANE: [u8; 0x10000] = spell_out(&PROPERTIES);

/// The classes that the split patterns tell apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CharClass {
    Other,
    Space,
    Number,
    Upper,
    Lower,
    /// A letter without case: `Lm` and `Lo`.
    Caseless,
    Mark,
}

impl CharClass {
    pub fn is_letter(self) -> bool {
        matches!(self, Self::Upper | Self::Lower | Self::Caseless)
    }

    /// `[^\s\p{L}\p{N}]`
    pub fn is_symbol(self) -> bool {
        matches!(self, Self::Other | Self::Mark)
    }
}

#[derive(Clone, Copy)]
pub struct Properties(pub(super) u8);

#[inline(always)]
pub fn properties(code: impl Into<u32>) -> Properties {
    let code = code.into();
    Properties(BASIC_PLANE.get(code as usize).copied().unwrap_or_else(|| beyond_basic_plane(code)))
}

#[cold]
fn beyond_basic_plane(code: u32) -> u8 {
    in_runs(&PROPERTIES, code)
}

#[inline(always)]
pub fn class(code: impl Into<u32>) -> CharClass {
    match properties(code).class_index() {
        1 => CharClass::Space,
        2 => CharClass::Number,
        3 => CharClass::Upper,
        4 => CharClass::Lower,
        5 => CharClass::Caseless,
        6 => CharClass::Mark,
        _ => CharClass::Other,
    }
}

#[inline]
pub fn is_space(code: impl Into<u32>) -> bool {
    class(code) == CharClass::Space
}

/// `str.isspace`
pub fn is_python_space(code: u32) -> bool {
    is_space(code) || (0x1c..0x20).contains(&code)
}

/// `str.isdigit`
pub fn is_python_digit(char: char) -> bool {
    in_runs(&PYTHON_KINDS, char.into()) == 2
}

/// Unicode's punctuation, and the other ASCII symbols.
pub fn is_python_punctuation(code: u32) -> bool {
    in_runs(&PYTHON_KINDS, code) == 1
}

impl Properties {
    /// The `class_index` of `\p{C}`. `class` calls those `Other`, like punctuation and symbols.
    pub const CONTROL: usize = 7;

    /// `CharClass as usize`, or `CONTROL`.
    #[inline(always)]
    pub fn class_index(self) -> usize {
        usize::from(self.0 & 7)
    }

    pub fn changes_when_lowercased(self) -> bool {
        self.0 & 8 != 0
    }

    pub fn is_cased(self) -> bool {
        self.0 & 16 != 0
    }

    pub fn is_case_ignorable(self) -> bool {
        self.0 & 32 != 0
    }

    pub fn is_decimal(self) -> bool {
        self.0 & 64 != 0
    }

    /// `\w`, as Unicode's regular expressions define it.
    pub fn is_word(self) -> bool {
        self.0 & 128 != 0
    }
}
