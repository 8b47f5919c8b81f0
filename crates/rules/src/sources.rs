//! All that a build learnt from its folder, and the archive that carries it.
//!
//! An archive holds answers, not a file tree: the files that were read, and where each link and
//! import led. So it needs no package manifests, holds nothing that the build did not read, and
//! builds the same on any machine. It is never written out as files.
//!
//! ```text
//! "TKRB"  version: u8  hash: [u8; 8]  files  links  imports
//! ```
//!
//! Each table is a count, then its rows in ascending order. Counts and the lengths before names and
//! contents are little-endian `u32`. The hash is XXH64 of the tables. Nothing is compressed, so an
//! archive takes no more memory than its length says.

use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh64::Xxh64;

use crate::error::{BuildError, Result};

/// The most that a game's sources and assets may come to.
pub const MAX_ARCHIVE_BYTES: usize = 256 << 20;

/// The most folders that a path may climb out of the game's.
pub(crate) const MAX_CLIMB: usize = 64;

const MAX_ROWS: usize = 100_000;
const MAX_NAME_BYTES: usize = 4096;

const LARGE_BYTES: usize = 4096;

const MAGIC: &[u8; 4] = b"TKRB";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = MAGIC.len() + 1 + 8;

/// Every name is a way from the game's folder, with forward slashes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sources {
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// From a name that was asked for to the file's real name.
    pub links: BTreeMap<String, String>,
    /// From the importer's folder and a specifier to the file's real name.
    pub imports: BTreeMap<(String, String), String>,
}

impl Sources {
    /// Forgets the ways to files that were found but never read.
    pub fn prune(&mut self) {
        self.links.retain(|_, file| self.files.contains_key(file));
        self.imports.retain(|_, file| self.files.contains_key(file));
    }

    /// Fails if an archive could not hold these.
    pub fn check(&self) -> Result<()> {
        let names = self.files.keys().chain(self.links.keys());
        if let Some(name) = names.into_iter().find(|name| !is_plain(name)) {
            return Err(BuildError::new(format!("a game cannot have a file at {name:?}"))
                .remedy("move the file into the game's folder, under a shorter name"));
        }
        let mut targets = self.links.values().chain(self.imports.values());
        if targets.any(|file| !self.files.contains_key(file)) {
            return Err(damaged());
        }

        // A page has a file for each link, so links count as copies.
        let mut bytes: usize = self.links.values().map(|file| self.files[file].len()).sum();
        self.write(&mut |part| bytes += part.len());
        let rows = self.files.len().max(self.links.len()).max(self.imports.len());
        if HEADER_BYTES + bytes > MAX_ARCHIVE_BYTES || rows > MAX_ROWS {
            return Err(too_large());
        }
        Ok(())
    }

    pub fn hash(&self) -> [u8; 8] {
        let mut hasher = Xxh64::new(0);
        self.write(&mut |part| hasher.update(part));
        hasher.digest().to_be_bytes()
    }

    pub fn encode(&self) -> Vec<u8> {
        self.encode_in_pieces().concat()
    }

    /// The same in pieces, with each large file as one of its own.
    pub fn encode_in_pieces(&self) -> Vec<Arc<[u8]>> {
        let (mut pieces, mut open) = (Vec::new(), [&MAGIC[..], &[VERSION], &self.hash()].concat());
        let mut large = self.files.values().filter(|file| file.len() >= LARGE_BYTES).peekable();
        self.write(&mut |part| match large.next_if(|file| std::ptr::eq(&***file, part)) {
            Some(file) => pieces.extend([std::mem::take(&mut open).into(), Arc::clone(file)]),
            None => open.extend_from_slice(part),
        });
        pieces.push(open.into());
        pieces
    }

    pub fn decode(archive: &[u8]) -> Result<Self> {
        if archive.len() > MAX_ARCHIVE_BYTES {
            return Err(too_large());
        }
        let (hash, tables) = match archive.strip_prefix(MAGIC).and_then(<[u8]>::split_first) {
            Some((&VERSION, rest)) => rest.split_first_chunk::<8>().ok_or_else(damaged)?,
            Some((&version, _)) if version > VERSION => {
                let message = format!("the build's archive has the newer format {version}");
                return Err(BuildError::new(message).remedy("upgrade the server's `tickroom`"));
            }
            _ => return Err(damaged()),
        };
        let sources = Reader(tables).sources().filter(|sources| sources.hash() == *hash);
        let sources = sources.ok_or_else(damaged)?;
        sources.check()?;
        Ok(sources)
    }

    fn write(&self, out: &mut dyn FnMut(&[u8])) {
        let count = |count: usize| (count as u32).to_le_bytes();
        let row = |out: &mut dyn FnMut(&[u8]), cells: &[&[u8]]| {
            for cell in cells {
                out(&count(cell.len()));
                out(cell);
            }
        };
        out(&count(self.files.len()));
        for (name, contents) in &self.files {
            row(out, &[name.as_bytes(), contents]);
        }
        out(&count(self.links.len()));
        for (name, file) in &self.links {
            row(out, &[name.as_bytes(), file.as_bytes()]);
        }
        out(&count(self.imports.len()));
        for ((dir, specifier), file) in &self.imports {
            row(out, &[dir.as_bytes(), specifier.as_bytes(), file.as_bytes()]);
        }
    }
}

/// Whether `name` climbs only at its start, and is the one way to spell its path.
fn is_plain(name: &str) -> bool {
    let below = name.trim_start_matches("../");
    name.len() <= MAX_NAME_BYTES
        && (name.len() - below.len()) / "../".len() <= MAX_CLIMB
        && below.split('/').all(|part| !matches!(part, "" | "." | "..") && !part.contains('\0'))
}

