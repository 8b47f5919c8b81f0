//! Picking, for one reader, the entities that not everyone is sent.
//!
//! Each tick goes through what the reader holds and what is around it. That gives the records that
//! cannot wait, which are written at once, and the wants, which share what is left of the budget.
//!
//! A reader gets only so many looks a tick. Lists that are longer are gone through a window at a
//! time, so a crowd in one spot makes each of its members' news rarer and the tick no longer.

mod budget;
mod known;
mod seats;
mod things;
mod vital;

pub(super) use budget::Wants;
use budget::{Budget, Want};
use known::{Cursor, Held, Known, Shelf};
use tickroom_engine::schema::Audience;
use tickroom_engine::{DVec3, EntityId, Schema, Seat, Tick};

use super::frame::Frame;
use super::published::{Cut, Published};
use super::roster::Viewer;
use crate::wire::{Picks, Record};

/// An entity leaves the view this much further out than it enters, so that one at the edge does
/// not flicker.
pub(super) const LEAVING: f64 = 1.1;
/// Within this part of the radius every change is sent, while the budget allows.
const NEAR: f64 = 0.5;

#[derive(Debug)]
pub(super) struct Interest {
    known: Known,
    budget: Budget,
    /// Where the body is, or last was. A watcher sees everything, from the origin or whom it follows.
    centre: Option<DVec3>,
    near: f64,
    things: Cursor,
    seats: Cursor,
    /// By layer.
    surveys: Vec<Cursor>,
    /// When and from where it last looked round, unless that left something to fetch.
    surveyed: Option<(Tick, DVec3)>,
    /// The next of the things that are looked at in every tick to be challenged for that place.
    challenged: usize,
    /// How many more times the seats are to be gone through, even if none changes.
    seat_laps: u8,
}

/// One snapshot's reader.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub viewer: Viewer,
    pub seen: Tick,
    pub looks: usize,
}

/// One snapshot being picked.
struct Picking<'a, 'w> {
    interest: &'a mut Interest,
    picks: &'a mut Picks<'w>,
    schema: &'a Schema,
    frame: &'a mut Frame,
    turn: Turn,
    wants: &'a mut Wants,
    /// The bodies that have come into view.
    newcomers: Vec<EntityId>,
    /// The bits that have been written and taken from the budget already.
    paid: usize,
}

impl Interest {
    pub fn new(schema: &Schema) -> Interest {
        Interest {
            known: Known::default(),
            budget: Budget::new(schema),
            centre: None,
            near: NEAR,
            things: Cursor::default(),
            seats: Cursor::default(),
            surveys: Vec::new(),
            surveyed: None,
            challenged: 0,
            seat_laps: 0,
        }
    }

    pub fn begin(&mut self, frame: &Frame, Turn { viewer, seen, .. }: Turn, follows: Option<Seat>) {
        self.budget.earn(frame.tick.since(seen));
        self.known.fit(frame.slots.len());
        self.surveys.resize(frame.places.layers.len(), Cursor::default());
        let followed = follows.and_then(|seat| frame.body_of(frame.roster.viewer(Some(seat))));
        let watchers = viewer.seat.is_none().then(|| followed.map_or(DVec3::ZERO, |body| body.pos));
        self.centre = frame.body_of(viewer).map(|body| body.pos).or(viewer.vantage).or(watchers);
    }

    pub fn in_view(&self) -> usize {
        self.known.count(Shelf::Things)
    }

    /// Has every seat that it holds looked at again.
    fn unsettle_seats(&mut self) {
        self.seat_laps = self.seats.laps_to_cover();
    }

    pub fn centre(&self) -> Option<DVec3> {
        self.centre
    }

    pub fn spare_bits(&self) -> usize {
        self.budget.spare_bits()
    }

    pub fn spend(&mut self, bits: usize) {
        self.budget.spend(bits);
    }

    pub fn pick(
        &mut self,
        picks: &mut Picks,
        (schema, frame): (&Schema, &mut Frame),
        turn: Turn,
        wants: &mut Wants,
    ) {
        wants.list.clear();
        wants.bits = 0;
        let newcomers = Vec::new();
        let mut picking =
            Picking { interest: self, picks, schema, frame, turn, wants, newcomers, paid: 0 };
        // Nothing is taken off a shelf between a want that names a place on it and the sharing.
        picking.review_vital();
        picking.review_things();
        picking.review_seats();
        picking.survey_things();
        picking.share();
        picking.promote();
        picking.introduce_seats();
    }
}

