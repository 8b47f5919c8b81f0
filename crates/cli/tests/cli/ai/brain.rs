//! The built-in brain, against mocks of both providers.

use std::time::Duration;

use serde_json::{Value, json};
use tickroom_engine::Verdict;

use super::mock::Mock;
use super::{COMPANION, seat_in, serve};
use crate::console::Owner;
use crate::support::Scratch;
use crate::survival::{Guest, Site, eventually};

const PICKS: &str = r#"{"mix":"rush","boss":true,"heat":4}"#;
const BY_MODEL: &str = "model none rush true 4";

fn with_model(ai: &str, options: &[&str]) -> (Site, Guest, Mock) {
    let mock = Mock::start();
    let site = serve(
        ai,
        &[&["--ai-model", "small", "--ai-url", &mock.url, "--ai-key-file", "key.txt"], options]
            .concat(),
    );
    let guest = site.address.join(1, None);
    (site, guest, mock)
}

fn settled(site: &Site) -> String {
    let line = site.log("settled: ");
    line.split_once("settled: ").unwrap().1.split(' ').take(5).collect::<Vec<_>>().join(" ")
}

fn by_floor(reason: &str) -> String {
    format!("floor {reason} calm false 2")
}

#[test]
fn with_no_model_the_floors_settle_questions_and_drive_companions() {
    let site = serve(COMPANION, &[]);
    let mut ada = site.address.join(1, None);
    ada.command("consult", &[]);
    assert_eq!(settled(&site), by_floor("no-model"));
    let seat = seat_in(&Owner::of(&site), 2);
    assert_eq!((&seat["$driver"], &seat["goal"]["name"]), (&json!("bot"), &json!("guard")));
}

#[test]
fn each_provider_is_asked_in_its_own_way_for_structured_output() {
    let schema = json!({
        "type": "object",
        "properties": {
            "mix": { "type": "string", "enum": ["calm", "rush"] },
            "boss": { "type": "boolean" },
            "heat": { "type": "integer", "enum": [1, 2, 3, 4, 5] },
        },
        "required": ["mix", "boss", "heat"],
        "additionalProperties": false,
    });
    let openai = json!({ "type": "json_schema", "json_schema": { "name": "decision", "strict": true, "schema": schema } });
    let anthropic = json!({ "format": { "type": "json_schema", "schema": schema } });
    for (provider, head, (key, format), most) in [
        (
            "openai",
            ["post /v1/chat/completions ", "authorization: bearer sk-secret\n"],
            ("response_format", openai),
            "max_completion_tokens",
        ),
        (
            "anthropic",
            ["anthropic-version: 2023-06-01", "x-api-key: sk-secret\n"],
            ("output_config", anthropic),
            "max_tokens",
        ),
    ] {
        let (site, mut ada, mock) = with_model("", &["--ai-provider", provider]);
        ada.command("consult", &[]);
        let call = mock.next();
        assert!(head.iter().all(|line| format!("{}\n", call.head).contains(line)), "{}", call.head);
        assert_eq!(
            (&call.body["model"], &call.body[key], &call.body[most]),
            (&json!("small"), &format, &json!(1024))
        );
        assert_eq!(call.situation(), json!({ "wave": 4 }));
        // The room goes on while the model thinks.
        ada.play(3);
        call.reply(PICKS);
        assert_eq!(settled(&site), BY_MODEL);
    }
}

#[test]
fn a_bad_reply_or_a_late_one_leaves_it_to_the_floor() {
    let (site, mut ada, mock) = with_model("", &[]);
    for reply in [
        "Sure!",
        "[]",
        r#"{"mix":"rush","boss":true}"#,
        &PICKS.replace('4', "9"),
        &PICKS.replace("rush", "storm"),
    ] {
        ada.command("consult", &[]);
        mock.next().reply(reply);
        assert_eq!(settled(&site), by_floor("bad-reply"), "{reply}");
    }
    assert!(
        Owner::of(&site).get("/model")["model"]["lastWaste"]
            .as_str()
            .unwrap()
            .contains("in `pace`, `mix`")
    );
    ada.command("consult", &[]);
    let slow = mock.next();
    assert_eq!(settled(&site), by_floor("timeout"));
    slow.reply(PICKS.replace('4', "5"));
    ada.command("consult", &[]);
    mock.next().reply(PICKS);
    assert_eq!(settled(&site), BY_MODEL);
}

