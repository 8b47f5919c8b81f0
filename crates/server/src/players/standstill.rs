//! Keeps every room off a player's saved fields while a merge, or their own choice, changes them.

use std::sync::Arc;

use tickroom_room::{PlayerId, Refusal};
use tokio::sync::{MutexGuard, oneshot};
use tokio::time::{Instant, sleep};

use super::caller::ids_of;
use super::deposits::Lease;
use super::problem::Result;
use super::saves::{self, SERVER};
use super::seating::{PATIENCE, RETRY_GAP};
use crate::Release;
use crate::cluster::Hold;
use crate::lobby::Lobby;
use crate::worker::Nudge;

/// Dropping it lets rooms go on.
#[derive(Default)]
pub(super) struct Standstill<'a> {
    /// The leases that no room had. Joins wait for them.
    _spare: Vec<Arc<Lease>>,
    /// Keep other nodes from seating any of them.
    _holds: Vec<Hold>,
    /// That of the one seat that stays, whose room has saved and stands still.
    paused: Option<(Arc<Lease>, MutexGuard<'a, ()>)>,
}

impl Drop for Standstill<'_> {
    fn drop(&mut self) {
        if let Some((lease, _)) = &self.paused {
            lease.nudge(Nudge::Resume);
        }
    }
}

impl Lobby {
    /// Returns once all that rules wrote for these two is on the disk. If both have seats, `first`
    /// keeps theirs, and the other is given up beforehand so that what `leave` writes counts.
    pub(super) async fn stand_still(
        self: &Arc<Lobby>,
        release: &Arc<Release>,
        first: PlayerId,
        account: PlayerId,
    ) -> Result<Standstill<'_>> {
        let mut seated = self.ids_with(first, account).await?;
        let _holds = self.gather(&seated, true).await?;
        seated.retain(|id| self.directory.lock().has_seated(*id));
        self.unseat(release, seated.get(1..).unwrap_or_default(), Refusal::Replaced).await;

        let (store, deadline) = (&self.services.store, Instant::now() + PATIENCE);
        let (spare, held) = loop {
            if let Some(claimed) = self.claim(first, account).await? {
                break claimed;
            }
            if Instant::now() > deadline {
                return Err(Refusal::SavesUnavailable.into());
            }
            sleep(RETRY_GAP).await;
        };
        let mut standstill = Standstill { _spare: spare, _holds, paused: None };
        if let Some((lease, turn)) = held {
            let (done, is_done) = oneshot::channel();
            lease.nudge(Nudge::Pause(done));
            standstill.paused = Some((lease, turn));
            is_done.await.ok();
            store.flush().await?;
        }
        Ok(standstill)
    }

    /// Every lease or none, so that two sign-ins never wait for each other.
    async fn claim(&self, first: PlayerId, account: PlayerId) -> sqlx::Result<Option<Claim<'_>>> {
        let mut ids = self.ids_with(first, account).await?;
        let (mut spare, mut held) = (Vec::new(), Vec::new());
        for id in &ids {
            match self.lease(*id) {
                Ok(lease) => spare.push(lease),
                Err(lease) => held.push(lease),
            }
        }
        // One without a place is a join's or another sign-in's, and will soon have one or be gone.
        if held.iter().any(|lease| lease.place.get().is_none()) {
            return Ok(None);
        }
        if held.len() > 1 {
            held[1..].iter().for_each(|lease| lease.nudge(Nudge::Evict(Refusal::Replaced)));
            return Ok(None);
        }
        let held = match held.pop() {
            Some(lease) => Some((lease, self.players.pausing.lock().await)),
            None => None,
        };
        // A sign-in that ended meanwhile has given the account another id.
        let mut latest = self.ids_with(first, account).await?;
        latest.sort();
        ids.sort();
        Ok((latest == ids).then_some((spare, held)))
    }

    async fn ids_with(&self, first: PlayerId, account: PlayerId) -> sqlx::Result<Vec<PlayerId>> {
        let mut connection = self.services.store.reader().acquire().await?;
        let others = ids_of(&mut self.db(&mut connection), account).await?;
        Ok([first].into_iter().chain(others.into_iter().filter(|id| *id != first)).collect())
    }

    /// Lets the room go on with the account's fields.
    pub(super) async fn go_on(
        &self,
        standstill: Standstill<'_>,
        account: PlayerId,
    ) -> sqlx::Result<()> {
        if let Some((lease, _)) = &standstill.paused {
            let mut connection = self.services.store.reader().acquire().await?;
            let entries = saves::entries(&mut self.db(&mut connection), account, SERVER).await?;
            lease.nudge(Nudge::Reload(entries));
        }
        Ok(())
    }
}

/// The fields of a [`Standstill`] whose room has yet to be paused.
type Claim<'a> = (Vec<Arc<Lease>>, Option<(Arc<Lease>, MutexGuard<'a, ()>)>);
