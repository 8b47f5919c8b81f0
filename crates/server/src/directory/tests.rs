//! The orders of events that sockets cannot be made to produce, and the times too long to wait for.

use std::sync::mpsc;

use super::*;

const ANN: PlayerId = PlayerId([1; 16]);
const BEN: PlayerId = PlayerId([2; 16]);
const CAT: PlayerId = PlayerId([3; 16]);
const HOUR: i64 = 3600 * Time::SECOND.0;

/// One-seat rooms, of which two may be kept.
struct Desk {
    directory: Directory,
    deleted: mpsc::Receiver<Arc<str>>,
    now: Time,
}

impl Desk {
    fn new(persistent: bool) -> Desk {
        let config = Config { max_kept_rooms: 2, max_saved_bytes: 1000, ..Config::default() };
        let (delete, deleted) = mpsc::channel();
        let delete = Box::new(move |name: &Arc<str>, _| delete.send(Arc::clone(name)).unwrap());
        let mut directory = Directory::new(Arc::new(config), delete);
        directory.set_terms(Terms {
            seats: 1,
            guests: None,
            persistent,
            hold: Duration::from_secs(1),
        });
        Desk { directory, deleted, now: Time(0) }
    }

    fn reserve(&mut self, player: PlayerId, name: Option<&str>) -> Result<RoomId, Refusal> {
        let visitor = Visitor::Player(player);
        let mut request = Request {
            visitor,
            name,
            resuming: false,
            is_guest: true,
            kicked_from: &[],
            loaded: None,
            fresh_name: None,
            is_booked: false,
        };
        loop {
            match self.directory.reserve(request, self.now, || Ok(WorkerId::default()))? {
                Answer::Reserved { room, .. } => return Ok(room),
                Answer::Name => unreachable!("it is in no cluster"),
                Answer::Load { room, .. } => request.loaded = Some(room),
            }
        }
    }

    fn seat(&mut self, player: PlayerId, name: Option<&str>) -> RoomId {
        let room = self.reserve(player, name).unwrap();
        self.directory.arrived(room, Visitor::Player(player), true);
        room
    }

    fn seat_and_sleep(&mut self, player: PlayerId, name: Option<&str>) -> RoomId {
        let room = self.seat(player, name);
        assert!(self.directory.fit_save(room, 100));
        self.directory.sleep(room, self.directory.end_of_pause(room, self.now), None, self.now);
        room
    }

    /// The saves that have been deleted by this time.
    fn deleted_by(&mut self, now: Time) -> Vec<String> {
        self.now = now;
        self.directory.end_overdue(now);
        self.deleted.try_iter().map(|name| name.to_string()).collect()
    }
}

#[test]
fn an_empty_room_stays_open_for_someone_on_the_way() {
    let mut desk = Desk::new(false);
    let room = desk.seat(ANN, Some("den"));
    desk.directory.seat_freed(room, ANN);

    assert_eq!(desk.reserve(BEN, Some("den")), Ok(room));
    assert!(desk.directory.is_awaited(room));
    desk.directory.arrived(room, Visitor::Player(BEN), false);
    assert!(!desk.directory.is_awaited(room));
}

#[test]
fn a_seat_that_expires_while_its_player_returns_is_still_theirs() {
    let mut desk = Desk::new(false);
    let room = desk.seat(ANN, Some("den"));

    assert_eq!(desk.reserve(ANN, None), Ok(room));
    desk.directory.seat_freed(room, ANN);
    assert_eq!(desk.reserve(BEN, Some("den")), Err(Refusal::RoomFull));
}

#[test]
fn a_refused_join_costs_no_seat_that_was_held_before() {
    let mut desk = Desk::new(false);
    let home = desk.seat(ANN, Some("den"));
    for name in ["den", "attic"] {
        let room = desk.reserve(ANN, Some(name)).unwrap();
        assert_eq!(desk.directory.arrived(room, Visitor::Player(ANN), false), None);
    }

    assert_eq!(desk.reserve(ANN, None), Ok(home));
}

#[test]
fn a_named_room_is_kept_for_a_day() {
    let mut desk = Desk::new(false);
    desk.seat_and_sleep(ANN, Some("den"));

    assert!(desk.deleted_by(Time(24 * HOUR - 1)).is_empty());
    assert_eq!(desk.reserve(BEN, Some("den")), Err(Refusal::RoomFull));
    assert_eq!(desk.deleted_by(Time(24 * HOUR)), ["den"]);
    assert!(desk.directory.names.is_empty() && desk.directory.homes.is_empty());
    assert_eq!((desk.directory.kept, desk.directory.bytes), (0, 0));
}

#[test]
fn a_short_hold_lasts_ten_seconds_after_a_restart() {
    let mut desk = Desk::new(false);
    desk.seat_and_sleep(ANN, None);
    desk.directory.grant_grace(desk.now);

    assert_eq!(desk.deleted_by(Time::from_ms(9999)).len(), 0);
    assert_eq!(desk.deleted_by(Time::from_ms(10_000)).len(), 1);
}

#[test]
fn a_full_persistent_room_gives_a_newcomer_a_seat_after_a_day() {
    let mut desk = Desk::new(true);
    let room = desk.seat_and_sleep(ANN, Some("world"));
    assert_eq!(desk.reserve(BEN, Some("world")), Err(Refusal::RoomFull));

    assert!(desk.deleted_by(Time(1000 * HOUR)).is_empty());
    assert_eq!(desk.reserve(BEN, Some("world")), Ok(room));
    assert_eq!(desk.directory.woke(room, vec![ANN]), [ANN]);
}

#[test]
fn only_a_match_without_seats_makes_way_for_a_new_room() {
    for (persistent, deleted) in [(false, &["den"][..]), (true, &[])] {
        let mut desk = Desk::new(persistent);
        desk.seat_and_sleep(ANN, Some("den"));
        desk.seat_and_sleep(ANN, Some("attic"));

        assert_eq!(desk.reserve(BEN, Some("shed")).is_ok(), !persistent);
        assert_eq!(desk.reserve(CAT, Some("barn")), Err(Refusal::ServerFull));
        assert_eq!(desk.reserve(CAT, None).is_ok(), !persistent);
        assert_eq!(desk.deleted_by(Time(0)), deleted);
    }
}

#[test]
fn rooms_stop_opening_before_they_have_to_stop_growing() {
    let mut desk = Desk::new(false);
    let room = desk.seat(ANN, None);
    assert!(desk.directory.fit_save(room, 500));

    assert_eq!(desk.reserve(BEN, None), Err(Refusal::ServerFull));
    assert!(desk.directory.fit_save(room, 1000));
    assert!(!desk.directory.fit_save(room, 1001));
}
