//! The calls of the players' API, which `docs/players-api.md` specifies.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickroom_room::wire::is_room_name;
use tickroom_room::{PlayerId, Refusal};
use webauthn_rs::prelude::{PublicKeyCredential, RegisterPublicKeyCredential};

use super::caller::{Caller, Proof, Standing, chosen_name, heir_of, ids_of, name_of, set_name};
use super::problem::{Result, problem};
use super::sanctions::living;
use super::signing_in::Voucher;
use super::standstill::Standstill;
use super::tables::{Db, new_version};
use super::{Invitation, accounts, friends, merge, names, passkeys, records, saves};
use crate::Release;
use crate::cluster::{News, NodeId, Tiding};
use crate::guard::Address;
use crate::lobby::Lobby;

const LABEL_CHARS: usize = 64;
const WRITES: [&str; 11] = [
    "rename",
    "delete",
    "passkeys/add",
    "passkeys/remove",
    "sessions/revoke",
    "sign-out",
    "saves/write",
    "conflicts/resolve",
    "friends/code",
    "friends/add",
    "friends/remove",
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Call {
    pub name: String,
    pub body: Vec<u8>,
    pub device: PlayerId,
    /// The site's token.
    pub auth: Option<String>,
    pub origin: Option<String>,
    pub address: Address,
}

#[derive(Deserialize)]
struct Signed<Credential> {
    credential: Credential,
    #[serde(default)]
    label: String,
}

impl Call {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let body: &[u8] = if self.body.is_empty() { b"{}" } else { &self.body };
        serde_json::from_slice(body).or_else(|error| {
            problem("bad-request", format!("The body does not fit this call: {error}."))
        })
    }

    /// One member of the body.
    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let member =
            self.parse::<serde_json::Map<String, Value>>()?.remove(name).unwrap_or_default();
        serde_json::from_value(member).or_else(|error| {
            problem("bad-request", format!("`{name}` does not fit this call: {error}."))
        })
    }

    fn player(&self, name: &str) -> Result<PlayerId> {
        parse_id(&self.get::<String>(name)?)
    }

    fn signed<T: DeserializeOwned>(&self) -> Result<(T, String)> {
        let Signed { credential, label } = self.parse()?;
        Ok((
            credential,
            label.chars().filter(|char| !char.is_control()).take(LABEL_CHARS).collect(),
        ))
    }
}

pub(crate) fn parse_id(text: &str) -> Result<PlayerId> {
    hex::FromHex::from_hex(text)
        .map(PlayerId)
        .or_else(|_| problem("bad-request", "An id has 32 hexadecimal digits."))
}

impl Lobby {
    /// The other node that has to answer: for a passkey's two calls the same one, and for a change to
    /// saved fields the one whose room has them.
    pub(crate) async fn node_for(&self, call: &Call) -> Result<Option<NodeId>> {
        let is_bound = call.name.starts_with("passkeys/") || call.name == "conflicts/resolve";
        if self.services.cluster.is_none() || !(is_bound || call.auth.is_some()) {
            return Ok(None);
        }
        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        let player = heir_of(db, call.device).await?.unwrap_or(call.device);
        // With a site's token, a guest's first call is their sign-in.
        if !is_bound && player != call.device {
            return Ok(None);
        }
        let ids = ids_of(db, player).await?;
        drop(connection);
        Ok(self.node_for_call(call.device, &ids).await)
    }

    /// Run it in a task of its own, as a write must not be cancelled.
    pub(crate) async fn answer(self: Arc<Lobby>, call: Call) -> Result<Value> {
        self.players.count_call(call.device)?;
        let proof = self.prove(call.device, call.auth.as_deref()).await?;
        let caller = self.caller(proof).await?;
        match &*call.name {
            "friends/invites" => {
                let after: Option<i64> = call.get("after")?;
                Ok(self.players.invitations.wait(caller.player, after.unwrap_or(0)).await)
            }
            "passkeys/sign-in" => self.sign_in_by_passkey(proof, &call).await,
            name if WRITES.contains(&name) => self.write(proof, &caller, &call).await,
            _ => {
                let mut snapshot = self.services.store.reader().begin().await?;
                let db = &mut self.db(&mut snapshot);
                // A sign-in may have come between, and then the guest's rows are the account's.
                let caller = Caller::of(db, proof).await?;
                self.read(db, &caller, &call).await
            }
        }
    }

