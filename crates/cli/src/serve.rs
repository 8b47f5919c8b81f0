//! `tickroom serve`: serves games, and takes deploys, until it is told to stop.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use clap::Args;
use miette::{IntoDiagnostic, Report, Result, ensure};
use tickroom_server::admin::{Admin, Listening};
use tickroom_server::{AdoptError, Config, Server};
use url::Url;

use crate::hosting::{self, DEFAULT_ADDRESS, Network};
use crate::output::say;
use crate::values::{Discreet, parse_public_url};
use crate::{config, data, game_hosts, resident, stop};

#[derive(Args)]
#[command(after_help = "Each option is also a key of tickroom.toml, as in max-rooms = 500, and a \
    variable, as in TICKROOM_MAX_ROOMS=500. A flag overrides a variable, which overrides the file.")]
pub struct Options {
    /// A game's folder, or a folder of them
    dir: PathBuf,

    /// A file that sets any of these options [default: TICKROOM_CONFIG, or tickroom.toml in DIR]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The address at which players reach the site, with any sub-path: https://example.com/play/
    #[arg(long, value_name = "URL", value_parser = Discreet(parse_public_url))]
    public_url: Option<Url>,

    #[command(flatten)]
    network: Network,

    #[command(flatten)]
    tls: crate::tls::Options,

    #[command(flatten)]
    hosts: game_hosts::Options,

    #[command(flatten)]
    owner: crate::admin::Options,

    /// Threads that run rooms [default: one a core]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,

    /// Refuse new rooms while every worker is busy for more than this share of its time
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(1..=100))]
    #[arg(default_value_t = (Config::default().max_load * 100.0) as u8)]
    max_load: u8,

    /// A room with more connections than this has them served by other workers
    #[arg(long, value_name = "N", default_value_t = Config::default().gate_above)]
    gate_above: usize,

    // Last, because their headings in the help run on to any option after them.
    #[command(flatten)]
    storage: crate::data::Options,

    #[command(flatten)]
    cluster: crate::cluster::Options,

    #[command(flatten)]
    sign_in: crate::sign_in::Options,

    #[command(flatten)]
    model: crate::model::Options,

    #[command(flatten)]
    ice: crate::rendezvous::Ice,

    #[command(flatten)]
    limits: crate::limits::Options,

    #[command(flatten)]
    submissions: crate::limits::Submissions,
}

pub fn run(options: Options) -> Result<()> {
    let games = hosting::games_in(&options.dir)?;
    let folders: Vec<PathBuf> = games.iter().map(|(_, folder)| folder.clone()).collect();

    if let Some(file) = config::find(&options.dir, options.config.as_deref()) {
        data::ensure_withheld("the config file", &file, &folders)?;
        tracing::info!("read {}", file.display());
    }

    let (stopping, stopped) = mpsc::channel();
    let signalled = stopping.clone();
    stop::on_signal(move || signalled.send(Stop::Asked).unwrap_or_default())?;

    let mut config =
        Config { allowed_origins: options.network.allowed_origins.clone(), ..Config::default() };
    config.public_url = options.public_url.clone();
    config.certificate = options.tls.certificate(&folders)?;
    ensure!(
        config.certificate.is_none()
            || config.public_url.as_ref().is_none_or(|url| url.scheme() == "https"),
        help = "start `public-url` with https://",
        "`public-url` is a plain HTTP address, and with `tls-cert` the server speaks only HTTPS"
    );
    config.ice = options.ice.clone().servers(&folders)?;
    options.limits.apply_to(&mut config);
    options.submissions.apply_to(&mut config);
    options.storage.apply_to(&mut config, &options.dir, &folders)?;
    config.hosts = options.hosts.clone().hosts(&games)?;
    config.sign_in = options.sign_in.clone().verifier(&folders)?;
    config.model = options.model.clone().model(&folders)?;
    config.cluster = options.cluster.config();
    // Someone who names the owner's address may mean to deploy the first game.
    let may_be_empty = options.owner.admin.is_some();
    if games.is_empty()
        && !may_be_empty
        && !config.data.as_deref().is_some_and(Path::exists)
        && config.cluster.is_none()
    {
        return Err(hosting::no_games(&options.dir));
    }
    config.workers = options.workers.unwrap_or(config.workers);
    config.max_load = f64::from(options.max_load) / 100.0;
    config.gate_above = options.gate_above;
    let mut address = options.network.listen.unwrap_or(DEFAULT_ADDRESS);
    loop {
        let (server, admin) = start(&options, address, config.clone())?;
        let ousting = stopping.clone();
        server.on_ousted(move || ousting.send(Stop::Ousted).unwrap_or_default());
        address = server.address();
        let stop = stopped.recv().into_diagnostic()?;
        drop(admin);
        if let Stop::Asked = stop {
            return hosting::stop(server);
        }
        tracing::error!(
            "other nodes have taken this one's lease and its rooms, so it drops its players and joins afresh"
        );
    }
}

enum Stop {
    Asked,
    Ousted,
}

fn start(options: &Options, address: SocketAddr, config: Config) -> Result<(Server, Listening)> {
    let (games, hosts) = (hosting::games_in(&options.dir)?, config.hosts.clone());
    let mut server =
        Server::bind(address, config).map_err(|error| hosting::cannot_start(address, error))?;
    tracing::info!("the owner's token is in {}", Admin::token_file(&server).display());
    let admin = options.owner.bind(&server)?;

    let games = server.adopt(&games).map_err(cannot_adopt)?;
    if games.is_empty() && options.owner.admin.is_none() {
        return Err(hosting::no_games(&options.dir));
    }
    game_hosts::report(&hosts, &games)?;
    for game in &games {
        say(hosting::page_address(&server, game, false))?;
    }
    for url in games.iter().filter_map(|game| game.public_url()) {
        say(format!("public {url}"))?;
    }
    say(format!("admin http://{}/", admin.address()))?;
    crate::admin::show_console(&server, &admin)?;
    resident::trim_heap();
    server.start();
    let dir = options.dir.clone();
    let admin = admin.start(&server, move |name| {
        let mut games = hosting::games_in(&dir).ok()?.into_iter();
        games.find(|(game, _)| game == name).map(|(_, folder)| folder)
    });
    resident::unmap_code();
    tracing::info!("listening on {}", server.address());

    Ok((server, admin))
}

fn cannot_adopt(error: AdoptError) -> Report {
    let message = error.to_string();
    match error {
        AdoptError::Build { error, .. } => Report::new(error).wrap_err(message),
        AdoptError::Switch(_) => Report::msg(message),
    }
}
