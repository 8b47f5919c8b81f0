//! A browser's own keys and stats.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::device::{Device, race};
use super::game::serve;

#[test]
fn writes_are_versioned_run_once_and_outlast_a_kill() {
    let mut site = serve(&[]);
    let ada = Device::new(&site);
    let set = |value: u32, version: &Value| {
        ada.op(json!({ "op": "set", "key": "level", "value": value, "version": version }))
    };
    assert_eq!(
        ada.call("saves/get", json!({ "key": "a" })),
        json!({ "value": null, "version": 0 })
    );
    let first = set(1, &json!(0))["version"].take();
    assert_eq!(set(2, &json!(0)), json!({ "conflict": { "value": 1, "version": first } }));
    let second = set(2, &first)["version"].take();
    let remove = |version| ada.op(json!({ "op": "remove", "key": "level", "version": version }));
    assert_eq!(remove(&first)["conflict"]["value"], 2);
    assert_eq!(remove(&second), json!({ "version": 0 }));
    assert!(![first, second].contains(&set(3, &json!(0))["version"]));

    for (op, value, now) in [("add", 5, 5), ("max", 3, 5), ("max", 8, 8), ("min", -1, -1)] {
        assert_eq!(ada.write(op, "stat", value)["value"], f64::from(now));
    }
    let once = json!({ "id": "once", "op": "add", "key": "jumps", "value": 2 });
    ada.op(once.clone());
    let awkward = json!({ "z": [0.1, 1.0715660391465826e-75, 9007199254740991u64], "a": "\0愛" });
    ada.write("set", "odd", awkward.clone());
    site.end(Signal::SIGKILL);
    site.start();

    let ada = ada.at(&site);
    assert_eq!(ada.op(once)["value"], 2.0);
    assert_eq!(ada.ask("stats/list")["stats"], json!({ "jumps": 2.0, "stat": -1.0 }));
    assert_eq!(ada.get("odd"), awkward);
    let listed = ada.call("saves/list", json!({ "prefix": "le" }));
    assert_eq!((listed["keys"].as_array().unwrap().len(), &listed["used"]["keys"]), (1, &json!(2)));
}

#[test]
fn bad_ops_and_those_over_a_quota_fail_alone() {
    let site = serve(&[]);
    let ada = Device::new(&site);
    for (op, key, value, code) in [
        ("set", "server:gold", json!(9), "server-key"),
        ("remove", "server:gold", json!(null), "server-key"),
        ("set", "", json!(1), "bad-key"),
        ("set", "a\nb", json!(1), "bad-key"),
        ("add", "jumps", json!("1"), "bad-value"),
        ("set", "big", json!("x".repeat(256 << 10)), "too-large"),
    ] {
        assert_eq!(ada.write(op, key, value)["error"], code);
    }
    let batch = |op: &str, keys: std::ops::Range<u32>| {
        let op = |key| json!({ "id": format!("{op}{key}"), "op": op, "key": format!("k{key}"), "value": 1 });
        json!({ "ops": Value::from_iter(keys.map(op)) })
    };
    assert_eq!(ada.failure("saves/write", batch("set", 0..65)), "400 bad-request");
    for op in ["set", "add"] {
        for first in (0..255).step_by(51) {
            ada.call("saves/write", batch(op, first..first + 51));
        }
        let results = ada.call("saves/write", batch(op, 255..257))["results"].take();
        assert_eq!([&results[0]["error"], &results[1]["error"]], [&json!(null), &json!("quota")]);
    }

    let (bob, large) = (Device::new(&site), "x".repeat((256 << 10) - 2));
    for key in 0..16 {
        assert!(bob.write("set", &key.to_string(), &*large)["version"].is_number());
    }
    assert_eq!(bob.write("set", "more", 1)["error"], "quota");
    assert!(bob.write("set", "0", 1)["version"].is_number());
}

#[test]
fn racing_writes_have_one_winner_and_lose_no_count() {
    let site = serve(&[]);
    let ada = Device::new(&site);
    let results = race(16, |index| {
        let result = ada.op(json!({ "op": "set", "key": "slot", "value": index, "version": 0 }));
        ada.write("add", "each", 1);
        ada.op(json!({ "id": "same", "op": "add", "key": "once", "value": 1 }));
        // A failure shares its transaction with the others' writes.
        assert_eq!(ada.failure("rename", json!({ "name": "" })), "422 bad-name");
        result.get("version").map(|_| index)
    });
    assert_eq!(Value::from_iter(results.into_iter().flatten()), json!([ada.get("slot")]));
    assert_eq!(ada.ask("stats/list")["stats"], json!({ "each": 16.0, "once": 1.0 }));
}
