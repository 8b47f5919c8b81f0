//! What holds on one server holds whichever nodes are reached.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tickroom_room::wire::Hello;

use super::Cluster;
use crate::matchmaking::{self, Ticket};
use crate::players::{Act, SECRET, race, write_game};
use crate::rendezvous::{Guest as Browser, parcel};
use crate::support::Scratch;
use crate::survival::{Address, Guest, PERSISTENT, eventually, game, refusal};

#[test]
fn twenty_at_once_through_different_nodes_open_one_room_or_fill_few() {
    let cluster = Cluster::start(|| game(&["seats: 20"]), &[]);
    let addresses = Vec::from_iter(cluster.nodes.iter().map(|node| node.address.clone()));
    for (round, room) in [Some("den"), Some("hall"), None].into_iter().enumerate() {
        let mut places = race(20, |at| {
            let mut guest = addresses[at % 3].join(100 * round + at + 1, room);
            guest.until(|guest| guest.joins_and_leaves() == (20, 0));
            (guest.room(), guest.place().1.0)
        });
        places.sort();
        assert_eq!(places, Vec::from_iter((0..20).map(|seat| (places[0].0.clone(), seat))));
    }
    assert_eq!(cluster.owners[1].get("rooms")["total"], 3);
}

#[test]
fn a_player_has_one_seat_and_takes_their_saved_fields_from_node_to_node() {
    let scratch = || {
        let scratch = Scratch::new();
        write_game(&scratch, "dots", &[PERSISTENT]);
        scratch.write("secret", SECRET);
        scratch
    };
    let mut cluster = Cluster::start(
        scratch,
        &["--jwt-issuer", "site", "--jwt-audience", "play", "--jwt-secret-file", "secret"],
    );
    let _others = Vec::from_iter((0..6).map(|at| cluster.device(0).join(&format!("room-{at}"))));
    assert_eq!(cluster.spread(), 3);
    let (mut ada, mut last) = (cluster.device(0), None::<Guest>);
    for at in 0..6 {
        if at == 3 {
            ada = ada.user("ada");
        }
        let mut page = cluster.via(&ada, at).join(&format!("room-{at}"));
        assert_eq!((page.field("found"), page.field("exits")), (10 * at as u32, at as u32));
        page.act(Act::Earn, 10);
        if let Some(mut former) = last.replace(page) {
            assert_eq!(former.refusal(), "replaced");
            assert_eq!(refusal(cluster.via(&ada, at + 1).greet(former.resume())), "replaced");
        }
    }
    // With no room named they go back to their seat, also when it has moved.
    for node in 0..3 {
        cluster.nodes[node].restart();
        let mut page = eventually(|| cluster.via(&ada, node).greet(Hello::default()).ok());
        assert_eq!((page.room(), page.field("gold")), ("room-5".into(), 60));
    }
}

#[test]
fn one_queue_makes_matches_on_every_node_and_a_code_leads_to_its_lobby() {
    let cluster = Cluster::start(|| matchmaking::game("preset: 'duel'", ""), &[]);
    let mut duels = Vec::new();
    for at in 0..6 {
        let mut tickets =
            [Ticket::queue(&cluster.device(at)), Ticket::find(&cluster.device(at + 1))];
        let mut pages = tickets.each_mut().map(Ticket::enter);
        pages.iter_mut().for_each(|page| page.until_playing(1));
        assert_eq!(refusal(cluster.device(at).try_join(&pages[0].room())), "match-off");
        duels.push((pages, tickets));
        if at < 2 {
            cluster.until_all_know_of(duels.len() as u64);
        }
    }
    assert_eq!(cluster.spread(), 3);
    // Each winner stays on, and is sent a challenger.
    for (at, ([winner, loser], _tickets)) in duels.iter_mut().enumerate() {
        loser.lose();
        assert_eq!(loser.refusal(), "match-over");
        let mut ticket = Ticket::find(&cluster.device(at));
        let challenger = ticket.enter();
        winner.until_playing(2);
        assert_eq!(challenger.room(), winner.room());
    }

    for node in 0..3 {
        let (leader, code) = matchmaking::open_lobby(&cluster.device(node));
        let has_code = |at| {
            Ticket::new(&cluster.device(at), json!({ "want": "code", "code": code })).word()["room"]
                .as_str()
                .map(String::from)
        };
        assert_eq!(eventually(|| has_code(node + 1)), leader.room());
    }
}

#[test]
fn the_owner_sees_and_does_everything_at_any_node() {
    let cluster = Cluster::start(|| game(&[]), &[]);
    let devices = Vec::from_iter((0..3).map(|node| cluster.device(node)));
    let mut pages = Vec::from_iter(
        devices.iter().enumerate().map(|(at, device)| device.join(&format!("room-{at}"))),
    );
    assert_eq!(cluster.spread(), 3);
    // One node's token is good at another.
    let owner = crate::console::Owner {
        token: cluster.owners[1].token.clone(),
        ..cluster.owners[0].clone()
    };
    eventually(|| {
        (owner.send("GET", "/games", Value::Null).1["games"][0]["players"] == 3).then_some(())
    });
    assert_eq!(owner.get("rooms")["rooms"].as_array().unwrap().len(), 3);
    assert_eq!(
        owner.get("players")["players"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["room"].is_string())
            .count(),
        3
    );
    assert_eq!(owner.call("POST", "announce", json!({ "text": "Hello" }))["count"], 3);
    for (at, (device, page)) in devices.iter().zip(&mut pages).enumerate() {
        assert_eq!(owner.get(&format!("room?name=room-{at}"))["chat"][0]["text"], "Hello");
        let (player, sanction) = (device.id(), ["kick", "ban", "ban"][at]);
        let watch = Hello { watch: true, room: Some(page.room()), ..Hello::default() };
        let mut watcher = cluster.via(device, at + 1).greet(watch).unwrap();
        owner.call(
            "POST",
            &format!("players/{}/{sanction}", player.as_str().unwrap()),
            Value::Null,
        );
        let told = page.refusal();
        assert!(told.starts_with(sanction), "{told}");
        assert_eq!(watcher.refusal(), told);
        assert_eq!(refusal(cluster.via(device, at + 1).try_join(&page.room())), told);
    }
    assert_eq!(cluster.owners[2].get("/audit")["actions"].as_array().unwrap().len(), 4);
}

