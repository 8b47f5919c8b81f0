//! Reads `TICKROOM_<KEY>` from the environment, and tells a misspelt variable from somebody else's.

use std::env;

use miette::{Result, ensure};

use super::keys::{Keys, Setting, takes_several};

const PREFIX: &str = "TICKROOM_";

/// Variables that are no keys: the other commands', the npm package's and the test suite's.
const OTHERS: &str =
    "AI_KEY BIN CONFIG FIRST_SEED FUZZ MAKE_GOLDEN MUTANTS PROGRAMS RECORD_BIN TOKEN WASM";

/// A name that is this close to a key's can only have been meant for it.
const MOST_SLIPS: usize = 2;

/// An empty variable counts as unset, since that is how Compose passes on one that is.
pub fn read(keys: &Keys) -> Vec<Setting<'_>> {
    let settings = keys.all().filter_map(|(key, option)| {
        let origin = name_of(key);
        let value = env::var_os(&origin).filter(|value| !value.is_empty())?;
        let values = match value.to_str().filter(|_| takes_several(option)) {
            Some(list) => list.split(',').map(|item| item.trim().into()).collect(),
            None => vec![value],
        };
        Some(Setting { option, values, origin })
    });
    settings.collect()
}

/// Fails on a variable that is nearly a key, and returns a warning for each other unknown one.
pub fn check_names(keys: &Keys) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let Some(rest) = name.strip_prefix(PREFIX) else { continue };
        let is_known = keys.all().any(|(key, _)| name_of(key) == name)
            || OTHERS.split(' ').any(|other| other == rest);
        if is_known || value.is_empty() || is_injected(rest, &value) {
            continue;
        }
        let (key, slips) = keys.nearest(rest);
        let problem = format!("{name} sets nothing; the nearest variable is {}", name_of(key));
        ensure!(
            slips > MOST_SLIPS.min(key.len() / 3),
            help = "correct it, or unset it",
            "{problem}"
        );
        warnings.push(problem);
    }
    Ok(warnings)
}

fn name_of(key: &str) -> String {
    format!("{PREFIX}{}", key.to_uppercase().replace('-', "_"))
}

/// What Kubernetes and Docker's links set for a service whose name starts with `tickroom`.
fn is_injected(name: &str, value: &str) -> bool {
    let words = format!("_{name}_");
    ["_SERVICE_HOST_", "_SERVICE_PORT_", "_TCP_", "_UDP_", "_ENV_"]
        .iter()
        .any(|it| words.contains(it))
        || (words.ends_with("_PORT_") && value.contains("://"))
        || (words.ends_with("_NAME_") && value.starts_with('/'))
}
