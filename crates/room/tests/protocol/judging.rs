//! How matches are decided, from what a relay game's players report.

use serde_json::{Value, json};
use tickroom_engine::schema::columns::{phase, room};
use tickroom_engine::schema::matching::{Ending, Venue, contest, own_command};
use tickroom_engine::{EntityId, Record, Rows, Seat, Simulation, Verdict, declare};

use crate::{no_rules, relay_schema};

fn command(seat: u16, command: u16, words: &[u32]) -> Record {
    let args = Rows { len: 1, words: words.into(), lists: Vec::new() };
    Record::Command { seat: Seat(seat), ticket: 1, command, args }
}

fn out(seat: u16) -> Record {
    command(seat, own_command::REPORT, &[1, 0, 0])
}

fn score(seat: u16, total: u32) -> Record {
    command(seat, own_command::REPORT, &[1, 1, total])
}

fn finish(seat: u16) -> Record {
    command(seat, own_command::REPORT, &[1, 2, 0])
}

fn leave(seat: u16) -> Record {
    Record::Leave { seat: Seat(seat) }
}

fn room_of(declared: Value, venue: Venue, players: u16) -> Simulation {
    let schema = relay_schema(json!({ "match": declared }));
    let mut room = Simulation::new(schema.clone(), no_rules(), [0; 32]);
    let join = |seat| Record::Join {
        seat: Seat(seat),
        name: "Ada".into(),
        options: schema.options.init(),
    };
    room.tick(&Vec::from_iter([Record::Venue(venue)].into_iter().chain((0..players).map(join))));
    room
}

/// Plays these ticks and then a second more. Seats alternate between two teams, if there are teams.
#[track_caller]
fn check(declared: Value, players: u16, ticks: &[&[Record]], expected: Option<(Ending, &[u32])>) {
    let mut room = room_of(declared, Venue::Open, players);
    for records in ticks.iter().copied().chain([&[][..]; 21]) {
        room.tick(records);
    }
    let results = &room.world().get(EntityId::ROOM).unwrap().row.lists[room::RESULTS_LIST];
    let mut rows = results.words.as_chunks::<4>().0.to_vec();
    rows.sort();
    let places = Vec::from_iter(rows.iter().map(|row| row[3]));
    let (ending, by_seat) = expected.unwrap_or((Ending::None, &[]));
    assert_eq!(
        (room.world().contest(contest::ENDING), &places[..]),
        (Some(ending as u32), by_seat)
    );
}

#[test]
fn last_standing() {
    let arena = || json!({ "preset": "arena" });
    check(arena(), 3, &[&[out(0)]], None);
    check(arena(), 3, &[&[out(0)], &[out(2)]], Some((Ending::Won, &[3, 1, 2])));
    check(arena(), 3, &[&[out(0)], &[out(1), out(2)]], Some((Ending::Draw, &[3, 1, 1])));
    let capped = json!({ "preset": "arena", "win": "lastStanding", "seconds": 1 });
    check(capped, 3, &[&[out(1)]], Some((Ending::Draw, &[1, 3, 1])));

    let teams = || json!({ "preset": "teams" });
    check(teams(), 4, &[&[out(0), out(1)]], None);
    check(teams(), 4, &[&[out(0), out(1)], &[out(2)]], Some((Ending::Won, &[3, 1, 3, 1])));
}

#[test]
fn first_to_score() {
    let duel = || json!({ "preset": "duel", "scoreTarget": 5, "seconds": 1 });
    check(duel(), 2, &[&[score(0, 4)], &[score(1, 5)]], Some((Ending::Won, &[2, 1])));
    check(duel(), 2, &[&[score(0, 6), score(1, 5)]], Some((Ending::Won, &[1, 2])));
    check(duel(), 2, &[&[score(0, 5), score(1, 5)]], Some((Ending::Draw, &[1, 1])));
    check(duel(), 2, &[&[score(0, 4)]], Some((Ending::Draw, &[1, 1])));
    check(duel(), 2, &[&[out(0)], &[score(0, 5)]], Some((Ending::Draw, &[1, 1])));
    let teams = json!({ "preset": "teams", "scoreTarget": 5 });
    check(
        teams,
        4,
        &[&[score(0, 4), score(1, 3), score(3, 2)]],
        Some((Ending::Won, &[3, 1, 3, 1])),
    );
}

