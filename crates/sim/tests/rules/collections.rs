//! Live lists, maps and structs.

use tickroom_engine::Change;

use crate::harness::{Game, Room};

const CARDS: Game = Game {
    declares: "
        shared: (() => {
          const card = f.struct({ rank: f.u8(), tags: f.list(f.u8(), 3) });
          return {
            numbers: f.list(f.u8(), 4, { init: [3, 1, 2] }),
            hand: f.list(card, 4, { init: [{ rank: 1 }, { rank: 2 }, { rank: 3 }] }),
            pile: f.list(card, 4),
            top: card,
            rankOnly: f.struct({ rank: f.u8() }),
            slot: f.struct({ card }),
            bag: f.map(card, 2),
          };
        })(),",
    helpers: "const ranks = (cards) => cards.map((card) => card.rank);",
    rules: "",
    steps: "",
    map: "",
};

#[test]
fn a_list_refuses_what_it_cannot_hold_and_is_then_unchanged() {
    CARDS.check(&[
        (
            "shared.numbers.push(4, 5)",
            "throws `numbers` holds at most 4 items, and this would make it 5",
        ),
        ("try { shared.numbers.push(4, 5); } catch {}; shared.numbers", "[3,1,2]"),
        ("shared.numbers[4] = 1", "throws `numbers` has 3 items, so it cannot be set at 4"),
        ("shared.numbers[-1] = 1", "throws cannot be set at -1"),
        ("shared.numbers.length = 4", "throws cannot have its length set to 4"),
        ("shared.numbers.push('4')", "throws `numbers[]` takes a number, not '4'"),
        ("delete shared.numbers[0]", "throws a field keeps its declared shape"),
        ("shared.numbers = new Set([1])", "throws `numbers` takes an array"),
        ("shared.top.rnak = 1", "throws there is no field 'rnak' here"),
        (
            "const [card] = shared.hand; try { shared.hand[0] = { tags: [1, 2, 3, 4] }; } catch {};
             card.rank = 9; ranks(shared.hand)",
            "[9,2,3]",
        ),
    ]);
}

