//! The options of `serve` for the owner's listener.

use std::net::{Ipv4Addr, SocketAddr};

use clap::Args;
use miette::{Result, miette};
use tickroom_server::Server;
use tickroom_server::admin::{Admin, AdminError};
use ureq::http::uri::Authority;

use crate::hosting::parse_address;

#[derive(Args)]
#[group(id = "owner")]
pub struct Options {
    /// Where `tickroom deploy` reaches the server: a port, or HOST:PORT [default: any free port on
    /// 127.0.0.1]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub admin: Option<SocketAddr>,

    /// A name by which that address is reached, as through a proxy. Repeat it for several
    #[arg(long = "admin-host", value_name = "NAME", value_parser = parse_host)]
    admin_hosts: Vec<String>,
}

impl Options {
    pub fn bind(&self, server: &Server) -> Result<Admin> {
        // No fixed port, which another server on this machine might want.
        let address = self.admin.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
        if !address.ip().is_loopback() {
            tracing::warn!("--admin {address} speaks plain HTTP: keep it to a private network");
        }
        Admin::bind(server, address, self.admin_hosts.clone()).map_err(|error| {
            let help = match error {
                AdminError::Listen { .. } => "pick another address with --admin",
                AdminError::Token { .. } => "delete the file, and a new token is made",
                AdminError::Announce(_) => "see that the data folder's disk has space",
            };
            miette!(help = help, "{error}")
        })
    }
}

fn parse_host(text: &str) -> Result<String, &'static str> {
    let authority =
        text.parse::<Authority>().map_err(|_| "give a name such as deploy.example.com")?;
    Ok(authority.host().to_owned())
}
