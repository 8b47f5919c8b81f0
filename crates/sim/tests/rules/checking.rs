//! What the headless check finds in games that each have one mistake, and that it leaves sound
//! ones alone. A game's handlers start on line 3 of their file.

use tickroom_room::replay::Replay;
use tickroom_sim::check::{Finding, Sort, Trial, audit, try_out};

use crate::harness::Game;

const TICKS: u32 = 2400;

const DOTS: &str = "kinds: {
        dot: { player: true, input: { x: f.held(), y: f.held() }, fields: { hp: f.u8(), fuel: f.fix() } },
    },
    shared: { count: f.u32(), wind: f.fix(), bag: f.list(f.struct({ size: f.u8() }), 4) },
    seat: { hand: f.list(f.u8(), 4) },
    commands: { play: { at: f.u8() } },
    events: { hit: { damage: f.u8() } },";
const JOIN: &str = "join: () => ({ kind: 'dot' }),";
const WALK: &str =
    "dot(self, input, world) { world.slide(self, { x: input.x / 4, y: input.y / 4 }); }";

fn try_game(game: Game) -> Trial {
    let build = game.build();
    let trial = try_out(&build, 1, TICKS).unwrap();
    for finding in &trial.verdict.findings {
        let replay = Replay::decode(&finding.replay.encode()).unwrap();
        let again = audit(&build, &replay).unwrap().findings;
        let is_it = |it: &Finding| (it.tick, &it.site) == (finding.tick, &finding.site);
        assert!(again.iter().any(is_it), "its replay does not show `{}`", finding.message);
    }
    trial
}

/// The only finding in a game whose rules have these after their `join`, from line 4.
#[track_caller]
fn only_finding(rules: &str, steps: &str, helpers: &str) -> Finding {
    let rules = format!("{JOIN}\n{rules}");
    let game = Game { declares: DOTS, rules: &rules, steps, helpers, ..Game::default() };
    let mut findings = try_game(game).verdict.findings;
    let messages = Vec::from_iter(findings.iter().map(|it| &it.message));
    assert_eq!(findings.len(), 1, "{rules}: {messages:?}");
    findings.remove(0)
}

fn place(finding: &Finding) -> (Sort, &str, usize) {
    let site = finding.site.as_ref().expect("it has a line");
    (finding.sort, &site.file, site.line)
}

#[test]
fn a_sound_game_is_played_through_restarts_with_no_finding() {
    let declares = format!("{DOTS} rounds: {{ seconds: 10, breakSeconds: 2 }}, replays: true,");
    let trial = try_game(Game { declares: &declares, rules: JOIN, steps: WALK, ..Game::default() });
    assert_eq!(Vec::from_iter(trial.verdict.findings.iter().map(|it| &it.message)), [""; 0]);
    assert_eq!((trial.ticks, trial.restarts), (TICKS, 3));
    assert!(trial.players > 4 && trial.rounds >= 9, "{trial:?}");
    assert!(trial.verdict.steps > 1500 && trial.verdict.steps_predicted == trial.verdict.steps);
}

#[test]
fn the_same_seed_finds_the_same() {
    let rules = format!(
        "{JOIN} commands: {{ play(_, {{ at }}) {{ if (at === 7) throw new Error('7'); }} }}"
    );
    let build = Game { declares: DOTS, rules: &rules, ..Game::default() }.build();
    let first = |seed| try_out(&build, seed, 800).unwrap().verdict.findings.remove(0).replay;
    assert_eq!(first(1), first(1));
    assert_ne!(first(1), first(2));
}

#[test]
fn a_throw_has_its_line() {
    let rules = "commands: { play(seat, { at }) {\n seat.hand[at].toFixed(); } }";
    let finding = only_finding(rules, WALK, "");
    assert_eq!(place(&finding), (Sort::Throw, "rules.ts", 5));
    assert_eq!(finding.handler.as_deref(), Some("rules.commands.play"));
    assert!(finding.message.starts_with("TypeError") && finding.count > 10, "{finding:?}");
}

#[test]
fn players_leave_and_drop_out() {
    let finding = only_finding("leave() { throw new Error('bye'); }", WALK, "");
    assert_eq!(finding.message, "Error: bye");
    let rules = "tick(world) { \
        if (world.seats.some((seat) => seat.away)) throw new Error('away'); }";
    assert_eq!(only_finding(rules, WALK, "").message, "Error: away");
}

#[test]
fn a_loop_that_never_ends_stops_the_check_early() {
    let rules = format!("{JOIN}\ntick(world) {{\n while (world.tick > 700) world.random(); }}");
    let trial = try_game(Game { declares: DOTS, rules: &rules, ..Game::default() });
    let [finding] = &trial.verdict.findings[..] else { panic!("{trial:?}") };
    assert_eq!((place(finding), finding.tick.0), ((Sort::Budget, "rules.ts", 5), 701));
    assert!(trial.ticks < 800);
}