fn damaged() -> BuildError {
    BuildError::new("the build's archive is damaged").remedy("send it again with `tickroom deploy`")
}

fn too_large() -> BuildError {
    let mebibytes = MAX_ARCHIVE_BYTES >> 20;
    BuildError::new(format!("the game has more than {mebibytes} MiB or {MAX_ROWS} files"))
        .remedy("move what the page does not need out of its folder, and host large media apart")
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn sources(mut self) -> Option<Sources> {
        let files = self.table(|row| Some((row.text()?, row.cell()?.into())))?;
        let links = self.table(|row| Some((row.text()?, row.text()?)))?;
        let imports = self.table(|row| Some(((row.text()?, row.text()?), row.text()?)))?;
        self.0.is_empty().then_some(Sources { files, links, imports })
    }

    fn table<K: Ord, V>(&mut self, row: fn(&mut Self) -> Option<(K, V)>) -> Option<BTreeMap<K, V>> {
        let mut table = BTreeMap::new();
        for _ in 0..self.count().filter(|&rows| rows <= MAX_ROWS)? {
            let (key, value) = row(self)?;
            if table.last_key_value().is_some_and(|(last, _)| *last >= key) {
                return None;
            }
            table.insert(key, value);
        }
        Some(table)
    }

    fn count(&mut self) -> Option<usize> {
        let bytes = self.0.split_off(..4)?.try_into().ok()?;
        Some(u32::from_le_bytes(bytes) as usize)
    }

    fn cell(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<String> {
        str::from_utf8(self.cell()?).ok().map(str::to_owned)
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh64::xxh64;

    use super::*;

    fn sample() -> Sources {
        let file = |name: &str, text: &str| (name.to_owned(), text.as_bytes().into());
        Sources {
            files: [file("../lib.ts", "b"), file("game.ts", "a")].into(),
            links: [("alias.ts".to_owned(), "game.ts".to_owned())].into(),
            imports: [((String::new(), "../lib".to_owned()), "../lib.ts".to_owned())].into(),
        }
    }

    fn refusal(sources: &Sources) -> String {
        Sources::decode(&sources.encode()).unwrap_err().to_string()
    }

    #[test]
    fn the_format_is_pinned() {
        let tables: &[u8] = b"\x02\0\0\0\x09\0\0\0../lib.ts\x01\0\0\0b\x07\0\0\0game.ts\x01\0\0\0a\
            \x01\0\0\0\x08\0\0\0alias.ts\x07\0\0\0game.ts\
            \x01\0\0\0\0\0\0\0\x06\0\0\0../lib\x09\0\0\0../lib.ts";
        let archive = [b"TKRB\x01", &xxh64(tables, 0).to_be_bytes()[..], tables].concat();
        assert_eq!(sample().encode(), archive);
        assert_eq!(Sources::decode(&archive).unwrap(), sample());
    }

    #[test]
    fn a_newer_format_is_told_from_damage() {
        let mut archive = sample().encode();
        archive[MAGIC.len()] += 1;
        assert!(Sources::decode(&archive).unwrap_err().to_string().contains("newer format 2"));
    }

    #[test]
    fn only_plain_names_are_taken() {
        let far = "../".repeat(MAX_CLIMB + 1) + "a";
        for name in ["", "/a", "a/", "a//b", "./a", "a/../b", "..", "a\0", &far] {
            let mut sources = sample();
            sources.files.insert(name.to_owned(), Arc::default());
            assert!(refusal(&sources).contains("cannot have a file at"), "{name:?}");
        }
    }

    #[test]
    fn sizes_are_bounded_however_they_come_about() {
        let oversize = Sources::decode(&vec![0; MAX_ARCHIVE_BYTES + 1]).unwrap_err();
        assert!(oversize.to_string().contains("more than 256 MiB"));

        let mut sources = sample();
        sources.files.insert("big".to_owned(), vec![0; 1 << 20].into());
        sources.links.extend((0..256).map(|copy| (format!("copy{copy}"), "big".to_owned())));
        assert!(refusal(&sources).contains("more than 256 MiB"));
    }

    /// Half of the mutants get a true hash, so that the checks behind it are reached too.
    #[test]
    fn a_mutated_archive_is_refused_or_is_exactly_what_it_decodes_to() {
        let (mut taken, mut refused) = (0, 0);
        for seed in 0..50_000_u64 {
            let mut draws = (0_u64..).map(|draw| xxh64(&draw.to_le_bytes(), seed) as usize);
            let mut below = |bound: usize| draws.next().unwrap() % bound;
            let mut archive = sample().encode();
            for _ in 0..=below(3) {
                let at = below(archive.len());
                match below(5) {
                    0 => archive[at] ^= 1 << below(8),
                    1 => archive[at] = [0, 0xff, b'.', b'/'][below(4)],
                    2 => archive.insert(at, below(256) as u8),
                    3 if archive.len() > 1 => drop(archive.remove(at)),
                    _ => archive.truncate(at + 1),
                }
            }
            let resealed = seed % 2 == 0 && archive.len() >= HEADER_BYTES;
            if resealed {
                let hash = xxh64(&archive[HEADER_BYTES..], 0).to_be_bytes();
                archive[HEADER_BYTES - hash.len()..HEADER_BYTES].copy_from_slice(&hash);
            }

            let Ok(sources) = Sources::decode(&archive) else {
                refused += 1;
                continue;
            };
            taken += 1;
            assert_eq!(sources.encode(), archive, "seed {seed}");
            assert!(resealed || sources == sample(), "seed {seed}");
        }
        assert!(taken > 500 && refused > 25_000, "{taken} taken, {refused} refused");
    }
}
