//! Stages on the joined text. Each holds back just the end that later text could still change.

use super::carry::Carries;
use crate::base::error::Result;
use crate::base::limits::Limits;

/// `replace` compares at every place, which is linear only for short patterns.
pub const LONGEST_PATTERN: usize = 16;

pub fn replace(
    text: &mut Vec<u8>,
    pattern: &[u8],
    content: &[u8],
    carries: &mut Carries,
    limits: &Limits,
) -> Result<()> {
    carries.resume(text);
    let (mut out, mut done, mut at) = (Vec::with_capacity(text.len()), 0, 0);
    let mut begun = 0;
    while let Some(skipped) = text[at..].iter().position(|&byte| byte == pattern[0]) {
        at += skipped;
        let same = text[at..].iter().zip(pattern).take_while(|(a, b)| a == b).count();
        if same == pattern.len() {
            limits.check_text(out.len() + content.len())?;
            out.extend(text[done..at].iter().chain(content));
            (done, at) = (at + same, at + same);
        } else if at + same == text.len() {
            begun = same;
            break;
        } else {
            at += 1;
        }
    }
    if done > 0 {
        out.extend(&text[done..]);
        *text = out;
    }
    carries.hold(0, text, begun);
    Ok(())
}
