//! The tokens that Whisper's decoder starts with.

use super::fast::needed;
use super::settings::Settings;
use crate::base::error::{Result, fail, quoted};
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;

pub const START: &str = "<|startoftranscript|>";

/// Each language's name and code.
const LANGUAGES: &str = "\
    english:en chinese:zh german:de spanish:es russian:ru korean:ko french:fr japanese:ja \
    portuguese:pt turkish:tr polish:pl catalan:ca dutch:nl arabic:ar swedish:sv italian:it \
    indonesian:id hindi:hi finnish:fi vietnamese:vi hebrew:he ukrainian:uk greek:el malay:ms \
    czech:cs romanian:ro danish:da hungarian:hu tamil:ta norwegian:no thai:th urdu:ur \
    croatian:hr bulgarian:bg lithuanian:lt latin:la maori:mi malayalam:ml welsh:cy slovak:sk \
    telugu:te persian:fa latvian:lv bengali:bn serbian:sr azerbaijani:az slovenian:sl kannada:kn \
    estonian:et macedonian:mk breton:br basque:eu icelandic:is armenian:hy nepali:ne \
    mongolian:mn bosnian:bs kazakh:kk albanian:sq swahili:sw galician:gl marathi:mr punjabi:pa \
    sinhala:si khmer:km shona:sn yoruba:yo somali:so afrikaans:af occitan:oc georgian:ka \
    belarusian:be tajik:tg sindhi:sd gujarati:gu amharic:am yiddish:yi lao:lo uzbek:uz \
    faroese:fo haitian_creole:ht pashto:ps turkmen:tk nynorsk:nn maltese:mt sanskrit:sa \
    luxembourgish:lb myanmar:my tibetan:bo tagalog:tl malagasy:mg assamese:as tatar:tt \
    hawaiian:haw lingala:ln hausa:ha bashkir:ba javanese:jw sundanese:su cantonese:yue \
    burmese:my valencian:ca flemish:nl haitian:ht letzeburgesch:lb pushto:ps panjabi:pa \
    moldavian:ro moldovan:ro sinhalese:si castilian:es mandarin:zh";

/// Returns the template, and whether a setting asks for it.
pub fn template(settings: &Settings, vocab: &Vocab) -> Result<(Template, bool)> {
    let language = settings.language.get()?.map(|name| name.to_lowercase());
    let task = settings.task.choice(&[("transcribe", "transcribe"), ("translate", "translate")])?;
    let has_timestamps = settings.predict_timestamps.or(false)?;
    let id = |name: &str| needed(&format!("<|{name}|>"), vocab);
    let mut before = vec![needed(START, vocab)?];
    if let Some(language) = &language {
        let mut known = LANGUAGES.split(' ').filter_map(|entry| entry.split_once(':'));
        let name = language.replace(' ', "_");
        let Some((_, code)) = known.find(|known| name == known.0 || name == known.1) else {
            fail!(
                Input + Argument,
                "Whisper has no language {}; give one such as \"de\" or \"german\"",
                quoted(language)
            )
        };
        before.push(id(code)?);
    }
    before.extend(task.map(id).transpose()?);
    before.extend((!has_timestamps).then(|| id("notimestamps")).transpose()?);
    let is_asked_for = language.is_some() || task.is_some() || has_timestamps;
    Ok((Template::around(&before, &[], &[id("endoftext")?]), is_asked_for))
}
