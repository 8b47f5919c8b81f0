//! Seeded disorder, after which everyone must agree; and frames that are not what they should be.

use std::collections::BTreeMap;

use fastrand::Rng;
use tickroom_room::relay::Item;

use super::*;

const PAGES: usize = 4;

fn any_doc(random: &mut Rng) -> Doc {
    let count = if random.u8(..8) == 0 { 2 } else { 3 };
    let leaf = |_| match random.u8(..8) {
        0 => Leaf::Json(random.u8(..2).to_string()),
        1 => Leaf::Steps(Track::at(random.i32(..))),
        _ => Leaf::Steps(Track::at(random.i32(-2..2))),
    };
    let leaves = (0..count).map(leaf).collect();
    Doc {
        shape: count.to_string(),
        leaves,
        stamp: Track::at(random.i32(..)),
        jumps: random.u8(..2),
    }
}

/// Returns what it set, if that was taken.
fn act(room: &mut Room, who: usize, random: &mut Rng, said: &mut [u32]) -> Option<(Key, Doc)> {
    let id = random.choice(["a", "b", "c"]).unwrap();
    let request = match random.u8(..12) {
        0 => claim(id, random.bool(), random.bool().then(|| any_doc(random))),
        1 => Request::Release { id: id.into(), doc: None },
        2 => Request::Destroy { id: id.into() },
        3 => Request::Share {
            key: id.into(),
            json: random.bool().then(|| random.u8(..).to_string()),
        },
        4 => {
            said[who] += 1;
            message(None, said[who])
        }
        kind => {
            let keys = [Key::Player(room.seat(who)), Key::Checkpoint, object(id)];
            let (key, doc) = (keys[usize::from(kind - 5).min(2)].clone(), any_doc(random));
            return room.client(who).set(key.clone(), doc.clone()).then_some((key, doc));
        }
    };
    room.ask(who, request);
    None
}

fn disturb(room: &mut Room, who: usize, random: &mut Rng) {
    match random.u8(..60) {
        0 => room.cut(who),
        1..=6 if room.pages[who].peer.is_none() => room.connect(who),
        7 => room.pages[who].is_frozen ^= true,
        8..=11 => room.pages[who].is_delayed ^= true,
        12 => room.client(who).set_hidden(random.bool()),
        _ => {}
    }
}

fn public(client: &Client) -> impl Iterator<Item = &Item> {
    client.items().filter(|item| item.key != Key::Checkpoint)
}

fn heal(room: &mut Room) {
    for who in 0..PAGES {
        (room.pages[who].is_frozen, room.pages[who].is_delayed) = (false, false);
        if room.pages[who].peer.is_none() {
            room.connect(who);
        }
    }
    room.run_ms(1000);
}

#[test]
fn after_any_disorder_all_agree_and_every_message_came_once_in_order() {
    for seed in 0..150 {
        let (mut room, mut random) = (Room::of(PAGES), Rng::with_seed(seed));
        let (mut said, mut poses) = ([0; PAGES], BTreeMap::new());
        for _ in 0..400 {
            for who in 0..PAGES {
                disturb(&mut room, who, &mut random);
                let set = act(&mut room, who, &mut random, &mut said);
                poses.extend(set.filter(|(key, _)| matches!(key, Key::Player(_))));
            }
            room.run_ms(50);
        }
        heal(&mut room);
        // Each owner's next word must arrive, whatever chain of changes it is at the end of.
        for (who, id) in (0..PAGES).flat_map(|who| ["a", "b", "c"].map(|id| (who, id))) {
            let doc = any_doc(&mut random);
            poses.extend(room.client(who).set(object(id), doc.clone()).then(|| (object(id), doc)));
        }
        let fresh = room.join();
        room.run_ms(200);

        let truth = &room.pages[fresh].client;
        for (key, doc) in &poses {
            assert!(truth.get(key).unwrap().doc.means(doc), "seed {seed}: {key:?}");
        }
        for (who, page) in room.pages[..PAGES].iter().enumerate() {
            assert_eq!(public(&page.client).count(), public(truth).count(), "seed {seed}");
            assert_eq!(page.client.host(), truth.host(), "seed {seed}");
            for item in public(truth) {
                let own = page.client.get(&item.key).unwrap();
                let is_writer = item.owner == page.client.seat() && own.term == item.term;
                assert!(is_writer || own == item, "seed {seed}: {own:?} for {item:?}");
            }
            for sender in (0..PAGES).filter(|sender| *sender != who) {
                let theirs = page.mail().into_iter().filter(|(from, _)| from.index() == sender);
                let numbers = theirs.map(|(_, json)| json.parse::<u32>().unwrap());
                assert!(numbers.eq(1..=said[sender]), "seed {seed}: {sender} to {who}");
            }
        }
        assert_eq!(room.refusals, [""; 0], "seed {seed}");
    }
}

#[test]
fn a_damaged_frame_costs_only_its_senders_connection() {
    let (mut room, mut random) = (Room::of(PAGES), Rng::with_seed(1));
    for round in 0..3000 {
        for _ in 0..3 {
            act(&mut room, 1, &mut random, &mut [0; PAGES]);
        }
        room.pages[1].is_delayed = true;
        room.client(0).set(Key::Player(Seat(0)), at(round));
        room.run_ms(50);
        for mut frame in std::mem::take(&mut room.pages[1].up) {
            let at = random.usize(1..frame.len());
            frame[at] ^= 1 << random.u8(..8);
            room.host.handle_message(room.now, room.pages[1].peer.unwrap(), &frame);
        }
        for mut frame in std::mem::take(&mut room.pages[1].down) {
            let at = random.usize(1..frame.len());
            frame[at] = random.u8(..);
            Client::new(20).handle_frame(&frame).ok();
        }
        room.cut(1);
        (room.pages[1].client, room.pages[1].session) = (Client::new(20), None);
        room.pages[1].is_delayed = false;
        room.connect(1);
        room.run_ms(50);
        assert_eq!(room.seen(2, &Key::Player(Seat(0))), Some((Some(Seat(0)), Some(round))));
    }
    assert!(room.refusals.len() > 100 && room.refusals.iter().all(|code| code == "bad-message"));
}
