//! Makes the caller's options work where a class of transformers accepts and ignores them. GPT-2's
//! fast class, for one, only notes `add_bos_token`. An option that is left unused here is refused.

use super::prefix_space;
use super::settings::Settings;
use crate::base::error::{Result, fail};
use crate::definition::Definition;
use crate::definition::roles::Role;
use crate::definition::stages::Normalizer;
use crate::definition::template::Template;

pub fn apply_unused(settings: &Settings, definition: &mut Definition) -> Result<()> {
    set_markers(settings, definition)?;
    settings.add_prefix_space.try_use(|on| prefix_space::as_asked(on, definition))?;
    settings.legacy.try_use(|on| prefix_space::set_legacy(on, definition))?;
    if let [Normalizer::Bert(bert)] = &mut definition.normalizers[..] {
        settings.tokenize_chinese_chars.try_use(|on| {
            bert.handle_chinese_chars = on;
            true
        })?;
    }
    Ok(())
}

/// Changes only a template such as Llama's. In RoBERTa's, a pair is not two marked texts.
fn set_markers(settings: &Settings, definition: &mut Definition) -> Result<()> {
    let (template, roles) = (&definition.template, definition.all_roles().ids);
    let (mut start, mut end) = (template.opening(), template.closing());
    let (is_like_llamas, before) = (template.is_around_each(), (start, end));
    for (setting, marker, role) in [
        (&settings.add_bos_token, &mut start, Role::Bos),
        (&settings.add_eos_token, &mut end, Role::Eos),
    ] {
        let Some(on) = setting.unused()? else { continue };
        let id = roles[role as usize];
        if on && id.is_none() {
            fail!(Input, "add_{0} needs a {0}, and this tokenizer has none", role.key());
        }
        let wanted = id.filter(|_| on);
        if *marker == wanted || is_like_llamas && marker.is_none_or(|it| Some(it) == id) {
            *marker = wanted;
            setting.mark_used();
        }
    }
    if (start, end) != before {
        definition.template = Template::around_each(start, end);
    }
    Ok(())
}
