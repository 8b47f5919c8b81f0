//! `players`: what each of a player's calls costs with few players in the tables, and with many.

use std::time::Instant;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};
use tickroom_room::Refusal;
use tickroom_room::wire::Hello;
use ureq::Agent;

use crate::authenticator::{ORIGIN, Passkey};
use crate::options::Options;
use crate::report::rounded;
use crate::sides::served::{Served, dial, direct_agent};

/// The players who make the calls. They are the whole of the small table.
const FEW: u32 = 100;
const MANY: u32 = 1_000_000;
const SECRET: &str = "the key of a server that lives for a minute";

/// In an order in which each finds what it needs. `sign-in` is a first `me` with the site's token.
const CALLS: [&str; 22] = [
    "rename",
    "saves/write",
    "friends/code",
    "friends/peek",
    "friends/add",
    "join",
    "me",
    "saves/get",
    "saves/list",
    "stats/list",
    "records",
    "friends/list",
    "friends/invite",
    "friends/invites",
    "sign-in",
    "conflicts/list",
    "passkeys/list",
    "sessions/list",
    "sessions/revoke",
    "export",
    "friends/remove",
    "delete",
];

/// Made after those, by new guests who each have two devices.
const PASSKEY_CALLS: [&str; 7] = [
    "passkeys/begin-add",
    "passkeys/add",
    "passkeys/begin-sign-in",
    "passkeys/sign-in",
    "conflicts/resolve",
    "passkeys/remove",
    "sign-out",
];

/// Ids are spread evenly, so the callers' rows lie among these, and rise, so this is quick.
const FILL: &str = "
    CREATE TEMP TABLE ids AS
        WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < $1)
        SELECT unhex(printf('%08x%024x', i * (4294967295 / $1), 0)) AS id,
            unhex(printf('%08x%024x', i * (4294967295 / $1), 1)) AS device,
            unhex(printf('%08x%024x', (i + 1) % $1 * (4294967295 / $1), 0)) AS friend FROM n;
    INSERT INTO players SELECT 'players', id, 'Someone', lower(substr(hex(id), 1, 24)) FROM ids;
    INSERT INTO saves SELECT 'players', id, 'level', 1, 1, '3' FROM ids;
    INSERT INTO stats SELECT 'players', id, 'jumps', 1, 'add', 2 FROM ids;
    INSERT INTO done_ops SELECT 'players', id, '1', 1, '{}' FROM ids;
    INSERT INTO records SELECT 'players', id, 1, '{}' FROM ids;
    INSERT INTO totals SELECT 'players', id, 1, 0, 5, 5 FROM ids;
    INSERT INTO sessions SELECT 'players', device, id, TRUE, '', 1, NULL FROM ids;
    INSERT INTO friends SELECT 'players', id, friend FROM ids;
    INSERT INTO passkeys SELECT 'players', device, id, '', 1, 1, '{}' FROM ids;
    INSERT INTO conflicts SELECT 'players', id, 1, 'hat', '4' FROM ids;
    PRAGMA wal_checkpoint(TRUNCATE);";