#[test]
fn a_map_is_a_map_in_key_order() {
    CARDS.check(&[
        ("shared.bag.set('b', {}).set('a', {}); [...shared.bag.keys()]", r#"["a","b"]"#),
        ("shared.bag = { z: { rank: 1 } }; new Map(shared.bag).get('z').rank", "1"),
        ("shared.bag.set('__proto__', { rank: 2 }); shared.bag.get('__proto__').rank", "2"),
        ("[shared.bag instanceof Map, shared.bag.has('size'), shared.bag.size]", "[true,false,0]"),
        ("shared.bag.getOrInsert('a', {}).rank++; shared.bag.get('a').rank", "1"),
        ("shared.bag = { a: {}, b: {}, c: {} }", "throws `bag` holds at most 2 items"),
        ("shared.bag.set('k'.repeat(65), {})", "throws `bag key` holds at most 64 characters"),
        ("shared.bag.set(1, {})", "throws `a key` takes a string, not 1"),
        ("shared.bag['hat'] = {}", "throws this is a Map: write .set('hat', value)"),
    ]);
}

#[test]
fn storing_copies_and_a_write_to_what_was_copied_throws() {
    CARDS.check(&[
        (
            "shared.pile = shared.hand; shared.hand.pop(); shared.hand[0].rank = 9;
             ranks(shared.pile)",
            "[1,2,3]",
        ),
        ("shared.top = shared.hand[0]; shared.top.rank = 9; ranks(shared.hand)", "[1,2,3]"),
        ("const card = { rank: 1 }; shared.pile.push(card, card); ranks(shared.pile)", "[1,1]"),
        ("const card = { rank: 1 }; shared.pile.push(card); card.rank = 2", "throws TypeError"),
        ("const tags = []; shared.top = { tags }; tags.push(1)", "throws TypeError"),
        ("const bag = new Map(); shared.bag = bag; bag.set('a', {})", "throws this Map is a copy"),
        ("const card = shared.hand.pop(); shared.rankOnly = card; card.tags", "[]"),
        (
            "const [card] = shared.hand; shared.pile.push(card, card); shared.hand.shift(); card.rank = 9",
            "throws TypeError",
        ),
    ]);
}

#[test]
fn a_reference_follows_its_item() {
    let after = |change: &str| {
        format!(
            "const {{ hand, pile }} = shared; const [card] = hand; {change}; card.rank = 9;
             [ranks(shared.hand), ranks(shared.pile), shared.hand.indexOf(card)]"
        )
    };
    CARDS.check(&[
        (&after("hand.unshift({ rank: 0 })"), "[[0,9,2,3],[],1]"),
        (&after("hand.sort((a, b) => b.rank - a.rank)"), "[[3,2,9],[],2]"),
        (&after("hand.reverse()"), "[[3,2,9],[],2]"),
        (&after("[hand[0], hand[1]] = [hand[1], hand[0]]"), "[[2,9,3],[],1]"),
        (&after("[hand[1], hand[0]] = [hand[0], hand[1]]"), "[[2,9,3],[],1]"),
        (&after("shared.hand = hand.filter((other) => other.rank !== 2)"), "[[9,3],[],0]"),
        (&after("pile.push(hand.shift())"), "[[2,3],[9],-1]"),
        (&after("pile.push(card); hand.shift()"), "[[2,3],[9],-1]"),
        (&after("[shared.pile, shared.hand] = [hand, pile]"), "[[],[9,2,3],-1]"),
        (&after("hand.shift()"), "[[2,3],[],-1]"),
        (
            "const old = shared.numbers; shared.numbers = []; old.push(7); [old, shared.numbers]",
            "[[3,1,2,7],[]]",
        ),
        (
            "const card = shared.hand.pop(); shared.slot = { card }; shared.slot = { card: { rank: 8 } };
             [card.rank, shared.slot.card.rank]",
            "[3,8]",
        ),
    ]);
}

#[test]
fn random_operations_do_what_they_do_to_plain_values() {
    let build = Game {
        declares: "
            shared: (() => {
              const card = f.struct({
                rank: f.u16(), name: f.text(8), tags: f.list(f.u16(), 99), gem: f.struct({ size: f.u16() }),
              });
              const [cards, numbers] = [f.list(card, 99), f.list(f.u16(), 99)];
              return { hand: cards, pile: cards, top: card, bag: f.map(card, 99), numbers, grid: f.list(numbers, 99) };
            })(),",
        rules: "tick(world) { compareWithPlainValues(world); }",
        helpers: include_str!("differential.js"),
        ..Game::default()
    }
    .build();
    for seed in 0..4 {
        let mut room = Room::new(&build, seed);
        for _ in 0..60 {
            let faults = &room.output().faults;
            assert!(faults.is_empty(), "seed {seed}: {}", faults[0]);
        }
    }
}

#[test]
fn an_append_costs_the_same_at_any_length_and_changes_only_the_end() {
    let mut room = Game {
        declares: "
            shared: { points: f.list(f.struct({ at: f.vec(), ink: f.u8() }), 30000) },
            commands: { fill: { count: f.u16() }, draw: {} },",
        rules: "commands: {
          fill(seat, { count }, world) {
            world.shared.points.push(...Array.from({ length: count }, (_, ink) => ({ ink })));
          },
          draw(seat, args, world) {
            const before = world.unitsLeft;
            world.shared.points.push({ at: { x: 1, y: 2 }, ink: 3 });
            console.log(before - world.unitsLeft);
          },
        }",
        ..Game::default()
    }
    .open();
    room.join(0, "Ada").command(0, "fill", &[20.0]).expect(&["-> Done"]);
    let short = room.command(0, "draw", &[]).tick();
    room.command(0, "fill", &[20_000.0]).expect(&["-> Done"]);
    let long = room.command(0, "draw", &[]).output();

    assert_eq!(long.logs[0], short[0]);
    let [(_, edit)] = &long.changes.edits[..] else { panic!("{:?}", long.changes.edits) };
    let Change::Splice { at, remove, insert, .. } = &edit.change else { panic!("{edit:?}") };
    assert_eq!((*at, *remove, insert.len), (20_021, 0, 1));
}
