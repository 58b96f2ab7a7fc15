//! Tokens that are taken out of the text whole, before it is split.

#[derive(Clone, Default)]
pub struct AddedToken {
    pub content: String,
    pub id: u32,
    /// Matches only with `parse_special`, and `skip_special` leaves it out.
    pub special: bool,
    /// Swallows the whitespace before it.
    pub lstrip: bool,
    /// Swallows the whitespace after it.
    pub rstrip: bool,
    /// Matches only where no word character touches it.
    pub single_word: bool,
    /// Is looked for after the normalizers, not before.
    pub normalized: bool,
}

impl AddedToken {
    pub fn special(content: &str, id: u32) -> Self {
        Self { content: content.into(), id, special: true, ..Self::default() }
    }
}

/// What a model uses a special token for, in the order in which transformers adds them.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Bos,
    Eos,
    Unk,
    Sep,
    Pad,
    Cls,
    Mask,
}

impl Role {
    /// With their keys in a configuration.
    pub const ALL: [(Self, &str); 7] = [
        (Self::Bos, "bos_token"),
        (Self::Eos, "eos_token"),
        (Self::Unk, "unk_token"),
        (Self::Sep, "sep_token"),
        (Self::Pad, "pad_token"),
        (Self::Cls, "cls_token"),
        (Self::Mask, "mask_token"),
    ];

    pub fn key(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// By `Role`, the id of the token that has it.
pub type Roles = [Option<u32>; Role::ALL.len()];

/// In which text added tokens are looked for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AddedSearch {
    /// As in `tokenizers`: a `normalized` token is normalized itself, and looked for afterwards.
    #[default]
    ByToken,
    BeforeNormalizers,
    /// Each as it is written.
    AfterNormalizers,
    /// Special tokens as they are written, before and after. The others like `normalized` ones.
    SpecialTwice,
}

/// The special tokens that a text may hold, where it may hold any: all, or those with these ids.
#[derive(Clone, Copy, Default)]
pub struct Allowed<'a>(pub Option<&'a [u32]>);

impl Allowed<'_> {
    /// The ids must be in order.
    #[inline]
    pub fn contains(self, id: u32) -> bool {
        self.0.is_none_or(|ids| ids.binary_search(&id).is_ok())
    }
}
