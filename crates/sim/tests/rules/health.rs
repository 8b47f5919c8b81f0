//! Rules that are past saving end their room. Nothing else does: no player, and no slow machine.

use tickroom_engine::Verdict;
use tickroom_room::{Status, Time};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

use crate::harness::Game;

/// Spends a handler's units in no time.
const HOG: &str = "Array(1e9);";

fn build(rules: &str) -> Build {
    let declares = "kinds: { rock: {} }, commands: { poke: {} }, events: { toil: { n: f.u8() } },";
    Game { declares, rules, ..Game::default() }.build()
}

fn seated(build: &Build) -> (Sim<'_>, Who) {
    let mut sim = Sim::new(build, 1);
    let ada = sim.join(Conditions::round_trip(0));
    sim.run_ms(200);
    (sim, ada)
}

fn refusal(sim: &Sim, who: Who) -> String {
    match sim.replica(who).status() {
        Status::Closed(Some(refusal)) => format!("{}: {refusal}", refusal.code()),
        other => format!("{other:?}"),
    }
}

/// Runs one tick that is reported to have taken this much processor time.
fn tick_costing(sim: &mut Sim, cpu_ms: i64) {
    sim.run_until(sim.host.next_tick_at().unwrap());
    sim.host.handle_tick_cost(Time::from_ms(cpu_ms));
    sim.run_ms(0);
}

#[test]
fn two_seconds_of_stops_or_engine_faults_end_the_room_and_name_the_handler() {
    for body in [HOG, "const o = { valueOf() { return o + 1; } }; o + 1;"] {
        let build = build(&format!(
            "start(world) {{ world.spawn('rock'); }},
            kinds: {{ rock: {{ tick(self, world) {{ if (world.tick > 10) {{ {body} }} }} }} }},"
        ));
        let (mut sim, ada) = seated(&build);
        assert!(!sim.host.is_strained());
        sim.run_ms(1000);
        assert!(sim.host.is_strained() && sim.failure.is_none());
        sim.run_ms(3000);
        assert_eq!((sim.host.world().tick().0, sim.host.next_tick_at()), (50, None));
        assert!(sim.failure.as_ref().unwrap().contains("rules.kinds.rock.tick"));
        let latecomer = sim.join(Conditions::round_trip(0));
        sim.run_ms(100);
        for who in [ada, latecomer] {
            assert_eq!(refusal(&sim, who), "room-over: This match is over.");
        }
    }
}

#[test]
fn throws_and_stops_with_a_good_tick_among_them_do_not() {
    let build = build(&format!("tick(world) {{ if (world.tick % 40) {HOG} throw Error('no'); }}"));
    let (mut sim, ada) = seated(&build);
    sim.run_ms(6000);
    assert!(sim.faults.len() > 120);
    assert_eq!(refusal(&sim, ada), "Playing");
}

#[test]
fn no_player_ends_a_room_by_commands_or_by_what_they_set_off() {
    let cases = [
        (HOG, Verdict::Failed),
        ("world.send('room', 'toil')", Verdict::Done),
        ("world.after(0.5, 'room', 'toil', { n: 3 })", Verdict::Done),
    ];
    for (poke, verdict) in cases {
        let build = build(&format!(
            "tick() {{ Array(800_000); }},
            commands: {{ poke(seat, args, world) {{ {poke} }} }},
            on: {{ toil({{ n }}, world) {{ if (n) world.send('room', 'toil', {{ n: n - 1 }}); else {HOG} }} }},"
        ));
        let (mut sim, ada) = seated(&build);
        for _ in 0..120 {
            sim.command(ada, "poke", &[]);
            let before = sim.faults.len();
            sim.run_until(sim.host.next_tick_at().unwrap());
            // The worst that a handler can cost, which is the VM's time limit.
            sim.host.handle_tick_cost(Time::from_ms(if sim.faults.len() > before {
                500
            } else {
                5
            }));
            assert!(!sim.host.is_strained(), "{poke}");
        }
        sim.run_ms(2000);
        assert_eq!((sim.faults.len(), &sim.failure), (120, &None), "{poke}");
        assert!(sim.screen(ada).replies.iter().map(|(_, got)| got).eq([&verdict; 120]), "{poke}");
    }
}

#[test]
fn a_chain_of_events_that_a_command_only_started_is_the_rooms_own() {
    let build = build(&format!(
        "commands: {{ poke(seat, args, world) {{ world.send('room', 'toil'); }} }},
        on: {{ toil({{ n }}, world) {{
          if (n) {HOG}
          world.after(0, 'room', 'toil');
          world.send('room', 'toil', {{ n: 1 }});
        }} }},"
    ));
    let (mut sim, ada) = seated(&build);
    sim.command(ada, "poke", &[]);
    sim.run_ms(3000);
    assert!(sim.failure.unwrap().contains("rules.on.toil"));
}

#[test]
fn five_seconds_of_slow_ticks_end_the_room_and_name_the_costliest_handler() {
    let build = build(
        "start(world) { world.spawn('rock'); }, tick() {},
        kinds: { rock: { tick() { Array(8000).fill(0); } } },",
    );
    let (mut sim, _) = seated(&build);
    for cpu_ms in [[100; 49].as_slice(), &[49], &[100; 49]].concat() {
        tick_costing(&mut sim, cpu_ms);
    }
    assert_eq!(sim.failure, None);
    tick_costing(&mut sim, 100);
    assert!(sim.failure.unwrap().contains("costliest handler was rules.kinds.rock.tick"));
}

#[test]
fn a_stalled_machine_ends_no_room_and_a_room_catches_up_one_second() {
    let build = build(&format!("tick(world) {{ if (world.tick < 35) {HOG} }}"));
    let (mut sim, ada) = seated(&build);
    let before = sim.host.world().tick();
    sim.pause_host(5500);
    sim.run_ms(5500);
    assert!((20..=21).contains(&sim.host.world().tick().since(before)));
    sim.run_ms(3000);
    assert_eq!(refusal(&sim, ada), "Playing");
}

#[test]
fn rules_that_cannot_start_give_the_reason_and_none_of_their_source() {
    let cases = [
        ("const secret = 7; throw new Error('no arena');", "Error: no arena"),
        ("for (;;);", "`start` spent all its work units"),
    ];
    for (start, reason) in cases {
        let build = build(&format!("start() {{ {start} }}"));
        let (sim, ada) = seated(&build);
        let expected = format!("host-failed: The game's rules could not start: {reason}");
        assert_eq!(refusal(&sim, ada), expected);
        assert!(sim.failure.unwrap().contains("rules.ts:3"));
    }
}

#[test]
fn mended_rules_are_swapped_in_between_two_ticks_and_get_a_clean_record() {
    let broken = build(&format!("start(world) {{ world.spawn('rock'); }}, tick() {{ {HOG} }}"));
    let mended = build(&format!(
        "commands: {{ poke(seat, args, world) {{ console.log(world.all('rock').length); }} }},
        tick(world) {{ if (world.tick < 60) {HOG} }}"
    ));
    assert_eq!(broken.schema.to_bytes(), mended.schema.to_bytes());
    let (mut sim, ada) = seated(&broken);
    sim.run_ms(1500);
    sim.host.replace_rules(mended.schema.clone(), mended.runner());
    sim.command(ada, "poke", &[]);
    sim.run_ms(3000);
    assert_eq!((refusal(&sim, ada), &sim.logs[..]), ("Playing".into(), &["1".to_owned()][..]));
    assert!(sim.client(ada).attempts.is_empty());
}
