//! What each preset does with those who queue.

use nix::sys::signal::Signal;

use super::*;

#[test]
fn a_duels_winner_stays_for_the_next_in_the_queue() {
    let site = serve("preset: 'duel'", "");
    let [ada, ben, cat, dan] = devices(&site);
    let ([mut winner, mut loser], [mut winners, _]) = duel(&ada, &ben);
    let mut next = Ticket::find(&cat);
    assert_eq!(next.word(), json!({ "position": 1, "waitingFor": "players", "needed": 1 }));
    assert_eq!(refusal(dan.try_join(&winner.room())), "match-off");

    loser.lose();
    assert_eq!(loser.refusal(), "match-over");
    let mut again = Ticket::new(&ben, json!({ "want": "match", "after": winner.room() }));
    assert_eq!(again.word()["position"], 1);
    drop(again);
    let mut challenger = next.enter();
    assert_eq!([challenger.room(), winners.room()], [winner.room(), winner.room()]);
    challenger.until_playing(2);
    assert_eq!(challenger.own("eliminated"), Some(0));
    assert_eq!(refusal(ben.greet(loser.resume())), "match-over");

    // With nobody to meet, the next winner waits in the queue.
    winner.lose();
    assert_eq!(next.until("position", Value::is_number)["position"], 1);
    assert_eq!(Ticket::find(&dan).room(), challenger.room());
    assert_eq!([&ada, &ben].map(|it| it.ask("records")["wins"].take()), [1, 0]);
}

#[test]
fn a_draw_sends_both_back_and_is_nobodys_win() {
    let site = serve("preset: 'duel', seconds: 0.5", "");
    let [ada, ben] = devices(&site);
    let (mut pages, _tickets) = duel(&ada, &ben);
    assert_eq!(pages.each_mut().map(Guest::refusal), ["match-over"; 2]);
    let records = ada.ask("records");
    assert_eq!([&records["rounds"], &records["wins"]], [1, 0]);
    site.until_saved(0);
}

#[test]
fn a_match_outlives_a_crash_and_only_the_end_of_a_hold_forfeits() {
    let mut site = serve("preset: 'duel'", "holdSeconds: 1, saveSeconds: 0.05,");
    let [ada, ben] = devices(&site);
    let (pages, _tickets) = duel(&ada, &ben);
    eventually(|| site.query::<()>("SELECT 1 FROM rooms WHERE length(players) = 32").pop());
    site.end(Signal::SIGKILL);
    site.start();

    let (ada, ben) = (ada.at(&site), ben.at(&site));
    let (mut stayer, other) = (Ticket::find(&ada).enter(), ben.greet(pages[1].resume()).unwrap());
    assert_eq!(stayer.place(), pages[0].place());
    let other = ben.greet(other.vanish()).unwrap();
    stayer.play(40);
    assert_eq!(stayer.shared("$phase"), phase::LIVE);
    drop(other);
    stayer.until(|page| page.shown().is_some_and(|shown| shown.storage == 0));
    assert_eq!([&ada, &ben].map(|it| it.ask("records")["recent"][0]["place"].take()), [1, 2]);
}

#[test]
fn an_arena_is_joined_at_any_time_and_another_opens_when_it_is_full() {
    let site = serve("preset: 'arena', maxPlayers: 3", "");
    let [ada, ben, cat, dan, eve, fay] = devices(&site);
    let ([first, second], _tickets) = duel(&ada, &ben);
    let mut third = Ticket::find(&cat).enter();
    third.until_playing(1);
    assert_eq!((third.room(), third.lineup().len()), (first.room(), 3));
    let ([mut lonely, other], _tickets) = duel(&dan, &eve);
    assert_ne!(lonely.room(), first.room());

    // One who is left alone is sent to where there is a seat.
    other.leave();
    second.leave();
    assert_eq!(lonely.refusal(), "match-over");
    assert_eq!(Ticket::find(&fay).room(), first.room());
}

#[test]
fn a_party_waits_for_its_members_and_stays_on_one_team() {
    let site = serve("preset: 'teams', teamSize: 2", "");
    let [ada, ben, cat, dan] = devices(&site);
    let party =
        |device, size| Ticket::new(device, json!({ "want": "match", "party": ["us", size] }));
    assert_eq!(party(&ada, 3).error(), "bad-party");
    let mut first = party(&ada, 2);
    assert_eq!(first.word(), json!({ "position": null, "waitingFor": "party", "needed": 1 }));
    let mut tickets = [first, Ticket::queue(&ben), Ticket::queue(&cat), party(&dan, 2)];
    let mut pages = tickets.each_mut().map(Ticket::enter);
    pages.iter_mut().for_each(|page| page.until_playing(1));
    let teams = pages.each_ref().map(|page| page.own("$team").unwrap());
    assert!(teams == [0, 1, 1, 0] || teams == [1, 0, 0, 1], "{teams:?}");
    assert_eq!(pages.each_ref().map(|page| page.own("firstTeam").unwrap()), teams);

    [0, 3].into_iter().for_each(|at| pages[at].lose());
    assert_eq!(pages.each_mut().map(Guest::refusal), ["match-over"; 4]);
}

#[test]
fn a_party_that_fills_a_match_starts_it_alone_and_is_not_rated() {
    let site = serve("preset: 'teams', teamSize: 1, rated: true", "");
    let [ada, ben, cat] = devices(&site);
    let _stranger = Ticket::queue(&cat);
    let wish = json!({ "want": "match", "party": ["us", 2] });
    let mut tickets = [&ada, &ben].map(|device| Ticket::new(device, wish.clone()));
    let [mut winner, mut loser] = tickets.each_mut().map(Ticket::enter);
    loser.until_playing(1);
    assert_eq!(loser.lineup(), [(0, false), (1, false)]);
    loser.lose();
    winner.refusal();
    let records = ada.ask("records");
    assert_eq!((&records["wins"], &records["rating"]), (&json!(1), &Value::Null));
}

#[test]
fn bots_make_up_the_numbers_after_the_wait_and_go_when_it_is_over() {
    let site = serve("preset: 'teams', botsAfterSeconds: 0.5", "");
    let mut page = Ticket::queue(&Device::new(&site)).enter();
    page.until_playing(1);
    assert_eq!(page.lineup(), [(0, false), (1, true), (1, true), (0, true)]);

    let site = serve("preset: 'duel', botsAfterSeconds: 1, rated: true", "");
    let [ada, ben] = devices(&site);
    let ([mut winner, other], _tickets) = duel(&ada, &ben);
    other.leave();
    winner.until_playing(2);
    assert_eq!(winner.lineup(), [(0, false), (0, true)]);
    let rating = ada.ask("records")["rating"].take();
    winner.lose();
    assert_eq!(winner.refusal(), "match-over");
    assert_eq!(ada.ask("records")["rating"], rating);
    site.until_saved(0);
}
