//! The bytes of a session in a game with a view, pinned. If they must change, so must `wire::VERSION`.

use tickroom_sim::Conditions;

use crate::{PLAINS, settled};

#[test]
fn picked_records_are_as_pinned() {
    let (mut sim, [ada, bob]) = settled(&PLAINS, 1, Conditions::round_trip(20));
    sim.client(ada).received = Some(Vec::new());
    // A teleport, strides, a departure, and an arrival.
    sim.command(bob, "put", &[20.5, 0.0]);
    sim.input(bob, &[("x", 1.0), ("y", 0.3)]);
    sim.run_ms(700);
    sim.command(bob, "put", &[3.0, 0.0]);
    sim.run_ms(200);

    let hex =
        |message: &Vec<u8>| message.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let session: Vec<String> = sim.client(ada).received.iter().flatten().map(hex).collect();
    assert!(
        session.iter().eq(include_str!("picks.txt").lines()),
        "it is now:\n{}\nend",
        session.join("\n")
    );
}
