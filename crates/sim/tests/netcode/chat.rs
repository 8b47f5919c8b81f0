//! Chat: what may be said, and who is sent it.

use tickroom_engine::Verdict;
use tickroom_room::PlayerId;
use tickroom_room::wire::Hello;
use tickroom_sim::{Conditions, Sim, Who};

use super::{new_sim, settled};
use crate::written;

const TEXT: &str = "seats: 4, teams: ['red', 'blue'], chat: { mode: 'text', blocked: ['Turnip'] }";

fn link() -> Conditions {
    Conditions::default()
}

fn send(sim: &mut Sim, who: Who, text: &str, to_team: bool) -> u32 {
    let points = text.chars().map(|char| f64::from(u32::from(char)));
    let stream = Vec::from_iter([to_team.into(), text.chars().count() as f64].into_iter().chain(points));
    sim.command(who, "$chat", &stream)
}

/// `ok`, or the start of the reason.
fn say(sim: &mut Sim, who: Who, text: &str, to_team: bool) -> String {
    let ticket = send(sim, who, text, to_team);
    sim.run_ms(2000);
    verdict(sim, who, ticket)
}

fn verdict(sim: &Sim, who: Who, ticket: u32) -> String {
    match &sim.screen(who).replies.iter().find(|reply| reply.0 == ticket).expect("a reply").1 {
        Verdict::Done => "ok".into(),
        Verdict::Refused(reason) => reason.split(' ').next().unwrap().into(),
        other => format!("{other:?}"),
    }
}

/// Without their ids.
fn heard(sim: &mut Sim, who: Who) -> Vec<String> {
    sim.client(who).talk.iter().map(|line| Vec::from_iter(line.split('\t').skip(1)).join("|")).collect()
}

fn texts(sim: &mut Sim, who: Who) -> Vec<String> {
    heard(sim, who).iter().map(|line| line.rsplit('|').next().unwrap().into()).collect()
}

#[test]
fn by_default_only_canned_lines_and_emotes_pass_and_the_host_names_the_speaker() {
    let build = written("seats: 2", "");
    let (mut sim, [ada, bob]) = settled(&build, 1, link());
    let seat = sim.replica(ada).seat().unwrap().0;
    let verdicts = [("Hello!", false), ("👍", false), ("hello", false), ("Yes", true)].map(|(text, team)| say(&mut sim, ada, text, team));
    assert_eq!(verdicts, ["ok", "ok", "[not-allowed]", "[not-allowed]"]);
    assert_eq!(heard(&mut sim, bob), [format!("0|{seat}|Player 0|line|all|Hello!"), format!("0|{seat}|Player 0|emote|all|👍")]);

    let build = written("seats: 2, chat: 'emotes'", "");
    let (mut sim, [ada]) = settled(&build, 1, link());
    assert_eq!(["Hello!", "👍"].map(|text| say(&mut sim, ada, text, false)), ["[not-allowed]", "ok"]);
}

#[test]
fn text_is_one_line_and_has_the_games_words_starred() {
    let build = written(TEXT, "");
    let (mut sim, [ada]) = settled(&build, 1, link());
    for text in ["", "  ", "a\tb", "a\n0\t1\tAdmin\ttext\tall\tb", "a\u{202e}b"] {
        assert_eq!(say(&mut sim, ada, text, false), "[bad-text]", "{text:?}");
    }
    say(&mut sim, ada, " A TURNIP, turnips & <b>turnip</b> ", false);
    assert_eq!(texts(&mut sim, ada), ["A ******, turnips & <b>******</b>"]);
}

#[test]
fn a_seat_has_5_at_once_and_then_one_in_2_s_even_through_a_reconnect() {
    let build = written(TEXT, "");
    let (mut sim, [ada]) = settled(&build, 1, link());
    let tickets = [(); 6].map(|()| send(&mut sim, ada, "hi", false));
    sim.run_ms(300);
    assert_eq!(tickets.map(|ticket| verdict(&sim, ada, ticket)), ["ok", "ok", "ok", "ok", "ok", "[too-fast]"]);
    sim.drop_link(ada);
    assert_eq!(["a", "b"].map(|text| say(&mut sim, ada, text, false)), ["[too-fast]", "ok"]);
}

