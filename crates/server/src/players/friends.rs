//! Friendships, and the invitations that are on their way between friends.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickroom_room::PlayerId;
use tokio::sync::Notify;

use super::caller::name_of;
use super::problem::{Result, problem};
use super::register::Register;
use super::tables::{Db, args, id_of, new_version};
use crate::identity::{guest_name, random_hex};

const MOST_FRIENDS: i64 = 200;
const INVITATION_LASTS: Duration = Duration::from_secs(600);
const MOST_INVITATIONS: usize = 100_000;
const LONGEST_WAIT: Duration = Duration::from_secs(25);

pub(super) async fn code(db: &mut Db<'_>, player: PlayerId, renew: bool) -> Result<Value> {
    let sql = "SELECT code FROM players WHERE game = $1 AND player = $2";
    let old: Option<String> = db.one(sql, args![player]).await?.and_then(|(code,)| code);
    let code = old.filter(|_| !renew).unwrap_or_else(random_hex::<12>);
    let sql = "INSERT INTO players (game, player, code) VALUES ($1, $2, $3)
        ON CONFLICT (game, player) DO UPDATE SET code = excluded.code";
    db.run(sql, args![player, code]).await?;
    Ok(json!({ "code": code }))
}

/// Whose link it is. That of a guest who has since signed in leads to their account.
async fn owner_of(db: &mut Db<'_>, code: &str) -> Result<PlayerId> {
    let sql = "SELECT coalesce(sessions.player, players.player) FROM players
        LEFT JOIN sessions ON sessions.game = $1 AND sessions.device = players.player
        WHERE players.game = $1 AND code = $2";
    match db.one::<(Vec<u8>,)>(sql, args![code]).await? {
        Some((owner,)) => Ok(id_of(&owner)),
        None => problem("not-found", "This friend link no longer works. Ask for a new one."),
    }
}

pub(super) async fn are_friends(
    db: &mut Db<'_>,
    player: PlayerId,
    other: PlayerId,
) -> sqlx::Result<bool> {
    let sql = "SELECT count(*) FROM friends WHERE game = $1 AND player = $2 AND friend = $3";
    Ok(db.count(sql, args![player, other]).await? > 0)
}

pub(super) async fn peek(db: &mut Db<'_>, player: PlayerId, code: &str) -> Result<Value> {
    let owner = owner_of(db, code).await?;
    let (name, friend) = (name_of(db, owner).await?, are_friends(db, player, owner).await?);
    Ok(
        json!({ "id": hex::encode(owner.0), "name": name, "friend": friend, "self": owner == player }),
    )
}

pub(super) async fn add(db: &mut Db<'_>, player: PlayerId, code: &str) -> Result<Value> {
    let owner = owner_of(db, code).await?;
    if owner == player {
        return problem("bad-request", "This is your own friend link. Send it to someone else.");
    }
    if !are_friends(db, player, owner).await? {
        for one in [player, owner] {
            let sql = "SELECT count(*) FROM friends WHERE game = $1 AND player = $2";
            if db.count(sql, args![one]).await? >= MOST_FRIENDS {
                return problem("limit", format!("A player may have {MOST_FRIENDS} friends."));
            }
        }
        join(db, player, owner).await?;
    }
    Ok(json!({ "id": hex::encode(owner.0), "name": name_of(db, owner).await? }))
}

pub(super) async fn join(db: &mut Db<'_>, one: PlayerId, other: PlayerId) -> sqlx::Result<()> {
    let sql = "INSERT INTO friends VALUES ($1, $2, $3), ($1, $3, $2) ON CONFLICT DO NOTHING";
    db.run(sql, args![one, other]).await.map(drop)
}

pub(super) async fn part(db: &mut Db<'_>, one: PlayerId, other: PlayerId) -> sqlx::Result<()> {
    for (player, friend) in [(one, other), (other, one)] {
        let sql = "DELETE FROM friends WHERE game = $1 AND player = $2 AND friend = $3";
        db.run(sql, args![player, friend]).await?;
    }
    Ok(())
}

/// Each with their name, in its order.
pub(super) async fn list(
    db: &mut Db<'_>,
    player: PlayerId,
) -> sqlx::Result<Vec<(String, PlayerId)>> {
    let sql = "SELECT friend, name FROM friends
        LEFT JOIN players ON players.game = $1 AND players.player = friend
        WHERE friends.game = $1 AND friends.player = $2";
    let rows: Vec<(Vec<u8>, Option<String>)> = db.all(sql, args![player]).await?;
    let named = |(id, name): (Vec<u8>, Option<String>)| {
        (name.unwrap_or_else(|| guest_name(id_of(&id))), id_of(&id))
    };
    let mut friends: Vec<_> = rows.into_iter().map(named).collect();
    friends.sort();
    Ok(friends)
}

#[derive(Default)]
pub(super) struct Invitations {
    open: Mutex<Open>,
    listeners: Register<Notify>,
}

#[derive(Default)]
struct Open {
    /// By guest and then host, so a friend's newest takes the place of their last.
    by_pair: BTreeMap<(PlayerId, PlayerId), (i64, Value)>,
    in_order: VecDeque<(i64, (PlayerId, PlayerId))>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Invitation {
    pub(super) id: i64,
    pub(super) from: (PlayerId, String),
    pub(super) to: PlayerId,
    pub(super) room: String,
}

impl Invitations {
    pub fn deliver(&self, Invitation { id, from: (from, name), to, room }: Invitation) {
        let mut open = self.current();
        let invitation =
            json!({ "id": id, "from": { "id": hex::encode(from.0), "name": name }, "room": room });
        open.by_pair.insert((to, from), (id, invitation));
        open.in_order.push_back((id, (to, from)));
        self.listeners.get(to).iter().for_each(|listener| listener.notify_waiters());
    }

    pub async fn wait(&self, player: PlayerId, after: i64) -> Value {
        let listener = self.listeners.share(player, Arc::default);
        let rung = listener.notified();
        let newer = || -> Vec<Value> {
            let open = self.current();
            let own =
                open.by_pair.range((player, PlayerId([0; 16]))..=(player, PlayerId([255; 16])));
            let mut newer: Vec<_> = own.map(|(_, it)| it).filter(|(id, _)| *id > after).collect();
            newer.sort_by_key(|(id, _)| *id);
            newer.into_iter().map(|(_, invitation)| invitation.clone()).collect()
        };
        if newer().is_empty() {
            tokio::time::timeout(LONGEST_WAIT, rung).await.ok();
        }
        json!({ "invites": newer() })
    }

    fn current(&self) -> parking_lot::MutexGuard<'_, Open> {
        let (mut open, oldest) =
            (self.open.lock(), new_version() - INVITATION_LASTS.as_micros() as i64);
        while let Some(&(id, pair)) = open.in_order.front()
            && (id < oldest || open.in_order.len() > MOST_INVITATIONS)
        {
            open.in_order.pop_front();
            if open.by_pair.get(&pair).is_some_and(|(newest, _)| *newest == id) {
                open.by_pair.remove(&pair);
            }
        }
        open
    }
}
