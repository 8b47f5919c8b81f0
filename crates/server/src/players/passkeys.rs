//! Making passkeys and signing in with them. The page's origin is the relying party.

use std::hash::RandomState;
use std::time::{Duration, Instant};

use hashlink::LruCache;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tickroom_room::PlayerId;
use webauthn_rs::prelude::*;

use super::accounts;
use super::caller::{Caller, Standing, name_of};
use super::problem::{Problem, Result, problem};
use super::tables::{Db, args, id_of, stored_json};
use crate::store::rooms::wall_clock_ms;

const MOST_PASSKEYS: usize = 16;
const MOST_CEREMONIES: usize = 20_000;
const CEREMONY_LASTS: Duration = Duration::from_secs(300);

enum Ceremony {
    Adding(PlayerId, PasskeyRegistration),
    SigningIn(DiscoverableAuthentication),
}

/// The challenge that each device was last given.
pub(super) struct Ceremonies(Mutex<LruCache<PlayerId, (Instant, Ceremony), RandomState>>);

/// A signature that is right for its challenge, if it is by the passkey that it names.
pub(super) struct Assertion {
    party: Webauthn,
    credential: PublicKeyCredential,
    challenge: DiscoverableAuthentication,
}

fn refused(error: WebauthnError) -> Problem {
    Problem { code: "bad-passkey", message: format!("The passkey was not accepted: {error}.") }
}

fn expired<T>() -> Result<T> {
    problem("bad-passkey", "That took too long, or was done already. Try again.")
}

fn party(game: &str, origin: Option<&str>) -> Result<Webauthn> {
    let url = origin.and_then(|origin| Url::parse(origin).ok());
    let Some((url, domain)) = url.as_ref().and_then(|url| Some((url, url.domain()?))) else {
        return problem(
            "bad-passkey",
            "Passkeys need a page at a host name, such as localhost, and not at an IP address.",
        );
    };
    WebauthnBuilder::new(domain, url).and_then(|party| party.rp_name(game).build()).map_err(refused)
}

impl Ceremonies {
    pub fn new() -> Ceremonies {
        Ceremonies(Mutex::new(LruCache::with_hasher(MOST_CEREMONIES, RandomState::new())))
    }

    fn take(&self, device: PlayerId) -> Option<Ceremony> {
        let (began, ceremony) = self.0.lock().remove(&device)?;
        (began.elapsed() < CEREMONY_LASTS).then_some(ceremony)
    }

    pub async fn begin_adding(
        &self,
        db: &mut Db<'_>,
        caller: &Caller,
        origin: Option<&str>,
    ) -> Result<Value> {
        let sql = "SELECT id FROM passkeys WHERE game = $1 AND player = $2";
        let own: Vec<(Vec<u8>,)> = db.all(sql, args![caller.player]).await?;
        if own.len() >= MOST_PASSKEYS {
            return problem(
                "limit",
                format!("An account may have {MOST_PASSKEYS} passkeys. Remove one first."),
            );
        }
        // Games on one host share a list of passkeys, so each says which game it is for.
        let name = format!("{} ({})", name_of(db, caller.player).await?, db.game);
        let (user, own) =
            (Uuid::from_bytes(caller.player.0), own.into_iter().map(|(id,)| id).collect());
        let (options, state) = party(db.game, origin)?
            .start_passkey_registration(user, &name, &name, Some(own))
            .map_err(refused)?;
        self.0
            .lock()
            .insert(caller.device, (Instant::now(), Ceremony::Adding(caller.player, state)));

        // Signing in asks for no name, so the passkey itself has to say whose it is.
        let mut options = json!(options.public_key);
        options["authenticatorSelection"]["residentKey"] = "required".into();
        options["authenticatorSelection"]["requireResidentKey"] = true.into();
        Ok(json!({ "options": options }))
    }

