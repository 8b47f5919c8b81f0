//! Signing in, the description of the API, and the audit log.

use serde_json::{Value, json};

use super::Owner;
use crate::players::request;
use crate::survival::Site;

fn code_in(link: &str) -> Value {
    json!({ "code": link.trim().split_once("#sign-in=").expect("a sign-in link").1 })
}

#[test]
fn the_first_start_prints_a_link_that_is_good_once_and_its_session_outlasts_a_restart() {
    let mut site = Site::serve(&[], &[]);
    let owner = Owner::of(&site);
    let (code, stranger) = (
        code_in(&site.server.stdout.next_with("console ")),
        Owner { token: "none".into(), ..owner.clone() },
    );
    let as_token = Owner { token: code["code"].as_str().unwrap().into(), ..owner.clone() };
    assert_eq!(as_token.failure("GET", "/games", Value::Null), "401 bad-token");
    let token =
        stranger.call("POST", "/sign-in", code.clone())["token"].as_str().unwrap().to_owned();
    for code in [code, json!({ "code": token })] {
        assert_eq!(stranger.failure("POST", "/sign-in", code), "401 bad-link");
    }

    site.restart();
    let console = Owner { token, ..Owner::of(&site) };
    assert_eq!(site.server.stdout.next_with("console "), format!("console {}", console.url));
    assert_eq!(console.get("/games")["games"][0]["game"], "dots");
    assert_eq!(console.failure("POST", "/sign-in-links", Value::Null), "403 bad-token");
    console.call("POST", "/sign-in", code_in(&site.scratch.run(&["console", "dots"]).succeeded()));
    assert_eq!(console.call("POST", "/sign-out", Value::Null)["count"], 2);
    assert_eq!(console.failure("GET", "/games", Value::Null), "401 bad-token");
}

#[test]
fn every_described_call_is_there_takes_a_token_and_is_closed_to_a_games_page() {
    let site = Site::serve(&[], &[]);
    let owner = Owner::of(&site);
    let (api, mut calls) = (owner.get("/openapi.json"), vec![("GET".to_owned(), String::new())]);
    for reference in api.to_string().split("#/components/schemas/").skip(1) {
        assert!(
            api["components"]["schemas"][reference.split('"').next().unwrap()].is_object(),
            "{reference:.40}"
        );
    }
    for (path, item) in api["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let declared = operation["parameters"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|it| it["in"] == "path");
            assert_eq!(declared.count(), path.matches('{').count(), "{path}");
            assert!(operation["summary"].is_string(), "{path}");
            calls.push((
                method.to_uppercase(),
                path[1..].replace("{game}", "dots").replace(['{', '}'], ""),
            ));
        }
    }
    assert!(calls.len() > 30);

    let (bearer, game) = (
        ("authorization", format!("Bearer {}", owner.token)),
        site.address.url.replace("/dots/", ""),
    );
    for (method, path) in &calls {
        let url = format!("{}{path}", owner.url);
        for (header, code) in [
            (("origin", game.clone()), "bad-origin"),
            (("sec-fetch-site", "same-site".into()), "bad-origin"),
            (("host", "rebound.example".into()), "bad-host"),
        ] {
            assert_eq!(
                request(method, &url, &[bearer.clone(), header], "").1["code"],
                code,
                "{method} {path}"
            );
        }
        if !["", "sign-in"].contains(&&**path) {
            assert_eq!(request(method, &url, &[], "").1["code"], "bad-token", "{method} {path}");
        }
    }
}

#[test]
fn the_audit_log_has_every_action_and_no_read_or_secret_and_outlasts_a_restart() {
    let mut site = Site::serve(&[], &[]);
    let owner = Owner::of(&site);
    let pass = owner.call("POST", "passes", json!({ "name": "Hal" }));
    owner.get("rooms");
    assert_eq!(owner.failure("POST", "announce", json!({ "text": "a\nb" })), "400 bad-request");
    site.scratch.write("dots/index.html", "second");
    site.scratch.run(&["deploy", "dots"]).succeeded();
    let builds = owner.get("builds")["builds"].take();
    assert_eq!(owner.call("POST", "rollback", Value::Null)["build"], builds[1]);

    site.restart();
    let log = Owner::of(&site).get("/audit");
    let lines = log["actions"].as_array().unwrap().iter().map(|it| {
        format!("{} {} {} {}", it["actor"], it["method"], it["path"], it["status"]).replace('"', "")
    });
    assert_eq!(
        Vec::from_iter(lines),
        [
            "token POST /games/dots/rollback 200",
            "token POST /games/dots/builds 200",
            "token POST /games/dots/announce 400",
            "token POST /games/dots/passes 200"
        ]
    );
    assert_eq!(log["actions"][3]["detail"], format!(r#"{{"name":"Hal"}} pass {}"#, pass["id"]));
    assert!(log["actions"][1]["detail"].as_str().unwrap().contains(builds[0].as_str().unwrap()));
    assert!(!log.to_string().contains(pass["pass"].as_str().unwrap()));
}
