//! Looking into rooms, and closing them.

use serde_json::{Value, json};

use super::Owner;
use crate::support::Scratch;
use crate::survival::{PERSISTENT, Site, eventually, refusal};

#[test]
fn a_live_room_shows_its_costs_its_errors_with_their_source_and_its_hidden_state() {
    let scratch = Scratch::new();
    scratch.write(
        "dots/game.ts",
        "import { defineGame, f } from 'tickroom';
        export const game = defineGame({ seats: 2,
          shared: { deck: f.list(f.struct({ rank: f.u8(), note: f.text(4) }), 4, { visibility: 'host' }), odds: f.map(f.f32(), 2) },
          kinds: { dot: { player: true, input: { x: f.held() }, fields: { mood: f.oneOf('calm', 'cross') } } } });",
    );
    scratch.write(
        "dots/rules.ts",
        "import { game } from './game';
export default game.rules({
  start(world) { world.shared.deck.push({ rank: 7, note: 'é' }); world.shared.odds.set('a.b', 0.1); },
  join: () => ({ kind: 'dot', at: { x: 2, y: 3 } }),
  tick(world) { for (let i = 0; i < 500; i++) world.all('dot'); },
  kinds: { dot: { tick() { throw new Error('out of dots'); } } },
});",
    );
    let site = Site::run(scratch, "serve", &[]);
    let (owner, mut guest) = (Owner::of(&site), site.address.join(1, Some("..")));
    guest.play(50);

    let listed = &owner.get("rooms?search=.")["rooms"][0];
    assert_eq!(
        (&listed["name"], &listed["status"], &listed["players"]),
        (&json!(".."), &json!("running"), &json!(1))
    );
    let room = owner.get("room?name=..");
    let second = room["seconds"].as_array().unwrap().last().unwrap();
    assert!(
        second["tickMs"].as_f64() > Some(0.0)
            && second["sentBytes"].as_u64() > Some(0)
            && second["players"] == 1,
        "{second}"
    );
    assert_eq!(room["handlers"][0]["handler"], "rules.tick");
    let error = room["errors"][0]["text"].as_str().unwrap();
    assert!(
        error.contains("rules.ts:6") && error.contains("throw new Error('out of dots')"),
        "{error}"
    );
    assert!(room["errors"][0]["count"].as_u64() > Some(20));
    assert_eq!(room["seats"][0]["player"], room["people"][0]["player"]);

    let shared = &owner.get("room/state?name=..")["entities"][0];
    assert_eq!(
        (&shared["deck"], &shared["odds"]),
        (&json!([{ "rank": 7, "note": "é" }]), &json!({ "a.b": 0.1 }))
    );
    let dots = owner.get("room/state?name=..&kind=dot");
    assert_eq!(
        (&dots["entities"][0]["mood"], &dots["dots"]),
        (&json!("calm"), &json!([[2, 2.0, 3.0]]))
    );
    for path in ["room?name=other", "room/state?name=..&kind=blot", "/games/blots/rooms"] {
        assert_eq!(owner.failure("GET", path, Value::Null), "404 not-found");
    }
    assert_eq!(owner.failure("GET", "rooms?serach=a", Value::Null), "400 bad-request");
}

#[test]
fn a_closed_room_is_gone_for_good_whether_it_was_awake_or_asleep() {
    let mut site = Site::serve(&[PERSISTENT], &[]);
    let sleeper = site.address.join(1, Some("asleep")).vanish();
    site.until_saved(1);
    site.restart();
    let (owner, mut guest) = (Owner::of(&site), site.address.join(2, Some("awake")));
    assert_eq!(owner.get("room?name=asleep")["people"].as_array().unwrap().len(), 1);
    for name in ["awake", "asleep"] {
        owner.call("DELETE", &format!("room?name={name}"), Value::Null);
    }
    assert_eq!(guest.refusal(), "room-over");

    site.end(nix::sys::signal::Signal::SIGKILL);
    site.start();
    assert_eq!(Owner::of(&site).get("rooms")["total"], 0);
    assert_eq!(refusal(site.address.greet(sleeper)), "room-over");
}

#[test]
fn closing_a_room_keeps_what_its_leave_rule_saves_for_players() {
    let scratch = Scratch::new();
    let game = "import { defineGame, f } from 'tickroom'; export const game = defineGame({ seats: 2, seat: { gold: f.u8({ saved: true }) } });";
    scratch.write("dots/game.ts", game);
    scratch.write("dots/rules.ts", "import { game } from './game'; export default game.rules({ leave(seat) { seat.gold += 5; } });");
    let mut site = Site::run(scratch, "serve", &[]);
    drop(site.address.join(1, Some("asleep")));
    site.until_saved(1);
    site.restart();
    let (owner, _guest) = (Owner::of(&site), site.address.join(2, Some("awake")));
    for name in ["awake", "asleep"] {
        let player = owner.get(&format!("room?name={name}"))["people"][0]["player"].take();
        owner.call("DELETE", &format!("room?name={name}"), Value::Null);
        let stored = || {
            owner.get(&format!("players/{}", player.as_str().unwrap()))["stored"]["saves"]["server:gold"].as_u64()
        };
        assert_eq!(eventually(stored), 5, "{name}");
    }
}
