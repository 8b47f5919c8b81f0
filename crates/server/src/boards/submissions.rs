//! A submission, from its ticket to its verdict.
//!
//! The verdict spends the ticket, in the transaction that stores the replay and the entries. So a run
//! counts once, and whoever sends the same one again, having never heard, gets the same answer. What
//! is refused before the run is judged spends nothing.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tickroom_room::{PlayerId, Refusal};
use tickroom_rules::Build;

use super::entries::{self, Entry, Standings};
use super::judging::{Claim, Judged, MAX_RUN_BYTES, judge};
use super::tickets::Ticket;
use super::verifiers::busy;
use super::{DAY_MS, HOUR_MS, people};
use crate::lobby::Lobby;
use crate::log::printable;
use crate::players::caller::{heir_of, name_of};
use crate::players::tables::{args, new_version, stored_json};
use crate::players::{Call, Db, Problem, Result, names, parse_id, problem};
use crate::replays::{self, Kept, Kind, editions};
use crate::store::rooms::wall_clock_ms;
use crate::{Release, clock};

/// The largest run, in base64, and to spare.
pub(crate) const MAX_SUBMISSION_BYTES: usize = MAX_RUN_BYTES * 3 / 2;
/// Of one player, on all boards.
const MOST_ALIASES: i64 = 100;
/// How long after its ticket has expired a verdict can still be fetched.
const VERDICT_GRACE_MS: i64 = 7 * DAY_MS;
/// The refusals that a verdict can be.
const FINAL: [&str; 8] = [
    "bad-run",
    "input-after-end",
    "too-large",
    "too-soon",
    "unfinished",
    "unknown-build",
    "wrong-score",
    "wrong-seed",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Submission {
    ticket: String,
    run: Option<String>,
    log: Option<Value>,
    score: Option<f64>,
    name: Option<String>,
    /// Whether a `name` that is refused gives way to the player's own.
    #[serde(default)]
    or_own_name: bool,
}

/// A submission that is about to get its verdict.
struct Case<'a> {
    ticket: &'a Ticket,
    digest: Vec<u8>,
    player: PlayerId,
    alias: String,
}

impl Lobby {
    /// Run it in a task of its own, so that it gets its verdict even if its sender has gone.
    pub(crate) async fn submit(self: Arc<Lobby>, call: Call) -> Result<Value> {
        let player = self.who_competes(&call).await?.player;
        let verdict = self.decide(player, &call).await;
        verdict.inspect_err(|refusal| self.log_refusal(Some(player), refusal))
    }

    pub(crate) fn log_refusal(
        &self,
        player: Option<PlayerId>,
        Problem { code, message }: &Problem,
    ) {
        if *code == "busy" {
            return;
        }
        self.metrics.refused_submissions.inc();
        if self.boards.log_lines.lock().take(1, clock::now()) {
            let who = player.map(|player| format!(" of player {}", hex::encode(player.0)));
            let line = format!(
                "{}: refused a run{}: {code}: {message}",
                self.game,
                who.unwrap_or_default()
            );
            tracing::warn!("{}", printable(&line));
        }
    }

    async fn decide(&self, player: PlayerId, call: &Call) -> Result<Value> {
        let received_at_ms = wall_clock_ms();
        let Submission { ticket, run, log, score, name, or_own_name } = call.parse()?;
        let (ticket, active) = (self.read_ticket(&ticket).await?, self.release().await?);
        // With one at a time, a player cannot race their own limits.
        let Some(_judging) = self.boards.judging.enter_below(player, 1) else { return busy() };
        let digest = Sha256::digest(json!([run, log, score]).to_string()).to_vec();

        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        if heir_of(db, parse_id(&ticket.player)?).await? != Some(player) {
            return problem("wrong-player", "This ticket was dealt to another player.");
        }
        if let Some(verdict) = earlier_verdict(db, &ticket, &digest).await? {
            return answer(verdict);
        }
        if received_at_ms > ticket.expires_at {
            return problem("ticket-expired", "This run's ticket has expired.");
        }
        let alias = match alias_for(db, &active, player, name.as_deref()).await? {
            Err(_) if or_own_name => String::new(),
            alias => alias?,
        };
        self.check_pace(db, player, received_at_ms).await?;
        drop(connection);

        let claim = Claim { ticket: ticket.clone(), run, log, score, received_at_ms };
        let judged = self.judge(active, claim, call).await?;
        let mut turn = self.services.store.turn().await?;
        let case = Case { ticket: &ticket, digest, player, alias };
        let closed = async {
            let db = &mut self.db(turn.connection());
            // Again with the writer in hand, since other nodes have been judging too.
            self.check_pace(db, player, received_at_ms).await?;
            case.close(db, judged).await
        };
        let verdict = closed.await;
        let verdict = answer(turn.finish(verdict).await?)?;
        self.metrics.submissions.inc();
        self.boards.note_growth();
        Ok(verdict)
    }

    async fn check_pace(&self, db: &mut Db<'_>, player: PlayerId, now_ms: i64) -> Result<()> {
        let most = self.services.config.submissions_per_hour;
        let sql = "SELECT at_ms FROM verdicts WHERE game = $1 AND player = $2 AND at_ms > $3
            ORDER BY at_ms DESC LIMIT 1 OFFSET $4";
        let oldest = db
            .one::<(i64,)>(sql, args![player, now_ms - HOUR_MS, i64::from(most.get() - 1)])
            .await?;
        let Some((oldest,)) = oldest else { return Ok(()) };
        let minutes = (oldest + HOUR_MS - now_ms) / 60_000 + 1;
        let message =
            format!("A player may submit {most} runs an hour. This one can go in {minutes} min.");
        problem("too-many-runs", message)
    }

