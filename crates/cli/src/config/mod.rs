//! `tickroom.toml` and the `TICKROOM_*` variables: two more ways to give `serve` its options.
//!
//! Both are turned into flags, for the keys that the command line does not have, and clap reads the
//! whole. So an option is declared once, and is checked in the same way wherever it comes from.

mod file;
mod keys;
mod variables;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, Parser};
use miette::{Report, Result, miette};
use url::Url;

use self::keys::{Keys, Setting};
use crate::Cli;
use crate::values::parse_public_url;

const FILE_NAME: &str = "tickroom.toml";
const FILE_VARIABLE: &str = "TICKROOM_CONFIG";

/// The command line, with what the file and the environment add to it, and warnings for the log.
pub fn parse() -> Result<(Cli, Vec<String>)> {
    let given: Vec<OsString> = env::args_os().collect();
    // A flag may need an option that only the file has, so this first reading forgives errors.
    let lenient = Cli::command().ignore_errors(true).try_get_matches_from(&given).ok();
    let serving = lenient.as_ref().and_then(|matches| matches.subcommand_matches("serve"));
    let Some((flags, dir)) = serving.and_then(|it| Some((it, it.get_one::<PathBuf>("dir")?)))
    else {
        return Ok((Cli::parse_from(given), Vec::new()));
    };

    let keys = Keys::of_serve();
    let warnings = variables::check_names(&keys)?;
    let file = find(dir, flags.get_one::<PathBuf>("config").map(PathBuf::as_path));
    let mut settings = read(&keys, file.as_deref())?;
    settings.retain(|setting| !is_flagged(flags, setting));
    settings.iter().try_for_each(Setting::check)?;
    match Cli::try_parse_from(with_settings(&given, &settings)) {
        Ok(cli) => Ok((cli, warnings)),
        Err(error) => Err(blame(&error, &given, &settings).unwrap_or_else(|| error.exit())),
    }
}

/// The file that applies to the served folder `dir`, if there is one. `named` is `--config`.
pub fn find(dir: &Path, named: Option<&Path>) -> Option<PathBuf> {
    let from_environment = || env::var_os(FILE_VARIABLE).filter(|path| !path.is_empty());
    // A broken link is an error, and not a reason to run on the defaults.
    let usual = || Some(dir.join(FILE_NAME)).filter(|path| path.symlink_metadata().is_ok());
    named.map(Path::to_owned).or_else(|| from_environment().map(PathBuf::from)).or_else(usual)
}

/// The `data` that `serve dir` would be given by its file or the environment.
pub fn data(dir: &Path, named: Option<&Path>) -> Result<Option<PathBuf>> {
    Ok(value_of("data", find(dir, named).as_deref())?.map(PathBuf::from))
}

/// Where players reach the site that has the game in `dir`, or the games in it. It ends in a slash.
pub fn public_url(dir: &Path) -> Result<Option<Url>> {
    // A game that is a link belongs to the folder that has the link.
    let around = dir.file_name().and(dir.parent()).map_or_else(|| dir.join(".."), Path::to_owned);
    for folder in [dir, &around] {
        if let Some(url) = value_of("public-url", find(folder, None).as_deref())? {
            return parse_public_url(&url.to_string_lossy()).map(Some).map_err(Report::msg);
        }
    }
    Ok(None)
}

fn value_of(key: &str, file: Option<&Path>) -> Result<Option<OsString>> {
    let keys = Keys::of_serve();
    let found = read(&keys, file)?.into_iter().find(|setting| setting.key() == key);
    let Some(mut setting) = found else { return Ok(None) };
    setting.check()?;
    Ok(setting.values.pop())
}

/// One setting for each key that the file or the environment has. The environment's wins.
fn read<'k>(keys: &'k Keys, file: Option<&Path>) -> Result<Vec<Setting<'k>>> {
    let overrides = variables::read(keys);
    let mut settings = file.map(|file| file::read(file, keys)).transpose()?.unwrap_or_default();
    settings.retain(|setting| overrides.iter().all(|other| other.key() != setting.key()));
    settings.extend(overrides);
    Ok(settings)
}

fn is_flagged(flags: &ArgMatches, setting: &Setting) -> bool {
    flags.value_source(setting.option.get_id().as_str()) == Some(ValueSource::CommandLine)
}

/// They go straight after `serve`, where no `--` can have ended the options.
fn with_settings<'s>(
    given: &[OsString],
    settings: impl IntoIterator<Item = &'s Setting<'s>>,
) -> Vec<OsString> {
    let after = given.iter().skip(1).take_while(|word| *word != "serve").count() + 2;
    let mut words = given.to_vec();
    words.splice(after..after, settings.into_iter().flat_map(Setting::flags));
    words
}

/// Finds the setting that needs another option, or rules one out: without it the error differs.
fn blame(error: &clap::Error, given: &[OsString], settings: &[Setting]) -> Option<Report> {
    let about = |error: &clap::Error| {
        let options = [ContextKind::InvalidArg, ContextKind::PriorArg];
        Vec::from_iter(options.iter().filter_map(|kind| Some(error.get(*kind)?.to_string())))
    };
    let keys_in = |error| {
        let flags = about(error).join(" ");
        let keys = flags.split_whitespace().filter_map(|word| word.strip_prefix("--"));
        Vec::from_iter(keys.map(|key| format!("`{key}`")))
    };
    let problem = match error.kind() {
        ErrorKind::MissingRequiredArgument => format!("also needs {}", keys_in(error).join(", ")),
        ErrorKind::ArgumentConflict => {
            format!("makes a conflict: give only one of {}", about(error).join(" and "))
        }
        _ => return None,
    };
    let culprit = settings.iter().find(|suspect| {
        let others = settings.iter().filter(|other| other.key() != suspect.key());
        let without = Cli::try_parse_from(with_settings(given, others)).err();
        without.as_ref().map(about) != Some(about(error))
    })?;
    Some(miette!("{}: `{}` {problem}", culprit.origin, culprit.key()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_game_has_the_public_address_in_its_own_file_or_else_in_its_sites() {
        let site = tempfile::tempdir().unwrap();
        let game = site.path().join("dots");
        fs::create_dir(&game).unwrap();
        let found = || public_url(&game).unwrap().map(String::from);
        assert_eq!(found(), None);

        fs::write(site.path().join(FILE_NAME), "public-url = 'https://a.test/play'").unwrap();
        fs::write(game.join(FILE_NAME), "workers = 1").unwrap();
        assert_eq!(found().unwrap(), "https://a.test/play/");
        fs::write(game.join(FILE_NAME), "public-url = 'https://b.test'").unwrap();
        assert_eq!(found().unwrap(), "https://b.test/");
    }
}
