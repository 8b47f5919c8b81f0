//! Which games are checked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use miette::{Result, ensure};
use tickroom_rules::Build;

use crate::hosting;

/// How many folders down games are looked for, as in `apps/games/coins`.
const DEPTH: usize = 3;

/// The game that `dir` is, or else all that are in it.
pub fn all(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut games = Vec::from_iter(hosting::games_in(dir)?.into_iter().map(|(_, folder)| folder));
    if !hosting::is_game(dir) {
        find_deeper(dir, DEPTH, &mut games);
    }
    ensure!(!games.is_empty(), hosting::no_games(dir));
    games.sort();
    games.dedup();
    Ok(games)
}

/// Further down, a page alone may be anything, so only a game.ts makes a game.
fn find_deeper(dir: &Path, depth: usize, games: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten().filter(|_| depth > 0) {
        let (name, folder) = (entry.file_name(), entry.path());
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
            continue;
        }
        match folder.join("game.ts").is_file() {
            true => games.push(folder),
            false => find_deeper(&folder, depth - 1, games),
        }
    }
}

/// Those with a file, or an import from elsewhere, that differs from the default branch's. If there
/// are none, or git cannot say, all of them.
pub fn changed(dir: &Path) -> Result<Vec<PathBuf>> {
    let games = all(dir)?;
    let Some((branch, files)) = changes(dir).filter(|_| games.len() > 1) else { return Ok(games) };
    let has_changed = |game: &&PathBuf| {
        let real = |path: PathBuf| dunce::canonicalize(path).unwrap_or_default();
        let folder = real(game.to_path_buf());
        files.iter().any(|file| file.starts_with(&folder))
            || Build::uncompiled(game).ok().is_none_or(|build| {
                build.source_names().any(|name| files.contains(&real(folder.join(name))))
            })
    };
    let chosen = Vec::from_iter(games.iter().filter(has_changed).cloned());
    if chosen.is_empty() {
        tracing::info!("no game differs from {branch}, so all {} are checked", games.len());
        return Ok(games);
    }
    tracing::info!(
        "checking the {} of {} games that differ from {branch}",
        chosen.len(),
        games.len()
    );
    Ok(chosen)
}

/// The default branch, and the real paths of all that has changed since this one left it.
fn changes(dir: &Path) -> Option<(String, Vec<PathBuf>)> {
    let git = |dir: &Path, args: &[&str]| {
        let output = Command::new("git").current_dir(dir).args(args).output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout);
        output.status.success().then(|| text.trim_end_matches('\n').to_owned())
    };
    let root = dunce::canonicalize(git(dir, &["rev-parse", "--show-toplevel"])?).ok()?;
    let remote = git(dir, &["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
    let usual = ["main", "master", "origin/main", "origin/master"].map(str::to_owned);
    let (base, branch) = remote.into_iter().chain(usual).find_map(|branch| {
        Some((git(dir, &["merge-base", "--end-of-options", "HEAD", &branch])?, branch))
    })?;
    let edited = git(&root, &["diff", "--name-only", "--no-renames", "-z", &base, "--"])?;
    let added = git(&root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let names = edited.split_terminator('\0').chain(added.split_terminator('\0'));
    let is_source = |name: &&str| !name.split('/').any(|part| part == ".tickroom");
    Some((branch, names.filter(is_source).map(|name| root.join(name)).collect()))
}