    /// The outer error is one that spends no ticket.
    async fn judge(
        &self,
        active: Arc<Release>,
        claim: Claim,
        call: &Call,
    ) -> Result<Result<Judged>> {
        let former = self.boards.former.lock().clone();
        let mut at_hand = [Some(active), former].into_iter().flatten();
        let known = at_hand.find(|release| release.build.hash_hex() == claim.ticket.build);
        let prepare = async {
            let mut archive = Vec::new();
            if known.is_none() {
                let mut snapshot = self.services.store.reader().begin().await?;
                archive =
                    editions::archive(&mut self.db(&mut snapshot), &claim.ticket.edition).await?;
            }
            Ok(move || {
                let rebuild = || Some(Arc::new(Release::new(Build::from_archive(&archive).ok()?)));
                let rebuilt = known.is_none().then(rebuild).flatten();
                let judged = match known.as_ref().or(rebuilt.as_ref()) {
                    Some(release) => judge(release, &claim),
                    None => {
                        problem("unknown-build", "The server can no longer run this run's build.")
                    }
                };
                (judged, rebuilt)
            })
        };
        let (judged, rebuilt) = self.services.verifiers.run(call.address, prepare).await?;
        if rebuilt.is_some() {
            *self.boards.former.lock() = rebuilt;
        }
        Ok(judged)
    }
}

/// Empty for the player's own name. The inner error is a refusal of the name.
async fn alias_for(
    db: &mut Db<'_>,
    release: &Release,
    player: PlayerId,
    given: Option<&str>,
) -> sqlx::Result<Result<String>> {
    let Some(given) = given else { return Ok(Ok(String::new())) };
    let own = name_of(db, player).await?;
    let alias = match names::accept(given, Some(&own), &release.build.schema.players.reserved_names)
    {
        Ok(name) if name == own => return Ok(Ok(String::new())),
        Ok(alias) => alias,
        Err(refusal) => return Ok(Err(refusal.into())),
    };
    let sql = "SELECT count(DISTINCT alias) FROM entries
        WHERE game = $1 AND player = $2 AND alias <> $3 AND alias <> ''";
    Ok(match db.count(sql, args![player, alias]).await? {
        MOST_ALIASES.. => {
            problem("bad-name", "You have too many names on the boards. Use one of them.")
        }
        _ => Ok(alias),
    })
}

async fn earlier_verdict(db: &mut Db<'_>, ticket: &Ticket, digest: &[u8]) -> Result<Option<Value>> {
    let sql = "SELECT digest, verdict FROM verdicts WHERE game = $1 AND seed = $2";
    match db.one::<(Vec<u8>, String)>(sql, args![ticket.seed]).await? {
        Some((spent_on, verdict)) if spent_on == digest => Ok(Some(stored_json(&verdict)?)),
        Some(_) => problem("ticket-spent", "This ticket has been spent on another submission."),
        None => Ok(None),
    }
}

fn answer(verdict: Value) -> Result<Value> {
    match (FINAL.iter().find(|code| verdict["error"] == **code), verdict["message"].as_str()) {
        (Some(code), Some(message)) => problem(code, message),
        _ => Ok(verdict),
    }
}

impl Case<'_> {
    async fn close(mut self, db: &mut Db<'_>, judged: Result<Judged>) -> Result<Value> {
        // While the run was judged its player may have signed in, and sent it again as the account.
        self.player = heir_of(db, self.player).await?.ok_or(Refusal::SignedOut)?;
        if let Some(verdict) = earlier_verdict(db, self.ticket, &self.digest).await? {
            return Ok(verdict);
        }
        let verdict = match judged {
            Ok(judged) => self.accept(db, judged).await?,
            Err(refusal) => {
                assert!(FINAL.contains(&refusal.code), "{} is no verdict", refusal.code);
                refusal.to_json()
            }
        };
        let (Case { ticket, digest, player, .. }, text) = (self, verdict.to_string());
        let until_ms = ticket.expires_at + VERDICT_GRACE_MS;
        let sql = "INSERT INTO verdicts VALUES ($1, $2, $3, $4, $5, $6, $7)";
        db.run(sql, args![ticket.seed, player, wall_clock_ms(), until_ms, digest, text]).await?;
        Ok(verdict)
    }

    async fn accept(&self, db: &mut Db<'_>, judged: Judged) -> sqlx::Result<Value> {
        let (Judged { is_log, score, seconds, file, marks }, player) = (judged, self.player);
        let (id, kind) =
            (replays::new_id(), if is_log { Kind::Log } else { Kind::Solo }(player, score));
        replays::write(
            db,
            Kept { id: &id, edition: &self.ticket.edition, kind, seconds, file: &file },
        )
        .await?;
        people::note_alias(db, player, &self.alias).await?;
        let (is_hidden, mut boards) =
            (people::signer(db, player).await?.is_muted, serde_json::Map::new());
        for (name, list, score) in marks {
            let Some(score) = score else { continue };
            let (alias, replay, place) =
                (self.alias.clone(), id.clone(), (list.flip(score), new_version()));
            let entry =
                Entry { list: list.clone(), player, alias, place, is_hidden, replay, seat: 0 };
            let best = entries::offer(db, entry).await?;
            let rank =
                Standings::seen_by(db, &list, Some(player)).await?.rank(db, best.place).await?;
            let standing = json!({ "score": score, "rank": rank, "best": best.score(), "improved": best.place == place });
            boards.insert(name, standing);
        }
        let first = boards.values().next().cloned().unwrap_or_default();
        let name =
            if self.alias.is_empty() { name_of(db, player).await? } else { self.alias.clone() };
        Ok(json!({
            "score": score, "rank": first["rank"], "improved": first["improved"] == true,
            "name": name, "replay": id, "boards": boards,
        }))
    }
}
