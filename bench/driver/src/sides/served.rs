//! Tickroom as a user runs it: `tickroom serve`, played by `tickroom load`.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use sqlx::ConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use tempfile::TempDir;
use tickroom_engine::Schema;
use tungstenite::WebSocket;
use tungstenite::protocol::WebSocketConfig;
use ureq::Agent;
use ureq::http::Uri;

use super::{Timing, in_bench};
use crate::options::Options;
use crate::process::{PATIENCE, Process};
use crate::run::Traffic;
use crate::workload::Square;

pub struct Served {
    pub server: Process,
    tickroom: PathBuf,
    pub url: String,
    owner_url: String,
    /// Holds the data folder, and a game that was copied.
    scratch: TempDir,
}

/// A line of `tickroom load --json`.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Measuring,
    Done(Box<Played>),
}

/// `docs/load.md` describes these.
#[derive(Deserialize)]
pub struct Played {
    pub seconds: f64,
    #[serde(flatten)]
    pub traffic: Traffic,
    pub players: u32,
    pub replicas: u32,
    pub rooms: u32,
    pub moved: u32,
    pub entities_moved: u32,
    pub entities_held: f64,
    pub poses: Option<Poses>,
    pub snapshot_share: f64,
    pub tick_lateness_ms: Lateness,
    pub snapshot_lateness_ms: Lateness,
    pub limit: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Poses {
    pub checked: u64,
    pub wrong: u64,
}

#[derive(Deserialize)]
pub struct Lateness {
    pub source: String,
    /// `None` if it is beyond the server's last bucket.
    pub p99: Option<f64>,
    pub on_time: f64,
}

/// A `tickroom load` that is under way. Dropping it cuts its players off, who keep their seats.
pub struct Playing {
    load: Process,
    timing: Timing,
}

impl Served {
    /// Serves a game of `bench/games`; with a `square`, a copy of it that has that size.
    pub fn start(
        options: &Options,
        game: &str,
        square: Option<Square>,
        extra: &[&str],
    ) -> Result<Served> {
        let tickroom = options.tickroom()?.to_owned();
        let scratch = tempfile::tempdir()?;
        let mut folder = in_bench("games").join(game);
        if let Some(Square { side_m, .. }) = square {
            folder = copy_files(&folder, scratch.path().join(game))?;
            fs::write(folder.join("square.ts"), format!("export const SIDE = {side_m};\n"))?;
        }
        let server = Process::start(
            "`tickroom serve`",
            Command::new(&tickroom)
                .arg("serve")
                .arg(folder)
                .arg("--data")
                .arg(scratch.path().join("data"))
                .args(["--listen", "127.0.0.1:0"])
                .args(extra),
        )?;
        let url = server.read_line(PATIENCE)?;
        let line = server.read_line(PATIENCE)?;
        let owner_url =
            line.strip_prefix("admin ").context("the owner's address was not printed")?;
        Ok(Served { server, tickroom, url, owner_url: owner_url.to_owned(), scratch })
    }

    /// The build's hash, and what it declares.
    pub fn manifest(&self) -> Result<([u8; 8], Arc<Schema>)> {
        let answer = direct_agent().get(format!("{}_tickroom/manifest.bin", self.url)).call()?;
        let manifest = answer.into_body().read_to_vec()?;
        let (build, schema) = manifest.split_first_chunk().context("the manifest is empty")?;
        let schema =
            Schema::from_bytes(schema).ok().context("the manifest is of another version")?;
        Ok((*build, Arc::new(schema)))
    }

    /// Runs statements on its database, with `count` as `$1`, and returns the number that `check` selects.
    pub fn fill(&self, statements: &'static str, count: u32, check: &'static str) -> Result<u32> {
        let options = SqliteConnectOptions::new().filename(self.database());
        tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
            let mut connection = options.synchronous(SqliteSynchronous::Off).connect().await?;
            sqlx::query(statements).bind(count).execute(&mut connection).await?;
            Ok(sqlx::query_scalar(check).fetch_one(&mut connection).await?)
        })
    }

    pub fn database(&self) -> PathBuf {
        self.scratch.path().join("data/tickroom.db")
    }

    fn token_file(&self) -> PathBuf {
        self.scratch.path().join("data/owner.key")
    }

    pub fn load(
        &self,
        players: u32,
        replicas: u32,
        timing: Timing,
        extra: &[&str],
    ) -> Result<Playing> {
        let load = Process::start(
            "`tickroom load`",
            Command::new(&self.tickroom)
                .args(["load", &self.url, "--players", &players.to_string()])
                .args(["--replicas", &replicas.to_string()])
                .args(["--warmup", &timing.warmup_seconds.to_string()])
                .args(["--seconds", &timing.seconds.to_string()])
                .args(extra)
                .args(["--json", "--quiet", "--admin", &self.owner_url, "--token-file"])
                .arg(self.token_file()),
        )?;
        Ok(Playing { load, timing })
    }

    /// Waits for the end of a run. Also gives the CPU time that the server used in its window.
    pub fn measure(&self, playing: &Playing) -> Result<(Played, Duration)> {
        playing.await_window()?;
        let cpu_at_start = self.server.cpu_time()?;
        let Event::Done(played) = playing.event_after(playing.timing.seconds)? else {
            bail!("`tickroom load` began measuring twice");
        };
        Ok((*played, self.server.cpu_time()? - cpu_at_start))
    }

    /// The value of one of the game's gauges.
    pub fn gauge(&self, name: &str) -> Result<u32> {
        let token = fs::read_to_string(self.token_file())?;
        let metrics = direct_agent()
            .get(format!("{}metrics", self.owner_url))
            .header("authorization", format!("Bearer {}", token.trim()))
            .call()?
            .body_mut()
            .read_to_string()?;
        let line = metrics.lines().find(|line| line.starts_with(&format!("tickroom_{name}{{")));
        let value = line.and_then(|line| line.rsplit(' ').next()?.parse().ok());
        value.with_context(|| format!("the server's metrics have no `{name}`"))
    }
}

impl Playing {
    /// Returns once the players are seated and warm.
    pub fn await_window(&self) -> Result<()> {
        match self.event_after(self.timing.warmup_seconds)? {
            Event::Measuring => Ok(()),
            Event::Done(_) => bail!("`tickroom load` finished without measuring"),
        }
    }

    fn event_after(&self, seconds: u32) -> Result<Event> {
        self.load.read_json(Duration::from_secs(seconds.into()) + PATIENCE)
    }
}

/// Opens a blocking socket to `_tickroom/NAME` of the game at `url`.
pub fn dial(url: &str, name: &str) -> Result<WebSocket<TcpStream>> {
    let url: Uri = format!("{url}_tickroom/{name}").replacen("http", "ws", 1).parse()?;
    let stream = TcpStream::connect(url.authority().context("the URL has no host")?.as_str())?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    // tungstenite clears its whole read buffer before every read.
    let config = WebSocketConfig::default().read_buffer_size(1024);
    Ok(tungstenite::client::client_with_config(url, stream, Some(config))?.0)
}

pub fn direct_agent() -> Agent {
    Agent::config_builder().proxy(None).timeout_global(Some(PATIENCE)).build().into()
}

fn copy_files(from: &Path, to: PathBuf) -> Result<PathBuf> {
    fs::create_dir(&to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(to)
}
