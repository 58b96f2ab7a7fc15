//! The models `gpt2` and `gemma4`: BPE with a list of merges.

use std::collections::BTreeSet;

use super::metadata::Metadata;
use super::pre::{DIGIT, Pre, Spelling};
use crate::base::alphabet;
use crate::base::error::{Result, fail};
use crate::base::limits::Work;
use crate::definition::Definition;
use crate::definition::model::{Bpe, Merge, Merges, Model};
use crate::definition::patterns::GPT2;
use crate::definition::stages::{Decoder, Normalizer, PreTokenizer};
use crate::definition::vocab::Vocab;
use crate::formats::tokens;

pub fn define(metadata: &Metadata, vocab: Vocab, pre: Pre, work: &mut Work) -> Result<Definition> {
    let (merges, mut patterns) = (read_merges(metadata, &vocab)?, pre.patterns());
    let is_split_idle = match pre.spelling {
        Spelling::Bytes => false,
        Spelling::Characters { whole_newlines } => {
            if whole_newlines {
                check_newline_runs(&merges, &vocab, work)?;
            }
            !merges.iter().any(|merge| vocab.name(merge.result).is_some_and(mixes_newlines))
        }
    };
    let merges = Merges::Listed(merges.into());
    let mut bpe = Bpe { merges, ignore_merges: pre.ignore_merges, ..Bpe::default() };
    let stage = |pattern: &String| match pattern.as_str() {
        DIGIT => PreTokenizer::Digits { individual: true },
        regex => PreTokenizer::isolating(regex),
    };
    if pre.spelling == Spelling::Bytes {
        bpe.keeps_gaps = !alphabet::is_whole("", |name| vocab.model_id(name).is_some());
        let use_regex = patterns.pop_if(|last| last == GPT2).is_some();
        let last = PreTokenizer::ByteLevel { add_prefix_space: false, use_regex };
        let pre_tokenizers = patterns.iter().map(stage).chain([last]).collect();
        return Ok(Definition { pre_tokenizers, ..Definition::gpt2(vocab, bpe) });
    }
    (bpe.byte_fallback, bpe.keeps_gaps) = (true, vocab.byte_tokens().contains(&None));
    Ok(Definition {
        normalizers: vec![Normalizer::replace(" ", "▁")],
        pre_tokenizers: patterns.iter().filter(|_| !is_split_idle).map(stage).collect(),
        decoders: vec![Decoder::replace("▁", " "), Decoder::ByteFallback, Decoder::Fuse],
        ..Definition::new(vocab, Model::Bpe(bpe))
    })
}

/// Of a merge that is listed twice, the first counts.
fn read_merges(metadata: &Metadata, vocab: &Vocab) -> Result<Vec<Merge>> {
    let (mut merges, mut joined) = (Vec::<Merge>::new(), String::new());
    // For each token, a bit for each length of a left side that makes it. The set has longer ones.
    let (mut short_lefts, mut long_lefts) = (vec![0u64; vocab.size() as usize], BTreeSet::new());
    for (number, line) in metadata.texts("tokenizer.ggml.merges")?.enumerate() {
        // The first token may be a space.
        let space = line.and_then(|line| line.bytes().skip(1).position(|byte| byte == b' '));
        let Some((line, space)) = line.zip(space.map(|at| at + 1)) else {
            fail!(Vocabulary, "merge {number} is not two tokens in UTF-8, with a space between")
        };
        let sides = [&line[..space], &line[space + 1..]];
        let merge = match tokens::merge_of(sides, "", merges.last(), vocab, &mut joined) {
            Ok(merge) => merge,
            Err(token) => fail!(Vocabulary, "merge {number} needs {token}, which is no token"),
        };
        let (lefts, bit) =
            (&mut short_lefts[merge.result as usize], 1u64.unbounded_shl(space as u32));
        if *lefts & bit == 0 && (bit != 0 || long_lefts.insert((merge.result, space))) {
            merges.push(merge);
        }
        *lefts |= bit;
    }
    Ok(merges)
}

fn mixes_newlines(name: &str) -> bool {
    let newlines = name.bytes().filter(|&byte| byte == b'\n').count();
    newlines != 0 && newlines != name.len()
}

/// `Spelling::whole_newlines` needs no stage if the merges make each such token anyway.
fn check_newline_runs(merges: &[Merge], vocab: &Vocab, work: &mut Work) -> Result<()> {
    let run = |id| vocab.name(id).filter(|it| it.bytes().all(|byte| byte == b'\n')).map(str::len);
    let of_runs = merges.iter().filter(|merge| run(merge.result).is_some());
    let pairs = Vec::from_iter(of_runs.map(|merge| [run(merge.left), run(merge.right)]));
    for len in (0..vocab.size()).filter_map(run) {
        let mut runs = vec![Some(1); len];
        while runs.len() > 1 {
            work.spend(pairs.len() * runs.len())?;
            let Some(at) =
                pairs.iter().find_map(|pair| runs.windows(2).position(|two| two == pair))
            else {
                fail!(
                    Vocabulary,
                    "no merges make the token of {len} newlines, which is not supported"
                )
            };
            runs[at] = runs.remove(at + 1).zip(runs[at]).map(|(right, left)| left + right);
        }
    }
    Ok(())
}
