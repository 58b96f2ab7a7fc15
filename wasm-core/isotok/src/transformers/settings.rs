//! The keys of `tokenizer_config.json` that can change an id, with the caller's options on top.

use std::cell::Cell;
use std::marker::PhantomData;

use serde_json::{Map, Value};

use crate::base::error::Result;
use crate::base::json::{Field, Fields, typed};
use crate::definition::Definition;
use crate::definition::roles::Role;
use crate::definition::rows::{RowOptions, Truncation};

/// One key. Its type is checked when a class reads it, since another class may give the same key
/// another meaning.
pub struct Setting<T> {
    name: &'static str,
    /// None if the key is absent. Null has a meaning of its own for some.
    value: Option<Value>,
    /// It comes from the caller, and has had no effect so far.
    is_unused_option: Cell<bool>,
    of_type: PhantomData<T>,
}

impl<T: Field> Setting<T> {
    fn new(name: &'static str, files: &Map<String, Value>, options: &Map<String, Value>) -> Self {
        let value = options.get(name).or(files.get(name)).cloned();
        Self {
            name,
            value,
            is_unused_option: options.contains_key(name).into(),
            of_type: PhantomData,
        }
    }

    /// The value, without counting as an effect. Null is none.
    pub fn peek(&self) -> Result<Option<T>> {
        self.value.clone().filter(|it| !it.is_null()).map(|it| typed(it, self.name)).transpose()
    }

    pub fn mark_used(&self) {
        self.is_unused_option.set(false);
    }

    pub fn get(&self) -> Result<Option<T>> {
        self.mark_used();
        self.peek()
    }

    pub fn or(&self, default: T) -> Result<T> {
        Ok(self.get()?.unwrap_or(default))
    }

    /// The caller's value, if it has had no effect so far.
    pub fn unused(&self) -> Result<Option<T>> {
        if self.is_unused_option.get() { self.peek() } else { Ok(None) }
    }

    /// Hands an `unused` value to `apply`, which says whether it could use that.
    pub fn try_use(&self, apply: impl FnOnce(T) -> bool) -> Result<()> {
        if self.unused()?.is_some_and(apply) {
            self.mark_used();
        }
        Ok(())
    }

    pub fn is_present(&self) -> bool {
        self.value.is_some()
    }

    pub fn is_null(&self) -> bool {
        self.value == Some(Value::Null)
    }

    /// Forgets the value, unless it is the caller's.
    pub fn ignore_in_files(&mut self) {
        self.value.take_if(|_| !self.is_unused_option.get());
    }
}

impl Setting<String> {
    /// The meaning of a string that must be one of `choices`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>> {
        let given = self.get()?.map(|text| (self.name.into(), text.into()));
        Fields(given.into_iter().collect()).choice(self.name, choices)
    }
}

macro_rules! settings {
    ($($type:ty: $($name:ident)+;)+) => {
        /// Each field has the name of its key.
        pub struct Settings {
            $($(pub $name: Setting<$type>,)+)+
            /// The `pad_token_id` of the model's own `config.json`.
            model_pad_id: Option<u32>,
        }

        impl Settings {
            pub const KEYS: &[&str] = &[$($(stringify!($name)),+),+];

            pub fn new(files: &Map<String, Value>, options: &Map<String, Value>, model: &Fields) -> Self {
                let model_pad_id = whole_number(model.0.get("pad_token_id").cloned());
                Self { $($($name: Setting::new(stringify!($name), files, options),)+)+ model_pad_id }
            }

            /// One of the caller's options that has had no effect.
            pub fn unused_option(&self) -> Option<&'static str> {
                let all = [$($((self.$name.name, self.$name.is_unused_option.get())),+),+];
                all.into_iter().filter(|option| option.1).map(|option| option.0).min()
            }
        }
    };
}

settings! {
    bool: add_bos_token add_eos_token add_prefix_space clean_up_tokenization_spaces do_lower_case
        do_upper_case fix_mistral_regex keep_accents legacy legacy_behaviour predict_timestamps
        remove_space separate_vocabs split_by_punct strip_accents tokenize_chinese_chars
        trim_offsets;
    u32: extra_ids;
    String: lang_codes language language_codes padding_side replace_word_delimiter_char side
        src_lang task tgt_lang truncation_side;
    Vec<Value>: model_input_names;
    Value: backend mask_token_sent max_len model_max_length offset sp_model_kwargs;
}

/// transformers writes 1e30 for no limit, and some models -1 for no pad.
fn whole_number(value: Option<Value>) -> Option<u32> {
    value?.as_u64()?.try_into().ok()
}

impl Settings {
    /// Whether a translation model encodes its target language.
    pub fn is_target(&self) -> Result<bool> {
        Ok(self.side.choice(&[("source", false), ("target", true)])?.unwrap_or(false))
    }

    /// The setting with the language of the side that is encoded, and its name.
    pub fn own_language(&self) -> Result<(&Setting<String>, &'static str)> {
        self.src_lang.mark_used();
        self.tgt_lang.mark_used();
        let setting = if self.is_target()? { &self.tgt_lang } else { &self.src_lang };
        Ok((setting, setting.name))
    }

    pub fn apply_to_rows(&self, definition: &mut Definition) -> Result<()> {
        let rows = &mut definition.row_options;
        let model_pad = self.model_pad_id.filter(|&id| definition.vocab.name(id).is_some());
        rows.pad_id = definition.roles[Role::Pad as usize].or(rows.pad_id).or(model_pad);
        if rows.truncation == Truncation::None {
            let most = whole_number(self.model_max_length.get()?.or(self.max_len.get()?));
            rows.max_length = most.or(rows.max_length);
        }
        let is_left = |side: &Setting<String>| side.choice(&RowOptions::SIDES);
        rows.pads_left = is_left(&self.padding_side)?.unwrap_or(rows.pads_left);
        rows.truncates_left = is_left(&self.truncation_side)?.unwrap_or(rows.truncates_left);
        if let Some(names) = self.model_input_names.get()? {
            rows.has_types = names.iter().any(|name| name == "token_type_ids");
        }
        Ok(())
    }
}
