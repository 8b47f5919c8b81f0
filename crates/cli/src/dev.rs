//! `tickroom dev`: serves one game and rebuilds it whenever a file in its folder changes.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use clap::Args;
use miette::{IntoDiagnostic, Report, Result, WrapErr};
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tickroom_rules::{Build, BuildError};
use tickroom_server::{
    Changed, Config, Game, Release, Server, StartError, StoreError, Switch, SwitchError,
};

use crate::hosting::{self, DEFAULT_ADDRESS, Network};
use crate::hotspots::{self, Hotspots};
use crate::output::say;
use crate::{data, lan, stop, types};

/// An editor's save can be several steps, with the file empty or missing in between.
const SETTLE: Duration = Duration::from_millis(40);

/// A file that never stops changing must not hold back a build.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

const PORTS_TO_TRY: u16 = 100;

#[derive(Args)]
#[command(after_help = "Without --listen, it takes the first free port from 7420 up.")]
pub struct Options {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Discard the stored rooms that cannot migrate to the game as it is now
    #[arg(long)]
    fresh: bool,

    /// Let phones and other machines on your network play, and print a QR code that leads there
    #[arg(long)]
    lan: bool,

    #[command(flatten)]
    network: Network,

    #[command(flatten)]
    owner: crate::admin::Options,

    #[command(flatten)]
    sign_in: crate::sign_in::Options,

    #[command(flatten)]
    model: crate::model::Options,
}

enum Signal {
    Changed,
    /// A page has asked for the build that a room refused.
    Afresh,
    /// Nothing has happened for a while.
    Idle,
    Stop,
}

pub fn run(options: Options) -> Result<()> {
    let dir = hosting::existing_folder(&options.dir)?;
    let name = hosting::game_name(&options.dir)?;
    let sign_in = options.sign_in.verifier(std::slice::from_ref(&dir))?;
    let model = options.model.model(std::slice::from_ref(&dir))?;
    types::refresh(&dir)?;

    let (signals, received) = mpsc::channel();
    // Watching starts before the first build, so that no save falls between the two.
    let _watcher = watch(&dir, signals.clone())
        .into_diagnostic()
        .wrap_err(format!("cannot watch {} for changes", dir.display()))?;
    let stopping = signals.clone();
    stop::on_signal(move || stopping.send(Signal::Stop).unwrap_or_default())?;

    let config = Config { sign_in, model, ..Config::default() };
    let mut server = bind(&dir, (options.network, options.lan), config)?;
    let admin = options.owner.bind(&server)?;
    let game = server.add_game(&name);
    let mut builder = Builder { dir: &dir, game: &game, signals, error: None };
    builder.build(if options.fresh { Switch::Afresh } else { Switch::Deploy });
    server.start();
    // Passkeys and WebCrypto want a name, not an IP address.
    let address = hosting::page_address(&server, &game, true);
    say(&address)?;
    say(format!("players side by side, on a bad network: {address}_tickroom/feel"))?;
    crate::admin::show_console(&server, &admin)?;
    if options.lan {
        lan::announce(server.address(), &game.path())?;
    }
    let admin = admin.start(&server, |_| None);
    tracing::info!(
        "open the first address in two tabs to play; a save shows at once, and Ctrl-C stops"
    );

    let mut hotspots = Hotspots::new();
    loop {
        if let Some(release) = game.release() {
            hotspots.report(release.build());
        }
        match next_signal(&received) {
            Signal::Changed => builder.build(Switch::Deploy),
            Signal::Afresh => builder.build(Switch::Afresh),
            Signal::Idle => {}
            Signal::Stop => break,
        }
    }
    drop(admin);
    hosting::stop(server)
}

