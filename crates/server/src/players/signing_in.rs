//! From what a request has proved to who it is from, with the merge that a first sign-in brings.

use std::sync::Arc;

use sqlx::SqliteConnection;
use tickroom_room::{PlayerId, Refusal};

use super::caller::{Caller, Proof, chosen_name, ids_of, name_of, set_name};
use super::passkeys::Assertion;
use super::problem::{Result, problem};
use super::tables::{Db, args};
use super::{accounts, merge};
use crate::Release;
use crate::identity::site_account;
use crate::jwt::Rejection;
use crate::lobby::Lobby;
use crate::worker::Nudge;

impl Lobby {
    pub(super) fn db<'a>(&'a self, connection: &'a mut SqliteConnection) -> Db<'a> {
        Db { connection, game: &self.game }
    }

    pub(crate) async fn prove(&self, device: PlayerId, token: Option<&str>) -> Result<Proof> {
        let Some(token) = token else { return Ok(Proof { device, site: None }) };
        let Some(verifier) = &self.services.config.sign_in else {
            return problem(
                "bad-auth",
                "This server takes no site's sign-in. Its owner can start it with --jwt-issuer.",
            );
        };
        match verifier.verify(&self.game, token).await {
            Ok(subject) => {
                Ok(Proof { device, site: Some(site_account(&subject.issuer, &subject.id)) })
            }
            Err(Rejection::Invalid(reason)) => {
                problem("bad-auth", format!("The site's sign-in was not accepted: {reason}"))
            }
            Err(Rejection::Unavailable) => {
                problem("saves-unavailable", "The site's sign-in cannot be checked just now.")
            }
        }
    }

    /// A guest whom their site has just signed in is merged into that account on the way.
    pub(super) async fn caller(&self, proof: Proof) -> Result<Caller> {
        let caller = {
            let mut connection = self.services.store.reader().acquire().await?;
            Caller::of(&mut self.db(&mut connection), proof).await?
        };
        if let Some(account) = proof.site.filter(|_| caller.is_unmerged) {
            self.sign_in(proof, account, None).await?;
        }
        Ok(caller)
    }

    /// Merges the device's guest into an account, unless a racing call just has.
    pub(super) async fn sign_in(
        &self,
        proof: Proof,
        account: PlayerId,
        passkey: Option<(&Assertion, &str)>,
    ) -> Result<()> {
        let (guest, store) = (proof.device, &self.services.store);
        // No deploy pauses or resumes rooms while the door is held.
        let door = self.door.read().await;
        let release =
            door.release.as_ref().filter(|_| !door.closed).ok_or(Refusal::SavesUnavailable)?;
        let mut holders = vec![guest];
        let mut pausing = None;
        if !release.build.schema.players.saved.is_empty() {
            holders.extend(
                ids_of(&mut self.db(&mut *store.reader().acquire().await?), account).await?,
            );
            holders.retain(|id| self.players.leases.get(*id).is_some());
            holders.dedup();
            if !holders.is_empty() {
                pausing = Some(self.players.pausing.lock().await);
            }
        }
        let paused = self.pause_holders(if pausing.is_some() { &holders } else { &[] }).await?;

        let mut turn = store.turn().await?;
        let merged =
            merge_once(&mut self.db(turn.connection()), release, (proof, account), passkey).await;
        let Some(name) = turn.finish(merged).await? else { return Ok(()) };

        self.resume_holders(paused, account).await?;
        self.nudge(&[guest], || Nudge::Rename(name.clone()));
        self.directory.lock().signed_in(guest);
        if let Some(presence) = self.players.playing.get(guest) {
            self.players.playing.share(account, || presence);
        }
        Ok(())
    }
}

/// Returns the account's name, if this was the merge.
async fn merge_once(
    db: &mut Db<'_>,
    release: &Arc<Release>,
    (proof, account): (Proof, PlayerId),
    passkey: Option<(&Assertion, &str)>,
) -> Result<Option<String>> {
    let guest = proof.device;
    if !Caller::of(db, proof).await?.is_unmerged {
        return Ok(None);
    }
    if let Some((assertion, _)) = passkey {
        assertion.spend(db).await?;
    } else if chosen_name(db, account).await?.is_none() {
        // A site's new account goes on under the guest's name, and may be one that was deleted.
        let name = name_of(db, guest).await?;
        set_name(db, account, &name).await?;
        db.run("DELETE FROM sessions WHERE game = $1 AND device = $2", args![account]).await?;
    }
    let report = merge::merge(db, release, guest, account).await?;
    let session = (passkey.is_some(), passkey.map_or("", |(_, label)| label));
    accounts::bind(db, (guest, account), session, Some(&report)).await?;
    Ok(Some(name_of(db, account).await?))
}
