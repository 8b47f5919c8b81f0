//! Writing to stdout and to files.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use miette::{IntoDiagnostic, Result, WrapErr};

/// Prints a line. Unlike `println!`, it lets `tickroom build | head -1` end quietly.
pub fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.into_diagnostic().wrap_err("cannot write to stdout"),
    }
}

pub fn say_json(value: &impl serde::Serialize) -> Result<()> {
    say(serde_json::to_string(value).into_diagnostic()?)
}

/// With `--json`, a failure is a line on stdout too.
pub fn tell_failure<T>(outcome: Result<T>, as_json: bool) -> Result<T> {
    if let (Err(error), true) = (&outcome, as_json) {
        let causes = Vec::from_iter(error.chain().map(ToString::to_string));
        say_json(&serde_json::json!({ "ok": false, "error": causes.join(": ") }))?;
    }
    outcome
}

/// Writes a file, making the folders that lead to it.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, contents))
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot write {}", path.display()))
}

/// Whether writing a new tree at `dir` would touch nothing that is there.
pub fn is_vacant(dir: &Path) -> Result<bool> {
    match fs::read_dir(dir) {
        Ok(mut entries) => Ok(entries.next().is_none()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
        Err(error) => Err(error)
            .into_diagnostic()
            .wrap_err(format!("cannot use {} as a folder", dir.display())),
    }
}
