//! A list of merges in GPT-2's or CLIP's style, with or without a JSON map from tokens to ids.

use super::Budget;
use super::file::{File, two_fields};
use super::tokens;
use crate::base::alphabet::{self, END_OF_WORD};
use crate::base::error::{Error, Result, Within, error, fail, quoted};
use crate::base::limits::Limits;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Merge, Merges};
use crate::definition::patterns::CLIP_MARKERS;
use crate::definition::roles;
use crate::definition::rows::{Padding, RowOptions};
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;

/// CLIP's entries that no merge makes: each byte with and without `</w>`, and two markers.
const CLIP_BASE: usize = 514;
/// OpenAI's file for CLIP lists this many merges, but its tokenizer reads only the first ones.
const OPENAI_MERGES: usize = 262_144;
const OPENAI_MERGES_USED: usize = 48_894;
/// Room for the bytes, markers and padding of a vocabulary: the entries that no merge makes.
const MOST_UNMERGED: usize = 4096;
const SAME_MODEL: &str = "are the two files from the same model?";

/// A line's number in its file, and its text.
type Line<'a> = (usize, &'a str);

fn two_tokens<'a>((number, text): Line<'a>, file: &File) -> Result<(&'a str, &'a str)> {
    two_fields(text).ok_or_else(|| {
        let (place, line) = (file.place(number), quoted(text));
        error!(Vocabulary, "{place}: a merge is two tokens with a space between, not {line}")
    })
}

/// `json` maps tokens to ids, and without it the merges imply the ids. `num_merges` keeps only the
/// first merges.
pub fn read(
    file: &File,
    json: Option<&File>,
    num_merges: Option<u32>,
    budget: &mut Budget,
) -> Result<Definition> {
    let mut all = file.lines()?.peekable();
    // The first merge joins two single letters, so it cannot be mistaken for a header.
    let header = all.next_if(|line| line.1.contains("#version")).map_or("", |line| line.1);
    let mut lines = at_most(all, &budget.limits).within(&file.name)?;
    let given = json.map(|json| tokens::read_vocab_file(json, budget)).transpose()?;
    let is_clip = match &given {
        Some(vocab) => vocab.id("a</w>").is_some(),
        None => lines.iter().any(|(_, text)| text.ends_with(END_OF_WORD)),
    };
    let is_openai = header.contains("bpe_simple_vocab_16e6") || lines.len() == OPENAI_MERGES;
    let wanted = match (num_merges, &given) {
        (Some(count), _) => count as usize,
        (None, Some(vocab)) if is_clip => vocab.iter().count().saturating_sub(CLIP_BASE),
        (None, None) if is_clip && is_openai => lines.len().min(OPENAI_MERGES_USED),
        (None, _) => lines.len(),
    };
    lines.truncate(wanted);
    let vocab = given.map_or_else(|| implied_vocab(file, &lines, is_clip, budget), Ok)?;

    let merges = merges_of(&lines, file, json, &vocab)?;
    let wanted = match num_merges {
        // Many tokens that no merge makes mean a smaller model's merges, or a file cut short.
        None if vocab.iter().count() > lines.len() + MOST_UNMERGED && !is_clip => {
            vocab.iter().count() - 256
        }
        _ => wanted,
    };
    if lines.len() < wanted {
        let (name, found) = (&file.name, lines.len());
        match json.filter(|_| num_merges.is_none()) {
            Some(json) => fail!(
                Vocabulary + NumMerges,
                "{name} holds {found} merges, but {} needs about {wanted}; {SAME_MODEL} If so, give num_merges",
                json.name
            ),
            None => fail!(Vocabulary, "{name} holds {found} merges, but num_merges is {wanted}"),
        }
    }
    let mut is_merged = vec![false; vocab.size() as usize];
    merges.iter().for_each(|merge| is_merged[merge.result as usize] = true);
    let bpe = Bpe { merges: Merges::Listed(merges.into()), ..Bpe::default() };
    let definition = if is_clip { clip(vocab, bpe) } else { gpt2(vocab, bpe, &is_merged) };
    let mut definition = definition.within(&json.unwrap_or(file).name)?;
    definition.provenance.format =
        if json.is_some() { "merges with a vocabulary JSON" } else { "merges" };
    Ok(definition)
}

