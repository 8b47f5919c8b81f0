//! Reads `tickroom.toml`. No error quotes a line of it, since one may have a password.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::Path;

use clap::{Arg, ValueHint};
use miette::{IntoDiagnostic, Result, WrapErr, bail, miette};
use toml::de::{DeTable, DeValue};

use super::keys::{Keys, Setting, takes_several};

pub fn read<'k>(path: &Path, keys: &'k Keys) -> Result<Vec<Setting<'k>>> {
    let text = fs::read_to_string(path)
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot read the config file {}", path.display()))?;
    let place = |span: Range<usize>| {
        let line = text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1;
        format!("{}:{line}", path.display())
    };
    let table = DeTable::parse(&text).map_err(|error| {
        miette!(
            help = r#"each line is like listen = "0.0.0.0:7420"; a path with backslashes takes 'single quotes'"#,
            "{}: this is not valid TOML: {}",
            place(error.span().unwrap_or_default()),
            error.message()
        )
    })?;
    let mut entries = Vec::from_iter(table.get_ref());
    entries.sort_by_key(|(key, _)| key.span().start);

    let folder = path.parent().unwrap_or(path);
    let setting = |key: &str, value: &DeValue, origin: String| {
        if let Some(section) = value.as_table() {
            let inner = section.keys().next().map_or("", |inner| inner.get_ref());
            let (joined, alone) = (keys.nearest(&format!("{key}-{inner}")), keys.nearest(inner));
            let (nearest, _) = if joined.1 <= alone.1 { joined } else { alone };
            bail!(
                help = format!("write each key at the top level, such as `{nearest}`"),
                "{origin}: `{key}` is a section, and this file has none"
            );
        }
        let Some(option) = keys.get(key) else {
            bail!(
                help =
                    "the keys are the options in `tickroom serve --help`, without the two hyphens",
                "{origin}: there is no key `{key}`; the nearest is `{}`",
                keys.nearest(key).0
            );
        };
        let values = match value.as_array().filter(|_| takes_several(option)) {
            Some(items) => items.iter().map(|item| as_word(item.get_ref())).collect(),
            None => as_word(value).map(|word| vec![word]),
        };
        let Some(values) = values else {
            let wanted =
                if takes_several(option) { "a list of texts" } else { "one text or number" };
            bail!("{origin}: `{key}` has a wrong value: give {wanted}");
        };
        let values = values.into_iter().map(|value| anchored(value, option, folder)).collect();
        Ok(Setting { option, values, origin })
    };
    let (mut settings, mut errors) = (Vec::new(), Vec::new());
    for (key, value) in entries {
        match setting(key.get_ref(), value.get_ref(), place(key.span())) {
            Ok(setting) => settings.push(setting),
            Err(error) => errors.push(error),
        }
    }
    let joined = errors.into_iter().reduce(|first, next| miette!("{first}\n{next}"));
    joined.map_or(Ok(settings), Err)
}

/// The value as it would be typed after its flag.
fn as_word(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => {
            i128::from_str_radix(number.as_str(), number.radix()).ok().map(|it| it.to_string())
        }
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        DeValue::Boolean(is_on) => Some(is_on.to_string()),
        DeValue::Datetime(_) | DeValue::Array(_) | DeValue::Table(_) => None,
    }
}

/// A relative path starts from the file's folder.
fn anchored(value: String, option: &Arg, folder: &Path) -> OsString {
    let is_path = option.get_value_hint() == ValueHint::AnyPath;
    if is_path && !value.is_empty() && !value.contains("://") {
        folder.join(value).into()
    } else {
        value.into()
    }
}
