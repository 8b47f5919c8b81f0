//! The results of one window, and what they say of the server. `docs/load.md` describes each field.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

/// The share of ticks that must be on time, and of its turns that the generator must keep.
const PUNCTUAL: f64 = 0.99;
/// The share of ticks whose snapshots must reach the players. A window's edges can cost a tick.
const DELIVERED: f64 = 0.95;

#[derive(Default, Serialize)]
pub struct Report {
    pub event: &'static str,
    pub seconds: f64,
    pub players: usize,
    pub replicas: usize,
    pub reconnecting: usize,
    pub reconnects: u64,
    pub failed: usize,
    pub decode_errors: usize,
    pub refusals: BTreeMap<String, u64>,
    pub rooms: usize,
    pub tick_lateness_ms: Lateness,
    pub snapshot_lateness_ms: Lateness,
    /// `None` for a game with no input.
    pub confirmation_ms: Option<Confirmation>,
    pub snapshots: u64,
    pub snapshot_share: f64,
    pub inputs: u64,
    pub bytes: u64,
    pub bytes_per_player_per_s: f64,
    pub bytes_sent_per_player_per_s: f64,
    pub moved: usize,
    pub entities_moved: usize,
    pub entities_held: f64,
    /// `None` outside a relay game.
    pub poses: Option<Poses>,
    pub generator: Generator,
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Lateness {
    pub source: Source,
    pub median: f64,
    pub p99: f64,
    pub worst: f64,
    pub on_time: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// When snapshots arrived.
    #[default]
    Client,
    /// The server's histogram, which gives only the upper bounds of its buckets.
    Server,
}

#[derive(Default, Serialize)]
pub struct Confirmation {
    pub median: f64,
    pub p99: f64,
}

/// Decoded poses that were compared with what their players had set, and those that differed.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Poses {
    pub checked: u64,
    pub wrong: u64,
}

#[derive(Default, Serialize)]
pub struct Generator {
    pub busy: f64,
    pub turns_missed: f64,
}

/// Why a number of players was too many.
#[derive(Clone, Debug, PartialEq)]
pub enum Limit {
    Refused(String),
    Generator,
    Lost,
    Late,
    Skipped,
}

impl Report {
    /// `is_exhausted` says that this machine ran out of sockets, and `is_live` that the game is not
    /// turn-based, and so owes a snapshot in every tick.
    pub fn judge(&self, is_exhausted: bool, is_live: bool) -> Option<Limit> {
        // A server that restarts, or drops a silent generator, has refused nobody a place.
        let is_refusal = |code: &str| !["timed-out", "server-closing"].contains(&code);
        let turned_away = self.refusals.iter().filter(|(code, _)| is_refusal(code));
        if let Some((code, _)) = turned_away.max_by_key(|(_, count)| **count) {
            Some(Limit::Refused(code.clone()))
        } else if is_exhausted || self.generator.turns_missed > 1.0 - PUNCTUAL {
            // The load was then not the one stated, and the server may have lacked the same core.
            Some(Limit::Generator)
        } else if self.failed + self.reconnecting > 0 || self.reconnects > 0 {
            Some(Limit::Lost)
        } else if self.tick_lateness_ms.on_time < PUNCTUAL {
            Some(Limit::Late)
        } else {
            (is_live && self.snapshot_share < DELIVERED).then_some(Limit::Skipped)
        }
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Limit::Refused(code) => code,
            Limit::Generator => "generator",
            Limit::Lost => "lost",
            Limit::Late => "late",
            Limit::Skipped => "skipped",
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Refused(code) => write!(f, "the server refused players with {code}"),
            Limit::Generator => {
                write!(
                    f,
                    "the generator itself could not keep up, so the server's limit is unknown"
                )
            }
            Limit::Lost => write!(f, "players lost their connections, or got no seat"),
            Limit::Late => write!(f, "fewer than 99% of ticks were under 10 ms late"),
            Limit::Skipped => write!(f, "players got fewer than 95% of their snapshots"),
        }
    }
}

