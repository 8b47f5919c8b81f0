//! Damages valid input in seeded ways, for the tests of each decoder.

use fastrand::Rng;

/// Values at which lengths, signs and varints turn over.
const EDGES: [u8; 7] = [0, 1, 0x7d, 0x7e, 0x7f, 0x80, 0xff];

/// `count` variations of `valid`, each with the seed that makes it. `TICKROOM_MUTANTS` overrides
/// the count, for a longer search.
pub fn mutants(valid: &[u8], count: u64) -> impl Iterator<Item = (u64, Vec<u8>)> {
    let asked = std::env::var("TICKROOM_MUTANTS").map(|count| count.parse().expect("a count"));
    (0..asked.unwrap_or(count)).map(move |seed| {
        let (mut random, mut bytes) = (Rng::with_seed(seed), valid.to_vec());
        for _ in 0..random.usize(1..=4) {
            damage(&mut bytes, &mut random);
        }
        (seed, bytes)
    })
}

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    if bytes.is_empty() {
        return bytes.push(random.u8(..));
    }
    let at = random.usize(..bytes.len());
    let span = at..random.usize(at..bytes.len().min(at + 24)) + 1;
    match random.u8(..7) {
        0 => bytes[at] ^= 1 << random.u8(..8),
        1 => bytes[at] = EDGES[random.usize(..EDGES.len())],
        2 => bytes.insert(at, random.u8(..)),
        3 => bytes.truncate(at),
        4 => drop(bytes.drain(span)),
        5 => {
            let byte = bytes[at];
            bytes[span].fill(byte);
        }
        _ => {
            let (copy, to) = (bytes[span].to_vec(), random.usize(..=bytes.len()));
            bytes.splice(to..to, copy);
        }
    }
}
