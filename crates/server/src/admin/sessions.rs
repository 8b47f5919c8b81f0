//! Signing the console in. A link's code is good once, and is traded for a session's token. Only
//! the hashes of both are kept.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{Method, StatusCode};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::access::Actor;
use super::audit::Action;
use super::call::{Answer, Done, Given, done};
use super::{Failure, Owner, Routes};
use crate::identity::random_hex;
use crate::store::rooms::wall_clock_ms;
use crate::store::{Connection, Store, args};

pub(super) const TABLE: &str = "
    CREATE TABLE console_keys (hash TEXT PRIMARY KEY, sort TEXT NOT NULL, until_ms BIGINT NOT NULL);";

const HOUR_MS: i64 = 60 * 60 * 1000;
/// Each sort of key, and how long it lasts.
const LINK: (&str, i64) = ("link", HOUR_MS);
const SESSION: (&str, i64) = ("session", 14 * 24 * HOUR_MS);
const ID_CHARS: usize = 8;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(make_link)).routes(routes!(sign_out))
}

/// Those that need no token.
pub(super) fn open_routes() -> Routes {
    Routes::new().routes(routes!(sign_in))
}

fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

async fn add(to: &mut Connection, (sort, life_ms): (&str, i64)) -> sqlx::Result<String> {
    let (secret, now) = (random_hex::<24>(), wall_clock_ms());
    to.run("DELETE FROM console_keys WHERE until_ms <= $1", args![now]).await?;
    to.run(
        "INSERT INTO console_keys VALUES ($1, $2, $3)",
        args![hash(&secret), sort, now + life_ms],
    )
    .await?;
    Ok(secret)
}

async fn new_code(store: &Store) -> sqlx::Result<String> {
    let mut turn = store.turn().await?;
    let code = add(turn.connection(), LINK).await;
    turn.finish(code).await
}

async fn is_good(store: &Store, (sort, _): (&str, i64), secret: &str) -> sqlx::Result<bool> {
    let sql = "SELECT 1 FROM console_keys WHERE hash = $1 AND sort = $2 AND until_ms > $3";
    Ok(store.reader().one::<()>(sql, args![hash(secret), sort, wall_clock_ms()]).await?.is_some())
}

fn id_of(token: &str) -> String {
    hash(token)[..ID_CHARS].into()
}

/// The id of the session that has this token.
pub(super) async fn find(store: &Store, token: &str) -> sqlx::Result<Option<String>> {
    Ok(is_good(store, SESSION, token).await?.then(|| id_of(token)))
}

pub(super) async fn first_code(store: &Store) -> sqlx::Result<Option<String>> {
    let sql = "SELECT 1 FROM console_keys WHERE sort = $1 AND until_ms > $2 LIMIT 1";
    match store.reader().one::<()>(sql, args![SESSION.0, wall_clock_ms()]).await? {
        Some(_) => Ok(None),
        None => new_code(store).await.map(Some),
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Code {
    /// What follows `#sign-in=` in a link.
    code: String,
}

#[derive(Serialize, ToSchema)]
struct Session {
    /// It does for 14 days what the owner's token does, but for making links.
    token: String,
}

/// Makes the code of a sign-in link, which is good once, within an hour. It takes the owner's own token.
#[utoipa::path(
    post, path = "/sign-in-links", tag = "console",
    responses((status = 200, description = "Done.", body = Code)),
)]
async fn make_link(
    State(owner): State<Arc<Owner>>,
    Extension(actor): Extension<Actor>,
) -> Answer<Code> {
    if !matches!(actor, Actor::Token) {
        return Err(Failure::new(
            StatusCode::FORBIDDEN,
            "bad-token",
            "only the token in owner.key makes sign-in links",
        ));
    }
    Ok(Json(Code { code: new_code(&owner.services.store).await? }))
}

/// Trades a link's code for a session.
#[utoipa::path(
    post, path = "/sign-in", tag = "console",
    security(()),
    request_body = Code,
    responses((status = 200, description = "Done.", body = Session)),
)]
async fn sign_in(
    State(owner): State<Arc<Owner>>,
    Given(Code { code }): Given<Code>,
) -> Answer<Session> {
    let error = "this link has been used or has expired; `tickroom console` prints a new one";
    let refused = Failure::new(StatusCode::UNAUTHORIZED, "bad-link", error);
    // Read first, so that a stranger's guesses never wait for the writer.
    if !is_good(&owner.services.store, LINK, &code).await? {
        return Err(refused);
    }
    let task = tokio::spawn(async move {
        let mut turn = owner.services.store.turn().await?;
        let traded = async {
            match turn
                .connection()
                .run("DELETE FROM console_keys WHERE hash = $1", args![hash(&code)])
                .await?
            {
                0 => Err(refused),
                _ => Ok(add(turn.connection(), SESSION).await?),
            }
        };
        let traded = traded.await;
        let token = turn.finish(traded).await?;
        Action::new(&Actor::Console(id_of(&token)), &Method::POST, "/sign-in".into())
            .keep(&owner.services.store)
            .await;
        Ok(Json(Session { token }))
    });
    task.await?
}

/// Ends every console session, and voids every link.
#[utoipa::path(
    post, path = "/sign-out", tag = "console",
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn sign_out(State(owner): State<Arc<Owner>>) -> Answer<Done> {
    let mut turn = owner.services.store.turn().await?;
    let ended = turn.connection().run("DELETE FROM console_keys", args![]).await;
    done(turn.finish(ended).await? as usize)
}