pub struct Report {
    many: u32,
    /// Each call's median in microseconds, with few players and with many.
    medians: Vec<(&'static str, [f64; 2])>,
}

pub fn measure(options: &Options) -> Result<Report> {
    let many = options.players.unwrap_or(MANY);
    ensure!(many > FEW, "`players` needs more than {FEW} to compare with");
    let mut sites = [Site::start(options)?, Site::start(options)?];
    let started = Instant::now();
    sites[1].fill(many - FEW).context("cannot fill the tables")?;
    eprintln!("players: {many} stored in {:.1} s", started.elapsed().as_secs_f64());

    let mut medians = Vec::new();
    for call in CALLS.into_iter().chain(PASSKEY_CALLS) {
        let mut times = [Vec::new(), Vec::new()];
        for player in 0..FEW as usize {
            // Each goes first in turn, so that a slow spell or a warm cache falls on both.
            for size in [player % 2, 1 - player % 2] {
                times[size].push(sites[size].time(call, player).context(call)?);
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        medians.push((call, times.map(|times| times[times.len() / 2])));
    }
    Ok(Report { many, medians })
}

struct Site {
    served: Served,
    agent: Agent,
    build: [u8; 8],
    players: Vec<Player>,
}

#[derive(Clone, Default)]
struct Player {
    auth: Option<String>,
    id: Value,
    code: Value,
    /// The options of the ceremony that they have begun.
    ceremony: Value,
    passkey: Option<Passkey>,
}

impl Site {
    fn start(options: &Options) -> Result<Site> {
        let secret = tempfile::NamedTempFile::new()?;
        fs::write(&secret, SECRET)?;
        let file = secret.path().to_string_lossy();
        let sign_in =
            ["--jwt-issuer", "site", "--jwt-audience", "{game}", "--jwt-secret-file", &file];
        let sign_in = [&sign_in[..], &["--allow-passkeys", "--allow-origin", ORIGIN]].concat();
        let served = Served::start(options, "players", None, &sign_in)?;
        let (agent, (build, _)) = (direct_agent(), served.manifest()?);
        Ok(Site { served, agent, build, players: vec![Player::default(); FEW as usize] })
    }

    fn fill(&self, players: u32) -> Result<()> {
        let stored = self.served.fill(FILL, players, "SELECT count(*) FROM friends")?;
        ensure!(stored == players, "only {stored} of {players} were stored");
        Ok(())
    }

    /// In microseconds. Each player's friend is the next.
    fn time(&mut self, call: &str, player: usize) -> Result<f64> {
        let token = (player as u128).to_le_bytes();
        let next = &self.players[(player + 1) % self.players.len()];
        let body = match call {
            "join" => return self.time_join(token),
            _ if PASSKEY_CALLS.contains(&call) => return self.time_with_passkey(call, player),
            "rename" => json!({ "name": "Someone" }),
            "saves/write" => json!({ "ops": [
                { "id": "1", "op": "set", "key": "level", "value": 3 },
                { "id": "2", "op": "add", "key": "jumps", "value": 2 },
            ] }),
            "saves/get" => json!({ "key": "level" }),
            "sessions/revoke" => json!({ "others": true }),
            "friends/peek" | "friends/add" => json!({ "code": next.code }),
            "friends/invite" | "friends/remove" => json!({ "id": next.id, "room": "den" }),
            _ => json!({}),
        };
        let (caller, mut path) = (&mut self.players[player], call);
        if call == "sign-in" {
            let claims = json!({ "iss": "site", "aud": "players", "sub": player.to_string(), "exp": u32::MAX });
            let key = EncodingKey::from_secret(SECRET.as_bytes())?;
            (caller.auth, path) =
                (Some(jsonwebtoken::encode(&Header::default(), &claims, &key)?), "me");
        }
        let auth = caller.auth.clone();
        let (mut answer, micros) = self.call(token, auth.as_deref(), path, &body)?;
        match path {
            "me" => self.players[player].id = answer["id"].take(),
            "friends/code" => self.players[player].code = answer["code"].take(),
            _ => {}
        }
        Ok(micros)
    }

    /// The first device makes the account, and the second signs in to it with a key that conflicts.
    fn time_with_passkey(&mut self, call: &str, player: usize) -> Result<f64> {
        let [first, second] = [1, 2].map(|device| (device << 64 | player as u128).to_le_bytes());
        let Player { ceremony, mut passkey, .. } = self.players[player].clone();
        let ask = |token, call, body| anyhow::Ok(self.call(token, None, call, &body)?.0);
        let (token, body) = match call {
            "passkeys/begin-add" | "passkeys/begin-sign-in" => {
                let (token, hat) = if passkey.is_none() { (first, "cap") } else { (second, "fez") };
                let set = json!({ "id": hat, "op": "set", "key": "hat", "value": hat });
                ask(token, "saves/write", json!({ "ops": [set] }))?;
                (token, json!({}))
            }
            "passkeys/add" => {
                let (made, credential) = Passkey::create(&ceremony)?;
                passkey = Some(made);
                (first, json!({ "credential": credential }))
            }
            "passkeys/sign-in" => {
                let passkey = passkey.as_ref().context("there is no passkey")?;
                (second, json!({ "credential": passkey.sign(&ceremony) }))
            }
            "conflicts/resolve" => {
                let id = ask(second, "conflicts/list", json!({}))?["conflicts"][0]["id"].take();
                let kept = ask(second, "saves/get", json!({ "key": "hat" }))?;
                (second, json!({ "id": id, "keep": "guest", "version": kept["version"] }))
            }
            "passkeys/remove" => {
                let spare =
                    Passkey::create(&ask(first, "passkeys/begin-add", json!({}))?["options"])?;
                ask(first, "passkeys/add", json!({ "credential": spare.1 }))?;
                (
                    first,
                    json!({ "id": ask(first, "passkeys/list", json!({}))?["passkeys"][0]["id"] }),
                )
            }
            _ => (second, json!({})),
        };
        let (mut answer, micros) = self.call(token, None, call, &body)?;
        let caller = &mut self.players[player];
        (caller.ceremony, caller.passkey) = (answer["options"].take(), passkey);
        Ok(micros)
    }

    /// The answer, and the microseconds that it took. Any status but success is an error.
    fn call(
        &self,
        token: [u8; 16],
        auth: Option<&str>,
        path: &str,
        body: &Value,
    ) -> Result<(Value, f64)> {
        let mut request = self
            .agent
            .post(format!("{}_tickroom/players/{path}", self.served.url))
            .header("origin", ORIGIN)
            .header("authorization", format!("Device {}", BASE64_STANDARD.encode(token)));
        if let Some(auth) = auth {
            request = request.header("tickroom-auth", auth);
        }
        let started = Instant::now();
        let answer = request.send(body.to_string())?.into_body().read_to_vec()?;
        let micros = started.elapsed().as_secs_f64() * 1e6;
        Ok((serde_json::from_slice(&answer)?, micros))
    }

    /// From the hello to its answer. The seat is held afterwards, so sign-ins find players seated.
    fn time_join(&self, token: [u8; 16]) -> Result<f64> {
        let (mut socket, mut hello) = (dial(&self.served.url, "socket")?, Vec::new());
        Hello { build: self.build, token, ..Hello::default() }.encode(&mut hello);

        let started = Instant::now();
        socket.send(hello.into())?;
        let answer = socket.read()?.into_data();
        let micros = started.elapsed().as_secs_f64() * 1e6;
        let refusal = Refusal::decode(&answer);
        ensure!(refusal.is_none(), "a join was refused: {refusal:?}");
        Ok(micros)
    }
}

impl Report {
    pub fn to_json(&self) -> Value {
        let describe = |(call, [few, many]): &(&'static str, [f64; 2])| {
            let ratio = rounded(many / few, 2);
            (*call, json!({ "few_us": few.round(), "many_us": many.round(), "ratio": ratio }))
        };
        let calls = Value::from_iter(self.medians.iter().map(describe));
        json!({ "workload": "players", "few": FEW, "many": self.many, "calls": calls })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{:<28}{FEW:>10}{:>10}{:>8}", "players: median µs with", self.many, "ratio")?;
        for (call, [few, many]) in &self.medians {
            writeln!(f, "  {call:<26}{few:>10.0}{many:>10.0}{:>8.2}", many / few)?;
        }
        Ok(())
    }
}
