//! The tokenizer that a trained vocabulary makes.

use super::TrainOptions;
use super::pairs::Pair;
use crate::base::regex::{Dialect, Pattern};
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Merge, Merges};
use crate::definition::patterns::GPT2;
use crate::definition::roles::Role;
use crate::definition::stages::{Behavior, PreTokenizer};
use crate::definition::vocab::Vocab;
use crate::definition::{Definition, roles};

pub fn definition(options: &TrainOptions, vocab: &Vocab, pairs: &[Pair]) -> Definition {
    let merge = |&[left, right]: &Pair| {
        let result = vocab.id(&[vocab.name(left)?, vocab.name(right)?].concat())?;
        Some(Merge { left, right, result })
    };
    let merges = Merges::Listed(Vec::from_iter(pairs.iter().filter_map(merge)).into());
    let mut definition = Definition::gpt2(vocab.clone(), Bpe { merges, ..Bpe::default() });
    if options.pattern != GPT2 {
        // `Isolated` keeps the text between matches, so every text decodes to itself.
        let pattern = Pattern::Regex(options.pattern.clone(), Dialect::Oniguruma);
        let split = PreTokenizer::Split { pattern, behavior: Behavior::Isolated, invert: false };
        definition.pre_tokenizers = vec![split, PreTokenizer::BYTES];
    }
    let markers = vocab.iter().take(options.markers as usize);
    definition.added = markers.map(|(id, name)| AddedToken::special(name, id)).collect();
    definition.roles = roles::by_letters(&definition.added);
    definition.row_options.pad_id = definition.roles[Role::Pad as usize];
    definition
}