impl fmt::Display for Lateness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, p99, worst] =
            [self.median, self.p99, self.worst].map(|ms| match self.source {
                Source::Client => format!("{ms:.1} ms"),
                Source::Server if ms.is_finite() => format!("≤ {ms} ms"),
                Source::Server => "over 1 s".into(),
            });
        let source = match self.source {
            Source::Client => "by arrival",
            Source::Server => "by the server",
        };
        write!(f, "median {median}, p99 {p99}, worst {worst}, {source}")
    }
}

/// Each code with its count, on one line.
pub fn list_refusals(refusals: &BTreeMap<String, u64>) -> String {
    let items = Vec::from_iter(refusals.iter().map(|(code, count)| format!("{count} {code}")));
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { players, failed, rooms, replicas, entities_held, .. } = self;
        let (down, up) = (self.bytes_per_player_per_s, self.bytes_sent_per_player_per_s);
        let [share, busy, missed] =
            [self.snapshot_share, self.generator.busy, self.generator.turns_missed]
                .map(|share| share * 100.0);
        writeln!(f, "measured       {:.1} s", self.seconds)?;
        writeln!(f, "players        {players} seated, {failed} failed")?;
        writeln!(f, "rooms          {rooms}")?;
        writeln!(f, "tick lateness  {}", self.tick_lateness_ms)?;
        if self.tick_lateness_ms.source == Source::Server {
            writeln!(f, "               {}", self.snapshot_lateness_ms)?;
        }
        if let Some(Confirmation { median, p99 }) = self.confirmation_ms {
            writeln!(
                f,
                "confirmation   median {median:.1} ms, p99 {p99:.1} ms, from sending an input"
            )?;
        }
        writeln!(f, "bytes          {down:.0} to a player and {up:.0} from one, each second")?;
        writeln!(f, "snapshots      {}, for {share:.0}% of ticks", self.snapshots)?;
        writeln!(f, "input frames   {}", self.inputs)?;
        writeln!(f, "refusals       {}", list_refusals(&self.refusals))?;
        writeln!(f, "reconnects     {}, and {} under way", self.reconnects, self.reconnecting)?;
        writeln!(f, "replicas       {replicas}, holding {entities_held:.1} entities each")?;
        writeln!(f, "seen to move   {} own bodies, {} entities", self.moved, self.entities_moved)?;
        if let Some(Poses { checked, wrong }) = self.poses {
            writeln!(f, "poses          {checked} checked, {wrong} wrong")?;
        }
        writeln!(f, "generator      {busy:.0}% busy, {missed:.1}% of turns missed")?;
        match &self.limit {
            Some(limit) => write!(f, "verdict        {limit}"),
            None => write!(f, "verdict        the server kept up"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(on_time: f64, snapshot_share: f64, turns_missed: f64) -> Report {
        Report {
            tick_lateness_ms: Lateness { on_time, ..Lateness::default() },
            generator: Generator { busy: 0.5, turns_missed },
            snapshot_share,
            ..Report::default()
        }
    }

    #[test]
    fn the_server_is_blamed_only_if_the_generator_kept_up() {
        assert_eq!(report(0.99, 1.0, 0.0).judge(false, true), None);
        assert_eq!(report(0.98, 1.0, 0.0).judge(false, true), Some(Limit::Late));
        assert_eq!(report(1.0, 0.9, 0.0).judge(false, true), Some(Limit::Skipped));
        assert_eq!(report(1.0, 0.0, 0.0).judge(false, false), None);
        for on_time in [0.5, 1.0] {
            assert_eq!(report(on_time, 1.0, 0.02).judge(false, true), Some(Limit::Generator));
            assert_eq!(report(on_time, 1.0, 0.0).judge(true, true), Some(Limit::Generator));
        }
    }
}