    pub async fn add(
        &self,
        db: &mut Db<'_>,
        caller: &Caller,
        origin: Option<&str>,
        (credential, label): (&RegisterPublicKeyCredential, &str),
    ) -> Result<()> {
        let Some(Ceremony::Adding(player, state)) = self.take(caller.device) else {
            return expired();
        };
        if player != caller.player {
            return expired();
        }
        let passkey = party(db.game, origin)?
            .finish_passkey_registration(credential, &state)
            .map_err(refused)?;
        let sql = "INSERT INTO passkeys VALUES ($1, $2, $3, $4, $5, $5, $6) ON CONFLICT DO NOTHING";
        let (id, text) = (passkey.cred_id().to_vec(), json!(passkey).to_string());
        if db.run(sql, args![id, player, label, wall_clock_ms(), text]).await? == 0 {
            return problem("bad-passkey", "This passkey belongs to an account already.");
        }
        if caller.standing == Standing::Guest {
            accounts::bind(db, (caller.device, player), (true, label), None).await?;
        }
        Ok(())
    }

    pub fn begin_signing_in(
        &self,
        game: &str,
        caller: &Caller,
        origin: Option<&str>,
    ) -> Result<Value> {
        if caller.standing != Standing::Guest {
            return problem("signed-in", "You are signed in already. Sign out first.");
        }
        let (options, state) =
            party(game, origin)?.start_discoverable_authentication().map_err(refused)?;
        self.0.lock().insert(caller.device, (Instant::now(), Ceremony::SigningIn(state)));
        Ok(json!({ "options": options.public_key }))
    }

    pub fn assertion(
        &self,
        game: &str,
        device: PlayerId,
        origin: Option<&str>,
        credential: PublicKeyCredential,
    ) -> Result<Assertion> {
        let Some(Ceremony::SigningIn(challenge)) = self.take(device) else { return expired() };
        Ok(Assertion { party: party(game, origin)?, credential, challenge })
    }
}

impl Assertion {
    /// The account that it proves, and its passkey as that is after this use.
    pub async fn check(&self, db: &mut Db<'_>) -> Result<(PlayerId, Passkey)> {
        let (user, id) =
            self.party.identify_discoverable_authentication(&self.credential).map_err(refused)?;
        let sql =
            "SELECT player, passkey FROM passkeys WHERE game = $1 AND id = $2 AND player = $3";
        let row: Option<(Vec<u8>, String)> =
            db.one(sql, args![id.to_vec(), PlayerId(user.into_bytes())]).await?;
        let Some((account, passkey)) = row else {
            return problem(
                "bad-passkey",
                "This passkey is not for this game, or has been removed.",
            );
        };
        let mut passkey: Passkey = stored_json(&passkey)?;
        let used = self.party.finish_discoverable_authentication_v2(
            &self.credential,
            self.challenge.clone(),
            &passkey,
        );
        passkey.update_credential(&used.map_err(refused)?);
        Ok((id_of(&account), passkey))
    }

    /// Checks it again, since its account may have gone meanwhile, and notes the use.
    pub async fn spend(&self, db: &mut Db<'_>) -> Result<()> {
        let (_, passkey) = self.check(db).await?;
        let sql = "UPDATE passkeys SET passkey = $3, used_at_ms = $4 WHERE game = $1 AND id = $2";
        let (id, text) = (passkey.cred_id().to_vec(), json!(passkey).to_string());
        Ok(db.run(sql, args![id, text, wall_clock_ms()]).await.map(drop)?)
    }
}

pub(super) async fn list(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Value> {
    let sql = "SELECT id, label, created_at_ms, used_at_ms FROM passkeys
        WHERE game = $1 AND player = $2 ORDER BY created_at_ms";
    let rows: Vec<(Vec<u8>, String, i64, i64)> = db.all(sql, args![player]).await?;
    let describe = |(id, label, created_at, used_at): (Vec<u8>, String, i64, i64)| {
        let id = hex::encode(id);
        json!({ "id": id, "label": label, "createdAt": created_at, "usedAt": used_at })
    };
    Ok(rows.into_iter().map(describe).collect())
}

pub(super) async fn remove(db: &mut Db<'_>, player: PlayerId, id: &str) -> Result<()> {
    let sql = "DELETE FROM passkeys WHERE game = $1 AND player = $2 AND id = $3";
    if db.run(sql, args![player, hex::decode(id).unwrap_or_default()]).await? == 0 {
        return problem("not-found", "You have no such passkey.");
    }
    if db
        .count("SELECT count(*) FROM passkeys WHERE game = $1 AND player = $2", args![player])
        .await?
        == 0
    {
        return problem(
            "last-passkey",
            "This is your only passkey. Add another first, or delete the account.",
        );
    }
    Ok(())
}
