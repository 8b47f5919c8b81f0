//! How long the costliest ways to spend a handler's units take. It measures, so it runs by hand:
//! `cargo test --release -p tickroom-sim --test rules costs -- --ignored --nocapture`.

use cpu_time::ThreadTime;

use crate::harness::{Game, Room};

/// What is set up once, and what is then repeated until the handler is stopped.
const LOOPS: &[(&str, &str)] = &[
    ("", ""),
    ("let n = 0", "n = (n * 31 + 7) % 1000"),
    ("let n = 0", "n = Math.sin(n + 1)"),
    ("const f = () => 1", "f()"),
    ("const all = []", "all.push({ x: 1 })"),
    ("const all = []", "all.push(() => all)"),
    ("const all = []", "all.push(Array(1e5).fill(0))"),
    ("const all = []", "all.push(new Float64Array(1e5).fill(1))"),
    ("const all = []", "all.push('x'.repeat(1e5))"),
    ("const all = new Map(); let n = 0", "all.set(n++, 1)"),
    ("const all = {}; let n = 0.5", "all[n++] = 1"),
    ("", "new Map()"),
    ("", "new Uint8Array(1)"),
    ("", "new Error('x')"),
    ("class Foul extends Error {}", "new Foul()"),
    ("", "try { throw 1; } catch {}"),
    ("", "try { null.x; } catch {}"),
    ("", "try { world.spawn('none'); } catch {}"),
    ("", "try { world.refuse('no'); } catch {}"),
    ("", "class A {}"),
    ("function* one() { yield 1; }", "[...one()]"),
    ("let text = ''", "text += 'x'"),
    ("let text = 'ab'", "text += text"),
    ("let text = 'x'.repeat(1e5)", "(text + 'y')[5]"),
    ("const [a, b] = ['x'.repeat(1e5), 'x'.repeat(1e5)]", "a === b"),
    ("const [a, b] = ['x'.repeat(1e5), 'x'.repeat(1e5)]", "a.startsWith(b)"),
    ("const text = 'x'.repeat(1e5)", "text.toUpperCase()"),
    ("const text = 'x'.repeat(1e5)", "text.normalize()"),
    ("const text = 'x'.repeat(1e5)", "encodeURIComponent(text)"),
    ("const text = 'x'.repeat(1e4)", "text.split('')"),
    ("let n = 3n", "n *= n"),
    ("let n = 0.1", "`${n++}`"),
    ("let n = 0.1", "(n++).toFixed(9)"),
    ("const all = Array(1e4).fill(0.1)", "all.join()"),
    ("const all = Array(1e4).fill(0.1)", "all.toString()"),
    ("const all = Array(1e4).fill(0.1)", "`${all}`"),
    ("const all = Array(1e4).fill(0.1)", "JSON.stringify(all)"),
    ("const all = Array(1e4).fill(0.1)", "all.indexOf(1)"),
    ("const all = Array(1e4).fill(0.1)", "all.fill(1)"),
    ("const all = Array(1e4).fill(0.1)", "all.map(Number)"),
    ("const all = Array(1e4).fill(0.1)", "all.concat(all)"),
    ("const all = Array(1e4).fill(0.1)", "new Set(all)"),
    ("const all = Array(1e4).fill(0)", "all.find(Boolean)"),
    ("const all = Array(1e4).fill(0.1)", "all.sort((a, b) => a - b)"),
    ("const all = Array(1e4).fill(0.1)", "all.sort()"),
    ("const all = Array(1e4).fill(0.1)", "Object.entries(all)"),
    (
        "const all = Float64Array.from({ length: 1e4 }, (_, n) => (n * 7919) % 1e4)",
        "all.toSorted()",
    ),
    ("const all = Array(1e4).fill(0.1)", "console.log(all)"),
    ("", "console.log(1)"),
    ("", "mote.pos"),
    ("", "mote.n++"),
    ("", "world.shared.log[0]"),
    ("", "world.shared.log.push(1); world.shared.log.pop()"),
    ("const all = Array(1e4).fill(1)", "world.shared.log = all"),
    ("const all = Array(1e4).fill(1); world.shared.log = all", "world.shared.log.indexOf(2)"),
    ("const all = Array(1e4).fill(1); world.shared.log = all", "[...world.shared.log]"),
    ("", "world.shared.bag.set('key', 1)"),
    ("", "world.round.results"),
    ("", "JSON.stringify(mote)"),
    ("", "world.all('mote')"),
    ("", "world.near('mote', mote.pos, 9)"),
    ("", "world.nearest('mote', mote.pos)"),
    ("", "world.spawn('mote')"),
    ("", "world.send('room', 'ping')"),
];

#[test]
#[ignore = "it measures processor time, and asserts nothing about it"]
fn endless_loops() {
    let function =
        |(setup, body): &(&str, &str)| format!("() => {{ {setup}; for (;;) {{ {body}; }} }},");
    let functions: String = LOOPS.iter().map(function).collect();
    let build = Game {
        declares: "
            kinds: { mote: { fields: { n: f.u32() } } }, events: { ping: {} },
            shared: { log: f.list(f.u8(), 20000), bag: f.map(f.u8(), 9) },",
        rules: &format!(
            "start(world) {{ for (let n = 0; n < 1000; n++) world.spawn('mote', {{ x: n, y: 0 }}); }},
            join(seat, world) {{ const [mote] = world.all('mote'); [{functions}][seat.name](); }}"
        ),
        ..Game::default()
    }
    .build();
    for (number, (setup, body)) in LOOPS.iter().enumerate() {
        let mut room = Room::new(&build, 1);
        room.tick();
        let start = ThreadTime::now();
        let fault = room.join(0, &number.to_string()).output().faults[0].to_string();
        let ending = fault.split(" at tick").next().unwrap();
        println!("{:5} ms  {ending:23} {body}    ({setup})", start.elapsed().as_millis());
    }
}
