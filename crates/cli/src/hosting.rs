//! What `dev` and `serve` share: their network options, starting and stopping, and a game's
//! name and address.

use std::fs;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use clap::Args;
use miette::{IntoDiagnostic, Report, Result, WrapErr, miette};
use tickroom_server::{AllowedOrigin, Game, Server, StartError, StoreError};
use unicode_normalization::UnicodeNormalization;

pub const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 7420);

#[derive(Args)]
pub struct Network {
    /// Where to listen: a port, or HOST:PORT. Other machines can reach 0.0.0.0:PORT, and port 0
    /// takes any free one [default: 127.0.0.1:7420]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub listen: Option<SocketAddr>,

    /// Let a page on another site use this server, such as https://example.com, or * for any.
    /// Repeat it for several
    #[arg(long = "allow-origin", value_name = "ORIGIN")]
    pub allowed_origins: Vec<AllowedOrigin>,
}

pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse() {
        return Ok(SocketAddr::new(DEFAULT_ADDRESS.ip(), port));
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give a port such as 7420, or an address such as 0.0.0.0:7420".into())
}

pub fn cannot_start(address: SocketAddr, error: StartError) -> Report {
    let help = match &error {
        StartError::Listen(error) => return cannot_listen(address, error),
        StartError::Peers { .. } => {
            "give --peer-listen an address of this machine's, and --peer-address if others know it by another"
        }
        StartError::Store(StoreError::Unreachable { .. }) => {
            "check --database against the server's address, users, databases and TLS setting"
        }
        StartError::Store(StoreError::Shared(_)) => {
            "give --database; or, to go back to what the folder had before, delete its node.txt"
        }
        StartError::Threads(_) => "ask for fewer with --workers",
        StartError::Store(StoreError::InUse { .. }) => {
            "stop that server, or give this one a folder of its own with --data"
        }
        StartError::Store(StoreError::OtherVersion) => {
            "nothing in it was changed; run the version that made it, or pick another with --data"
        }
        StartError::Store(_) => {
            "see that the data folder can be written and its disk has space, or pick another with \
             --data"
        }
    };
    miette!(help = help, "{error}")
}

/// Saves every room and stops.
pub fn stop(server: Server) -> Result<()> {
    server.stop().map_err(|error| {
        let help = "rooms will come back from their last saves that did reach the disk";
        miette!(help = help, "the last saves could not be stored: {error}")
    })
}

fn cannot_listen(address: SocketAddr, error: &io::Error) -> Report {
    let help = match error.kind() {
        ErrorKind::AddrInUse => {
            "stop the program that has this port, or pick another with --listen"
        }
        ErrorKind::PermissionDenied => "pick a port above 1023 with --listen",
        _ => "give --listen one of this machine's addresses, or 0.0.0.0:PORT for all of them",
    };
    miette!(help = help, "cannot listen on {address}: {error}")
}

/// The real path of a folder that the user named.
pub fn existing_folder(dir: &Path) -> Result<PathBuf> {
    dunce::canonicalize(dir).ok().filter(|path| path.is_dir()).ok_or_else(|| {
        let help = "name the folder that holds game.ts, or start one with `tickroom new`";
        miette!(help = help, "{} is not a folder", dir.display())
    })
}

/// A game is named after its folder. A link keeps its own name, and `.` takes that of its target.
pub fn game_name(dir: &Path) -> Result<String> {
    let real = existing_folder(dir)?;
    let name = dir.file_name().or(real.file_name()).and_then(|name| name.to_str());
    // A Mac may spell an accent in two characters, and the game must be the same from any machine.
    name.map(|name| name.nfc().collect()).ok_or_else(|| {
        let help = "move the game to a folder with a plain name";
        miette!(help = help, "the name of {} cannot be part of an address", dir.display())
    })
}

pub fn is_game(dir: &Path) -> bool {
    let declares = |dir: &Path| dir.join("game.ts").is_file();
    // A page beside games is their front page. Only a folder's own game.ts can say otherwise.
    let mut inside = fs::read_dir(dir).into_iter().flatten().flatten();
    declares(dir) || (dir.join("index.html").is_file() && !inside.any(|it| declares(&it.path())))
}

/// The name and folder of the game that `dir` is, or else of each one directly inside it.
pub fn games_in(dir: &Path) -> Result<Vec<(String, PathBuf)>> {
    existing_folder(dir)?;
    if is_game(dir) {
        return Ok(vec![(game_name(dir)?, dir.to_owned())]);
    }

    let entries = fs::read_dir(dir)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .into_diagnostic()
        .wrap_err(format!("cannot list {}", dir.display()))?;
    let mut folders: Vec<PathBuf> = entries
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .filter(|folder| is_game(folder))
        .collect();
    folders.sort();
    folders.into_iter().map(|folder| Ok((game_name(&folder)?, folder))).collect()
}

pub fn no_games(dir: &Path) -> Report {
    miette!(
        help = "start a game with `tickroom new`",
        "there is no game.ts or index.html in {}, or in any folder directly inside it",
        dir.display()
    )
}

/// Where a browser on this machine finds the game.
pub fn page_address(server: &Server, game: &Game, prefer_localhost: bool) -> String {
    let address = server.address();
    let (scheme, ip) = (server.scheme(), address.ip());
    if ip.is_unspecified() || (prefer_localhost && ip == DEFAULT_ADDRESS.ip()) {
        format!("{scheme}://localhost:{}{}", address.port(), game.path())
    } else {
        format!("{scheme}://{address}{}", game.path())
    }
}
