//! Who is on a board, under what name, and who sees it.

use serde_json::{Value, json};

use super::{Arcade, rows};
use crate::console::Owner;
use crate::survival::eventually;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[test]
fn only_a_better_run_replaces_an_entry_and_ties_go_to_the_earlier() {
    let arcade = Arcade::new(&[]);
    let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| arcade.player().named(name));
    for (player, score, rank, improved) in [
        (&ada, 5, 1, true),
        (&bob, 5, 2, true),
        (&ada, 5, 1, false),
        (&cy, -3, 3, true),
        (&cy, 9, 1, true),
        (&cy, 0, 1, false),
    ] {
        let verdict = arcade.score(player, score, "");
        assert_eq!(
            json!([verdict["score"], verdict["rank"], verdict["improved"]]),
            json!([f64::from(score), rank, improved])
        );
    }
    assert_eq!(arcade.board("best"), ["1 Cy 9", "2 Ada 5", "3 Bob 5"]);
    assert_eq!(arcade.board("fewest"), ["1 Cy -3", "2 Ada 5", "3 Bob 5"]);
    assert_eq!(arcade.board("best?limit=1&offset=1"), ["2 Ada 5"]);
    assert_eq!(rows(&bob.scores("best?around=1")), ["2 Ada 5", "3 Bob 5*"]);
    let own = bob.scores("best?limit=0");
    assert_eq!(json!([own["me"]["rank"], own["total"], own["entries"]]), json!([3, 3, []]));
    assert_eq!(arcade.player().scores("best?around=1")["entries"], json!([]));
    assert!(own["me"].get("player").is_none());

    for (query, status) in
        [("worst", 404), ("best?limit=101", 400), ("best?offset=-1", 400), ("best?top=3", 400)]
    {
        assert_eq!(arcade.get(&format!("scores/{query}")).0, status, "{query}");
    }
    let ticket = bob.ticket(json!({ "boards": ["week"] }));
    let body =
        json!({ "ticket": ticket["ticket"], "run": super::encoded(&arcade.play(&ticket, 0, 50)) });
    bob.submit(&body).unwrap();
    assert_eq!([&arcade.board("week")[0], &arcade.board("best")[0]], ["1 Bob 50", "1 Cy 9"]);
}

#[test]
fn a_name_follows_a_rename_and_an_alias_is_frozen_with_its_own_entry() {
    let arcade = Arcade::new(&[]);
    let (ada, bob) = (arcade.player().named("Ada"), arcade.player());
    arcade.score(&ada, 1, " Ada ");
    arcade.score(&ada, 2, "AAA");
    arcade.score(&bob, 3, "AAA");
    let ada = ada.named("Ida");
    assert_eq!(rows(&ada.scores("best")), ["1 AAA 3", "2 AAA 2*", "3 Ida 1*"]);
    assert_eq!(ada.ticket(json!({}))["lastName"], "AAA");
    arcade.score(&ada, 0, "");
    assert_eq!(ada.ticket(json!({}))["lastName"], "Ida");
}

#[test]
fn a_muted_player_sees_their_entry_and_nobody_else_does_even_after_signing_in() {
    let arcade = Arcade::new(&[]);
    let (owner, [ada, troll]) =
        (Owner::of(&arcade.site), ["Ada", "Troll"].map(|name| arcade.player().named(name)));
    arcade.score(&ada, 5, "");
    arcade.score(&troll, 7, "Rude");
    let mute = format!(
        "players/{}/mute",
        owner.get("scores/best")["entries"][0]["player"].as_str().unwrap()
    );
    assert_eq!(owner.call("POST", &mute, Value::Null)["muted"], true);

    let troll = troll.user("troll");
    assert_eq!(arcade.score(&troll, 6, "")["rank"], 2);
    assert_eq!(rows(&troll.scores("best")), ["1 Rude 7*", "2 Troll 6*", "3 Ada 5"]);
    assert_eq!(
        (rows(&ada.scores("best")), &ada.scores("best")["total"]),
        (vec!["1 Ada 5*".into()], &json!(1))
    );
    assert_eq!(arcade.board("best"), ["1 Ada 5"]);
    let muted = &owner.get("muted")["muted"][0];
    assert_eq!(muted["name"], "Troll");
    let lifted = owner.call(
        "DELETE",
        &format!("players/{}/mute", muted["player"].as_str().unwrap()),
        Value::Null,
    );
    assert_eq!(lifted["entries"], 8, "two on each of four boards");
    assert_eq!(arcade.board("best"), ["1 Rude 7", "2 Troll 6", "3 Ada 5"]);
}

