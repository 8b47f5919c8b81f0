//! Companions and agents: views, goals, lines, asks and floors, as `docs/ai.md` gives them.

use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Intent, Notice, Objection, Record, Seat};

use crate::harness::{Game, Room};

const MATE: Seat = Seat(3);

/// At one tick a second. `mood` steers the floor and `think`, and `open` is in the view.
const GAME: Game = Game {
    declares: "tickRate: 1,
        ai: {
          companions: 1, names: ['Sage'], rethinkOn: ['open'],
          goals: {
            guard: { args: { gate: f.u8({ from: 'open' }), eager: f.bit() } },
            help: { args: { who: f.ref({ from: 'friends' }) } },
            pace: { args: { speed: f.u8({ min: 1, max: 3 }) } },
            flee: { when: 'hurt' },
          },
          lines: { hi: { text: 'Hi' } },
          asks: { guard: { label: 'Guard {gate}', args: { gate: f.u8({ from: 'open' }) } }, flee: { label: 'Run', when: 'hurt' } },
        },
        shared: { mood: f.u8(), open: f.list(f.u8(), 8, { init: [5, 7] }) },
        commands: { mood: { mood: f.u8() }, open: { gate: f.u8() } },
        kinds: { hero: { player: true } }",
    rules: "join: () => ({ kind: 'hero' }),
        commands: {
          mood(seat, { mood }, world) { world.shared.mood = mood; },
          open(seat, { gate }, world) { world.shared.open.push(gate); },
        },
        kinds: { hero: {
          view(self, world) {
            const { mood, open } = world.shared;
            if (mood === 6) world.shared.mood = 0;
            const friends = world.all('hero').filter((it) => it !== self).map(({ id }) => ({ id }));
            return { open: [...open], friends, hurt: false, notes: mood === 7 ? 'é'.repeat(1024) : 1 / 3 };
          },
          floor(self, ask, world) {
            const { mood } = world.shared;
            console.log('floor', ask?.name, ask?.args.gate, ask?.by.name);
            if (mood === 1) throw new Error('no');
            if (mood === 2) for (;;);
            if (mood !== 3) return { goal: { name: 'guard', args: { gate: ask ? ask.args.gate : 5, eager: !!ask } } };
          },
          think(self, world) {
            if (self.seat.goal.name === 'none' || ![4, 5].includes(world.shared.mood)) return;
            if (world.shared.mood === 4) world.goalDone(); else world.goalFailed();
            world.shared.mood = 3;
          },
        } }",
    steps: "",
    map: "",
    helpers: "",
};

impl Room {
    /// Runs a tick. After what it printed come its effects, each as its name and its words.
    fn shows(&mut self) -> Vec<String> {
        let mut lines = self.tick();
        let (schema, output) = (self.simulation.world().schema(), self.simulation.output());
        lines.extend(output.effects.iter().map(|effect| {
            let declared = &schema.effects[usize::from(effect.message)];
            let word = |(column, word): (&tickroom_engine::schema::Column, &u32)| {
                column.choices.get(*word as usize).cloned().unwrap_or(word.to_string())
            };
            let words =
                Vec::from_iter(declared.layout.words.iter().zip(&effect.payload.words).map(word));
            format!("{} {}", declared.name, words.join(" "))
        }));
        lines
    }

    /// What so many ticks show, each line after its tick.
    fn shows_for(&mut self, ticks: u32) -> Vec<String> {
        let shown = (0..ticks).flat_map(|_| {
            let lines = self.shows();
            let tick = self.simulation.world().tick().0;
            lines.into_iter().map(move |line| format!("{tick}: {line}"))
        });
        shown.collect()
    }

    fn agent(&mut self, pass: u32) -> &mut Room {
        self.record(Record::Agent {
            seat: MATE,
            pass,
            name: if pass == 0 { "" } else { "Hal" }.into(),
        })
    }

    fn rules_on(&mut self, name: &str, args: &[f64], ask: Option<u32>) -> Result<(), Objection> {
        let intent = Intent { is_goal: name != "hi", name: name.into(), args: args.into(), ask };
        let output =
            self.record(Record::Intent { seat: MATE, pass: 9, ticket: 1, intent }).output();
        let ruling = |(_, notice): &(_, Notice)| match notice {
            Notice::Ruled { ruling, .. } => Some(ruling.clone()),
            _ => None,
        };
        output.notices.iter().find_map(ruling).expect("a ruling")
    }

