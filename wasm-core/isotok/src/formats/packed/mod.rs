//! isotok's own file, which `pack` writes. docs/packing.md describes it.
//!
//! It holds a finished `Definition`, and the files that chats need. A SentencePiece model is compact
//! as it is, so for that it holds the model's files and options, and no definition.

mod check;
mod field;
mod settings;
mod vocabulary;

use field::{Field, read_bytes, read_str, write_bytes};

use super::Budget;
use crate::base::error::{Error, Result, error, fail};
use crate::definition::Definition;
use crate::definition::model::{Bpe, Merges, Model};

/// As in PNG, the first byte is no text, and the line ends show a transfer that took it for text.
pub const MAGIC: &[u8] = b"\x89isotok\r\n";
const VERSION: u32 = 1;
/// Published models have a few named chat templates, and fewer than twenty other files.
const MOST_FILES: u32 = 256;
/// The stages are small but for a map of characters, which has about 250 KB.
const LARGEST_STAGES: usize = 2 << 20;

fn damaged() -> Error {
    error!(
        Vocabulary,
        "the packed file is damaged or cut short; download it again, or pack it anew"
    )
}

#[derive(Default)]
pub struct Packed<'a> {
    /// Each with its name in a model's folder.
    pub files: Vec<(&'a str, &'a [u8])>,
    /// Those of `load`, as JSON.
    pub options: &'a str,
    /// What `write_definition` gives, or nothing.
    pub definition: &'a [u8],
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

impl<'a> Packed<'a> {
    pub fn write(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        VERSION.write(&mut out);
        (self.files.len() as u32).write(&mut out);
        let files = self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        for bytes in files.chain([self.options.as_bytes(), self.definition]) {
            write_bytes(bytes, &mut out);
        }
        out.extend(checksum(&out));
        out
    }

    /// `bytes` start with `MAGIC`.
    fn read(bytes: &'a [u8]) -> Result<Self> {
        let input = &mut &bytes[MAGIC.len()..];
        match u32::read(input).ok_or_else(damaged)? {
            VERSION => {}
            other => fail!(Vocabulary, "this packed file has format {other}; upgrade isotok"),
        }
        let count = u32::read(input).ok_or_else(damaged)?;
        if count > MOST_FILES {
            fail!(Limit, "a packed file holds more than {MOST_FILES} files");
        }
        let mut read = || {
            let mut files = Vec::new();
            for _ in 0..count {
                files.push((read_str(input)?, read_bytes(input)?));
            }
            Some(Self { files, options: read_str(input)?, definition: read_bytes(input)? })
        };
        read().filter(|_| input.len() == 4).ok_or_else(damaged)
    }

    /// As `read`, for bytes whose checksum nobody has compared yet.
    pub fn read_checked(bytes: &'a [u8]) -> Result<Self> {
        let (packed, (content, sum)) = (Self::read(bytes)?, bytes.split_at(bytes.len() - 4));
        if checksum(content) == sum { Ok(packed) } else { Err(damaged()) }
    }
}

/// The parts of a `Definition` besides its vocabulary and model, in the file's order.
macro_rules! each_setting {
    ($do:ident) => {
        $do!(edition added_search normalizers pre_tokenizers template trims decoders cleans_up);
        $do!(row_options roles guesses_roles);
    };
}

/// The model must not be SentencePiece's, and a BPE's merges must be in a list.
pub fn write_definition(definition: &Definition) -> Result<Vec<u8>> {
    let (mut out, mut stages) = (Vec::new(), Vec::new());
    definition.model.write(&mut out);
    let (merges, prefix) = match &definition.model {
        Model::Bpe(bpe) => (bpe.merges.list().unwrap_or_default(), bpe.prefix.len()),
        _ => Default::default(),
    };
    vocabulary::write(&definition.vocab, merges, prefix, &mut out);
    definition.added.write(&mut out);
    definition.unskipped.write(&mut out);
    definition.stop_ids.clone()?.write(&mut out);
    macro_rules! write {
        ($($field:ident)*) => { $(definition.$field.write(&mut stages);)* };
    }
    each_setting!(write);
    write_bytes(&stages, &mut out);
    Ok(out)
}

pub fn read(file: &[u8], budget: &mut Budget) -> Result<Definition> {
    let input = &mut Packed::read(file)?.definition;
    let mut model = Model::read(input).ok_or_else(damaged)?;
    let prefix = if let Model::Bpe(bpe) = &model { bpe.prefix.len() } else { 0 };
    let (vocab, list) = vocabulary::read(input, prefix, budget)?;
    if let Model::Bpe(Bpe { merges: Merges::Listed(merges) | Merges::Live(merges), .. }) =
        &mut model
    {
        *merges = list.into();
    }
    let mut definition = Definition::new(vocab, model);
    read_settings(input, &mut definition).ok_or_else(damaged)?;
    check::definition(&definition)?;
    definition.provenance.format = "packed";
    Ok(definition)
}

#[inline(never)]
fn read_settings(input: &mut &[u8], definition: &mut Definition) -> Option<()> {
    definition.added = Field::read(input)?;
    definition.unskipped = Field::read(input)?;
    definition.stop_ids = Ok(Field::read(input)?);
    let stages = &mut read_bytes(input).filter(|stages| stages.len() <= LARGEST_STAGES)?;
    macro_rules! read {
        ($($field:ident)*) => { $(definition.$field = Field::read(stages)?;)* };
    }
    each_setting!(read);
    (input.is_empty() && stages.is_empty()).then_some(())
}
