//! What a join needs to know of its player, and what rooms are told when a player changes.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tickroom_engine::Schema;
use tickroom_room::{PlayerId, Refusal};
use tokio::time::{Instant, sleep};

use super::caller::{Caller, Proof, Standing, chosen_name, heir_of, ids_of, is_guest};
use super::deposits::Lease;
use super::holding::Holding;
use super::problem::{Problem, Result};
use super::saves::{self, SERVER};
use super::{Db, Sanctions, names, ratings};
use crate::Release;
use crate::cluster::{News, Tiding};
use crate::directory::RoomId;
use crate::lobby::Lobby;
use crate::log::printable;
use crate::worker::Nudge;

/// How long a join waits for the player's last room to store what it has.
pub(super) const PATIENCE: Duration = Duration::from_secs(4);
pub(super) const RETRY_GAP: Duration = Duration::from_millis(15);

/// Someone at the door.
pub(crate) struct Entrant {
    /// The id to seat them under, which is a guest's if they signed in from that seat.
    pub seated_as: PlayerId,
    pub player: PlayerId,
    /// All under which they may hold a seat.
    pub ids: Vec<PlayerId>,
    pub is_guest: bool,
    pub chosen_name: Option<String>,
    pub sanctions: Sanctions,
}

impl Entrant {
    /// Fails for a guest, if playing needs an account.
    pub fn check_account(&self, schema: &Schema) -> std::result::Result<(), Refusal> {
        let is_refused = self.is_guest && schema.players.guests == Some(0);
        if is_refused { Err(Refusal::AccountRequired) } else { Ok(()) }
    }

    /// The name in a hello, if they may play under it.
    pub fn check_name(&self, schema: &Schema, given: &str) -> std::result::Result<String, Refusal> {
        names::accept(given, self.chosen_name.as_deref(), &schema.players.reserved_names)
    }
}

impl Lobby {
    /// `auth` is the site's token. Call it without the door, since a first sign-in needs that.
    pub(crate) async fn identify(
        self: &Arc<Lobby>,
        device: PlayerId,
        auth: Option<&str>,
    ) -> std::result::Result<Entrant, Refusal> {
        let entrant = self.entrant(self.prove(device, auth).await?).await?;
        entrant.sanctions.check_ban().map(|()| entrant)
    }

    /// `None` in a game that is not rated.
    pub(crate) async fn rating_of(
        &self,
        entrant: &Entrant,
    ) -> std::result::Result<Option<i32>, Refusal> {
        let release = self.door.read().await.release.clone();
        let matching = release.as_ref().and_then(|release| release.build.schema.matching.as_ref());
        if !matching.is_some_and(|matching| matching.rated) {
            return Ok(None);
        }
        let mut connection = self.services.store.reader().acquire().await.map_err(Problem::from)?;
        let rating = ratings::shown(&mut self.db(&mut connection), entrant.player).await;
        Ok(Some(rating.map_err(Problem::from)?.unwrap_or(ratings::FIRST)))
    }

    async fn entrant(&self, proof: Proof) -> Result<Entrant> {
        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        let caller = Caller::of(db, proof).await?;
        let (ids, chosen_name) = (caller.ids(db).await?, chosen_name(db, caller.player).await?);
        let sanctions = self.players.sanctions(db, caller.player).await?;
        let directory = self.directory.lock();
        let seated_as =
            ids.iter().copied().find(|id| directory.has_seated(*id)).unwrap_or(caller.player);
        Ok(Entrant {
            seated_as,
            player: caller.player,
            ids,
            is_guest: caller.standing == Standing::Guest,
            chosen_name,
            sanctions,
        })
    }

    /// Lasts while the player is in a room, so that their friends see them playing.
    pub(crate) fn presence(&self, player: PlayerId) -> Arc<()> {
        self.players.playing.share(player, Arc::default)
    }

    pub(super) fn lease(&self, player: PlayerId) -> std::result::Result<Arc<Lease>, Arc<Lease>> {
        self.players.leases.make(player, || {
            let (game, workers) = (Arc::clone(&self.game), self.services.workers.clone());
            Arc::new(Lease { game, player, place: OnceLock::new(), workers })
        })
    }

    /// A lease, unless there is one under any of the player's ids. Those are read with the lease in
    /// hand, so that a sign-in cannot add to them unseen.
    async fn sole_lease(
        &self,
        id: PlayerId,
    ) -> sqlx::Result<std::result::Result<Arc<Lease>, Arc<Lease>>> {
        let lease = match self.lease(id) {
            Ok(lease) => lease,
            held => return Ok(held),
        };
        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        let player = heir_of(db, id).await?.unwrap_or(id);
        let mut others = ids_of(db, player).await?.into_iter().filter(|other| *other != id);
        Ok(others.find_map(|other| self.players.leases.get(other)).map_or(Ok(lease), Err))
    }

