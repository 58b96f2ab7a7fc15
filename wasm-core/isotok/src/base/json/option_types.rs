//! Checks the types of a call's options, so that no host has to. Their values are checked later.

use isotok_shared::protocol::OptionType;

use super::Fields;
use crate::base::error::{Result, fail};

/// Also renames JavaScript's `maxLength` to `max_length`. An error names a key as it was given.
pub fn check_types(options: &mut Fields, types: &[(&str, OptionType)]) -> Result<()> {
    let mut renamed = Vec::new();
    for (key, value) in &options.0 {
        let known = types.iter().find(|option| letters(option.0).eq(letters(key)));
        let Some(&(name, wanted)) = known else { continue };
        let (is_flag, is_name) = (value.is_boolean(), value.is_string());
        let (fits, wanted) = match wanted {
            OptionType::Integer => (value.is_i64() || value.is_u64(), "an integer"),
            OptionType::Flag => (is_flag, "true or false"),
            OptionType::Name => (is_name, "a string"),
            OptionType::Switch => (is_flag || is_name, "true, false or a string"),
        };
        if !fits {
            fail!(Type, "{key} must be {wanted}");
        }
        renamed.extend((key != name).then(|| (key.clone(), name)));
    }
    for (key, name) in renamed {
        let value = options.0.remove(&key).unwrap_or_default();
        options.0.insert(name.into(), value);
    }
    Ok(())
}

/// A name without case and underscores, which is the same for `maxLength` and `max_length`.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
}
