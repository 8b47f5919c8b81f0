//! The options for a database that several servers share.

use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use clap::{Args, value_parser};
use tickroom_server::{ClusterConfig, Database};

use crate::hosting::parse_address;
use crate::values::Discreet;

#[derive(Args)]
#[group(id = "shared")]
pub struct Url {
    /// A PostgreSQL database, as postgres://USER@HOST/NAME. Servers that share one are one service
    #[arg(long, value_name = "URL", env = "TICKROOM_DATABASE", hide_env_values = true)]
    #[arg(value_parser = Discreet(parse_database))]
    pub database: Option<Database>,
}

fn parse_database(text: &str) -> Result<Database, String> {
    text.parse::<Database>().map_err(|error| error.to_string())
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
#[group(id = "cluster")]
pub struct Options {
    #[command(flatten)]
    url: Url,

    /// Where other nodes connect to this one [default: a free port at the address that the database sees]
    #[arg(long, value_name = "ADDR", value_parser = parse_address, requires = "database")]
    peer_listen: Option<SocketAddr>,

    /// The HOST:PORT by which they reach that, if it differs
    #[arg(long, value_name = "ADDR", value_parser = parse_host_and_port, requires = "peer_listen")]
    peer_address: Option<String>,

    /// How long a node plays on without the database, and the others wait before they take its rooms
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u64).range(2..=600))]
    lease_seconds: u64,
}

/// Not looked up, since the name may mean something only to the other nodes.
fn parse_host_and_port(text: &str) -> Result<String, &'static str> {
    let is_whole =
        |(host, port): (&str, &str)| !host.is_empty() && port.parse::<NonZeroU16>().is_ok();
    text.rsplit_once(':')
        .is_some_and(is_whole)
        .then(|| text.into())
        .ok_or("give a host and a port, such as 10.0.0.11:7421")
}

impl Options {
    pub fn config(&self) -> Option<ClusterConfig> {
        self.url.database.clone().map(|database| ClusterConfig {
            database,
            peer_listen: self.peer_listen,
            peer_address: self.peer_address.clone(),
            lease: Duration::from_secs(self.lease_seconds),
        })
    }
}