/// Takes the first free data folder, and without `--listen` the first free port.
fn bind(
    dir: &Path,
    (Network { listen, allowed_origins }, is_on_lan): (Network, bool),
    config: Config,
) -> Result<Server> {
    let config = Config { dev: true, allowed_origins, ..config };
    let mut address = listen.unwrap_or(DEFAULT_ADDRESS);
    if is_on_lan && address.ip().is_loopback() {
        address.set_ip(Ipv4Addr::UNSPECIFIED.into());
    }
    let last_port = address.port() + if listen.is_some() { 0 } else { PORTS_TO_TRY };
    let mut folders_in_use = 0;
    loop {
        let data = Some(data::dev_folder(dir, folders_in_use));
        match Server::bind(address, Config { data, ..config.clone() }) {
            Err(StartError::Store(StoreError::InUse { .. })) => folders_in_use += 1,
            Err(StartError::Listen(error))
                if error.kind() == ErrorKind::AddrInUse && address.port() < last_port =>
            {
                address = SocketAddr::new(address.ip(), address.port() + 1);
            }
            Err(error @ StartError::Store(_)) => {
                let folder = data::dev_folder(dir, folders_in_use);
                miette::bail!(
                    help = format!("delete {} to start afresh", folder.display()),
                    "{error}"
                );
            }
            result => return result.map_err(|error| hosting::cannot_start(address, error)),
        }
    }
}

struct Builder<'a> {
    dir: &'a Path,
    game: &'a Arc<Game>,
    signals: Sender<Signal>,
    /// The last build's error. Only news is printed, or a log kept in the game's folder would
    /// trigger builds for ever.
    error: Option<String>,
}

impl Builder<'_> {
    fn build(&mut self, switch: Switch) {
        let (started, is_first) = (Instant::now(), self.game.release().is_none());
        let release = match Build::load(self.dir) {
            Ok(build) => Release::new(build),
            Err(error) => return self.report_broken(error),
        };
        match self.game.switch_blocking(release, switch) {
            Ok(switched) => {
                if self.error.take().is_some() || switched.changed != Changed::Nothing {
                    let took_ms = started.elapsed().as_millis();
                    match is_first {
                        true => tracing::info!("built in {took_ms} ms"),
                        false => tracing::info!("built in {took_ms} ms: {switched}"),
                    }
                }
            }
            Err(error) => self.report_refused(&error),
        }
    }

    fn report_broken(&mut self, error: BuildError) {
        let text = error.render_plain();
        if self.is_news(&text) {
            tracing::error!("the game does not build\n{:?}", Report::new(error));
            self.game.show_build_error(text);
        }
    }

    fn report_refused(&mut self, error: &SwitchError) {
        let text = error.to_string();
        if !self.is_news(&text) {
            return;
        }
        tracing::error!("the save is not being served: {text}");
        if !matches!(error, SwitchError::Refused { .. }) {
            return self.game.show_build_error(text);
        }
        tracing::info!(
            "to discard such rooms, press Start afresh in the page, or run with --fresh"
        );
        let signals = self.signals.clone();
        self.game.show_refusal(text, move || signals.send(Signal::Afresh).unwrap_or_default());
    }

    fn is_news(&mut self, error: &str) -> bool {
        self.error.replace(error.to_owned()).as_deref() != Some(error)
    }
}

/// Watches the folder and not its files, since editors save by putting a new file in place.
fn watch(dir: &Path, signals: Sender<Signal>) -> notify::Result<RecommendedWatcher> {
    let root = dir.to_owned();
    let on_event = move |event: notify::Result<Event>| {
        let matters = match event {
            Ok(event) => event.need_rescan() || event.paths.iter().any(|path| is_seen(&root, path)),
            Err(error) => {
                tracing::warn!("a save may go unnoticed: {error}");
                false
            }
        };
        if matters {
            signals.send(Signal::Changed).unwrap_or_default();
        }
    };
    // Reads are left out, or each build would trigger the next.
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    // A link in node_modules can lead to a whole other project.
    let mut watcher = RecommendedWatcher::new(on_event, config.with_follow_symlinks(false))?;
    watcher.watch(dir, RecursiveMode::Recursive)?;
    Ok(watcher)
}

/// Hidden files, such as git's and an editor's swap files, change often and are never built.
fn is_seen(root: &Path, path: &Path) -> bool {
    let below = path.strip_prefix(root).unwrap_or(path);
    !below.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Waits for a signal, and takes a burst of changes as one.
fn next_signal(signals: &Receiver<Signal>) -> Signal {
    let mut signal = match signals.recv_timeout(hotspots::WINDOW) {
        Ok(signal) => signal,
        Err(RecvTimeoutError::Timeout) => Signal::Idle,
        Err(RecvTimeoutError::Disconnected) => Signal::Stop,
    };
    let first_at = Instant::now();
    while matches!(signal, Signal::Changed) && first_at.elapsed() < LONGEST_WAIT {
        let Ok(next) = signals.recv_timeout(SETTLE) else { break };
        signal = next;
    }
    signal
}
