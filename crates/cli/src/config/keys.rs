//! The keys, which are the long options of `serve`, and a value that one has been given.

use std::error::Error;
use std::ffi::OsString;

use clap::builder::{BoolishValueParser, TypedValueParser, ValueParser};
use clap::{Arg, ArgAction, Command, CommandFactory};
use miette::{Result, bail};

use crate::Cli;

pub struct Keys(Command);

impl Keys {
    pub fn of_serve() -> Keys {
        let mut cli = Cli::command();
        // This hands the global options down.
        cli.build();
        Keys(cli.find_subcommand("serve").expect("it is a command").clone())
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &Arg)> {
        let options = self.0.get_arguments().filter_map(|it| Some((it.get_long()?, it)));
        options.filter(|(key, _)| !["help", "config"].contains(key))
    }

    pub fn get(&self, wanted: &str) -> Option<&Arg> {
        self.all().find(|(key, _)| *key == wanted).map(|(_, option)| option)
    }

    /// The key that is most like `wrong`, and how many slips of the hand lie between them.
    pub fn nearest(&self, wrong: &str) -> (&str, usize) {
        let wrong = wrong.to_lowercase().replace('_', "-");
        let likeness = |key: &str| {
            strsim::normalized_damerau_levenshtein(key, &wrong) + strsim::sorensen_dice(key, &wrong)
        };
        let is_address = ["port", "host", "bind", "address"].contains(&&*wrong);
        let keys = self.all().map(|(key, _)| key).filter(|key| !is_address || *key == "listen");
        let key = keys.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).expect("there are keys");
        (key, strsim::damerau_levenshtein(key, &wrong))
    }
}

pub fn takes_several(option: &Arg) -> bool {
    matches!(option.get_action(), ArgAction::Append)
}

pub struct Setting<'k> {
    pub option: &'k Arg,
    pub values: Vec<OsString>,
    /// A file and a line, or a variable's name.
    pub origin: String,
}

impl Setting<'_> {
    pub fn key(&self) -> &str {
        self.option.get_long().expect("a key is a long option")
    }

    /// The error does not repeat the value, which may have a password in it.
    pub fn check(&self) -> Result<()> {
        let parser = match self.is_switch() {
            true => ValueParser::new(BoolishValueParser::new()),
            false => self.option.get_value_parser().clone(),
        };
        let alone = Arg::new("value").value_parser(parser).last(true);
        let alone = alone.value_delimiter(self.option.get_value_delimiter());
        let mut command = Command::new("check").no_binary_name(true).arg(alone);
        for value in &self.values {
            if let Err(error) = command.try_get_matches_from_mut([&"--".into(), value]) {
                let Setting { origin, .. } = self;
                bail!("{origin}: `{}` has a wrong value: {}", self.key(), self.reason(&error));
            }
        }
        Ok(())
    }

    /// The same on a command line.
    pub fn flags(&self) -> Vec<OsString> {
        let flag = |value: &OsString| {
            if !self.is_switch() {
                return Some([format!("--{}=", self.key()).as_ref(), &**value].join("".as_ref()));
            }
            let is_on = BoolishValueParser::new().parse_ref(&Command::default(), None, value);
            is_on.ok()?.then(|| format!("--{}", self.key()).into())
        };
        self.values.iter().filter_map(flag).collect()
    }

    fn is_switch(&self) -> bool {
        !self.option.get_action().takes_values()
    }

    fn reason(&self, error: &clap::Error) -> String {
        let choices = self.option.get_possible_values();
        let choices = Vec::from_iter(choices.iter().map(|choice| choice.get_name()));
        match error.source() {
            _ if self.is_switch() => "give true or false".into(),
            _ if !choices.is_empty() => format!("give {}", choices.join(" or ")),
            Some(cause) if cause.to_string().contains("invalid digit") => {
                "give a whole number, with no sign or unit".into()
            }
            Some(cause) => cause.to_string(),
            None => "it is empty, or is not text".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_manual_has_a_row_for_each_key_and_for_nothing_else() {
        let manual = include_str!("../../../../docs/configuration.md");
        let rows = manual.split_once("\n## Keys").unwrap().1.lines();
        let documented = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        let keys = Keys::of_serve();
        assert_eq!(BTreeSet::from_iter(documented), keys.all().map(|(key, _)| key).collect());
    }

    #[test]
    fn the_nearest_key_is_the_one_that_was_meant() {
        let keys = Keys::of_serve();
        for (wrong, meant) in [
            ("lisen", "listen"),
            ("max_rooms", "max-rooms"),
            ("publicUrl", "public-url"),
            ("allowed-origins", "allow-origin"),
            ("trusted-proxies", "trust-proxy"),
            ("data-dir", "data"),
            ("database-url", "database"),
        ] {
            assert_eq!(keys.nearest(wrong).0, meant, "{wrong}");
        }
    }
}
