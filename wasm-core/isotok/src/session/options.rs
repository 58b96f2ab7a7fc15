//! Checks the types of a call's options, so that no host has to. Their readers judge the values.

use serde_json::Value;

use super::protocol::Kind;
use crate::base::error::{Result, fail};
use crate::base::json::Fields;

impl Kind {
    /// What is wanted, if `value` is not that.
    fn mismatch(self, value: &Value) -> Option<&'static str> {
        let (fits, wanted) = match self {
            Self::Integer => (value.is_i64() || value.is_u64(), "an integer"),
            Self::Flag => (value.is_boolean(), "true or false"),
            Self::Name => (value.is_string(), "a string"),
            Self::Switch => (value.is_boolean() || value.is_string(), "true, false or a string"),
        };
        (!fits).then_some(wanted)
    }
}

/// Keys may come in camelCase, and an error names one as it came. They leave in snake_case.
pub fn check_types(options: &mut Fields, kinds: &[(&str, Kind)]) -> Result<()> {
    for (key, value) in std::mem::take(&mut options.0) {
        let name = snake_case(&key);
        let kind = kinds.iter().find(|option| option.0 == name).map(|option| option.1);
        if let Some(wanted) = kind.and_then(|kind| kind.mismatch(&value)) {
            fail!(Type, "{key} must be {wanted}");
        }
        options.0.insert(name, value);
    }
    Ok(())
}

fn snake_case(key: &str) -> String {
    let mut name = String::with_capacity(key.len() + 2);
    for char in key.chars() {
        name.extend(char.is_ascii_uppercase().then_some('_'));
        name.push(char.to_ascii_lowercase());
    }
    name
}
