//! A round's phases and results.

use crate::harness::{Game, Room};

/// A room at ten ticks a second, which prints each phase as its `tick` first sees it.
fn room_with(rounds: &str) -> Room {
    Game {
        declares: &format!(
            "tickRate: 10, {rounds}
             shared: {{ last: f.text(40) }}, commands: {{ start: {{}}, finish: {{}}, lobby: {{}} }},"
        ),
        rules: "
            roundStart(world) { console.log('roundStart', world.round.phase, world.round.results.length); },
            roundOver(world) { console.log('roundOver', world.round.phase, world.round.results.length); },
            tick({ round, shared }) {
              const now = `${round.phase} ${round.number} until ${round.endsAt}`;
              if (now !== shared.last) console.log((shared.last = now));
            },
            commands: {
              start: (seat, args, world) => world.startRound(),
              finish: (seat, args, world) => world.finish(),
              lobby: (seat, args, world) => world.openLobby(),
            },",
        ..Game::default()
    }
    .open()
}

#[test]
fn timed_rounds_follow_one_another_while_there_are_enough_players() {
    let mut room = room_with(
        "rounds: { minPlayers: 2, countdownSeconds: 0.3, seconds: 1, breakSeconds: 0.5 },",
    );
    room.join(0, "Ada").expect_until(9, &["1: lobby 0 until null"]);
    room.join(1, "Bo").expect_until(
        30,
        &[
            "10: roundStart countdown 0",
            "10: countdown 1 until 13",
            "13: live 1 until 23",
            "23: roundOver over 2",
            "24: over 1 until 28",
            "28: roundStart countdown 0",
            "28: countdown 2 until 31",
        ],
    );
    room.leave(1).expect_until(
        60,
        &[
            "31: live 2 until 41",
            "41: roundOver over 1",
            "42: over 2 until 46",
            "46: lobby 2 until null",
        ],
    );
}

#[test]
fn manual_rounds_wait_for_the_rules() {
    let mut room = room_with("rounds: { start: 'manual' },");
    room.join(0, "Ada").expect_until(5, &["1: lobby 0 until null"]);
    room.command(0, "finish", &[]).expect_until(10, &["6: -> Done"]);
    let started = ["11: roundStart live 0", "11: -> Done", "12: live 1 until null"];
    room.command(0, "start", &[]).expect_until(20, &started);
    let restarted = ["21: roundStart live 0", "21: -> Done", "22: live 2 until null"];
    room.command(0, "start", &[]).expect_until(30, &restarted);
    let finished = ["31: roundOver over 1", "31: -> Done", "32: over 2 until null"];
    room.command(0, "finish", &[]).expect_until(40, &finished);
    room.command(0, "lobby", &[]).expect_until(50, &["41: -> Done", "42: lobby 2 until null"]);
}

#[test]
fn a_game_without_rounds_is_live_from_its_first_handler() {
    room_with("").expect_until(50, &["1: roundStart live 0", "1: live 1 until null"]);
    let rules = "start(world) { console.log(world.round); }";
    let round = r#"{"phase":"live","number":1,"endsAt":null,"results":[]}"#;
    Game { rules, ..Game::default() }.open().expect(&[round]);
}

#[test]
fn a_round_that_join_asks_for_starts_before_that_ticks_play() {
    let mut room = Game {
        declares: "rounds: { start: 'manual' },",
        rules: "
            join(seat, world) { world.startRound(); },
            tick(world) { console.log(world.round.phase); },",
        ..Game::default()
    }
    .open();
    room.expect(&["lobby"]);
    room.join(0, "Ada").expect(&["live"]);
}

#[test]
fn results_come_from_scores_or_from_a_ranking() {
    let finished = |ranking: &str| {
        format!(
            "const [a, b, c, d] = world.seats; [b.points, c.points, d.points] = [5, -1.5, 5];
                 world.finish({ranking}); 'places:'"
        )
    };
    Game {
        declares: "
            bots: { keep: 4 }, teams: ['red', 'blue', 'green'], seat: { points: f.fix({ score: true }) },",
        rules: "roundOver({ round }) {
          console.log(round.results.map(({ seat, place }) => `${'abcd'[seat]}${place}`).join(' '));
        },",
        ..Game::default()
    }
    .check(&[
        (&finished(""), "places:\nb1 d1 a3 c4"),
        (&finished("{ seats: [c, [d, a], b] }"), "places:\nc1 a2 d2 b4"),
        (&finished("{ seats: [c, a, c] }"), "places:\nc1 a2 b3 d3"),
        (&finished("{ seats: [] }"), "places:\na1 b1 c1 d1"),
        (&finished("{ teams: ['blue', 'red'] }"), "places:\nb1 d1 a3 c4"),
        (&finished("{ teams: [['green', 'red']] }"), "places:\na1 c1 b3 d3"),
        (&finished("{ teams: ['pink'] }"), "throws there is no team 'pink'"),
        (
            &finished("{ seats: [0] }"),
            "throws `seats` takes seats, such as a body's `.seat`, not 0",
        ),
        (&finished("[a, b]"), "throws `world.finish` takes { seats: [...] } or { teams: [...] }"),
    ]);
}

#[test]
fn results_count_the_last_tick_and_outlast_their_players() {
    let mut room = Game {
        declares: "
            tickRate: 10, rounds: { seconds: 0.2 },
            kinds: { hero: { player: true, fields: { laps: f.u8({ score: true }) } } },",
        steps: "hero(self, input, world) { self.laps = world.tick; }",
        rules: "
            join: (seat) => (seat.index === 1 ? { kind: 'hero' } : undefined),
            tick(world) { if (world.tick === 5) world.round.results.forEach((row) => console.log(row)); },",
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").join(1, "Bo").expect_until(4, &[]);
    room.leave(1).expect(&[
        r#"{"seat":1,"name":"Bo","team":null,"score":3,"place":1}"#,
        r#"{"seat":0,"name":"Ada","team":null,"score":0,"place":2}"#,
    ]);
}

#[test]
fn a_late_joiner_waits_for_the_next_round_unless_nobody_else_plays() {
    let mut room = Game {
        declares: "tickRate: 10, rounds: { lateJoin: 'watch', seconds: 1, breakSeconds: 0.5 },",
        rules: "
            join(seat) { console.log('join', seat.name, seat.waiting); },
            leave(seat) { console.log('leave', seat.name); },
            roundStart(world) { console.log('start'); },
            roundOver(world) { console.log(world.round.results.map((it) => it.name).join()); },",
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").expect_until(3, &["1: join Ada false", "1: start"]);
    room.join(1, "Bo").join(2, "Cy").expect_until(5, &[]);
    room.leave(2).expect_until(17, &["11: Ada", "12: join Bo false", "16: start"]);
    room.join(2, "Di").expect_until(19, &[]);
    let alone = ["20: leave Ada", "20: leave Bo", "20: join Di false", "20: start"];
    room.leave(0).leave(1).expect_until(21, &alone);
}
