//! The seats as a gate needs them: who each reader is, who leads, and each one's own result.

use tickroom_engine::order::{SortedMap, select_nth, sort_distinct};
use tickroom_engine::schema::Visibility;
use tickroom_engine::schema::columns::{room, seat};
use tickroom_engine::{
    Change, DVec3, Edit, Entity, EntityId, KindId, Rows, Scalar, Schema, Seat, Tick, limits,
};

use super::published::{Party, Published};
use crate::Bulletin;
use crate::host::bulletin::News;

/// Who a snapshot is for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Viewer {
    /// `None` for a watcher.
    pub seat: Option<Seat>,
    pub party: Party,
    pub body: Option<EntityId>,
    /// Where its last body was despawned.
    pub vantage: Option<DVec3>,
    pub placement: u8,
}

#[derive(Debug, Default)]
pub(super) struct Roster {
    /// By seat. One that is free keeps its last.
    pub viewers: Vec<Viewer>,
    /// By the id of each seat that is taken, in a game with teams.
    teams: SortedMap<EntityId, u32>,
    pub changed_at: Tick,
    /// The seats with the best public scores, if a roster may lack some.
    pub leaders: Vec<EntityId>,
    pub leaders_changed_at: Tick,
    /// In a big room: the results after the leaders', and by seat its row there.
    also_ran: Rows,
    rows: Vec<Option<u32>>,
}

impl Roster {
    pub fn viewer(&self, seat: Option<Seat>) -> Viewer {
        let known = seat.and_then(|seat| self.viewers.get(seat.index()));
        Viewer { seat, ..known.copied().unwrap_or_default() }
    }

    /// Reads the seats' news, before `slots` has any of it. True if someone has changed teams.
    pub fn take_in(&mut self, schema: &Schema, bulletin: &Bulletin, slots: &[Published]) -> bool {
        let holder_in = |slot: u32| {
            let entity = slots.get(slot as usize)?.entity.as_ref()?;
            (entity.kind == KindId::SEAT).then_some(entity.id)
        };
        let mut teams_changed = false;
        for news in &bulletin.news {
            let (old, new) = match news {
                News::Gone { slot } => (holder_in(*slot), None),
                News::Whole(entity) => {
                    let new = Some((entity.id, &entity.row.words[..]));
                    (holder_in(entity.id.slot()), new.filter(|_| entity.kind == KindId::SEAT))
                }
                News::Changed { slot, words, .. } => {
                    (None, holder_in(*slot).map(|id| (id, &bulletin.words[words.clone()])))
                }
            };
            if let Some(old) = old {
                self.teams.remove(&old);
                self.changed_at = bulletin.tick;
            }
            let Some((id, words)) = new else { continue };
            let (index, team) =
                (words[seat::INDEX] as usize, (schema.teams > 0).then(|| words[seat::TEAM]));
            teams_changed |= team
                .and_then(|team| self.teams.insert(id, team))
                .is_some_and(|old| Some(old) != team);
            self.viewers.resize(self.viewers.len().max(index + 1), Viewer::default());
            self.viewers[index] = Viewer {
                seat: Some(Seat(index as u16)),
                party: (Some(id), team),
                body: Some(EntityId(words[seat::BODY])).filter(|body| body.0 != 0),
                vantage: schema
                    .view
                    .vantage
                    .map(usize::from)
                    .filter(|first| words[*first] != 0)
                    .map(|first| {
                        DVec3::from_array(
                            [1, 2, 3].map(|axis| Scalar::Coordinate.load(words[first + axis])),
                        )
                    }),
                placement: words[seat::PLACEMENT] as u8,
            };
            self.changed_at = bulletin.tick;
        }
        teams_changed
    }

    /// An entity's owner, and their team if the kind has fields for it.
    pub fn party_of(&self, schema: &Schema, entity: &Entity) -> Party {
        let team = entity.owner().and_then(|owner| self.teams.get(&owner).copied());
        (entity.owner(), team.filter(|_| schema.kind(entity.kind).layout.has(Visibility::Team)))
    }

    pub fn rank(&mut self, schema: &Schema, tick: Tick, slots: &[Published]) {
        let kind = schema.kind(KindId::SEAT);
        let at = kind
            .score
            .or(schema.view.score)
            .filter(|_| !kind.always_seen && self.changed_at == tick);
        let Some((at, column)) = at.map(usize::from).map(|at| (at, &kind.layout.words[at])) else {
            return;
        };
        if column.visibility != Visibility::Public {
            return;
        }
        let scored = self.viewers.iter().filter_map(|viewer| {
            let id = viewer.party.0?;
            let holder =
                slots[id.slot() as usize].entity.as_ref().filter(|holder| holder.id == id)?;
            Some((-column.scalar.load(holder.row.words[at]), viewer.seat, id))
        });
        let mut scored: Vec<_> = scored.collect();
        if scored.len() > limits::LEADERS {
            select_nth(&mut scored, limits::LEADERS, |a, b| {
                a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
            });
        }
        let mut leaders: Vec<_> = scored.iter().take(limits::LEADERS).map(|(.., id)| *id).collect();
        sort_distinct(&mut leaders, Ord::cmp);
        if leaders != self.leaders {
            (self.leaders, self.leaders_changed_at) = (leaders, tick);
        }
    }

    /// Leaves a big room only its leaders' results, and keeps the others for those whom they concern.
    pub fn cut_results(&mut self, schema: &Schema, of_room: &mut Entity) {
        let item = &schema.kind(KindId::ROOM).layout.lists[room::RESULTS_LIST].item;
        let results = &mut of_room.row.lists[room::RESULTS_LIST];
        let shown =
            if schema.is_big() { results.len.min(limits::LEADERS as u32) } else { results.len };
        self.also_ran = slice(schema, results, shown..results.len);
        results.keep(item, 0..shown);
        self.rows.clear();
        for row in 0..self.also_ran.len {
            let seat = self.also_ran.words_of(item, row)[0] as usize;
            self.rows.resize(self.rows.len().max(seat + 1), None);
            self.rows[seat] = Some(row);
        }
    }

    /// What goes after the leaders' results: a player's own, or for a watcher all the rest.
    pub fn own_results(&self, schema: &Schema, seat: Option<Seat>) -> Option<Edit> {
        let rows = match seat {
            Some(seat) => (*self.rows.get(seat.index())?).map(|row| row..row + 1)?,
            None => Some(0..self.also_ran.len).filter(|rows| !rows.is_empty())?,
        };
        let (list, at) = (room::RESULTS_LIST as u16, limits::LEADERS as u32);
        let insert = slice(schema, &self.also_ran, rows);
        Some(Edit { path: Vec::new(), change: Change::Splice { list, at, remove: 0, insert } })
    }
}

fn slice(schema: &Schema, results: &Rows, rows: std::ops::Range<u32>) -> Rows {
    let item = &schema.kind(KindId::ROOM).layout.lists[room::RESULTS_LIST].item;
    Rows {
        len: rows.len() as u32,
        words: rows.clone().flat_map(|row| results.words_of(item, row)).copied().collect(),
        lists: rows.flat_map(|row| results.lists_of(item, row)).cloned().collect(),
    }
}
