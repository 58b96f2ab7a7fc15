//! GPT-2's printable alphabet: vocabulary files spell each byte as one visible character.

const fn is_visible(byte: u8) -> bool {
    matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..=0xff)
}

/// By byte, its letter. Visible bytes stand for themselves. The others take the code points from
/// U+0100 on, which makes a space "Ġ".
static LETTERS: [char; 256] = {
    let mut letters = ['\0'; 256];
    let (mut byte, mut next) = (0, 0x100);
    while byte < 256 {
        let visible = is_visible(byte as u8);
        letters[byte] = char::from_u32(if visible { byte as u32 } else { next }).unwrap();
        next += !visible as u32;
        byte += 1;
    }
    letters
};

static BYTES: [Option<u8>; 0x144] = {
    let mut bytes = [None; 0x144];
    let mut byte = 0;
    while byte < 256 {
        bytes[LETTERS[byte] as usize] = Some(byte as u8);
        byte += 1;
    }
    bytes
};

/// What CLIP appends to the last token of a word.
pub const END_OF_WORD: &str = "</w>";

pub fn letter(byte: u8) -> char {
    LETTERS[usize::from(byte)]
}

pub fn byte(letter: char) -> Option<u8> {
    *BYTES.get(letter as usize)?
}

/// The letters in the order of their ids in OpenAI's vocabularies.
pub fn in_id_order() -> impl Iterator<Item = char> {
    ('\0'..'\u{144}').filter(|&letter| byte(letter).is_some())
}

/// Whether a vocabulary can spell any byte: each letter is a token, alone and before `suffix`.
pub fn is_whole(suffix: &str, is_token: impl Fn(&str) -> bool) -> bool {
    in_id_order().all(|letter| ["", suffix].iter().all(|end| is_token(&format!("{letter}{end}"))))
}
