//! A queue whose rooms are on other nodes. One node has a game's queue. The others redeem their
//! players' bookings there and tell it of rooms with seats to fill, and it sends them its nudges.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tickroom_engine::schema::matching::Venue;
use tickroom_room::{PlayerId, Summons, Time, venue};

use crate::clock;
use crate::cluster::{Ask, Cluster, Key, NodeId, Tiding};
use crate::directory::{Request, Visitor};
use crate::lobby::Lobby;

/// A room's report may have been made before the queue's last word reached it.
const WORD_IN_FLIGHT: Time = Time::from_ms(1000);
/// One that has seats to fill says so every second.
const FORGOTTEN_AFTER: Time = Time::from_ms(15_000);

/// Who is in a room that is awake.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Company {
    /// Those who have a seat, or are on their way to one.
    pub players: Vec<PlayerId>,
    pub is_awaited: bool,
}

/// A room with seats to fill.
#[derive(Serialize, Deserialize)]
pub(crate) struct Opening {
    room: String,
    company: Company,
    is_idle: bool,
}

struct FarRoom {
    node: NodeId,
    company: Company,
    heard_at: Time,
    told_at: Option<Time>,
}

#[derive(Default)]
pub(crate) struct FarRooms {
    /// At the queue's node.
    known: Mutex<HashMap<Arc<str>, FarRoom>>,
    /// At the others: what the queue has yet to be told.
    openings: Mutex<HashMap<Arc<str>, Opening>>,
    /// Held from redeeming a booking to posting the join, so that a match's last player comes last.
    pub entering: tokio::sync::Mutex<()>,
}

impl Lobby {
    fn far_queue(&self) -> Option<&Arc<Cluster>> {
        self.services
            .cluster
            .as_ref()
            .filter(|cluster| cluster.held(&self.game, Key::Queue).is_none())
    }

    /// Whether only a queue on another node can say if this request is booked.
    pub(crate) fn may_be_booked_afar(&self, request: Request) -> bool {
        let is_for_match = request.name.is_some_and(|name| venue::of(name) != Venue::Open);
        is_for_match
            && !request.resuming
            && matches!(request.visitor, Visitor::Player(_))
            && self.far_queue().is_some()
    }

    /// `None` if they are not booked there, or the queue is away and has forgotten them.
    pub(crate) async fn redeem_afar(&self, player: PlayerId, room: &str) -> Option<Summons> {
        let cluster = self.services.cluster.as_ref()?;
        let queue = cluster.owner(&self.game, Key::Queue).await.ok()??;
        cluster
            .ask(queue, &self.game, Ask::Redeem { player, room: room.into(), node: cluster.id })
            .await
            .ok()?
    }

    pub(crate) fn redeem_for(&self, node: NodeId, player: PlayerId, room: &str) -> Option<Summons> {
        let mut matchmaker = self.matchmaker.lock();
        let summons = matchmaker.redeem(player, room)?;
        let (now, mut known) = (clock::now(), self.far_rooms.known.lock());
        let far = known.entry(room.into()).or_insert(FarRoom {
            node,
            company: Company::default(),
            heard_at: now,
            told_at: None,
        });
        (far.node, far.heard_at, far.told_at, far.company.is_awaited) =
            (node, now, Some(now), true);
        far.company.players.retain(|other| *other != player);
        far.company.players.push(player);
        Some(summons)
    }

    /// Its room calls this on its own thread, so nothing happens in it meanwhile.
    pub(crate) fn room_is_open(&self, room: &Arc<str>, is_idle: bool) {
        if self.far_queue().is_none() {
            return self.matchmaker.lock().room_is_open(self, room, is_idle);
        }
        let opening =
            self.company(room).map(|company| Opening { room: room.to_string(), company, is_idle });
        self.far_rooms.openings.lock().extend(opening.map(|opening| (Arc::clone(room), opening)));
    }

    /// One that is lost is made up for by the room's next.
    pub(crate) async fn report_openings(&self) {
        let now = clock::now();
        self.far_rooms.known.lock().retain(|_, far| now - far.heard_at < FORGOTTEN_AFTER);
        let rooms =
            Vec::from_iter(std::mem::take(&mut *self.far_rooms.openings.lock()).into_values());
        if let Some(cluster) = self.far_queue().filter(|_| !rooms.is_empty())
            && let Ok(Some(queue)) = cluster.owner(&self.game, Key::Queue).await
        {
            cluster
                .ask::<()>(queue, &self.game, Ask::HearOpenings { rooms, node: cluster.id })
                .await
                .ok();
        }
    }

    pub(crate) fn hear_openings(&self, node: NodeId, rooms: Vec<Opening>) {
        for Opening { room, company, is_idle } in rooms {
            let (room, now, mut matchmaker) =
                (Arc::<str>::from(room), clock::now(), self.matchmaker.lock());
            let mut known = self.far_rooms.known.lock();
            let is_stale = known
                .get(&room)
                .and_then(|far| far.told_at)
                .is_some_and(|at| now - at < WORD_IN_FLIGHT);
            if !is_stale {
                known.insert(
                    Arc::clone(&room),
                    FarRoom { node, company, heard_at: now, told_at: None },
                );
            }
            drop(known);
            matchmaker.room_is_open(self, &room, is_idle && !is_stale);
        }
    }

    pub(super) fn company(&self, room: &str) -> Option<Company> {
        let here = self
            .directory
            .lock()
            .sitting(room)
            .map(|it| Company { players: it.players, is_awaited: it.is_awaited });
        here.or_else(|| Some(self.far_rooms.known.lock().get(room)?.company.clone()))
    }

    pub(super) fn headcount(&self, room: &str) -> usize {
        let far = self.far_rooms.known.lock().get(room).map_or(0, |far| far.company.players.len());
        far.max(self.directory.lock().headcount(room))
    }

    /// The word follows any join that is on its way, so it reaches a player who has only a reservation too.
    pub(super) fn nudge_in(&self, room: &str, players: Vec<PlayerId>, tiding: Tiding) {
        if !self.nudge_here(room, &players, &tiding)
            && let Some((far, cluster)) =
                self.far_rooms.known.lock().get_mut(room).zip(self.services.cluster.clone())
        {
            far.told_at = Some(clock::now());
            let (node, game, ask) = (
                far.node,
                Arc::clone(&self.game),
                Ask::NudgeHere { room: room.into(), players, tiding },
            );
            self.services.runtime.spawn(async move { cluster.ask::<bool>(node, &game, ask).await });
        }
    }

    /// False if the room is not awake on this node.
    pub(crate) fn nudge_here(&self, room: &str, players: &[PlayerId], tiding: &Tiding) -> bool {
        let directory = self.directory.lock();
        let Some(sitting) = directory.sitting(room) else { return false };
        players
            .iter()
            .for_each(|player| self.services.workers.nudge(sitting.place, *player, tiding.nudge()));
        true
    }
}
