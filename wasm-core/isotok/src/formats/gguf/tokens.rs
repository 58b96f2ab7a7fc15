//! A GGUF file's tokens: their names, types and scores, and which of them are markers.

use super::metadata::Metadata;
use super::pre::Spelling;
use crate::base::alphabet;
use crate::base::error::{Result, fail, quoted};
use crate::definition::added::AddedToken;
use crate::definition::vocab::Vocab;
use crate::formats::Budget;

#[derive(Clone, Copy, PartialEq)]
pub enum TokenType {
    Undefined,
    Normal,
    Unknown,
    Control,
    /// Is found in any text.
    UserDefined,
    Unused,
    Byte,
}

/// By their numbers in a file.
const TYPES: [TokenType; 7] = {
    use TokenType::*;
    [Undefined, Normal, Unknown, Control, UserDefined, Unused, Byte]
};

/// llama.cpp takes these for markers that end a reply, whatever type a file gives them.
const STOPS: &str = "<|eot_id|> <|im_end|> <|end|> <|return|> <|call|> <|flush|> <|calls|> \
    <end_of_turn> <|endoftext|> </s> <|eom_id|> <EOT> _<EOT> [EOT] [EOS] <|end_of_text|> \
    <end_of_utterance> <eos> <turn|> <|tool_response> <｜end▁of▁sentence｜>";

/// The markers for filling in code: the key with each one's id, and the names that llama.cpp takes
/// for it in a file without that key. The last three end a reply too.
const CODE_MARKERS: [(&str, &str); 6] = [
    (
        "fim_pre",
        "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>",
    ),
    (
        "fim_suf",
        "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>",
    ),
    (
        "fim_mid",
        "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>",
    ),
    ("fim_pad", "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]"),
    ("fim_rep", "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>"),
    ("fim_sep", "<|file_sep|>"),
];

pub struct Tokens {
    pub vocab: Vocab,
    pub types: Vec<TokenType>,
    pub scores: Vec<f32>,
}

impl Tokens {
    pub fn read(metadata: &Metadata, spelling: Spelling, budget: &mut Budget) -> Result<Self> {
        let names = metadata.texts("tokenizer.ggml.tokens")?;
        let count = names.len();
        let as_many = |key: &str, list: Option<&[[u8; 4]]>, default: [u8; 4]| match list {
            Some(list) if list.len() == count => Ok(list.to_vec()),
            Some(list) => fail!(Vocabulary, "it has {count} tokens, but {} {key}", list.len()),
            None => Ok(vec![default; count]),
        };
        let types =
            as_many("types", metadata.integers("tokenizer.ggml.token_type")?, [1, 0, 0, 0])?;
        let scores = as_many("scores", metadata.floats("tokenizer.ggml.scores")?, [0; 4])?;
        let mut tokens = Self { vocab: budget.new_vocab(count), types: vec![], scores: vec![] };
        for (id, name) in names.enumerate() {
            let (of_type, score) = (i32::from_le_bytes(types[id]), f32::from_le_bytes(scores[id]));
            tokens
                .push(name, of_type, score, spelling)
                .map_err(|it| it.at(format!("token {id}")))?;
        }
        if count == 0 {
            fail!(Vocabulary, "its list of tokens is empty");
        }
        Ok(tokens)
    }

    fn push(
        &mut self,
        name: Option<&str>,
        of_type: i32,
        score: f32,
        spelling: Spelling,
    ) -> Result<()> {
        let (id, empty) = (self.vocab.size(), || format!("[EMPTY_{}]", self.vocab.size()));
        let Some(name) = name else { fail!(Vocabulary, "it is not UTF-8") };
        let Some(&of_type) = TYPES.get(of_type as usize) else {
            fail!(Vocabulary, "it has the unknown type {of_type}")
        };
        if score.is_nan() {
            fail!(Vocabulary, "its score is NaN");
        }
        // llama.cpp reads a name as C does, up to the first NUL.
        let name = match &name[..name.bytes().position(|byte| byte == 0).unwrap_or(name.len())] {
            "" => &empty(),
            name => name,
        };
        match of_type != TokenType::Normal && spelling == Spelling::Bytes && is_only_text(name) {
            true => self.vocab.add(name, id)?,
            false => self.vocab.insert(name, id)?,
        }
        if self.vocab.name_count() <= id {
            fail!(Vocabulary, "{} is listed twice", quoted(name));
        }
        self.types.push(of_type);
        // Adding zero turns -0 into 0, which llama.cpp takes for equal.
        self.scores.push(score + 0.0);
        Ok(())
    }

