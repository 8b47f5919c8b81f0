//! Tickets. The server deals a run's seed in one, signed, and stores nothing until it is spent.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickroom_engine::schema::Scoring;
use tickroom_engine::schema::scoring::{Board, Feed};
use tickroom_room::Refusal;

use super::{HOUR_MS, List, people};
use crate::identity::{random_bytes, random_hex};
use crate::lobby::Lobby;
use crate::players::caller::{Standing, name_of};
use crate::players::tables::args;
use crate::players::{Call, Db, Result, problem};
use crate::replays::Edition;
use crate::store::rooms::wall_clock_ms;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ticket {
    game: String,
    pub player: String,
    /// Each with the number of its period.
    pub boards: Vec<(String, i64)>,
    pub build: String,
    pub edition: String,
    /// No two tickets have the same, so it also stands for the ticket.
    pub seed: String,
    pub issued_at: i64,
    pub expires_at: i64,
}

impl Ticket {
    pub fn room_seed(&self) -> [u8; 32] {
        hex::FromHex::from_hex(&self.seed).expect("the server wrote it")
    }

    /// For a game that has its own generator.
    pub fn short_seed(&self) -> u32 {
        u32::from_le_bytes(*self.room_seed().first_chunk().expect("it is longer"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wish {
    boards: Option<Vec<String>>,
    /// The one that the page has, if it runs the rules.
    build: Option<String>,
}

fn boards_for<'s>(scoring: &'s Scoring, names: Option<&[String]>) -> Result<Vec<&'s Board>> {
    let fed_by = |feed| Vec::from_iter(scoring.boards.iter().filter(|board| board.feed == feed));
    let mut boards = Vec::new();
    for name in names.unwrap_or_default() {
        match scoring.board(name) {
            None => return problem("no-board", format!("This game declares no board `{name}`.")),
            Some(board) if board.feed == Feed::Rounds => {
                return problem(
                    "no-board",
                    format!("`{name}` is fed by the server's rounds alone."),
                );
            }
            Some(board) if !boards.contains(&board) => boards.push(board),
            Some(_) => {}
        }
    }
    if boards.is_empty() {
        boards =
            Some(fed_by(Feed::Solo)).filter(|all| !all.is_empty()).unwrap_or(fed_by(Feed::Logs));
    }
    match boards.first() {
        None => problem("no-board", "This game has no board that takes runs."),
        Some(first) if boards.iter().any(|board| board.feed != first.feed) => problem(
            "bad-request",
            "One ticket is for boards that take solo runs, or for those that take logs.",
        ),
        Some(_) => Ok(boards),
    }
}

impl Lobby {
    /// Run it in a task of its own, as it may write.
    pub(crate) async fn deal_ticket(self: Arc<Lobby>, call: Call) -> Result<Value> {
        let (caller, wish) = (self.who_competes(&call).await?, call.parse::<Wish>()?);
        let release = self.release().await?;
        let (schema, build) = (&release.build.schema, release.build.hash_hex());
        if wish.build.is_some_and(|theirs| theirs != build) {
            return Err(Refusal::BuildChanged.into());
        }
        if caller.standing == Standing::Guest && schema.players.guests == Some(0) {
            return Err(Refusal::AccountRequired.into());
        }
        let (boards, issued_at) =
            (boards_for(&schema.scoring, wish.boards.as_deref())?, wall_clock_ms());
        let ticket = Ticket {
            game: self.game.to_string(),
            player: hex::encode(caller.player.0),
            boards: boards
                .iter()
                .map(|it| (it.name.clone(), List::at(it, issued_at).period))
                .collect(),
            build,
            edition: release.edition().id.clone(),
            seed: random_hex::<32>(),
            issued_at,
            expires_at: issued_at + self.services.config.ticket_life.as_millis() as i64,
        };
        // A run that comes at its last moment still has to be judged.
        self.want_until(release.edition(), ticket.expires_at + HOUR_MS).await?;

        let key =
            EncodingKey::from_secret(self.secret().await?).expect("the secret is long enough");
        let signed =
            jsonwebtoken::encode(&Header::default(), &ticket, &key).expect("it is plain JSON");
        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        let (name, alias) =
            (name_of(db, caller.player).await?, people::signer(db, caller.player).await?.alias);
        Ok(json!({
            "ticket": signed, "seed": ticket.short_seed(), "roomSeed": ticket.seed,
            "boards": Vec::from_iter(boards.iter().map(|board| &board.name)),
            "expiresAt": ticket.expires_at, "hosted": release.is_hosted(),
            "lastName": if alias.is_empty() { &name } else { &alias }, "name": name,
        }))
    }

    /// Whether it has expired is for the caller to see.
    pub(super) async fn read_ticket(&self, signed: &str) -> Result<Ticket> {
        let key =
            DecodingKey::from_secret(self.secret().await?).expect("the secret is long enough");
        let mut validation = Validation::new(Algorithm::HS256);
        validation.required_spec_claims.clear();
        match jsonwebtoken::decode::<Ticket>(signed, &key, &validation) {
            Ok(ticket) if *ticket.claims.game == *self.game => Ok(ticket.claims),
            _ => problem("bad-ticket", "This server did not deal that ticket for this game."),
        }
    }

    /// It asks for an hour more, so that few tickets have to write.
    async fn want_until(&self, edition: &Edition, until_ms: i64) -> sqlx::Result<()> {
        if edition.wanted_until_ms.load(Ordering::Relaxed) < until_ms {
            let mut turn = self.services.store.turn().await?;
            let kept = edition.keep(&mut self.db(turn.connection()), until_ms + HOUR_MS).await;
            turn.finish(kept).await?;
            edition.wanted_until_ms.fetch_max(until_ms + HOUR_MS, Ordering::Relaxed);
        }
        Ok(())
    }

    async fn secret(&self) -> sqlx::Result<&Vec<u8>> {
        let make = async || {
            let mut turn = self.services.store.turn().await?;
            let secret = stored_secret(&mut self.db(turn.connection())).await;
            turn.finish(secret).await
        };
        self.boards.secret.get_or_try_init(make).await
    }
}

async fn stored_secret(db: &mut Db<'_>) -> sqlx::Result<Vec<u8>> {
    let sql = "INSERT INTO ticket_keys VALUES ($1, $2)
        ON CONFLICT (game) DO UPDATE SET secret = ticket_keys.secret RETURNING secret";
    let found = db.one(sql, args![random_bytes::<32>().to_vec()]).await?;
    found.map(|(secret,)| secret).ok_or(sqlx::Error::RowNotFound)
}