#[test]
fn every_way_to_lose_a_number_has_its_line() {
    for (write, message) in [
        ("self.hp = 300", "`dot.hp` was given 300, and holds 255"),
        ("self.hp -= 1", "`dot.hp` was given -1, and holds 0"),
        ("self.hp += 0.25", "`dot.hp` was given 0.25, and holds 0"),
        ("try { self.hp = 256; } catch {}", "`dot.hp` was given 256, and holds 255"),
        ("self.fuel = self.hp / self.hp", "`dot.fuel` was given NaN, and holds 0"),
        (
            "self.vel = { x: 1 / self.hp, y: 0 }",
            "`dot.vel.x` was given Infinity, and holds 1000000",
        ),
        ("world.place(self, { x: 0, y: 0 / self.hp })", "`dot.pos.y` was given NaN, and holds 0"),
        ("world.send(self, 'hit', { damage: 2.5 })", "`hit.damage` was given 2.5, and holds 3"),
        ("self.seat.hand = [1, 999]", "`seat.hand[]` was given 999, and holds 255"),
        ("world.shared.bag.push({ size: -4 })", "`shared.bag[].size` was given -4, and holds 0"),
    ] {
        let rules = format!(
            "kinds: {{ dot: {{ tick(self, world) {{ if (world.tick !== 500 || self.seat.index) return;
                self.fuel = 0.12345; self.heading = 100;
                {write};
            }} }} }}"
        );
        let finding = only_finding(&rules, WALK, "");
        assert_eq!(
            (place(&finding), &*finding.message),
            ((Sort::LostWrite, "rules.ts", 6), message)
        );
    }
}

#[test]
fn a_refused_command_loses_nothing() {
    let rules = format!(
        "{JOIN} commands: {{ play(seat, _, world) {{ seat.hand = [-1]; world.refuse('No.'); }} }}"
    );
    let trial = try_game(Game { declares: DOTS, rules: &rules, ..Game::default() });
    assert!(trial.verdict.findings.is_empty(), "{trial:?}");
}

#[test]
fn hidden_state_shows_in_the_first_field_that_a_restore_changes() {
    let rules = "tick(world) { const memory = Memory[['proto', 'type'].join('')];
        memory.ticks = (memory.ticks ?? 0) + 1;
        if (world.tick === 150) world.shared.count = memory.ticks; }";
    let finding = only_finding(rules, WALK, "class Memory {}");
    assert_eq!((place(&finding), finding.tick.0), ((Sort::HiddenState, "rules.ts", 6), 150));
    assert_eq!(finding.message, "`shared.count` is 150, but 50 after a restore at tick 100");
}

#[test]
fn a_step_that_follows_what_others_keep_changing_mispredicts() {
    let rules = "tick(world) { world.shared.wind = world.random(); }";
    let drift = "dot(self, input, world) {\n self.fuel = world.shared.wind; }";
    assert_eq!(place(&only_finding(rules, drift, "")), (Sort::Misprediction, "steps.ts", 4));
    let rarely = rules.replace("world.shared", "if (world.tick % 200 === 0) world.shared");
    let rules = format!("{JOIN}{rarely}");
    let game = Game { declares: DOTS, rules: &rules, steps: drift, ..Game::default() };
    assert!(try_game(game).verdict.findings.is_empty(), "a change now and then is no habit");

    let chase = "dot(self, input, world) {
        world.slide(self, { x: input.x, y: input.y });
        self.fuel = world.all('dot')[0].pos.x; }";
    let finding = only_finding("", chase, "");
    assert_eq!(place(&finding), (Sort::Misprediction, "steps.ts", 5));
    assert_eq!(finding.field.as_deref(), Some("dot.fuel"));
}

#[test]
fn a_rule_that_keeps_moving_a_body_is_blamed_and_a_rare_push_is_not() {
    let rules = |every: u32| {
        format!(
            "kinds: {{ dot: {{ tick(self, world) {{
                if (world.tick % {every} === 0) world.slide(self, {{ x: 0, y: 0.1 }}); }} }} }}"
        )
    };
    let finding = only_finding(&rules(1), WALK, "");
    assert_eq!(place(&finding), (Sort::Misprediction, "rules.ts", 5));
    assert_eq!(finding.handler.as_deref(), Some("rules.kinds.dot.tick"));

    let rules = format!("{JOIN}{}", rules(20));
    let trial = try_game(Game { declares: DOTS, rules: &rules, steps: WALK, ..Game::default() });
    assert!(trial.verdict.findings.is_empty(), "{trial:?}");
    assert!(trial.verdict.steps_predicted < trial.verdict.steps);
}
