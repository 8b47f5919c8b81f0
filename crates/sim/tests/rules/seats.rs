//! Seats, their bodies, bots and teams.

use tickroom_engine::{Record, Seat};

use crate::harness::Game;

#[test]
fn a_seat_has_its_players_details_until_it_is_given_up() {
    let mut room = Game {
        declares: "
            seat: { gold: f.u8({ init: 5 }) },
            options: { skin: f.oneOf('fox', 'owl'), perks: f.map(f.u8(), 2) },",
        rules: "tick(world) {
          for (const seat of world.seats) {
            console.log(seat.index, seat.name, seat.driver, seat.away, seat.gold++, seat.options);
          }
        }",
        ..Game::default()
    }
    .open();
    let owl_with_a_perk = [1.0, 1.0, 7.0, 1.0, 'k' as u32 as f64];
    room.join_with(2, "Åda 😀", &owl_with_a_perk);
    room.expect(&[r#"2 Åda 😀 person false 5 {"skin":"owl","perks":{"k":7}}"#]);
    room.record(Record::Away { seat: Seat(2), away: true });
    room.expect(&[r#"2 Åda 😀 person true 6 {"skin":"owl","perks":{"k":7}}"#]);
    room.leave(2).expect(&[]);
    room.join(2, "Bo").expect(&[r#"2 Bo person false 5 {"skin":"fox","perks":{}}"#]);
}

#[test]
fn rules_cannot_change_what_the_engine_says_of_a_seat() {
    let declares = "teams: ['red', 'blue'], options: { skin: f.u8(), perks: f.map(f.u8(), 2) },";
    Game { declares, ..Game::default() }.check(&[
        ("seat.name = 'Eve'", "throws TypeError"),
        ("seat.away = true", "throws TypeError"),
        ("seat.options.skin = 1", "throws TypeError"),
        ("seat.options.perks.set('k', 1)", "throws this Map is a copy"),
        ("seat.gold = 1", "throws `seat` has no field 'gold'; declare it in game.ts"),
        ("seat.team = 'green'", "throws `team` takes one of 'red', 'blue', not 'green'"),
        ("seat.team = 'blue'; world.seats[0].team", "blue"),
    ]);
}

#[test]
fn rules_give_replace_and_take_away_a_body() {
    let mut room = Game {
        declares: "
            kinds: {
              hero: { player: true, input: { go: f.u8() }, fields: { hp: f.u8() } },
              ghost: { player: true, input: { go: f.u8() } },
            },
            commands: { die: {}, vanish: {}, warp: {} },",
        steps: "
            hero(self, input) { console.log('hero', self.pos.x, self.hp, input.go); },
            ghost(self, input) { console.log('ghost', self.pos.x, input.go); },",
        rules: "
            join: () => ({ kind: 'hero', at: { x: 4, y: 0 }, fields: { hp: 3 } }),
            leave(seat) { console.log('leaves with', seat.body?.kind); },
            commands: {
              die(seat, args, world) {
                const old = seat.body;
                const ghost = world.embody(seat, 'ghost', old?.pos);
                console.log(old?.alive, ghost === seat.body, ghost.seat === seat);
              },
              vanish(seat, args, world) { world.despawn(seat.body); console.log(seat.body); },
              warp(seat, args, world) { world.place(seat.body, { x: 7, y: 0 }); },
            },",
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").expect(&["hero 4 3 0"]);
    room.input(0, &[1.0]).expect(&["hero 4 3 1"]);
    // Input that was made before a teleport or a new body is neutral.
    room.input(0, &[1.0]).command(0, "warp", &[]).expect(&["hero 7 3 0", "-> Done"]);
    room.input(0, &[1.0]).command(0, "die", &[]).expect(&[
        "false true true",
        "ghost 7 0",
        "-> Done",
    ]);
    room.input(0, &[1.0]).input(0, &[2.0]).expect(&["ghost 7 2"]);
    room.command(0, "vanish", &[]).expect(&["undefined", "-> Done"]);
    room.command(0, "die", &[]).expect(&["undefined true true", "ghost 0 0", "-> Done"]);
    room.leave(0).expect(&["leaves with ghost"]);
    assert_eq!(room.simulation.world().entities().count(), 1, "only the room itself is left");
}

#[test]
fn bots_fill_seats_and_teams_stay_balanced() {
    let mut room = Game {
        declares: "seats: 6, teams: ['red', 'blue'], bots: { keep: 4, names: ['Ash', 'Bo', 'Cy'] },",
        rules: "tick(world) {
          console.log(world.seats.map((seat) => `${seat.name} ${seat.driver} ${seat.team}`).join(', '));
        }",
        ..Game::default()
    }
    .open();
    room.join(0, "Bo").expect(&["Bo person red, Ash bot blue, Cy bot blue, Bot 4 bot red"]);
    room.join(1, "Dee").expect(&["Bo person red, Dee person blue, Cy bot blue, Bot 4 bot red"]);
    room.leave(0).expect(&["Ash bot red, Dee person blue, Cy bot blue, Bot 4 bot red"]);
}

#[test]
fn a_bot_plays_through_input_and_commands_like_a_person() {
    let mut room = Game {
        declares: "
            bots: { keep: 1 },
            kinds: { hero: { player: true, input: { go: f.held(), gear: f.u8({ init: 1 }) } } },
            commands: { say: { word: f.text(5) } },",
        steps: "hero(self, input) { console.log(input); }",
        rules: "
            join: () => ({ kind: 'hero' }),
            commands: {
              say(seat, { word }, world) {
                if (word === 'rude') world.refuse('Manners.');
                console.log(seat.name, word);
              },
            },
            tick(world) { if (world.tick === 4) world.command('say'); },
            kinds: { hero: { think(self, world) {
              if (world.tick > 2) return world.tick === 3 ? { go: true } : undefined;
              for (const word of ['hi', 'rude', 'bye']) world.command('say', { word });
              if (world.tick === 2) throw new Error('confused');
              return { go: -7, gear: 300 };
            } } },",
        ..Game::default()
    }
    .open();
    let neutral = r#"{"go":0,"gear":1}"#;
    room.expect(&["Bot 1 hi", "Bot 1 bye", r#"{"go":-1,"gear":255}"#]);
    room.expect(&[neutral, "rules.kinds.hero.think threw at tick 2: Error: confused"]);
    room.expect(&[r#"{"go":1,"gear":1}"#]);
    room.expect(&[
        neutral,
        "rules.tick threw at tick 4: Error: `world.command` works only in `think`",
    ]);
}
