//! `replays`: how fast a run is verified, how large a round's replay is, and what a board's calls cost.

mod boards;
mod coins;
mod knight;

use std::fmt;
use std::time::Instant;

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tickroom_rules::Build;
use ureq::Agent;

use crate::options::Options;
use crate::sides::in_bench;
use crate::sides::served::{Served, direct_agent};

pub struct Report {
    knight: knight::Report,
    coins: Vec<coins::Report>,
    boards: boards::Report,
}

pub fn measure(options: &Options) -> Result<Report> {
    Ok(Report {
        knight: knight::measure(options)?,
        coins: coins::measure()?,
        boards: boards::measure(options)?,
    })
}

/// From `bench/games`.
fn example(name: &str) -> String {
    format!("../../examples/{name}")
}

fn build(name: &str) -> Result<Build> {
    Build::load(&in_bench("games").join(example(name)))
        .map_err(|error| anyhow!(error.render_plain()))
}

struct Site {
    served: Served,
    agent: Agent,
}

impl Site {
    fn start(options: &Options, game: &str) -> Result<Site> {
        Ok(Site { served: Served::start(options, game, None, &[])?, agent: direct_agent() })
    }

    /// The answer, and the milliseconds that it took. With no body it is a GET.
    fn call(&self, player: u32, path: &str, body: Option<Value>) -> Result<(Value, f64)> {
        let url = format!("{}_tickroom/{path}", self.served.url);
        let device = format!("Device {}", BASE64_STANDARD.encode(u128::from(player).to_le_bytes()));
        let (body, started) = (body.map(|body| body.to_string()), Instant::now());
        let response = match body {
            Some(body) => self.agent.post(url).header("authorization", device).send(body),
            None => self.agent.get(url).header("authorization", device).call(),
        };
        let answer = response?.into_body().read_to_vec()?;
        let ms = started.elapsed().as_secs_f64() * 1e3;
        Ok((serde_json::from_slice(&answer)?, ms))
    }
}

impl Report {
    pub fn to_json(&self) -> Value {
        let coins = Value::from_iter(self.coins.iter().map(|report| (report.hands, json!(report))));
        json!({ "workload": "replays", "knight": self.knight, "coins": coins, "boards": self.boards })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "replays\n{}", self.knight)?;
        self.coins.iter().try_for_each(|report| writeln!(f, "{report}"))?;
        write!(f, "{}", self.boards)
    }
}