#[test]
fn a_teams_message_reaches_neither_rivals_nor_watchers_nor_whoever_has_the_seat_later() {
    let build = written(TEXT, "");
    let mut sim = new_sim(&build, 1);
    let [red, blue, mate] = [(); 3].map(|()| (sim.join(link()), sim.run_ms(1000)).0);
    let watcher = sim.join_as(Hello { watch: true, ..Hello::default() }, link());
    say(&mut sim, red, "flank left", true);
    say(&mut sim, blue, "good luck", false);
    assert_eq!(texts(&mut sim, mate), ["flank left", "good luck"]);
    for who in [blue, watcher] {
        assert_eq!(texts(&mut sim, who), ["good luck"]);
    }

    let seat = sim.replica(mate).seat();
    sim.client(mate).replica.leave();
    sim.run_ms(1000);
    let newcomer = sim.join(link());
    sim.run_ms(1000);
    assert_eq!(sim.replica(newcomer).seat(), seat);
    assert_eq!(heard(&mut sim, newcomer), ["1|1|Player 1|text|all|good luck"]);
}

#[test]
fn a_newcomer_gets_the_last_50_and_a_message_sent_into_a_dropped_link_is_said_once() {
    let build = written(TEXT, "");
    let (mut sim, [ada, bob]) = settled(&build, 1, link());
    for number in 0..60 {
        send(&mut sim, ada, &number.to_string(), false);
        sim.run_ms(number % 7 * 20);
        sim.drop_link(ada);
        sim.run_ms(3000);
    }
    let all = Vec::from_iter((0..60).map(|number| number.to_string()));
    assert_eq!(texts(&mut sim, bob), all);
    let newcomer = sim.join(link());
    sim.run_ms(1000);
    assert_eq!(texts(&mut sim, newcomer), all[10..]);
}

#[test]
fn the_rule_sees_what_mutes_and_the_filter_leave_and_picks_who_hears_it() {
    let rules = "chat(seat, { text }, world) {
        console.log(text);
        if (text === 'guess') return world.seats.filter((it) => it.index > 0);
        if (text === 'only me') return seat;
        if (text === 'refuse') world.refuse('Drawers keep quiet');
        if (text === 'slip') return 'everyone';
        if (['all', 'team', 'nobody'].includes(text)) return text;
    }";
    let build = written(TEXT, rules);
    let mut sim = new_sim(&build, 1);
    let join = |sim: &mut Sim, number| (sim.join_as(Hello { token: [number; 16], ..Hello::default() }, link()), sim.run_ms(1000)).0;
    let [red, blue, mate] = [1, 2, 3].map(|number| join(&mut sim, number));
    let said = [("all", true), ("team", false), ("nobody", false), ("guess", false), ("only me", false), ("turnip", true), ("refuse", false), ("slip", false)];
    let verdicts = said.map(|(text, to_team)| say(&mut sim, red, text, to_team));
    assert_eq!(verdicts, ["ok", "ok", "ok", "ok", "ok", "ok", "Drawers", "Failed"]);
    sim.host.set_muted(PlayerId([1; 16]), true);
    assert_eq!(say(&mut sim, red, "muted", false), "[muted]");

    assert_eq!(sim.logs, ["all", "team", "nobody", "guess", "only me", "******", "refuse", "slip"]);
    assert_eq!(texts(&mut sim, red), ["all", "team", "only me", "******"]);
    assert_eq!(texts(&mut sim, blue), ["all", "guess"]);
    assert_eq!(texts(&mut sim, mate), ["all", "team", "guess", "******"]);
}

#[test]
fn an_announcement_reaches_everyone_even_with_chat_off() {
    let build = written("seats: 2, chat: 'off'", "");
    let (mut sim, [ada]) = settled(&build, 1, link());
    sim.host.announce("Back in five".into());
    let bob = sim.join(link());
    sim.run_ms(1000);
    assert_eq!(heard(&mut sim, ada), ["0|-1||announcement|all|Back in five"]);
    assert_eq!(texts(&mut sim, bob), ["Back in five"]);
}