impl Picking<'_, '_> {
    #[inline]
    fn audience(&self, published: &Published) -> Audience {
        Audience::of(published.owner, self.turn.viewer.party)
    }

    /// Asks for whatever is due of an entity that the reader holds at this place.
    #[inline]
    fn want_news(
        &mut self,
        held: Held,
        (shelf, at): (Shelf, usize),
        (distance_squared, is_far): (f64, bool),
    ) {
        let (slot, since) = (held.id.slot(), held.version);
        let published = &self.frame.slots[slot as usize];
        let audience = self.audience(published);
        if let Some(cut) = published.after(audience, since, self.frame.tick, is_far) {
            self.wants.bits += published.length(&cut, audience) + self.picks.overhead();
            let (place, distance_squared) = (Some((shelf, at as u32)), distance_squared as f32);
            self.wants.list.push(Want { slot, place, cut, audience, distance_squared, since });
        }
    }

    /// Writes whatever is due of an entity, budget or no budget. Returns the version that leaves the
    /// reader with.
    fn send_news(&mut self, held: Held) -> Tick {
        let published = &self.frame.slots[held.id.slot() as usize];
        let audience = self.audience(published);
        let version = published.version(audience);
        let Some(cut) = published.after(audience, held.version, self.frame.tick, false) else {
            return held.version;
        };
        self.frame.write_cut(self.picks, self.schema, (held.id.slot(), cut, audience));
        version
    }

    /// Takes an entity from the reader, and the shelf's last takes its place.
    fn forget(&mut self, shelf: Shelf, at: usize) {
        let id = self.interest.known.take(shelf, at).id;
        let slot = id.slot();
        // One that everyone is sent has just taken its slot at the reader.
        if !self.frame.slots[slot as usize].is_shared {
            Record::Removal.write(self.picks.about(slot));
        }
        self.see_off_seat_of(id);
    }

    fn share(&mut self) {
        let Picking { interest, picks, schema, frame, newcomers, .. } = self;
        let Interest { known, budget, near, surveyed, .. } = interest;
        budget.spend_on_musts(picks.out.position() - self.paid);
        let fits = budget.share(self.wants, |want| {
            let (start, published) = (picks.out.position(), &frame.slots[want.slot as usize]);
            let version = published.version(want.audience);
            match (want.place, &published.entity) {
                (Some((shelf, at)), _) => known.on(shelf)[at as usize].version = version,
                (None, Some(entity)) => {
                    let shelf =
                        if entity.kind.is_declared() { Shelf::Things } else { Shelf::Seats };
                    known.put(shelf, Held { id: entity.id, version });
                    newcomers.extend(entity.seat().map(|_| entity.id));
                }
                (None, None) => unreachable!("only what is there is wanted"),
            }
            frame.write_cut(picks, schema, (want.slot, want.cut.clone(), want.audience));
            picks.out.position() - start
        });
        let any = |of: fn(&Want) -> bool| !fits && self.wants.list.iter().any(of);
        surveyed.take_if(|_| any(|want| want.place.is_none()));
        // Before anything has to wait, more of it is sent as the far things are.
        *near = if fits { (*near + NEAR / 64.0).min(NEAR) } else { (*near - NEAR / 8.0).max(0.0) };
        if any(|want| matches!(want.place, Some((Shelf::Seats, _)))) {
            interest.unsettle_seats();
        }
    }
}

/// Asks for an entity that the reader does not hold.
fn want_whole(wants: &mut Wants, published: &Published, viewer: Viewer, distance_squared: f64) {
    let Some(id) = published.id else { return };
    let audience = Audience::of(published.owner, viewer.party);
    wants.bits += published.length(&Cut::Whole, audience);
    wants.list.push(Want {
        slot: id.slot(),
        place: None,
        cut: Cut::Whole,
        audience,
        distance_squared: distance_squared as f32,
        since: published.entered_at,
    });
}
