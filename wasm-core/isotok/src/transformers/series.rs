//! The tokens that some families add by the dozen: sentinels and language codes.

use super::families::{Family, Series};
use super::settings::Settings;
use crate::base::error::{Result, fail, quoted};
use crate::definition::Definition;
use crate::definition::added::AddedToken;

const MBART_LANGUAGES: &str = "\
    ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT \
    lv_LV my_MM ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN af_ZA az_AZ bn_IN fa_IR he_IL \
    hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN pl_PL ps_AF pt_XX sv_SE sw_KE ta_IN te_IN \
    th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI";
const M2M_LANGUAGES: [(&str, &str); 2] = [("m2m100", M2M100), ("wmt21", "en ha is ja cs ru zh de")];
const M2M100: &str = "\
    af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu \
    ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr \
    ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk \
    ur uz vi wo xh yi yo zh zu";
const SPEECH_LANGUAGES: [(&str, &str); 1] = [("mustc", "pt fr ru nl ro it es de")];

/// Adds the family's series. Returns the name of the language's token that the template needs.
pub fn add(
    family: &Family,
    settings: &Settings,
    definition: &mut Definition,
) -> Result<Option<String>> {
    let mut add = |name: &str, strips: bool| {
        let token = AddedToken { lstrip: strips, rstrip: strips, ..AddedToken::special(name, 0) };
        definition.push_token(token).map(drop)
    };
    let (languages, [before, after], default) = match family.series {
        Series::Sentinels => {
            return (0..settings.extra_ids.or(100)?)
                .rev()
                .try_for_each(|number| add(&format!("<extra_id_{number}>"), true))
                .map(|()| None);
        }
        Series::Unknowns => {
            return (2..103)
                .try_for_each(|number| add(&format!("<unk_{number}>"), false))
                .map(|()| None);
        }
        Series::Mbart => (MBART_LANGUAGES, ["", ""], "en_XX"),
        Series::M2m => (
            settings.language_codes.choice(&M2M_LANGUAGES)?.unwrap_or(M2M_LANGUAGES[0].1),
            ["__", "__"],
            "en",
        ),
        Series::Speech => match settings.lang_codes.choice(&SPEECH_LANGUAGES)? {
            None if settings.tgt_lang.get()?.is_none() => return Ok(None),
            _ => (SPEECH_LANGUAGES[0].1, ["<lang:", ">"], "pt"),
        },
        Series::None | Series::Unused => return Ok(None),
    };
    let token = |code: &str| format!("{before}{code}{after}");
    match family.series {
        Series::M2m => languages
            .split(' ')
            .try_for_each(|code| definition.vocab_mut().push(&token(code)).map(drop))?,
        _ => languages.split(' ').try_for_each(|code| add(&token(code), false))?,
    }
    let (language, setting) = match family.series {
        Series::Speech => (&settings.tgt_lang, "tgt_lang"),
        _ => settings.own_language()?,
    };
    let has_default = family.series == Series::Speech || !settings.is_target()?;
    match language.get()?.as_deref().or(has_default.then_some(default)) {
        Some(code) if languages.split(' ').any(|known| known == code) => Ok(Some(token(code))),
        Some(code) => {
            fail!(Input, "{setting} is {}, but the languages are {languages}", quoted(code))
        }
        None => fail!(Input, "the target side needs tgt_lang"),
    }
}
