//! A mistake is reported with the author's own line.

use crate::harness::Game;

#[test]
fn a_handlers_error_shows_the_line_that_caused_it() {
    let mistakes = [
        ("throw new Error('oops');", "Error: oops"),
        ("self.pos.x = 1;", "TypeError"),
        ("self.helth = 1;", "`hero` has no field 'helth'"),
        ("self.bag.push(1, 2);", "`bag` holds at most 1 items"),
        ("self.bag = [self];", "`bag[]` takes a number"),
        ("world.spawn('cion');", "there is no kind 'cion'"),
        ("world.get(null).pos;", "TypeError"),
        ("while (true) {}", "was stopped at tick 1"),
        ("while (true) self.pos;", "was stopped at tick 1"),
    ];
    for (line, message) in mistakes {
        let rules = &format!(
            "join: () => ({{ kind: 'hero' }}),
             kinds: {{ hero: {{ tick(self: any, world: any): void {{
               {line}
             }} }} }},"
        );
        let declares = "kinds: { hero: { player: true, fields: { bag: f.list(f.u8(), 1) } } },";
        let mut room = Game { declares, rules, ..Game::default() }.open();
        let report = room.join(0, "Ada").output().faults[0].to_string();
        for part in ["rules.kinds.hero.tick", message, "rules.ts:5:", line] {
            assert!(report.contains(part), "no {part:?} in:\n{report}");
        }
    }
}

#[test]
fn rules_can_catch_the_engines_errors_and_read_them() {
    let declares = "shared: { word: f.text(1) }";
    Game { declares, ..Game::default() }.check(&[(
        "let said; try { shared.word = 'ab'; } catch (error) { said = error.message; }; said",
        "`word` holds at most 1 characters, and this would make it 2",
    )]);
}

#[test]
fn a_declaration_that_json_cannot_carry_fails_the_build_at_its_line() {
    let mistakes = [
        ("shared: { hp: f.u8 }", "`shared.hp` must be a field type, such as f.u8()"),
        ("shared: { best: f.f32({ init: Infinity }) }", "`shared.best.init` must be a number"),
        ("rounds: { seconds: NaN }", "`rounds.seconds` must be a number"),
    ];
    for (declares, message) in mistakes {
        let Err(report) = Game { declares, ..Game::default() }.try_build() else {
            panic!("{declares} was accepted");
        };
        for part in [message, "game.ts:3:", declares] {
            assert!(report.contains(part), "no {part:?} in:\n{report}");
        }
    }
}