#[test]
fn what_may_pass_is_tried_twice_more_and_no_sooner_than_the_endpoint_says() {
    let (site, mut ada, mock) = with_model("", &[]);
    ada.command("consult", &[]);
    let mut call = mock.next();
    for (status, headers, least_ms) in [(529, "", 375), (429, "retry-after-ms: 1100\r\n", 1100)] {
        let at = call.at;
        call.respond(status, headers, Value::Null);
        call = mock.next();
        assert!(call.at - at >= Duration::from_millis(least_ms));
    }
    call.reply(PICKS);
    assert_eq!(settled(&site), BY_MODEL);

    ada.command("consult", &[]);
    (0..3).for_each(|_| mock.next().respond(500, "retry-after-ms: 1\r\n", Value::Null));
    assert_eq!((settled(&site), mock.is_idle()), (by_floor("no-model"), true));
}

#[test]
fn what_no_retry_mends_rests_the_model_and_is_logged_without_the_key() {
    let error =
        json!({ "error": { "message": "No good: sk-secret", "code": "insufficient_quota" } });
    for (status, headers, error) in
        [(401, "", &error), (429, "", &error), (500, "x-should-retry: false\r\n", &error)]
    {
        let (site, mut ada, mock) = with_model("", &[]);
        ada.command("consult", &[]);
        mock.next().respond(status, headers, error.clone());
        assert!(site.log("on their floors").contains("No good: (the key)"));
        assert_eq!(settled(&site), by_floor("no-model"));
        ada.command("consult", &[]);
        assert_eq!((settled(&site), mock.is_idle()), (by_floor("no-model"), true));
    }
}

#[test]
fn neither_cap_is_passed_even_after_a_restart() {
    // A call may take some 1,800 tokens, and each of these takes 1,000.
    for cap in [
        &["--ai-daily-tokens", "3300"][..],
        &["--ai-daily-cost", "3.3", "--ai-prices", "1000,1000"],
    ] {
        let (mut site, mut ada, mock) = with_model("", cap);
        let owner = Owner::of(&site);
        for spent in [1000, 2000] {
            ada.command("consult", &[]);
            mock.next().reply(PICKS);
            assert_eq!(settled(&site), BY_MODEL);
            eventually(|| (owner.get("/model")["model"]["tokens"] == spent).then_some(()));
        }
        site.restart();
        let mut ada = site.address.join(1, None);
        ada.command("consult", &[]);
        assert_eq!((settled(&site), mock.is_idle()), (by_floor("no-model"), true));
        assert!(
            Owner::of(&site).get("/model")["model"]["trouble"]
                .as_str()
                .unwrap()
                .contains("cap is spent")
        );
    }
}

#[test]
fn it_holds_a_companion_answers_its_asks_and_gives_it_back_to_the_floor_when_it_fails() {
    let (site, mut ada, mock) = with_model(COMPANION, &[]);
    let owner = Owner::of(&site);
    let decide = |gate| json!({ "goal": { "name": "guard", "args": { "gate": gate, "stance": "loose" } }, "line": { "name": "hi", "args": {} } });
    let until = |driver: &str, gate: u8| {
        let is_so =
            |seat: &Value| seat["$driver"] == driver && seat["goal"]["args"]["gate"] == gate;
        eventually(|| Some(seat_in(&owner, 2)).filter(is_so))
    };
    let call = mock.next();
    assert_eq!(call.situation()["view"], json!({ "gates": [5, 7] }));
    call.reply(decide(7));
    assert_eq!(until("ai", 7)["$name"], "Companion 1");

    ada.command("$ask", &[2.0, 1.0]);
    let call = mock.next();
    assert_eq!(call.situation()["ask"]["name"], "come");
    call.reply(decide(5));
    let mind = until("ai", 5)["$mind"].take();
    assert_eq!((&mind["carried"], &mind["byFloor"]), (&json!(true), &json!(false)));

    eventually(|| (ada.command("$ask", &[2.0, 1.0]) == Verdict::Done).then_some(()));
    mock.next().respond(401, "", Value::Null);
    eventually(|| {
        Some(until("bot", 5))
            .filter(|seat| seat["asked"] == false && seat["$mind"]["byFloor"] == true)
    });
}

#[test]
fn mistaken_options_are_named_before_anything_starts() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("key.txt", "sk-secret");
    scratch.write("dots/key.txt", "sk-secret");
    for (options, error) in [
        ("--ai-url http://127.0.0.1:1", "--ai-model"),
        ("--ai-model m", "there is no API key"),
        ("--ai-model m --ai-daily-cost 1", "--ai-prices"),
        ("--ai-model m --ai-url localhost:8080", "--ai-url takes"),
        ("--ai-model m --ai-key-file dots/key.txt", "the API key"),
        (
            "--ai-model m --ai-key-file key.txt --ai-url http://models.example",
            "plain HTTP would show the API key",
        ),
    ] {
        let args = Vec::from_iter(
            ["serve", "dots", "--listen", "127.0.0.1:0"].into_iter().chain(options.split(' ')),
        );
        let output = scratch.command(&args).env_remove("TICKROOM_AI_KEY").output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(error),
            "{options}"
        );
    }
}