#[test]
fn high_score_in_time_and_first_to_finish() {
    let arena = || json!({ "preset": "arena", "seconds": 1 });
    check(arena(), 3, &[&[score(0, 1), score(2, 9)]], Some((Ending::Won, &[2, 3, 1])));
    check(arena(), 3, &[&[score(0, 9), score(2, 9)]], Some((Ending::Draw, &[1, 3, 1])));
    let race = || json!({ "preset": "arena", "win": "firstToFinish", "seconds": 1 });
    check(race(), 3, &[&[finish(1)], &[finish(0)]], Some((Ending::Won, &[2, 1, 2])));
    check(race(), 3, &[&[score(1, 9)]], Some((Ending::Draw, &[1, 1, 1])));
}

#[test]
fn leaving_forfeits_and_being_away_does_not() {
    let duel = || json!({ "preset": "duel", "scoreTarget": 5 });
    check(duel(), 2, &[&[score(0, 4)], &[leave(0)]], Some((Ending::Forfeit, &[1])));
    check(duel(), 2, &[&[Record::Away { seat: Seat(0), away: true }]], None);
    check(json!({ "preset": "teams" }), 4, &[&[leave(0)]], None);
    check(
        json!({ "preset": "teams" }),
        4,
        &[&[leave(0), leave(2)]],
        Some((Ending::Forfeit, &[1, 1])),
    );
}

#[test]
fn a_report_counts_only_in_its_own_match_and_not_in_the_countdown() {
    check(json!({ "preset": "duel", "countdownSeconds": 0.5 }), 2, &[&[out(0)]], None);
    // The second match has begun by the time that the second report comes.
    let ticks: [&[Record]; 5] = [&[out(0)], &[], &[], &[], &[out(1)]];
    check(json!({ "preset": "duel", "breakSeconds": 0.1 }), 2, &ticks, None);
}

#[test]
fn only_the_leader_sets_and_starts_a_lobby_and_the_lead_passes_on() {
    let settings = json!({ "seconds": { "type": "u8", "init": 60 } });
    let mut room = room_of(json!({ "preset": "private", "settings": settings }), Venue::Private, 3);
    let mut done =
        |record| room.tick(&[record]).replies.iter().all(|it| it.verdict == Verdict::Done);
    let (start, set) = (
        |seat| command(seat, own_command::START, &[]),
        |seat| command(seat, own_command::CONFIGURE, &[1]),
    );
    assert!(!done(command(0, own_command::CONFIGURE, &[0])));
    let asked = [set(1), start(1), leave(0), set(1), start(2), start(1), set(1)].map(&mut done);
    assert_eq!(asked, [false, false, true, true, false, true, false]);

    let phases = Vec::from_iter((0..85).map(|_| {
        room.tick(&[]);
        room.world().room_word(room::PHASE)
    }));
    assert_eq!([17, 19, 84].map(|tick| phases[tick]), [phase::LIVE, phase::OVER, phase::LIVE]);
}

#[test]
fn a_match_that_cannot_be_played_is_refused_with_its_cause() {
    let duel = json!({ "preset": "duel" });
    for (declarations, complaint) in [
        (json!({ "match": {} }), "`match.preset` is missing"),
        (json!({ "match": { "preset": "duel", "maxPlayers": 3 } }), "`match.maxPlayers` must be 2"),
        (json!({ "match": { "preset": "teams", "maxPlayers": 5 } }), "into 2 equal teams"),
        (json!({ "match": { "preset": "arena", "teamSize": 2 } }), "`match.teamSize` is for"),
        (json!({ "match": { "preset": "arena", "minPlayers": 17 } }), "from 1 to 16"),
        (json!({ "match": { "preset": "duel", "win": "firstToScore" } }), "needs a `scoreTarget`"),
        (json!({ "match": { "preset": "arena", "win": "highScoreInTime" } }), "needs `seconds`"),
        (json!({ "match": { "preset": "duel", "rated": true } }), "needs a rules.ts"),
        (json!({ "match": { "preset": "duel", "settings": { "a": 1 } } }), "`match.settings.a`"),
        (json!({ "match": duel, "rounds": {} }), "`rounds` follows from `match`"),
        (json!({ "match": duel, "seat": { "finished": { "type": "u8" } } }), "is built in"),
        (json!({ "seats": 129 }), "from 1 to 128"),
    ] {
        let described = json!({ "declarations": declarations, "handlers": [], "hasRules": false });
        let message = declare(&described.to_string(), None).unwrap_err().message;
        assert!(message.contains(complaint), "{message}");
    }
}