    /// Takes a player's saved fields from whichever room has them. `None` if that is the room that
    /// they are going back to, as `returns_to` tells.
    pub(crate) async fn take_holding(
        &self,
        schema: &Schema,
        entrant: &Entrant,
        returns_to: impl Fn() -> std::result::Result<Option<RoomId>, Refusal>,
    ) -> std::result::Result<Option<Holding>, Refusal> {
        let deadline = Instant::now() + PATIENCE;
        let lease = loop {
            let returns_to = returns_to()?;
            match self.sole_lease(entrant.seated_as).await.map_err(Problem::from)? {
                Ok(lease) => break lease,
                Err(_) if Instant::now() > deadline => return Err(Refusal::SavesUnavailable),
                Err(held) => match (held.place.get(), returns_to) {
                    (Some(place), Some(room))
                        if place.1 == room && held.player == entrant.seated_as =>
                    {
                        if self.directory.lock().place_of(held.player).is_some() {
                            return Ok(None);
                        }
                    }
                    _ => held.nudge(Nudge::Evict(Refusal::Replaced)),
                },
            }
            sleep(RETRY_GAP).await;
        };
        let mut connection = self.services.store.reader().acquire().await.map_err(Problem::from)?;
        let holding =
            self.load(&mut self.db(&mut connection), schema, lease).await.map_err(Problem::from)?;
        let unfit = "Your saved data does not fit this version of the game. Nothing in it has been changed.";
        holding.map(Some).ok_or_else(|| Refusal::SavesUnavailable.worded(unfit))
    }

    /// Tells the directory which of a waking room's players are guests, if the game caps them.
    pub(crate) async fn count_guests(
        &self,
        schema: &Schema,
        room: RoomId,
        seated: &[PlayerId],
    ) -> sqlx::Result<()> {
        if schema.players.guests.is_none() {
            return Ok(());
        }
        let mut connection = self.services.store.reader().acquire().await?;
        for &player in seated {
            if is_guest(&mut self.db(&mut connection), player).await? {
                self.directory.lock().count_as_guest(room, player);
            }
        }
        Ok(())
    }

    /// The saved fields of those who have seats in a room that is waking. The database has the last
    /// word, as they may have played elsewhere since it slept.
    pub(crate) async fn holdings_of(
        &self,
        schema: &Schema,
        seated: &[PlayerId],
    ) -> sqlx::Result<Vec<Holding>> {
        if schema.players.saved.is_empty() {
            return Ok(Vec::new());
        }
        self.services.store.flush().await?;
        let (mut connection, mut holdings) =
            (self.services.store.reader().acquire().await?, Vec::new());
        for lease in seated.iter().filter_map(|player| self.lease(*player).ok()) {
            holdings.extend(self.load(&mut self.db(&mut connection), schema, lease).await?);
        }
        Ok(holdings)
    }

    async fn load(
        &self,
        db: &mut Db<'_>,
        schema: &Schema,
        lease: Arc<Lease>,
    ) -> sqlx::Result<Option<Holding>> {
        let player = heir_of(db, lease.player).await?.unwrap_or(lease.player);
        let entries = saves::entries(db, player, SERVER).await?;
        let report = |error: &String| {
            let (game, player) = (&self.game, hex::encode(player.0));
            tracing::error!(
                "{}",
                printable(&format!(
                    "{game}: player {player} is kept out, as a saved field no longer takes their value: {error}"
                ))
            );
        };
        Ok(Holding::new(lease, schema, &entries).inspect_err(report).ok())
    }

    /// Takes these players' seats, asleep or awake, and waits until no room has their saved fields.
    pub(super) async fn unseat(
        self: &Arc<Lobby>,
        release: &Arc<Release>,
        ids: &[PlayerId],
        refusal: Refusal,
    ) {
        self.tell(ids, None, Tiding::evict(&refusal));
        // If another node does not answer, the word above is all that can be done.
        let _holds = self.gather(ids, true).await;
        let deadline = Instant::now() + PATIENCE;
        for id in ids {
            // A room that cannot be read has been logged, and must not hold up the player.
            self.leave_sleeping_room(release, *id).await.ok();
            while self.players.leases.get(*id).is_some() && Instant::now() < deadline {
                sleep(RETRY_GAP).await;
            }
        }
    }

    /// Takes a player's seat for the sake of one at another node.
    pub(crate) async fn see_off_player(self: &Arc<Lobby>, player: PlayerId) {
        let door = self.door.read().await;
        self.tell_here(&[player], None, &Tiding::evict(&Refusal::Replaced));
        let Some(release) = &door.release else { return };
        let schema = &release.build.schema;
        if schema.saves_on_leave()
            && self.directory.lock().check_exit(player, crate::clock::now()).is_err()
        {
            return;
        }
        if schema.players.saved.is_empty()
            || self.leave_sleeping_room(release, player).await.is_ok()
        {
            self.directory.lock().free_sleeping_seat(player);
        }
    }

    /// Tells the room, on any node, in which a player sits under any of these ids; or only the one that is named.
    pub(crate) fn tell(&self, ids: &[PlayerId], room: Option<&str>, tiding: Tiding) {
        self.tell_here(ids, room, &tiding);
        self.spread(News::Player { ids: ids.to_vec(), room: room.map(String::from), tiding });
    }

    pub(crate) fn tell_here(&self, ids: &[PlayerId], room: Option<&str>, tiding: &Tiding) {
        if tiding.is_sanction() {
            self.players.sanctions_changed.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        }
        let directory = self.directory.lock();
        let is_there =
            |id: &&PlayerId| room.is_none() || directory.home_of(**id).as_deref() == room;
        for (id, place) in
            ids.iter().filter(is_there).filter_map(|id| Some((*id, directory.place_of(*id)?)))
        {
            self.services.workers.nudge(place, id, tiding.nudge());
        }
        // Only a room knows who its watchers are.
        let Some(refusal) = tiding.bar() else { return };
        for place in directory.watched_places(room) {
            for id in ids {
                self.services.workers.nudge(place, *id, Nudge::TurnAway(refusal.clone()));
            }
        }
    }
}
