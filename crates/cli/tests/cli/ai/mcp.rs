//! A seat through MCP's streamable HTTP.

use serde_json::{Value, json};

use super::{Agent, COMPANION, issue, seat_in, serve};
use crate::console::Owner;
use crate::players::post;
use crate::survival::{Site, eventually};

struct Client {
    url: String,
    secret: String,
}

impl Client {
    fn new(site: &Site, secret: &Value) -> Client {
        let url = format!("{}_tickroom/mcp", site.address.url);
        Client { url, secret: secret.as_str().unwrap().into() }
    }

    fn send(&self, method: &str, params: Value) -> (u16, Value) {
        let headers = [
            ("authorization", format!("Bearer {}", self.secret)),
            ("accept", "application/json, text/event-stream".into()),
            ("content-type", "application/json".into()),
            ("mcp-protocol-version", "2025-06-18".into()),
        ];
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        post(&self.url, &headers, &body.to_string())
    }

    fn tool(&self, name: &str, arguments: Value) -> Value {
        let call = json!({ "name": name, "arguments": arguments });
        self.send("tools/call", call).1["result"]["structuredContent"].take()
    }
}

#[test]
fn a_seat_that_is_left_is_free_however_soon_after_joining() {
    for ai in [COMPANION, ""] {
        let site = serve(ai, &[]);
        let (owner, _ada) = (Owner::of(&site), site.address.join(1, None));
        for looks in [false, true] {
            let client = Client::new(&site, &issue(&owner, Value::Null)["pass"]);
            let seat = client.tool("join", json!({}))["seat"].as_u64().unwrap() as u16;
            if looks {
                client.tool("look", json!({}));
                assert_eq!(seat_in(&owner, seat)["$driver"], "ai");
            }
            assert_eq!(client.tool("leave", json!({}))["type"], "ok");

            // A held seat would be refused to the next agent, or passed over.
            let next = Client::new(&site, &issue(&owner, Value::Null)["pass"]);
            assert_eq!(next.tool("join", json!({}))["seat"], seat, "{ai} {looks}");
            next.tool("look", json!({}));
            next.tool("leave", json!({}));
            eventually(|| (seat_in(&owner, seat)["$driver"] != "ai").then_some(()));
        }
    }
}

#[test]
fn a_client_joins_looks_sets_a_goal_and_is_replaced_like_any_agent() {
    let site = serve(COMPANION, &[]);
    let (owner, mut ada) = (Owner::of(&site), site.address.join(1, None));
    let pass = issue(&owner, Value::Null);
    let client = Client::new(&site, &pass["pass"]);
    let call = |method, params| client.send(method, params).1["result"].take();
    let tool = |name, arguments| client.tool(name, arguments);
    assert_eq!(Client::new(&site, &json!("guess")).send("tools/list", json!({})).0, 401);

    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    assert_eq!(call("initialize", hello)["serverInfo"]["name"], "tickroom");
    let tools = call("tools/list", json!({}))["tools"].take();
    assert_eq!(
        Vec::from_iter(tools.as_array().unwrap().iter().map(|it| it["name"].clone())),
        ["join", "look", "goal", "line", "leave"]
    );
    assert_eq!(tool("look", json!({}))["code"], "not-joined");
    assert_eq!(tool("join", json!({}))["about"], "Dots guard gates.");
    assert_eq!(tool("look", json!({}))["goals"], json!({ "guard": { "gate": [5, 7] } }));

    ada.command("$ask", &[2.0, 1.0]);
    let ask = tool("look", json!({ "waitSeconds": 20 }))["ask"]["id"].take();
    let goal =
        |gate| json!({ "name": "guard", "args": { "gate": gate, "stance": "firm" }, "ask": ask });
    assert_eq!(
        (tool("goal", goal(6))["code"].take(), tool("goal", goal(7))["type"].take()),
        (json!("not-in-view"), json!("ok"))
    );
    let seat = seat_in(&owner, 2);
    assert_eq!((&seat["$driver"], &seat["goal"]["args"]["gate"]), (&json!("ai"), &json!(7)));

    let _socket = Agent::open(&site, &pass, None);
    assert_eq!(tool("look", json!({}))["code"], "replaced");
    assert_eq!(tool("join", json!({}))["code"], "agent-pace");
}