    fn ask_to_guard(&mut self, gate: f64) -> &mut Room {
        self.command(0, "$ask", &[MATE.0.into(), 1.0, gate])
    }

    fn mate(&self) -> (String, u32) {
        let row = &self.simulation.world().seat(MATE).unwrap().row;
        (row.lists[seat::NAME_LIST].to_text(), row.words[seat::DRIVER])
    }
}

/// After tick 1, with Ada in seat 0 and an agent in the companion's.
fn held() -> Room {
    let mut room = GAME.open();
    room.join(0, "Ada").agent(9).expect(&[]);
    room
}

#[test]
fn the_floor_drives_a_companion_and_thinks_again_when_its_goal_ends_or_a_watched_key_changes() {
    let mut room = GAME.open();
    let (floor, guard) = ("floor undefined undefined undefined", "floor guard 5 0 0 0");
    assert_eq!(room.join(0, "Ada").shows(), [floor.into(), format!("goal 3 started {guard}")]);
    assert_eq!(room.mate(), ("Sage".into(), seat::BOT));
    assert_eq!(
        room.shows_for(45),
        [
            format!("46: {floor}"),
            format!("46: goal 3 expired {guard}"),
            format!("46: goal 3 started {guard}")
        ]
    );

    assert_eq!(
        room.command(0, "open", &[8.0]).shows_for(6),
        ["47: -> Done".into(), format!("49: {floor}")]
    );
    assert_eq!(
        room.command(0, "mood", &[4.0]).shows(),
        ["-> Done".into(), format!("goal 3 done {guard}")]
    );
    assert_eq!(room.shows_for(4), [format!("54: {floor}"), format!("57: {floor}")]);
    room.command(0, "mood", &[5.0]).shows_for(2);
    assert_eq!(room.shows().last().unwrap(), &format!("goal 3 failed {guard}"));
}

