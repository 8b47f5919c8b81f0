//! Agents in a host's seats: who gives way to whom, and what outlasts a restart or is in a replay.

use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Intent, Seat};
use tickroom_room::replay::Rerun;
use tickroom_room::{HostEvent, PassId, Refusal, Status};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim};

use crate::{settled, written};

const HAL: PassId = PassId(7);

fn game(ai: &str, more: &str) -> Build {
    let declares = format!(
        "seats: 3, holdSeconds: 20, {more} shared: {{ heat: f.u32() }}, kinds: {{ hero: {{ player: true }} }},
        ai: {{ {ai} goals: {{ heat: {{ args: {{ by: f.u8() }} }} }}, questions: {{ hot: {{ about: 'Hot?', picks: {{ by: f.u8() }} }} }} }}"
    );
    let rules = "join: () => ({ kind: 'hero' }),
        tick(world) {
          if (world.tick % 20 === 0) world.ask('hot');
          for (const { goal } of world.seats) if (goal.name === 'heat') world.shared.heat += goal.args.by;
        },
        questions: { hot: { floor: () => ({ by: 1 }), settled({ picks }, world) { world.shared.heat += picks.by * 1000; } } },
        kinds: { hero: { view: () => ({}) } }";
    written(&declares, rules)
}

fn drivers(sim: &Sim) -> Vec<(u16, u32, u32)> {
    sim.host
        .world()
        .seats()
        .map(|(seat, it)| (seat.0, it.row.words[seat::DRIVER], it.row.words[seat::AWAY]))
        .collect()
}

#[test]
fn an_agent_neither_starts_a_room_nor_keeps_it_running() {
    let build = game("", "");
    let (mut sim, [ada]) = settled(&build, 1, Conditions::default());
    assert_eq!(sim.host.handle_agent(HAL, "Hal".into()), Ok((Seat(1), false)));
    sim.client(ada).replica.leave();
    sim.run_ms(1000);
    assert!(sim.host.is_paused() && sim.host.is_empty());
    assert_eq!(sim.host.handle_agent(PassId(8), "Eve".into()), Err(Refusal::NoRoom));
}

#[test]
fn a_person_takes_an_agents_open_seat_only_when_no_other_is_left() {
    let build = game("", "");
    let (mut sim, [_]) = settled(&build, 1, Conditions::default());
    sim.host.handle_agent(HAL, "Hal".into()).unwrap();
    for expected in [seat::AI, seat::PERSON] {
        sim.join(Conditions::default());
        sim.run_ms(1000);
        assert_eq!(drivers(&sim), [(0, seat::PERSON, 0), (1, expected, 0), (2, seat::PERSON, 0)]);
    }
    assert!(sim.for_agents.contains(&HostEvent::Unseated { pass: HAL }));
    assert_eq!(sim.host.handle_agent(HAL, "Hal".into()).unwrap_err().code(), "room-full");
}

#[test]
fn people_never_get_a_companions_seat_and_the_built_in_brain_gives_way_to_an_agent() {
    let build = game("companions: 1,", "");
    let (mut sim, players) = settled::<3>(&build, 1, Conditions::default());
    let refused =
        players.iter().filter(|who| matches!(sim.replica(**who).status(), Status::Closed(_)));
    assert_eq!(refused.count(), 1);
    let brain = PassId::built_in(Seat(2));
    sim.host.handle_agent(brain, String::new()).unwrap();
    assert_eq!(sim.host.handle_agent(HAL, "Hal".into()), Ok((Seat(2), false)));
    assert!(sim.host.handle_agent(PassId(8), "Eve".into()).is_err());
    sim.run_ms(100);
    assert!(sim.for_agents.contains(&HostEvent::Unseated { pass: brain }));
}

#[test]
fn a_seat_is_held_for_its_agent_through_a_restart_until_the_hold_runs_out() {
    let build = game("companions: 1,", "");
    let (mut sim, [_]) = settled(&build, 1, Conditions::default());
    sim.host.handle_agent(HAL, "Hal".into()).unwrap();
    // Once with the record still waiting, and once with it applied.
    for _ in 0..2 {
        sim.restart(&build, &sim.save()).unwrap();
        sim.run_ms(3000);
        assert_eq!(drivers(&sim)[1], (2, seat::AI, 1));
        assert_eq!(sim.host.handle_agent(HAL, "Hal".into()), Ok((Seat(2), true)));
        sim.run_ms(100);
        assert_eq!(drivers(&sim)[1], (2, seat::AI, 0));
    }
    sim.host.handle_agent_away(HAL);
    sim.run_ms(20_200);
    assert_eq!(drivers(&sim)[1], (2, seat::BOT, 0));
}

#[test]
fn a_rounds_replay_needs_neither_the_agent_nor_the_model() {
    let build = game("companions: 1,", "replays: true, rounds: { seconds: 10 },");
    let (mut sim, [_]) = settled(&build, 1, Conditions::default());
    sim.host.await_answers();
    sim.host.handle_agent(HAL, "Hal".into()).unwrap();
    sim.run_ms(100);
    sim.host.handle_intent(
        HAL,
        1,
        Intent { is_goal: true, name: "heat".into(), args: vec![3.0], ask: None },
    );
    let mut answers = 0;
    while sim.recordings.is_empty() {
        sim.run_ms(300);
        for event in std::mem::take(&mut sim.for_agents) {
            if let HostEvent::Question(posed) = event {
                sim.host.handle_answer(posed.id, Ok(vec![200.0]));
                answers += 1;
            }
        }
    }
    let replay = &sim.recordings[0].replay;
    let mut rerun = Rerun::new(build.schema.clone(), build.interpreter(), replay).unwrap();
    while rerun.simulation().world().tick() < replay.last {
        rerun.tick().unwrap();
    }
    let world = rerun.simulation().world();
    let heat = world.room_word(world.layout(tickroom_engine::KindId::ROOM).words.len() - 1);
    assert!(answers >= 5 && heat > 1_000_000 && heat % 1000 > 300, "{answers} {heat}");
    assert_eq!(world.hash(), replay.hash);
}