#[test]
fn a_deploy_reaches_every_node_or_none_and_an_old_folder_does_not_undo_it() {
    let mut cluster = Cluster::start(|| game(&[PERSISTENT]), &[]);
    let mut pages =
        Vec::from_iter((0..3).map(|at| cluster.front.join(at + 1, Some(&format!("room-{at}")))));
    pages.iter_mut().for_each(|page| page.play(2));
    let folder = &cluster.nodes[0].scratch;
    let deploy = |file: &str, from: &str, to: &str| {
        let (file, was) = (format!("dots/{file}"), folder.read(&format!("dots/{file}")));
        folder.write(&file, &was.replace(from, to));
        folder.run(&["deploy", "dots"])
    };
    let builds = |cluster: &Cluster| {
        BTreeSet::from_iter(
            cluster.owners.iter().map(|it| it.get("/games")["games"][0]["build"].to_string()),
        )
    };

    assert!(deploy("rules.ts", "* 31", "* 37").succeeded().contains("3 rooms swapped"));
    let before = builds(&cluster);
    deploy("game.ts", "joins: f.u32()", "joins: f.text(4)").failed_with("cannot migrate");
    assert_eq!((builds(&cluster), before.len()), (before, 1));
    pages.iter_mut().for_each(|page| page.play(30));

    assert!(
        deploy("game.ts", "joins: f.text(4)", "joins: f.u32(), more: f.u8({ init: 7 })")
            .succeeded()
            .contains("3 rooms migrated")
    );
    assert!(pages.iter_mut().all(|page| page.refusal() == "build-changed"));
    let deployed = builds(&cluster);
    cluster.nodes[2].restart();
    cluster.owners[2] = crate::console::Owner::of(&cluster.nodes[2]);
    assert_eq!(builds(&cluster), deployed);
    let front = Address::fetch(cluster.front.url.clone());
    for at in 0..3 {
        let page = front.join(at + 1, Some(&format!("room-{at}")));
        assert_eq!((page.shared("more"), page.joins_and_leaves()), (7, (1, 0)));
    }
}

#[test]
fn browsers_meet_and_friends_are_invited_through_different_nodes() {
    let cluster = Cluster::start(|| game(&[]), &["--allow-origin", "*"]);
    let host = |node: usize| cluster.nodes[node].address.url.split('/').nth(2).unwrap();
    let (mut first, _) = Browser::join(host(0), 1, 1);
    for node in 1..3 {
        let (mut next, present) = Browser::join(host(node), 1, node as u8 + 1);
        assert_eq!(present[0], "010101010101");
        next.send(parcel(1, b"hello"));
        assert!(
            std::iter::repeat_with(|| first.read())
                .find(|it| it.is_binary())
                .unwrap()
                .into_data()
                .ends_with(b"hello")
        );
    }

    let (ada, ben) = (cluster.device(0), cluster.device(1));
    ben.call("friends/add", json!({ "code": ada.call("friends/code", json!({}))["code"] }));
    let _page = ada.join("den");
    for node in 0..3 {
        assert_eq!(
            cluster.via(&ben, node).call("friends/list", json!({}))["friends"][0]["playing"],
            true
        );
    }
    ada.call("friends/invite", json!({ "id": ben.id(), "room": "den" }));
    assert_eq!(ben.call("friends/invites", json!({}))["invites"][0]["room"], "den");
}

#[test]
fn an_agent_finds_its_room_from_any_node() {
    let cluster = Cluster::start(|| crate::ai::game("companions: 1,"), &[]);
    let page = cluster.front.join(1, Some("den"));
    let pass = crate::ai::issue(&cluster.owners[0], json!({ "room": "den" }));
    let (mut first, welcome) = crate::ai::Agent::open(&cluster.nodes[1], &pass, None);
    assert_eq!(welcome["room"], page.room());
    let (mut second, welcome) = crate::ai::Agent::open(&cluster.nodes[2], &pass, None);
    assert_eq!(
        (&welcome["resumed"], &first.next(&["error"])["code"]),
        (&json!(true), &json!("replaced"))
    );
    assert_eq!(crate::ai::Agent::open(&cluster.nodes[0], &pass, None).1["code"], "agent-pace");

    let join =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "join" } })
            .to_string();
    let other = crate::ai::issue(&cluster.owners[0], json!({ "room": "den" }));
    let headers = [
        ("authorization", format!("Bearer {}", other["pass"].as_str().unwrap())),
        ("content-type", "application/json".into()),
        ("accept", "application/json, text/event-stream".into()),
    ];
    for node in &cluster.nodes {
        let answer =
            crate::players::post(&format!("{}_tickroom/mcp", node.address.url), &headers, &join).1;
        assert_eq!(answer["result"]["structuredContent"]["code"], "room-full");
    }
    for (owner, pass) in cluster.owners[1..].iter().zip([other, pass]) {
        owner.call("DELETE", &format!("passes/{}", pass["id"]), Value::Null);
    }
    assert_eq!(second.next(&["error"])["code"], "bad-pass");
}
