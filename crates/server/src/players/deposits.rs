//! What rules have written to players' saved fields, on its way to the disk with their room's save.
//!
//! One seat at a time has a player's [`Lease`], and a deposit keeps it until it is written. So the
//! next room to read finds all that the last one wrote, and the version check is only a backstop.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use tickroom_room::PlayerId;

use super::caller::heir_of;
use super::saves::{self, Entry, SERVER};
use super::tables::Db;
use crate::store::Connection;
use crate::worker::{Nudge, Place, Workers};

/// The right to write one player's saved fields.
pub(crate) struct Lease {
    pub game: Arc<str>,
    /// The id that they are seated under.
    pub player: PlayerId,
    /// Unset while they are on their way to it.
    pub place: OnceLock<Place>,
    pub workers: Workers,
}

impl Lease {
    pub fn nudge(&self, nudge: Nudge) {
        if let Some(place) = self.place.get() {
            self.workers.nudge(*place, self.player, nudge);
        }
    }
}

#[derive(Clone)]
pub(crate) struct Deposit {
    pub lease: Arc<Lease>,
    /// Every saved field's key, with the version that the room built on. Zero if there was none.
    pub expected: Vec<(String, i64)>,
    pub changed: Vec<Arc<Entry>>,
    /// The versions that those have replaced while waiting. A commit that seemed to fail may have stored any.
    pub replaced: Vec<i64>,
}

/// One for each player, however long the disk takes.
#[derive(Clone, Default)]
pub(crate) struct Deposits(HashMap<(Arc<str>, PlayerId), Deposit>);

/// Those that found other versions than they expected, each with what is stored instead.
pub(crate) struct Refused(Vec<(Arc<Lease>, Vec<Entry>)>);

impl Deposits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, deposits: Vec<Deposit>) {
        for mut new in deposits {
            let key = (Arc::clone(&new.lease.game), new.lease.player);
            if let Some(mut old) = self.0.remove(&key) {
                new.replaced = old.replaced;
                let is_replaced =
                    |old: &&Arc<Entry>| new.changed.iter().any(|new| new.key == old.key);
                new.replaced.extend(old.changed.iter().filter(is_replaced).map(|old| old.version));
                old.changed.retain(|old| new.changed.iter().all(|new| new.key != old.key));
                new.changed.extend(old.changed);
                new.expected = old.expected;
            }
            self.0.insert(key, new);
        }
    }

    /// A player's are written together or not at all, since one may have paid for another.
    pub async fn write(&self, connection: &mut Connection) -> sqlx::Result<Refused> {
        let mut refused = Vec::new();
        for Deposit { lease, expected, changed, replaced } in self.0.values() {
            let db = &mut Db { connection, game: &lease.game };
            let Some(player) = heir_of(db, lease.player).await? else { continue };
            let stored = saves::entries(db, player, SERVER).await?;
            let version_of = |key: &str| {
                stored.iter().find(|entry| entry.key == key).map_or(0, |entry| entry.version)
            };
            let is_own = |version| {
                replaced.contains(&version) || changed.iter().any(|it| it.version == version)
            };
            if expected
                .iter()
                .all(|(key, version)| version_of(key) == *version || is_own(version_of(key)))
            {
                for entry in changed {
                    saves::put(db, player, entry).await?;
                }
            } else {
                refused.push((Arc::clone(lease), stored));
            }
        }
        Ok(Refused(refused))
    }

    /// Drops what has been committed. What has come since then builds on it.
    pub fn settle(&mut self, written: &Deposits, Refused(refused): Refused) {
        for (key, old) in &written.0 {
            let Some(new) = self.0.get_mut(key) else { continue };
            new.replaced.clear();
            for entry in &old.changed {
                new.changed.retain(|waiting| !Arc::ptr_eq(waiting, entry));
                let expected = new.expected.iter_mut().filter(|(key, _)| *key == entry.key);
                expected.for_each(|(_, version)| *version = entry.version);
            }
            if new.changed.is_empty() {
                self.0.remove(key);
            }
        }
        for (lease, stored) in refused {
            self.0.remove(&(Arc::clone(&lease.game), lease.player));
            tracing::warn!(
                "{}: save-conflict: player {}'s saved fields were changed elsewhere, so their room takes those",
                lease.game,
                hex::encode(lease.player.0)
            );
            lease.nudge(Nudge::Reload(stored));
        }
    }
}
