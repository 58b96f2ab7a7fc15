//! What a model uses its special tokens for, and every guess at that from their names.

use super::Definition;
use super::added::AddedToken;
use super::template::Template;
use super::vocab::Vocab;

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
    /// Each role with its key in `tokenizer_config.json`.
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

/// The names from which a role is guessed if no class is known. An earlier name wins.
const USUAL_NAMES: [(Role, &[&str]); 6] = [
    (Role::Bos, &["<|begin_of_text|>", "<s>", "<bos>", "<|startoftext|>", "<|endoftext|>"]),
    (Role::Eos, &["<|end_of_text|>", "</s>", "<eos>", "<|endoftext|>"]),
    (Role::Unk, &["<unk>", "[UNK]"]),
    (Role::Sep, &["[SEP]"]),
    (Role::Cls, &["[CLS]"]),
    (Role::Mask, &["<mask>", "[MASK]"]),
];
/// The next three lists are used even where a class is known. In each, the lowest id wins.
const PADS: &[&str] = &["<pad>", "[PAD]"];
const DOCUMENT_STARTS: &[&str] = &["<|begin_of_text|>", "<s>", "<bos>"];
const DOCUMENT_ENDS: &[&str] = &["<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>"];

/// Of the special tokens that `of_unmerged` guesses, those that stay if the class names no roles.
pub const SURELY_SPECIAL: [&str; 6] = ["<|endoftext|>", "<s>", "</s>", "<unk>", "<pad>", "<mask>"];

/// For `by_letters`. Whoever trains a vocabulary spells its markers freely, so only letters count.
const USUAL_LETTERS: [(Role, &[&str]); 3] = [
    (Role::Bos, &["beginoftext", "startoftext", "bos", "s", "begin", "start"]),
    (Role::Eos, &["endoftext", "eos", "/s", "end", "eot"]),
    (Role::Pad, &["pad", "padding"]),
];

/// The roles that are given and those that are guessed.
pub struct AllRoles {
    pub ids: Roles,
    /// What starts a document in a corpus, and what ends one.
    pub start_marker: Option<u32>,
    pub end_marker: Option<u32>,
}

impl Definition {
    /// Guesses are made on each call, since a token that is added later may be a better guess.
    pub fn all_roles(&self) -> AllRoles {
        let special = |names: &[&str]| {
            let is_named = |token: &&AddedToken| token.special && names.contains(&&*token.content);
            self.added.iter().chain(self.clip_markers()).find(is_named).map(|token| token.id)
        };
        let (given, mut ids) = (|role: Role| self.roles[role as usize], self.roles);
        ids[Role::Pad as usize] = self.row_options.pad_id.or(special(PADS));
        if self.guesses_roles {
            ids[Role::Unk as usize] = given(Role::Unk).or(self.model.unknown(&self.vocab));
            for (role, names) in USUAL_NAMES {
                let usual = || names.iter().find_map(|&name| special(&[name]));
                ids[role as usize] = ids[role as usize].or_else(usual);
            }
        }
        AllRoles {
            ids,
            start_marker: self.template.opening().or(given(Role::Bos)).or(special(DOCUMENT_STARTS)),
            end_marker: given(Role::Eos).or(self.template.closing()).or(special(DOCUMENT_ENDS)),
        }
    }
}

/// Guesses the roles of a new vocabulary's markers: `[EOS]` and `<|eos|>` both end a text.
pub fn by_letters(markers: &[AddedToken]) -> Roles {
    let has_letters = |marker: &AddedToken, wanted: &str| {
        let letters = marker.content.bytes().filter(|it| it.is_ascii_alphanumeric() || *it == b'/');
        letters.map(|letter| letter.to_ascii_lowercase()).eq(wanted.bytes())
    };
    let mut roles = Roles::default();
    for (role, names) in USUAL_LETTERS {
        let find = |name: &&str| markers.iter().find(|marker| has_letters(marker, name));
        roles[role as usize] = names.iter().find_map(find).map(|marker| marker.id);
    }
    roles
}

pub fn starts_like_roberta(vocab: &Vocab) -> bool {
    ["<s>", "<pad>", "</s>", "<unk>"].map(|name| vocab.id(name)) == [0, 1, 2, 3].map(Some)
}

/// Guesses what a list of merges does not say. The special tokens are those in angle brackets that
/// no merge makes, such as `<|endoftext|>`. The template is RoBERTa's if the first four ids are.
#[inline(never)]
pub fn of_unmerged(vocab: &Vocab, is_merged: &[bool]) -> (Vec<AddedToken>, Template) {
    let is_special = |&(id, name): &(u32, &str)| {
        !is_merged[id as usize] && name.starts_with('<') && name.ends_with('>')
    };
    let token =
        |(id, name)| AddedToken { lstrip: name == "<mask>", ..AddedToken::special(name, id) };
    let template =
        if starts_like_roberta(vocab) { Template::roberta(0, 2) } else { Template::default() };
    (vocab.iter().filter(is_special).map(token).collect(), template)
}
