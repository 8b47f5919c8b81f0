//! A seat through MCP's streamable HTTP.

use serde_json::{Value, json};

use super::{Agent, COMPANION, issue, seat_in, serve};
use crate::console::Owner;
use crate::players::post;

#[test]
fn a_client_joins_looks_sets_a_goal_and_is_replaced_like_any_agent() {
    let site = serve(COMPANION, &[]);
    let (owner, mut ada) = (Owner::of(&site), site.address.join(1, None));
    let (pass, url) = (issue(&owner, Value::Null), format!("{}_tickroom/mcp", site.address.url));
    let send = |secret: &str, method: &str, params: Value| {
        let headers = [
            ("authorization", format!("Bearer {secret}")),
            ("accept", "application/json, text/event-stream".into()),
            ("content-type", "application/json".into()),
            ("mcp-protocol-version", "2025-06-18".into()),
        ];
        post(
            &url,
            &headers,
            &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string(),
        )
    };
    let call =
        |method, params| send(pass["pass"].as_str().unwrap(), method, params).1["result"].take();
    let tool = |name: &str, arguments| {
        call("tools/call", json!({ "name": name, "arguments": arguments }))["structuredContent"]
            .take()
    };
    assert_eq!(send("guess", "tools/list", json!({})).0, 401);

    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    assert_eq!(call("initialize", client)["serverInfo"]["name"], "tickroom");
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