    async fn read(&self, db: &mut Db<'_>, caller: &Caller, call: &Call) -> Result<Value> {
        let (player, origin, ceremonies) =
            (caller.player, call.origin.as_deref(), &self.players.ceremonies);
        Ok(match &*call.name {
            "me" => caller.describe(db).await?,
            "export" => accounts::export(db, caller).await?,
            "records" => records::describe(db, player).await?,
            "passkeys/begin-add" if !self.may_add_passkey(caller) => {
                return problem("site-only", "Accounts here come from this site's own sign-in.");
            }
            "passkeys/begin-add" => ceremonies.begin_adding(db, caller, origin).await?,
            "passkeys/begin-sign-in" => ceremonies.begin_signing_in(&self.game, caller, origin)?,
            "passkeys/list" => {
                json!({ "passkeys": passkeys::list(db, player).await?, "canAdd": self.may_add_passkey(caller) })
            }
            "sessions/list" => json!({ "sessions": accounts::sessions(db, caller).await? }),
            "saves/get" => saves::describe(
                saves::entry(db, player, &call.get::<String>("key")?).await?.as_ref(),
            )?,
            "saves/list" => {
                saves::list(db, player, &call.get::<Option<String>>("prefix")?.unwrap_or_default())
                    .await?
            }
            "stats/list" => json!({ "stats": saves::stats(db, player).await? }),
            "conflicts/list" => json!({ "conflicts": merge::conflicts(db, player).await? }),
            "friends/peek" => friends::peek(db, player, &call.get::<String>("code")?).await?,
            "friends/list" => {
                let friends = friends::list(db, player).await?;
                let found = self
                    .known_whereabouts(&Vec::from_iter(friends.iter().map(|(_, id)| *id)))
                    .await;
                let friends = friends.iter().zip(found).map(|((name, id), found)| {
                    json!({ "id": hex::encode(id.0), "name": name, "playing": found.is_playing })
                });
                json!({ "friends": Value::from_iter(friends) })
            }
            "friends/invite" => {
                let (room, friend): (String, _) =
                    (call.get("room")?, heir_of(db, call.player("id")?).await?);
                if !is_room_name(&room) {
                    return problem("bad-request", Refusal::BadRoomName.to_string());
                }
                let friend = friend.unwrap_or(player);
                if !friends::are_friends(db, player, friend).await? {
                    return problem("not-found", "Only a friend can be invited.");
                }
                let from = (player, name_of(db, player).await?);
                let invitation = Invitation { id: new_version(), from, to: friend, room };
                self.players.deliver(invitation.clone());
                self.spread(News::Invitation(invitation));
                json!({})
            }
            _ => return problem("not-found", "There is no such call."),
        })
    }

    fn may_add_passkey(&self, caller: &Caller) -> bool {
        let site = self.services.config.sign_in.as_ref();
        match caller.standing {
            Standing::Guest => site.is_none_or(|site| site.allows_passkeys),
            Standing::Passkey => true,
            Standing::Site => false,
        }
    }

    async fn write(self: &Arc<Lobby>, proof: Proof, caller: &Caller, call: &Call) -> Result<Value> {
        let door = self.door.read().await;
        let release =
            door.release.as_ref().filter(|_| !door.closed).ok_or(Refusal::SavesUnavailable)?;
        let is_for_rooms =
            ["rename", "delete", "sessions/revoke", "sign-out"].contains(&&*call.name);
        let ids = match is_for_rooms {
            true => {
                caller.ids(&mut self.db(&mut self.services.store.reader().acquire().await?)).await?
            }
            false => Vec::new(),
        };
        let left: Option<String> = if call.name == "sign-out" { call.get("leave")? } else { None };
        let changes_fields =
            call.name == "conflicts/resolve" && self.is_about_saved_field(caller, call).await?;
        let standstill = match changes_fields {
            true => self.stand_still(release, caller.player, caller.player).await?,
            false => Standstill::default(),
        };

        let mut turn = self.services.store.turn().await?;
        let answer = self.apply(&mut self.db(turn.connection()), release, proof, call).await;
        let answer = turn.finish(answer).await?;

        self.go_on(standstill, caller.player).await?;
        match &*call.name {
            "rename" => self.tell(
                &ids,
                None,
                Tiding::Rename(answer["name"].as_str().unwrap_or_default().into()),
            ),
            // A seat that stayed would write its fields back if their site began the account again.
            "delete" => self.unseat(release, &ids, Refusal::SignedOut).await,
            "sessions/revoke" | "sign-out" => {
                // Not `SignedOut`: another device that has just taken the seat would drop its token.
                if let Some(room) = &left {
                    self.tell(&ids, Some(room), Tiding::evict(&Refusal::Replaced));
                }
                // Whichever device has a seat must say again who it is.
                self.tell(&ids, None, Tiding::HangUp);
            }
            "passkeys/add" => self.directory.lock().signed_in(caller.player),
            _ => {}
        }
        Ok(answer)
    }