#[test]
fn an_agent_gets_a_view_every_2_s_and_the_floor_gets_the_seat_back_while_it_is_away() {
    let mut room = held();
    assert_eq!(room.mate(), ("Hal".into(), seat::AI));
    let ada = room.simulation.world().body(Seat(0)).unwrap().id.0;
    let mut views = Vec::new();
    for tick in 2..=7 {
        for (_, notice) in &room.output().notices {
            let Notice::View { json, goals, .. } = notice else { panic!("{notice:?}") };
            assert_eq!(
                *json,
                format!(r#"{{"open":[5,7],"friends":[{{"id":{ada}}}],"hurt":false,"notes":0.33}}"#)
            );
            assert_eq!(Vec::from_iter(goals.iter().map(|offer| offer.word)), [0, 1, 2]);
            views.push(tick);
        }
    }
    assert_eq!(views, [3, 5, 7]);

    room.record(Record::Away { seat: MATE, away: true })
        .expect(&["floor undefined undefined undefined"]);
    let body = room.simulation.world().body(MATE).unwrap().id;
    room.agent(0).tick();
    assert_eq!(
        (room.mate(), room.simulation.world().body(MATE).unwrap().id),
        (("Sage".into(), seat::BOT), body)
    );
}

#[test]
fn a_goal_must_fit_its_types_and_the_view_and_comes_once_in_3_s() {
    let mut room = held();
    let [ada, own] =
        [Seat(0), MATE].map(|seat| f64::from(room.simulation.world().body(seat).unwrap().id.0));
    for (name, args, objection) in [
        ("dance", &[][..], Objection::Unknown),
        ("flee", &[], Objection::Unavailable),
        ("guard", &[6.0, 0.0], Objection::Unseen(0)),
        ("guard", &[5.0], Objection::Unfit(1)),
        ("guard", &[5.0, 2.0], Objection::Unfit(1)),
        ("guard", &[5.5, 0.0], Objection::Unfit(0)),
        ("guard", &[f64::NAN, 0.0], Objection::Unfit(0)),
        ("pace", &[4.0], Objection::Unfit(0)),
        ("help", &[own], Objection::Unseen(0)),
    ] {
        assert_eq!(room.rules_on(name, args, None), Err(objection), "{name} {args:?}");
    }
    let rulings = [(); 4].map(|()| room.rules_on("help", &[ada], None));
    assert_eq!(rulings, [Ok(()), Err(Objection::TooSoon(2)), Err(Objection::TooSoon(1)), Ok(())]);
}

#[test]
fn lines_come_once_in_4_s_and_8_a_minute_through_a_reopening_and_a_restore() {
    let (build, mut room) = (GAME.build(), held());
    let mut said = Vec::new();
    for tick in 2..=70 {
        said.extend(room.agent(9).rules_on("hi", &[], None).is_ok().then_some(tick));
        room = room.restored(&build).unwrap();
    }
    assert_eq!(said, [2, 6, 10, 14, 18, 22, 26, 30, 62, 66, 70]);
}

#[test]
fn only_an_ask_that_the_view_allows_opens_and_only_one_at_a_time() {
    let mut room = held();
    let not_now = r#"-> Refused("They cannot be asked that just now.")"#;
    room.ask_to_guard(6.0)
        .command(0, "$ask", &[3.0, 2.0, 0.0])
        .command(0, "$ask", &[3.0, 0.0, 0.0])
        .expect(&[not_now; 3]);
    let nobody = r#"-> Refused("You have no companion in that seat.")"#;
    room.command(0, "$ask", &[0.0, 1.0, 5.0])
        .command(0, "$ask", &[900.0, 1.0, 5.0])
        .expect(&[nobody; 2]);
    room.command(0, "$report", &[0.0]).expect(&[r#"-> Refused("Only an AI has goals.")"#]);
    let busy = r#"-> Refused("They are thinking about another request.")"#;
    assert_eq!(
        room.ask_to_guard(7.0).ask_to_guard(5.0).shows(),
        ["-> Done", busy, "ask 3 open 0 guard 7"]
    );
}

#[test]
fn a_goal_that_answers_an_ask_is_carried_through_for_60_s() {
    let mut room = held();
    room.ask_to_guard(7.0).tick();
    assert_eq!(room.rules_on("guard", &[7.0, 1.0], Some(1)), Err(Objection::AskClosed));
    assert_eq!(room.rules_on("guard", &[7.0, 1.0], Some(2)), Ok(()));
    assert_eq!(room.command(0, "open", &[8.0]).shows_for(9), ["5: -> Done"]);
    assert_eq!(room.rules_on("guard", &[5.0, 0.0], None), Err(Objection::Committed(50)));

    // Nor does the floor of a seat that is left alone think better of it.
    let mut room = room.restored(&GAME.build()).unwrap();
    let shown = room.agent(0).command(0, "open", &[9.0]).shows_for(50);
    assert_eq!(
        shown[..3],
        [
            "15: -> Done",
            "64: floor undefined undefined undefined",
            "64: goal 3 expired ai guard 7 1 0 0"
        ]
    );
}

#[test]
fn after_4_s_the_floor_tries_once_and_that_closes_the_ask_whatever_it_does() {
    let tried = "6: floor guard 7 Ada";
    let unanswered = "6: ask 3 unanswered 0 guard 7";
    for (mood, expected) in [
        (0.0, vec![tried, "6: ask 3 floor 0 guard 7", "6: goal 3 started floor guard 7 1 0 0"]),
        (1.0, vec![tried, "6: rules.kinds.hero.floor threw", unanswered]),
        (2.0, vec![tried, "6: rules.kinds.hero.floor was stopped", unanswered]),
        (3.0, vec![tried, unanswered]),
    ] {
        let mut room = held();
        room.command(0, "mood", &[mood]).ask_to_guard(7.0).tick();
        let shown = room.shows_for(12);
        let is_as_expected = shown.len() == expected.len()
            && shown.iter().zip(&expected).all(|(line, start)| line.starts_with(start));
        assert!(is_as_expected, "{shown:?}");
        assert_eq!(room.rules_on("guard", &[7.0, 0.0], Some(2)), Err(Objection::AskClosed));
    }
}

#[test]
fn a_floor_may_hand_back_the_ask_or_the_current_goal_as_it_is() {
    let declares = GAME.declares.replace("when: 'hurt' } },", "args: { far: f.bit() } } },");
    let rules = GAME.rules.replace(
        "if (mood === 2) for (;;);",
        "if (ask) return { goal: mood ? self.seat.goal : ask };",
    );
    let rules = rules.replace("mood === 1", "false");
    for (mood, gate) in [(0.0, 7), (1.0, 5)] {
        let mut room = Game { declares: &declares, rules: &rules, ..GAME }.open();
        room.join(0, "Ada").shows_for(2);
        let shown = room
            .command(0, "mood", &[mood])
            .command(0, "$ask", &[3.0, 1.0, 7.0, 0.0])
            .shows_for(2)
            .concat();
        assert!(shown.contains(&format!("started floor guard {gate}")), "{shown}");
    }
}

#[test]
fn a_deploy_that_changes_the_vocabulary_ends_the_goal() {
    let mut room = held();
    room.ask_to_guard(7.0).tick();
    assert_eq!(room.rules_on("guard", &[7.0, 1.0], Some(2)), Ok(()));
    let declares =
        GAME.declares.replace("flee: { when: 'hurt' },", "flee: { when: 'hurt' }, rest: {},");
    let shown = room.restored(&Game { declares: &declares, ..GAME }.build()).unwrap().shows_for(3);
    assert!(shown.len() == 1 && shown[0].starts_with("4: goal 3 failed"), "{shown:?}");
}

#[test]
fn a_view_that_writes_or_is_over_2_kb_is_an_error_and_allows_nothing() {
    for (mood, error) in
        [(6.0, "a `view` may only read"), (7.0, "a view may have 2048 bytes of JSON")]
    {
        let mut room = held();
        room.command(0, "mood", &[mood]).tick();
        assert!(room.tick()[0].contains(error));
        assert!(
            matches!(&room.simulation.output().notices[0].1, Notice::View { json, .. } if json == "null")
        );
        assert_eq!(room.rules_on("pace", &[1.0], None), Err(Objection::Unavailable));
    }
}

#[test]
fn companions_count_for_neither_the_bots_nor_the_start_of_a_round() {
    let declares = format!("{}, bots: {{ keep: 1 }}, rounds: {{ minPlayers: 2 }}", GAME.declares);
    let mut room = Game { declares: &declares, ..GAME }.open();
    room.shows_for(2);
    let world = room.simulation.world();
    assert_eq!(
        (Vec::from_iter(world.seats().map(|(seat, _)| seat.0)), world.is_round_under_way()),
        (vec![0, 3], false)
    );
    room.join(1, "Ada").tick();
    assert!(room.simulation.world().is_round_under_way());
}

#[test]
fn a_mistaken_vocabulary_is_named() {
    let rules = "kinds: { hero: { view: () => ({}) } }";
    for (ai, error) in [
        ("goals: { go: { args: { to: f.text(9) } } }", "`ai.goals.go.args.to` cannot be text"),
        ("goals: { go: { args: { to: f.ref() } } }", "needs `from`"),
        (
            "goals: { go: { args: { to: f.vec() } } }",
            "must be f.oneOf(), f.bit(), a number field or f.ref()",
        ),
        (
            "goals: { go: { args: { to: f.u8() } }, run: { args: { to: f.bit() } } }",
            "must have the same type",
        ),
        (
            "goals: { go: { args: { to: f.u8({ min: 5, max: 2 }) } } }",
            "`ai.goals.go.args.to.max` must be a number from 5 to 255",
        ),
        ("goals: { go: { args: { to: f.oneOf() } } }", "`ai.goals.go.args.to` must list"),
        ("goals: { none: {} }", "stands for nothing"),
        ("lines: { hi: {} }", "`ai.lines.hi.text` is missing"),
        ("lines: { hi: { text: 'Hi {who}' } }", "has {who}, which is none of its `args`"),
        ("asks: { go: { label: 'Go', args: { far: f.u8() } } }", "has a button for each value"),
        ("companions: 4", "must leave at least one"),
        ("companions: 1, peopleOnly: true", "cannot go with `peopleOnly`"),
        ("peopleOnly: true", "`kinds.hero.view` needs `ai` in game.ts"),
        (
            "companions: 1, questions: { q: { about: 'Q', picks: { yes: f.bit() } } }",
            "needs `questions.q.floor`",
        ),
    ] {
        let declares = format!("kinds: {{ hero: {{ player: true }} }}, ai: {{ {ai} }}");
        let found = Game { declares: &declares, rules, ..Game::default() }.try_build().unwrap_err();
        assert!(found.contains(error), "{ai}: {found}");
    }
}