#[inline(never)]
fn at_most<'a>(all: impl Iterator<Item = Line<'a>>, limits: &Limits) -> Result<Vec<Line<'a>>> {
    let mut lines = Vec::new();
    for line in all {
        limits.check_entries(lines.len())?;
        lines.push(line);
    }
    Ok(lines)
}

#[inline(never)]
fn merges_of(
    lines: &[Line],
    file: &File,
    json: Option<&File>,
    vocab: &Vocab,
) -> Result<Vec<Merge>> {
    let (mut merges, mut joined) = (Vec::new(), String::new());
    for &line in lines {
        let (left, right) = two_tokens(line, file)?;
        let merge = tokens::merge_of([left, right], "", None, vocab, &mut joined);
        merges.push(merge.map_err(|token| lacks(&token, json).at(file.place(line.0)))?);
    }
    Ok(merges)
}

/// The error for a merge with a `token` that the vocabulary lacks.
fn lacks(token: &str, json: Option<&File>) -> Error {
    let whole = "is this a whole list of byte-level merges?";
    match json {
        Some(json) => error!(Vocabulary, "{token} is not in {}; {SAME_MODEL}", json.name),
        None => error!(Vocabulary, "{token} is no byte, and no merge makes it; {whole}"),
    }
}

/// The ids that OpenAI gives where there is no JSON: the bytes, each merge's result, the markers.
#[inline(never)]
fn implied_vocab(file: &File, lines: &[Line], is_clip: bool, budget: &mut Budget) -> Result<Vocab> {
    let (mut vocab, mut joined) = (budget.new_vocab(lines.len() + CLIP_BASE), String::new());
    for suffix in &["", END_OF_WORD][..=usize::from(is_clip)] {
        for letter in alphabet::in_id_order() {
            vocab.push(&format!("{letter}{suffix}")).within(&file.name)?;
        }
    }
    for &line in lines {
        let (left, right) = two_tokens(line, file)?;
        joined.clear();
        joined.extend([left, right]);
        vocab.push(&joined).map_err(|error| error.at(file.place(line.0)))?;
    }
    for marker in &CLIP_MARKERS[usize::from(!is_clip)..] {
        vocab.push(marker).within(&file.name)?;
    }
    Ok(vocab)
}

fn clip(vocab: Vocab, bpe: Bpe) -> Result<Definition> {
    let spellings = [CLIP_MARKERS, ["<start_of_text>", "<end_of_text>"]];
    let marker = |name| vocab.id(name).map(|id| AddedToken::special(name, id));
    let Some((start, end)) =
        spellings.iter().find_map(|[start, end]| marker(start).zip(marker(end)))
    else {
        fail!(Vocabulary, "tokens end in </w> as CLIP's do, but CLIP's two markers are missing")
    };
    let template = Template::roberta(start.id, end.id);
    let row_options = RowOptions {
        max_length: Some(77),
        padding: Padding::MaxLength,
        pad_id: Some(0),
        ..RowOptions::default()
    };
    Ok(Definition { template, row_options, ..Definition::clip(vocab, bpe, vec![start, end]) })
}

#[inline(never)]
fn gpt2(vocab: Vocab, bpe: Bpe, is_merged: &[bool]) -> Result<Definition> {
    let letters = alphabet::in_id_order().filter_map(|letter| vocab.id(&letter.to_string()));
    if vocab.id("Ġ").is_none() || letters.count() < 128 {
        fail!(Vocabulary, "most bytes have no token; only byte-level BPE is supported");
    }
    let (added, template) = roles::of_unmerged(&vocab, is_merged);
    Ok(Definition { added, template, ..Definition::gpt2(vocab, bpe) })
}
