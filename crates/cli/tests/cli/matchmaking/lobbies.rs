//! Private lobbies and their codes.

use super::*;

fn by_code(device: &Device, code: &str) -> Ticket {
    Ticket::new(device, json!({ "want": "code", "code": code }))
}

pub fn open_lobby(device: &Device) -> (Guest, String) {
    let page = Ticket::new(device, json!({ "want": "lobby" })).enter();
    let code = page.room().split('.').nth(1).unwrap().to_owned();
    (page, code)
}

#[test]
fn a_code_as_typed_leads_to_its_lobby_whose_rounds_replay_even_after_a_restart() {
    let mut site = serve("preset: 'duel'", "");
    let [ada, ben, cat] = devices(&site);
    let (leader, code) = open_lobby(&ada);
    site.restart();
    let [ada, ben, cat] = [ada, ben, cat].map(|device| device.at(&site));
    let mut leader = ada.greet(leader.resume()).unwrap();
    let typed = format!(" {}-{}\n", &code[..3], code[3..].to_lowercase());
    let mut friend = by_code(&ben, &typed).enter();
    for round in 1..=3 {
        friend.until_playing(round);
        friend.lose();
    }
    leader.until_playing(4);
    assert_eq!(refusal(cat.try_join(&by_code(&cat, &code).room())), "room-full");
    assert_eq!(refusal(cat.try_join(&format!("~lobby.{code}.guess"))), "room-over");
}

#[test]
fn guessing_is_limited_whoever_does_it() {
    let site = serve("preset: 'private'", "");
    let leader = Device::new(&site);
    let (page, code) = open_lobby(&leader);
    assert_eq!(Ticket::find(&Device::new(&site)).error(), "private-only");
    for _ in 0..30 {
        by_code(&Device::new(&site), &code).room();
    }
    let guess = || by_code(&Device::new(&site), "AAAAAA").error();
    let answers = Vec::from_iter(std::iter::repeat_with(guess).take(60));
    assert_eq!(answers[..20], ["bad-code"; 20]);
    assert!(answers.iter().filter(|code| *code == "too-many-guesses").count() > 30);
    // An allowance comes back every few seconds, so a try may fall just after that.
    let is_refused = |_| {
        guess() != "bad-code" && by_code(&Device::new(&site), &code).word()["error"].is_string()
    };
    assert!((0..3).any(is_refused));
    assert_eq!(by_code(&leader, &code).room(), page.room());
}
