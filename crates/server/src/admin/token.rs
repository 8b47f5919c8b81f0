//! What the data folder tells the owner: their token, and where their listener is.

use std::fmt;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::identity::random_bytes;

/// A build never takes a `.key` file for an asset, even from a data folder inside the game's.
const TOKEN_FILE: &str = "owner.key";
const ADDRESS_FILE: &str = ".admin-address";

const SHORTEST: usize = 32;

/// The secret that lets its holder deploy. It has no `Display`, and its `Debug` hides it.
pub struct OwnerToken(String);

impl OwnerToken {
    pub fn path(data: &Path) -> PathBuf {
        data.join(TOKEN_FILE)
    }

    pub fn parse(text: &str) -> io::Result<OwnerToken> {
        let text = text.trim();
        if text.len() < SHORTEST || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = format!("a token is {SHORTEST} or more ASCII characters, with no spaces");
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        Ok(OwnerToken(text.to_owned()))
    }

    pub fn read(file: &Path) -> io::Result<OwnerToken> {
        OwnerToken::parse(&fs::read_to_string(file)?)
    }

    /// The value of an `Authorization` header.
    pub fn authorization(&self) -> String {
        format!("Bearer {}", self.0)
    }

    pub(super) fn read_or_make(file: &Path) -> io::Result<OwnerToken> {
        match OwnerToken::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            kept => return kept,
        }
        let token: String = random_bytes::<32>().iter().map(|byte| format!("{byte:02x}")).collect();
        // Renamed into place, so that a crash cannot leave half a token.
        let draft = file.with_extension("new.key");
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut written = options.write(true).create(true).truncate(true).open(&draft)?;
        writeln!(written, "{token}")?;
        written.sync_all()?;
        fs::rename(draft, file)?;
        Ok(OwnerToken(token))
    }

    pub(super) fn hash(&self) -> String {
        OwnerToken::hash_of(&self.0)
    }

    pub(super) fn hash_of(token: &str) -> String {
        hex::encode(Sha256::digest(token))
    }

    /// Digests are compared, so that not even the token's length shows in the time taken.
    pub(super) fn is(&self, offered: &str) -> bool {
        Sha256::digest(&self.0)[..].ct_eq(&Sha256::digest(offered)[..]).into()
    }
}

impl fmt::Debug for OwnerToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OwnerToken(..)")
    }
}

/// Records the listener's address. It counts for as long as the returned file stays open, so that
/// nobody sends the token to whatever has the port after a crash.
pub(super) fn announce(data: &Path, address: SocketAddr) -> io::Result<File> {
    let path = data.join(ADDRESS_FILE);
    fs::write(&path, format!("{address}\n"))?;
    let file = File::open(path)?;
    file.lock_shared()?;
    Ok(file)
}

/// The owner's address of the server that is running on this data folder now, if there is one.
pub fn running_on(data: &Path) -> Option<SocketAddr> {
    let path = data.join(ADDRESS_FILE);
    let is_held = matches!(File::open(&path).ok()?.try_lock(), Err(TryLockError::WouldBlock));
    last_address(data).filter(|_| is_held)
}

/// Whether or not that server still runs.
pub(super) fn last_address(data: &Path) -> Option<SocketAddr> {
    fs::read_to_string(data.join(ADDRESS_FILE)).ok()?.trim().parse().ok()
}