    /// The id under a key such as `tokenizer.ggml.bos_token_id`, for the `role` "bos".
    pub fn id_of(&self, role: &str, metadata: &Metadata) -> Result<Option<u32>> {
        let key = format!("tokenizer.ggml.{role}_token_id");
        match metadata.integer(&key)? {
            Some(id) if id < self.vocab.size().into() => Ok(Some(id as u32)),
            // Older converters wrote -1 for a role that a model may lack.
            Some(0xffff_ffff) if !["bos", "eos"].contains(&role) => Ok(None),
            Some(id) => {
                fail!(Vocabulary, "{key} is {id}, but there are {} tokens", self.types.len())
            }
            None => Ok(None),
        }
    }

    /// The added tokens, and the ids that end a reply.
    pub fn markers(&self, metadata: &Metadata) -> Result<(Vec<AddedToken>, Vec<u32>)> {
        let ids = |names: &'static str| names.split(' ').filter_map(|name| self.vocab.id(name));
        let (mut types, mut stops) = (self.types.clone(), Vec::from_iter(ids(STOPS)));
        let has = |name| self.vocab.id(name).is_some();
        // To Gemma 4, this is HTML.
        if let Some(tag) = self.vocab.id("</s>").filter(|_| has("<|tool_response>")) {
            types[tag as usize] = TokenType::Normal;
            stops.retain(|&id| id != tag);
        }
        stops.iter().for_each(|&id| types[id as usize] = TokenType::Control);
        // In gpt-oss, this ends one message of a reply.
        if (has("<|call|>") || has("<|calls|>")) && (has("<|return|>") || has("<|flush|>")) {
            stops.retain(|&id| self.vocab.name(id) != Some("<|end|>"));
        }
        for (place, (role, names)) in CODE_MARKERS.into_iter().enumerate() {
            let given = self.id_of(role, metadata)?;
            let named = Vec::from_iter(ids(names).filter(|_| given.is_none()));
            named.iter().for_each(|&id| types[id as usize] = TokenType::Control);
            stops.extend(given.into_iter().chain(named).filter(|_| place >= 3));
        }
        for role in ["eos", "eot", "eom"] {
            stops.extend(self.id_of(role, metadata)?);
        }
        let added = self.vocab.iter().filter_map(|(id, name)| match types[id as usize] {
            TokenType::Control | TokenType::Unknown => Some(AddedToken::special(name, id)),
            TokenType::UserDefined => {
                Some(AddedToken { special: false, ..AddedToken::special(name, id) })
            }
            _ => None,
        });
        let mut added = Vec::from_iter(added);
        set_stripping(&mut added, metadata)?;
        Ok((added, stops))
    }
}

/// Whether the name of an added token can only mean its own text. As letters of GPT-2's alphabet,
/// DeepSeek's "ö" would be a byte that no UTF-8 has.
fn is_only_text(name: &str) -> bool {
    match name.chars().map(alphabet::byte).collect::<Option<Vec<_>>>().as_deref() {
        Some([byte]) => matches!(byte, 0xc0 | 0xc1 | 0xf5..),
        Some(bytes) => str::from_utf8(bytes).is_err(),
        None => false,
    }
}

/// GGUF has no flags for the tokens that swallow whitespace, so llama.cpp goes by the model's name.
fn set_stripping(added: &mut [AddedToken], metadata: &Metadata) -> Result<()> {
    let has = |key, parts: &[&str]| -> Result<bool> {
        let text = metadata.text(key)?.unwrap_or_default().to_ascii_lowercase();
        Ok(parts.iter().any(|part| text.contains(part)))
    };
    let is_jina = has("tokenizer.ggml.pre", &["jina-v2-de", "jina-v2-es", "jina-v2-code"])?
        || has("general.architecture", &["nomic-bert-moe", "jina-bert-v3"])?;
    let is_phi = !is_jina && has("general.name", &["phi-3", "phi3"])?;
    let is_modern_bert = !is_jina && !is_phi && has("general.name", &["modern-bert"])?;
    for AddedToken { content, lstrip, rstrip, .. } in added {
        *lstrip = is_jina && content == "<mask>" || is_modern_bert && content == "[MASK]";
        *rstrip = is_phi && !["<unk>", "<s>", "<|endoftext|>"].contains(&content.as_str());
    }
    Ok(())
}