    async fn is_about_saved_field(&self, caller: &Caller, call: &Call) -> Result<bool> {
        let mut connection = self.services.store.reader().acquire().await?;
        merge::changes_saved_field(&mut self.db(&mut connection), caller.player, &call.parse()?)
            .await
    }

    async fn apply(
        &self,
        db: &mut Db<'_>,
        release: &Release,
        proof: Proof,
        call: &Call,
    ) -> Result<Value> {
        // Asked again with the writer in hand, so that no write lands on a guest who has been merged.
        let caller = &Caller::of(db, proof).await?;
        let player = caller.player;
        match &*call.name {
            "rename" => {
                let (given, own) = (call.get::<String>("name")?, chosen_name(db, player).await?);
                let reserved = &release.build.schema.players.reserved_names;
                let name = names::accept(&given, own.as_deref(), reserved)?;
                set_name(db, player, &name).await?;
                return caller.describe(db).await;
            }
            "passkeys/add" => {
                let (credential, label) = call.signed::<RegisterPublicKeyCredential>()?;
                self.players
                    .ceremonies
                    .add(db, caller, call.origin.as_deref(), (&credential, &label))
                    .await?;
                return Caller::of(db, proof).await?.describe(db).await;
            }
            "saves/write" => {
                #[derive(Deserialize)]
                struct Batch {
                    player: Option<String>,
                    ops: Vec<saves::Op>,
                }
                let Batch { player: made_for, ops } = call.parse()?;
                let made_for = made_for.as_deref().map_or(Ok(player), parse_id)?;
                if made_for != player && heir_of(db, made_for).await? != Some(player) {
                    return problem("not-found", "These writes were made for another player.");
                }
                return Ok(json!({ "results": saves::write(db, player, &ops).await? }));
            }
            "conflicts/resolve" => return merge::resolve(db, player, &call.parse()?).await,
            "friends/code" => {
                return friends::code(db, player, call.get::<Option<bool>>("renew")? == Some(true))
                    .await;
            }
            "friends/add" => return friends::add(db, player, &call.get::<String>("code")?).await,
            "friends/remove" => friends::part(db, player, call.player("id")?).await?,
            "passkeys/remove" => passkeys::remove(db, player, &call.get::<String>("id")?).await?,
            "sessions/revoke" if call.get::<Option<bool>>("others")? == Some(true) => {
                accounts::revoke(db, caller, None).await?;
            }
            "sessions/revoke" => {
                if accounts::revoke(db, caller, Some(call.player("id")?)).await? == 0 {
                    return problem("not-found", "You have no such session.");
                }
            }
            "sign-out" if caller.standing == Standing::Passkey => {
                accounts::revoke(db, caller, Some(caller.device)).await?;
            }
            "sign-out" => {
                return problem("bad-request", "Only a passkey's session is signed out here.");
            }
            "delete" => accounts::delete(db, caller).await?,
            _ => unreachable!("every write is listed"),
        }
        Ok(json!({}))
    }

    async fn sign_in_by_passkey(self: &Arc<Lobby>, proof: Proof, call: &Call) -> Result<Value> {
        let (credential, label) = call.signed::<PublicKeyCredential>()?;
        let (reader, origin) = (self.services.store.reader(), call.origin.as_deref());
        let assertion =
            self.players.ceremonies.assertion(&self.game, proof.device, origin, credential)?;
        let (account, _) = assertion.check(&mut self.db(&mut reader.acquire().await?)).await?;
        self.sign_in(proof, account, Voucher::Passkey(&assertion, &label)).await?;
        let mut connection = reader.acquire().await?;
        let db = &mut self.db(&mut connection);
        Caller::of(db, proof).await?.describe(db).await
    }

    /// For the owner, who may give any name, reserved or not.
    pub(crate) async fn name_player(
        self: Arc<Lobby>,
        id: PlayerId,
        name: String,
    ) -> Result<String> {
        let name = names::tidy(&name)?;
        let mut turn = self.services.store.turn().await?;
        let named = async {
            let db = &mut self.db(turn.connection());
            let player = living(db, id).await?;
            set_name(db, player, &name).await?;
            Result::Ok(ids_of(db, player).await?)
        };
        let named = named.await;
        self.tell(&turn.finish(named).await?, None, Tiding::Rename(name.clone()));
        Ok(name)
    }
}
