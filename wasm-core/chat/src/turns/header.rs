//! Remembers turns' headers. Finding one takes a render or two, so each is found once and then
//! recognised by what leads up to the message. Digits are ignored, since templates number their
//! turns and calls: `[Round 9]` and `[Round 10]` are the same header.

/// What leads up to a message. Two messages with the same lead have the same header.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct Lead<'a> {
    /// The role of the message before.
    pub earlier_role: &'a str,
    /// For a message with no text, how many messages back the last text is.
    pub distance: Option<isize>,
    /// Whether the message starts with its content, and has no tool calls.
    pub is_plain: bool,
    /// What the template printed since the text of an earlier message, without its digits.
    pub words: String,
}

/// How much of a lead's text is the header.
pub struct Header {
    /// The header's length without its digits.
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

    /// The length of this header where it starts `text`, in which its numbers may have other
    /// lengths.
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

#[cfg(test)]
mod tests {
    use super::Header;

    #[test]
    fn a_header_is_recognised_with_other_numbers() {
        assert_eq!(Header::of("[Round 9]").len_in("[Round 10]42"), "[Round 10]".len());
        assert_eq!(Header::of("Round 9").len_in("Round 10: a"), "Round 10".len());
    }
}
