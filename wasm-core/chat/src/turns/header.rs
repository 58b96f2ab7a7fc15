//! Finding a turn's header takes a render or two, so each is found once and then recognised.
//! Digits are left out of that, since templates number their turns and calls.

/// What leads up to a message. Two with the same lead have the same header.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct Lead<'a> {
    pub earlier_role: &'a str,
    /// For a message with no text, how many messages back the last text is.
    pub distance: Option<isize>,
    pub is_plain: bool,
    /// The template's text since the last message's, without its digits.
    pub words: String,
}

/// How much of a lead's text is the header.
pub struct Header {
    /// Without its digits.
    bytes: usize,
    ends_with_digit: bool,
}

impl Header {
    pub fn of(header: &str) -> Self {
        Self {
            bytes: header.bytes().filter(|byte| !byte.is_ascii_digit()).count(),
            ends_with_digit: header.ends_with(|char: char| char.is_ascii_digit()),
        }
    }

    /// Its length at the start of `text`, whose numbers may be longer or shorter.
    pub fn len_in(&self, text: &str) -> usize {
        let mut left = self.bytes;
        let is_inside = |byte: &u8| match (byte.is_ascii_digit(), left) {
            (is_digit, 0) => is_digit && self.ends_with_digit,
            (is_digit, _) => {
                left -= usize::from(!is_digit);
                true
            }
        };
        text.bytes().take_while(is_inside).count()
    }
}
