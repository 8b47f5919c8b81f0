//! `é` is one character or two, and a Mac, a zip file and an editor may each pick differently. A build
//! has every path with the one (NFC), and finds the disk's own spelling when it touches a file.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

pub(crate) fn composed_path(path: &Path) -> PathBuf {
    composed_name(path.as_os_str()).into()
}

fn composed_name(name: &OsStr) -> OsString {
    name.to_str().map_or_else(|| name.into(), |name| composed(name).into_owned().into())
}

/// `path` as the disk spells it, as far as it exists.
pub(crate) fn on_disk(path: &Path) -> Cow<'_, Path> {
    let is_right = |path: &Path| path.as_os_str().is_ascii() || path.symlink_metadata().is_ok();
    let Some((parent, name)) = path.parent().zip(path.file_name()).filter(|_| !is_right(path))
    else {
        return path.into();
    };
    let (parent, wanted) = (on_disk(parent), composed_name(name));
    let plain = parent.join(name);
    if name.is_ascii() || is_right(&plain) {
        return plain.into();
    }
    let mut entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let twin = entries.find(|entry| composed_name(&entry.file_name()) == wanted);
    twin.map_or(plain, |entry| entry.path()).into()
}