#[test]
fn the_owner_takes_one_entry_off_or_a_replay_with_all_that_it_proves() {
    let arcade = Arcade::new(&[]);
    let (owner, ada) = (Owner::of(&arcade.site), arcade.player().named("Ada"));
    arcade.score(&ada, 5, "");
    arcade.score(&arcade.player(), 7, "Cheat");
    let listed = owner.get("replays")["replays"].take();
    let cheat = listed.as_array().unwrap().iter().find(|it| it["score"] == 7.0).unwrap();
    let (replay, none) = (cheat["id"].as_str().unwrap(), || Value::Null);

    assert_eq!(owner.call("DELETE", &format!("scores/best?replay={replay}"), none())["count"], 1);
    assert_eq!(arcade.board("best"), ["1 Ada 5"]);
    assert_eq!(arcade.board("today"), ["1 Cheat 7", "2 Ada 5"]);
    assert_eq!(owner.call("DELETE", &format!("replays/{replay}"), none())["count"], 3);
    assert_eq!(arcade.board("today"), ["1 Ada 5"]);
    assert_eq!(ada.scores("week")["total"], 1);
    assert_eq!(arcade.get(&format!("replays/{replay}/file")).0, 404);
    assert_eq!(arcade.count("SELECT COUNT(*) FROM replay_files"), 1);
    assert!(owner.failure("DELETE", &format!("replays/{replay}"), none()).starts_with("404"));
}

#[test]
fn entries_and_tickets_follow_a_guest_into_their_account_and_go_with_it() {
    let arcade = Arcade::new(&[]);
    let (account, guest, bob) =
        (arcade.player().user("ada").named("Ada"), arcade.player(), arcade.player().named("Bob"));
    arcade.score(&account, 4, "");
    let run = arcade.score(&guest, 8, "")["replay"].take();
    arcade.score(&bob, 8, "");
    arcade.score(&guest, 2, "AAA");
    let begun = arcade.honest(&guest, 3);

    assert_eq!(guest.user("ada").submit(&begun).unwrap()["boards"]["fewest"]["best"], 3.0);
    assert_eq!(rows(&account.scores("best")), ["1 Ada 8*", "2 Bob 8", "3 AAA 2*"]);
    let exported = account.ask("export")["scores"].take();
    assert_eq!(
        [&exported["entries"], &exported["replays"]].map(|it| it.as_array().unwrap().len()),
        [8, 4]
    );

    account.ask("delete");
    assert_eq!(arcade.board("best"), ["1 Bob 8"]);
    assert_eq!(arcade.get(&format!("replays/{}", run.as_str().unwrap())).0, 404);
    assert_eq!(arcade.count("SELECT count(*) FROM replay_files"), 1);
}

#[test]
fn days_and_weeks_start_afresh_and_old_ones_go_after_they_have_been_kept() {
    let arcade = Arcade::new(&[]);
    let ada = arcade.player().named("Ada");
    arcade.score(&ada, 5, "");
    let bounds = |board| ["startsAt", "endsAt"].map(|key| ada.scores(board)[key].as_i64().unwrap());
    let ([day, tomorrow], [week, next]) = (bounds("today"), bounds("week"));
    // 5 January 1970 was a Monday.
    assert_eq!(
        [day % DAY_MS, tomorrow - day, week % (7 * DAY_MS), next - week],
        [0, DAY_MS, 4 * DAY_MS, 7 * DAY_MS]
    );
    assert!((week..next).contains(&day));

    let pass_two_days = || {
        arcade.site.execute("UPDATE entries SET period = period - 2 WHERE board LIKE 'today %'");
        arcade.site.execute("UPDATE spans SET period = period - 2 WHERE board LIKE 'today %'");
    };
    pass_two_days();
    assert_eq!(arcade.score(&ada, 1, "")["boards"]["today"]["improved"], true);
    assert_eq!([arcade.board("today"), arcade.board("today?ago=2")], [["1 Ada 1"], ["1 Ada 5"]]);
    pass_two_days();
    arcade.score(&ada, 2, "");
    eventually(|| arcade.board("today?ago=4").is_empty().then_some(()));
    assert_eq!([arcade.board("today?ago=2"), arcade.board("best")], [["1 Ada 1"], ["1 Ada 5"]]);
}
