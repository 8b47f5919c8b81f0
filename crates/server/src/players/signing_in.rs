//! From what a request has proved to who it is from, with the merge that a first sign-in brings.

use std::sync::Arc;

use tickroom_room::{PlayerId, Refusal};

use super::caller::{Caller, Proof, chosen_name, heir_of, name_of, set_name};
use super::passkeys::Assertion;
use super::problem::{Result, problem};
use super::standstill::Standstill;
use super::tables::{Db, args};
use super::{accounts, merge, names};
use crate::Release;
use crate::cluster::{Key, Tiding};
use crate::identity::site_account;
use crate::jwt::Rejection;
use crate::lobby::Lobby;
use crate::players::tables::Arg;
use crate::store::Connection;

/// Why a device may have an account.
#[derive(Clone, Copy)]
pub(super) enum Voucher<'a> {
    /// With the device's label.
    Passkey(&'a Assertion, &'a str),
    /// With the name that the site knows them by.
    Site(Option<&'a str>),
}

impl Lobby {
    pub(crate) fn db<'a>(&'a self, connection: &'a mut Connection) -> Db<'a> {
        Db { connection, game: &self.game }
    }

    /// One statement as a write of its own. Returns how many rows it changed.
    pub(crate) async fn run_alone(&self, sql: &'static str, args: &[Arg<'_>]) -> Result<u64> {
        let mut turn = self.services.store.turn().await?;
        let changed = self.db(turn.connection()).run(sql, args).await;
        Ok(turn.finish(changed).await?)
    }

    /// A guest whom their site has just signed in is merged into that account on the way.
    pub(crate) async fn prove(
        self: &Arc<Lobby>,
        device: PlayerId,
        token: Option<&str>,
    ) -> Result<Proof> {
        let Some(token) = token else { return Ok(Proof { device, site: None }) };
        let Some(verifier) = &self.services.config.sign_in else {
            return problem(
                "bad-auth",
                "This server takes no site's sign-in. Its owner can start it with --jwt-issuer.",
            );
        };
        match verifier.verify(&self.game, token).await {
            Ok(subject) => {
                let account = site_account(&subject.issuer, &subject.id);
                let proof = Proof { device, site: Some(account) };
                if self.is_news(proof, account, subject.name.is_some()).await? {
                    self.sign_in(proof, account, Voucher::Site(subject.name.as_deref())).await?;
                }
                Ok(proof)
            }
            Err(Rejection::Invalid(reason)) => {
                problem("bad-auth", format!("The site's sign-in was not accepted: {reason}"))
            }
            Err(Rejection::Unavailable) => {
                problem("saves-unavailable", "The site's sign-in cannot be checked just now.")
            }
        }
    }

    /// Whether there is a guest to merge, a deleted account to begin again, or a new one to name.
    async fn is_news(&self, proof: Proof, account: PlayerId, is_named: bool) -> Result<bool> {
        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        Ok(Caller::of(db, proof).await?.is_unmerged
            || heir_of(db, account).await?.is_none()
            || (is_named && chosen_name(db, account).await?.is_none()))
    }

    pub(crate) async fn caller(&self, proof: Proof) -> Result<Caller> {
        let mut connection = self.services.store.reader().acquire().await?;
        Caller::of(&mut self.db(&mut connection), proof).await
    }

    /// Merges the device's guest into an account, unless a racing call just has.
    pub(super) async fn sign_in(
        self: &Arc<Lobby>,
        proof: Proof,
        account: PlayerId,
        voucher: Voucher<'_>,
    ) -> Result<()> {
        let (guest, store) = (proof.device, &self.services.store);
        // No deploy pauses or resumes rooms while the door is held.
        let door = self.door.read().await;
        let release =
            door.release.as_ref().filter(|_| !door.closed).ok_or(Refusal::SavesUnavailable)?;
        let standstill = match release.build.schema.players.saved.is_empty() {
            true => Standstill::default(),
            false => self.stand_still(release, guest, account).await?,
        };

        let mut turn = store.turn().await?;
        let merged =
            merge_once(&mut self.db(turn.connection()), release, (proof, account), voucher).await;
        let Some(name) = turn.finish(merged).await? else { return Ok(()) };

        self.go_on(standstill, account).await?;
        self.tell(&[guest], None, Tiding::Rename(name));
        self.directory.lock().signed_in(guest);
        if let Some(presence) = self.players.playing.get(guest) {
            self.players.playing.share(account, || presence);
            // Friends ask the node that has the account's claim.
            if let Some(cluster) = &self.services.cluster {
                cluster.take_one(&self.game, Key::Player(account)).await.ok();
            }
        }
        Ok(())
    }
}

/// Returns the account's name, if this was the merge.
async fn merge_once(
    db: &mut Db<'_>,
    release: &Arc<Release>,
    (proof, account): (Proof, PlayerId),
    voucher: Voucher<'_>,
) -> Result<Option<String>> {
    let guest = proof.device;
    let is_unmerged = Caller::of(db, proof).await?.is_unmerged;
    if let Voucher::Site(given) = voucher {
        // While the mark of a deletion stands, nothing that rooms write for the account is kept.
        db.run("DELETE FROM sessions WHERE game = $1 AND device = $2", args![account]).await?;
        if chosen_name(db, account).await?.is_none() {
            let reserved = &release.build.schema.players.reserved_names;
            let name = match given.and_then(|name| names::accept(name, None, reserved).ok()) {
                Some(name) => name,
                None => name_of(db, if is_unmerged { guest } else { account }).await?,
            };
            set_name(db, account, &name).await?;
        }
    }
    if !is_unmerged {
        return Ok(None);
    }
    let session = match voucher {
        Voucher::Passkey(assertion, label) => {
            assertion.spend(db).await?;
            (true, label)
        }
        Voucher::Site(_) => (false, ""),
    };
    let report = merge::merge(db, release, guest, account).await?;
    accounts::bind(db, (guest, account), session, Some(&report)).await?;
    Ok(Some(name_of(db, account).await?))
}
