//! Who a request is from: a guest, or the account that their device or their site vouches for.

use serde_json::{Value, json};
use tickroom_room::{PlayerId, Refusal};

use super::problem::Result;
use super::tables::{Db, args, id_of, stored_json};
use crate::identity::guest_name;

/// How many of an account's newest devices are looked for in rooms, under their guests' ids.
const RECENT_DEVICES: i64 = 16;

/// What a request has proved.
#[derive(Clone, Copy)]
pub(crate) struct Proof {
    /// The hash of its device's token.
    pub device: PlayerId,
    /// The account that the site's token is for.
    pub site: Option<PlayerId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Guest,
    Passkey,
    Site,
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub device: PlayerId,
    pub player: PlayerId,
    pub standing: Standing,
    /// Whether the device's guest is still a player of their own.
    pub(super) is_unmerged: bool,
}

impl Caller {
    pub(crate) async fn of(db: &mut Db<'_>, Proof { device, site }: Proof) -> Result<Caller> {
        let sql = "SELECT player, active FROM sessions WHERE game = $1 AND device = $2";
        let session: Option<(Option<Vec<u8>>, bool)> = db.one(sql, args![device]).await?;
        let (player, standing) = match (site, &session) {
            (_, Some((None, _))) => return Err(Refusal::SignedOut.into()),
            (Some(account), _) => (account, Standing::Site),
            (None, None) => (device, Standing::Guest),
            (None, Some((Some(account), true))) => (id_of(account), Standing::Passkey),
            (None, Some(_)) => return Err(Refusal::SignedOut.into()),
        };
        Ok(Caller { device, player, standing, is_unmerged: session.is_none() })
    }

    /// Every id under which they may hold a seat: a guest who signs in keeps theirs.
    pub(super) async fn ids(&self, db: &mut Db<'_>) -> sqlx::Result<Vec<PlayerId>> {
        if self.standing == Standing::Guest {
            Ok(vec![self.player])
        } else {
            ids_of(db, self.player).await
        }
    }

    pub(super) async fn describe(&self, db: &mut Db<'_>) -> Result<Value> {
        let sql = "SELECT report FROM sessions WHERE game = $1 AND device = $2 AND player = $3";
        let report: Option<(Option<String>,)> =
            db.one(sql, args![self.device, self.player]).await?;
        let merge: Option<Value> =
            report.and_then(|(report,)| report).map(|it| stored_json(&it)).transpose()?;
        let sql = "SELECT count(*) FROM conflicts WHERE game = $1 AND player = $2";
        let account = match self.standing {
            Standing::Guest => None,
            Standing::Passkey => Some("passkey"),
            Standing::Site => Some("site"),
        };
        let (conflicts, name) =
            (db.count(sql, args![self.player]).await?, name_of(db, self.player).await?);
        let id = hex::encode(self.player.0);
        Ok(json!({
            "id": id, "name": name, "account": account, "conflicts": conflicts, "merge": merge,
        }))
    }
}

pub(super) async fn ids_of(db: &mut Db<'_>, account: PlayerId) -> sqlx::Result<Vec<PlayerId>> {
    let sql = "SELECT device FROM sessions WHERE game = $1 AND player = $2 AND device <> $2
        ORDER BY created_at_ms DESC LIMIT $3";
    let devices: Vec<(Vec<u8>,)> = db.all(sql, args![account, RECENT_DEVICES]).await?;
    Ok(devices.iter().map(|(device,)| id_of(device)).chain([account]).collect())
}

/// Whose is what was earned under this id: the account that the guest has joined, or nobody's if
/// the player has been deleted.
pub(crate) async fn heir_of(db: &mut Db<'_>, id: PlayerId) -> sqlx::Result<Option<PlayerId>> {
    let sql = "SELECT player FROM sessions WHERE game = $1 AND device = $2";
    let session: Option<(Option<Vec<u8>>,)> = db.one(sql, args![id]).await?;
    Ok(session.map_or(Some(id), |(account,)| account.as_deref().map(id_of)))
}

/// Whether an id is neither an account's nor that of a guest who has signed in to one.
pub(super) async fn is_guest(db: &mut Db<'_>, id: PlayerId) -> sqlx::Result<bool> {
    let sql = "SELECT 1 FROM sessions WHERE game = $1 AND device = $2
        UNION ALL SELECT 1 FROM sessions WHERE game = $1 AND player = $2 LIMIT 1";
    Ok(!db.has(sql, args![id]).await?)
}

pub(super) async fn chosen_name(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Option<String>> {
    let sql = "SELECT name FROM players WHERE game = $1 AND player = $2";
    Ok(db.one(sql, args![player]).await?.and_then(|(name,)| name))
}

pub(crate) async fn name_of(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<String> {
    Ok(chosen_name(db, player).await?.unwrap_or_else(|| guest_name(player)))
}

pub(super) async fn set_name(db: &mut Db<'_>, player: PlayerId, name: &str) -> sqlx::Result<()> {
    let sql = "INSERT INTO players (game, player, name) VALUES ($1, $2, $3)
        ON CONFLICT (game, player) DO UPDATE SET name = excluded.name";
    db.run(sql, args![player, name]).await.map(drop)
}
