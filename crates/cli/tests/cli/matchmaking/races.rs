//! Cancelling at any moment leaves no ghost, and no race overfills a room.

use std::collections::BTreeMap;

use tickroom_room::wire::Hello;

use super::lobbies::open_lobby;
use super::*;

#[test]
fn one_who_cancels_after_being_matched_gives_the_other_their_place_back() {
    let site = serve("preset: 'duel'", "");
    let [ada, ben, cat] = devices(&site);
    let (mut first, mut second) = (Ticket::queue(&ada), Ticket::find(&ben));
    let (mut page, room) = (first.enter(), second.room());
    drop(second);
    assert_eq!(page.refusal(), "match-off");
    assert_eq!(first.until("position", Value::is_number)["position"], 1);
    assert_eq!(refusal(ben.try_join(&room)), "match-off");
    assert_eq!(ada.ask("records")["rounds"], 0);

    // A second tab takes the place of the first.
    let mut again = Ticket::new(&ada, json!({ "want": "match", "after": room }));
    assert_eq!(first.error(), "replaced");
    assert_eq!(Ticket::find(&cat).room(), again.room());
}

struct Stayer {
    parked: (Hello, WebSocket<TcpStream>),
    ticket: Ticket,
}

impl Stayer {
    fn page(&self) -> Guest {
        self.ticket.device.greet(self.parked.0.clone()).unwrap()
    }
}

/// Gives up at one of four moments, or else returns with a seat.
fn join_or_cancel(mut ticket: Ticket, moment: usize) -> Option<Stayer> {
    if moment == 0 {
        return None;
    }
    let room = Some(ticket.room()).filter(|_| moment != 1)?;
    if moment == 2 {
        let hello = Hello { token: ticket.device.token, room: Some(room), ..Hello::default() };
        ticket.device.address.knock(hello).unwrap().leave();
        return None;
    }
    let page =
        ticket.device.try_join(&room).inspect_err(|code| assert_eq!(code, "room-full")).ok()?;
    assert!(page.lineup().len() <= 10);
    if moment == 3 {
        page.leave();
        return None;
    }
    Some(Stayer { parked: page.park(), ticket })
}

#[test]
fn two_hundred_joins_and_cancels_race_for_a_lobbys_ten_seats() {
    let site = serve("preset: 'private', maxPlayers: 10", "");
    let anyone = Device::new(&site);
    let (mut leader, code) = open_lobby(&Device::new(&site));
    let wish = json!({ "want": "code", "code": code });
    let go = |moment| join_or_cancel(Ticket::new(&anyone.another(), wish.clone()), moment);
    let mut stayers = Vec::from_iter(race(200, |index| go(index % 5)).into_iter().flatten());
    assert!(stayers.len() <= 9);
    leader.until(|page| page.lineup().len() == 1 + stayers.len());

    // Every other seat is free, and there are no more.
    while stayers.len() < 9 {
        stayers.push(eventually(|| go(4)));
    }
    assert!(go(4).is_none());
    let seats = stayers.iter().map(|stayer| stayer.page().place()).chain([leader.place()]);
    assert_eq!(std::collections::BTreeSet::from_iter(seats).len(), 10);
}

#[test]
fn two_hundred_joins_and_cancels_race_for_arenas_of_ten() {
    let site = serve("preset: 'arena', minPlayers: 1, maxPlayers: 10", "");
    let anyone = Device::new(&site);
    let go = |index| join_or_cancel(Ticket::find(&anyone.another()), index % 5);
    let mut stayers = Vec::from_iter(race(200, go).iter().flatten().map(Stayer::page));
    assert_eq!(stayers.len(), 40);
    let mut rooms = BTreeMap::<String, usize>::new();
    stayers.iter().for_each(|page| *rooms.entry(page.room()).or_default() += 1);
    for page in &mut stayers {
        let people = rooms[&page.room()];
        page.until(|page| page.lineup().len() == people && page.shared("$phase") == phase::LIVE);
    }
    site.until_saved(rooms.len());
}

#[test]
fn two_hundred_race_for_five_a_side_and_all_who_stay_get_a_full_match() {
    let site = serve("preset: 'teams', teamSize: 5", "");
    let anyone = Device::new(&site);
    let play = |index: usize| {
        let mut ticket = Ticket::find(&anyone.another());
        if index.is_multiple_of(2) {
            // Half of those who cancel wait until they know where they stand.
            return index.is_multiple_of(4).then(|| ticket.word()).and(None);
        }
        loop {
            let room = ticket.room();
            let begun = ticket.device.try_join(&room).and_then(|mut page| {
                while page.shared("$phase") != phase::LIVE {
                    page.step()?;
                }
                Ok(page)
            });
            match begun {
                Ok(page) => return Some(Stayer { parked: page.park(), ticket }),
                Err(code) => assert_eq!(code, "match-off"),
            }
        }
    };
    let stayers = Vec::from_iter(race(200, play).into_iter().flatten());
    for page in stayers.iter().map(Stayer::page) {
        let reds = page.lineup().iter().filter(|(team, _)| *team == 0).count();
        assert_eq!((reds, page.lineup().len()), (5, 10));
    }
    site.until_saved(10);
    assert_eq!(Ticket::find(&Device::new(&site)).word()["position"], 1);
}
