//! The options of `serve` and `dev` for the owner's listener.

use std::net::{Ipv4Addr, SocketAddr};

use clap::Args;
use miette::{IntoDiagnostic, Result, miette};
use tickroom_server::Server;
use tickroom_server::admin::{Admin, AdminError};
use ureq::http::uri::Authority;

use crate::console;
use crate::deploy::owner::reachable;
use crate::hosting::parse_address;
use crate::output::say;

#[derive(Args)]
#[group(id = "owner")]
pub struct Options {
    /// Where the console is, and `tickroom deploy` reaches the server: a port, or HOST:PORT
    /// [default: a free port on 127.0.0.1, the last run's if it can be had]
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
        let bind = |address| Admin::bind(server, address, self.admin_hosts.clone());
        let last = Admin::last_port(server).filter(|_| self.admin.is_none());
        let again = last.and_then(|port| bind((Ipv4Addr::LOCALHOST, port).into()).ok());
        again.map_or_else(|| bind(address), Ok).map_err(|error| {
            let help = match error {
                AdminError::Listen { .. } => "pick another address with --admin",
                AdminError::Token { .. } => "delete the file, and a new token is made",
                AdminError::Announce(_) => "see that the data folder's disk has space",
            };
            miette!(help = help, "{error}")
        })
    }
}

/// Prints where the console is, as a sign-in link unless some browser is signed in.
pub fn show_console(server: &Server, admin: &Admin) -> Result<()> {
    let base = format!("http://{}", reachable(admin.address()));
    match Admin::first_code(server).into_diagnostic()? {
        Some(code) => say(format!("console {}", console::link(&base, &code))),
        None => {
            tracing::info!("to sign another browser in to the console, run `tickroom console`");
            say(format!("console {base}/"))
        }
    }
}

fn parse_host(text: &str) -> Result<String, &'static str> {
    let authority =
        text.parse::<Authority>().map_err(|_| "give a name such as deploy.example.com")?;
    Ok(authority.host().to_owned())
}
