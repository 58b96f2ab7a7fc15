//! Catches mistaken options. Any unknown keyword of a call becomes a variable of the template, so
//! `add_generation_promt=True` or `padding=True` would do nothing, in silence. A keyword is
//! refused if the template never reads it and it resembles an option.

use crate::template::{ChatTemplate, LONGEST_NAME};
use isotok_shared::error::{Result, fail, printable};
use isotok_shared::protocol::ROW_OPTIONS;

/// The parameters of `render_chat`, `encode_chat` and their like.
const OWN_OPTIONS: [&str; 9] = [
    "messages",
    "add_generation_prompt",
    "continue_final_message",
    "parse_special",
    "template",
    "tools",
    "documents",
    "max_length",
    "truncation",
];

/// Options that transformers' `apply_chat_template` takes and we do not, each with the advice that
/// the error gives.
const TRANSFORMERS_OPTIONS: [(&str, &str); 13] = [
    ("chat_template", "give it as template"),
    ("conversation", "give it as messages"),
    ("tokenize", "there is one call for a chat's text, and one for its ids"),
    ("return_assistant_tokens_mask", "there is a call that gives the ids with their mask"),
    ("sanitize_control_tokens", "markers in messages stay text, unless they are parsed"),
    ("split_special_tokens", "markers in messages stay text, unless they are parsed"),
    ("add_special_tokens", "the template writes all markers"),
    ("return_tensors", ONE_ROW),
    ("return_dict", ONE_ROW),
    ("return_attention_mask", ONE_ROW),
    ("return_offsets_mapping", ONE_ROW),
    ("return_token_type_ids", ONE_ROW),
    ("tokenizer_kwargs", ONE_ROW),
];

const ONE_ROW: &str = "a chat gives its plain ids, as one row without padding";

pub fn check_name(name: &str, template: &ChatTemplate) -> Result<()> {
    let shown = || printable(name, 60);
    // A template reads these two, but gets the call's own values and never a variable of that name.
    let is_replaced = matches!(name, "messages" | "add_generation_prompt");
    if !is_replaced && template.reads(name) || name == "documents" || name.len() > LONGEST_NAME {
        return Ok(());
    }
    let snake = snake_case(name);
    if let Some(option) = OWN_OPTIONS.iter().find(|option| resembles(&snake, option)) {
        if name == *option || matches!(name, "parseSpecial" | "maxLength") {
            fail!(Type, "this call has no option {}", shown());
        }
        // Answer in the caller's style. `addGenerationPromt` is a typo in JavaScript. The correct
        // `addGenerationPrompt` gets here only from Python, since JavaScript takes it as an option.
        let is_camel = name.contains(char::is_uppercase) && !name.contains('_') && snake != *option;
        let meant = if is_camel { camel_case(option) } else { option.to_string() };
        fail!(Type, "this call has no option {}; did you mean {meant}?", shown());
    }
    let mut others =
        TRANSFORMERS_OPTIONS.into_iter().chain(ROW_OPTIONS.iter().map(|it| (it.0, ONE_ROW)));
    if let Some((_, cure)) = others.find(|other| resembles(&snake, other.0)) {
        fail!(Type, "this call has no option {}; {cure}", shown());
    }
    if template.reads(&snake) {
        fail!(Type, "the chat template calls {} {}", shown(), printable(&snake, 60));
    }
    Ok(())
}

fn snake_case(name: &str) -> String {
    let (mut snake, mut before) = (String::new(), '_');
    for char in name.replace('-', "_").chars() {
        snake.extend((char.is_uppercase() && before.is_lowercase()).then_some('_'));
        snake.extend(char.to_lowercase());
        before = char;
    }
    snake
}

fn camel_case(option: &str) -> String {
    let mut words = option.split('_');
    let first = words.next().unwrap_or_default().to_string();
    words.fold(first, |camel, word| camel + &word[..1].to_ascii_uppercase() + &word[1..])
}

/// Whether `name` is `option`, or a misspelled, shortened or misremembered form of it.
fn resembles(name: &str, option: &str) -> bool {
    let [words, known] = [name, option].map(|it| Vec::from_iter(it.split('_')));
    let most_typos = match option.len() {
        // `type` is a word of its own, and no typo for `dtype`.
        ..6 => usize::from(name.starts_with(&option[..1])),
        6..10 => 1,
        _ => 3.min(option.len() / 5),
    };
    // Words are cut short or left out: `max_len`, or `generation_prompt` without its `add`.
    let mut rest = known.iter();
    let is_shortened = words.len() > 1
        && words.iter().all(|word| word.len() > 2 && rest.any(|it| it.starts_with(word)));
    // One word has another ending: `truncate` for `truncation`.
    let has_stem = known.len() == 1
        && name.len() <= option.len() + 2
        && words.len() == 1
        && option.get(..7).is_some_and(|stem| name.starts_with(stem));
    // One word of several is replaced: `continue_last_message` for `continue_final_message`.
    let has_one_other_word = words.len() > 2
        && words.len() == known.len()
        && words.iter().zip(&known).filter(|(word, known)| word != known).count() == 1;
    is_shortened || has_stem || has_one_other_word || is_within(most_typos, name, option)
}

/// Whether at most `most` edits turn `one` into `other`. An edit adds, drops or changes a letter,
/// or swaps two neighbours.
fn is_within(most: usize, one: &str, other: &str) -> bool {
    fn within(most: usize, one: &[u8], other: &[u8]) -> bool {
        let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
        match (&one[shared..], &other[shared..]) {
            ([], rest) | (rest, []) => rest.len() <= most,
            _ if most == 0 || one.len().abs_diff(other.len()) > most => false,
            ([a, b, one @ ..], [c, d, other @ ..])
                if (a, b) == (d, c) && within(most - 1, one, other) =>
            {
                true
            }
            (one, other) => [(1, 1), (1, 0), (0, 1)]
                .iter()
                .any(|&(skip, skip_other)| within(most - 1, &one[skip..], &other[skip_other..])),
        }
    }
    within(most, one.as_bytes(), other.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, fill_meter};

    fn check(name: &str, source: &str) -> Result<()> {
        fill_meter();
        check_name(name, &ChatTemplate::compile(source).unwrap())
    }

    #[test]
    fn a_typo_is_corrected_in_the_callers_style() {
        assert!(
            error_of(check("add_generation_promt", "")).ends_with("mean add_generation_prompt?")
        );
        assert!(error_of(check("addGenerationPromt", "")).ends_with("mean addGenerationPrompt?"));
    }

    #[test]
    fn a_keyword_passes_if_the_template_reads_it_or_it_resembles_no_option() {
        assert!(check("max_len", "").is_err());
        assert!(check("max_len", "{{ max_len }}").is_ok());
        assert!(check("enable_thinking", "").is_ok());
    }

    #[test]
    fn a_swap_is_one_edit() {
        assert!(is_within(1, "tolos", "tools"));
        assert!(!is_within(1, "tolso", "tools"));
    }
}
