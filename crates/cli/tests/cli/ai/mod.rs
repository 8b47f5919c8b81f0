//! Agents, the MCP server and the built-in brain, against a served game.

mod agents;
mod brain;
mod mcp;
mod mock;

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::console::Owner;
use crate::support::{Scratch, open_socket};
use crate::survival::Site;

const COMPANION: &str = "companions: 1,";

fn serve(ai: &str, options: &[&str]) -> Site {
    Site::run(game(ai), "serve", options)
}

/// `consult` asks the question, whose answers the rules print.
pub fn game(ai: &str) -> Scratch {
    let scratch = Scratch::new();
    let game = format!(
        "import {{ defineGame, f }} from 'tickroom';
        export const game = defineGame({{
          seats: 3, commands: {{ consult: {{}} }}, kinds: {{ dot: {{ player: true, input: {{ x: f.held() }} }} }},
          ai: {{
            {ai} about: 'Dots guard gates.',
            goals: {{ guard: {{ about: 'Keep a gate.', args: {{ gate: f.u8({{ from: 'gates' }}), stance: f.oneOf('firm', 'loose') }} }} }},
            lines: {{ hi: {{ text: 'Hi' }} }},
            asks: {{ come: {{ label: 'Come' }} }},
            questions: {{ pace: {{
              about: 'How hard?', seconds: 3, state: {{ wave: f.u8() }},
              picks: {{ mix: f.oneOf('calm', 'rush'), boss: f.bit(), heat: f.u8({{ min: 1, max: 5 }}) }},
            }} }},
          }},
        }});"
    );
    scratch.write("dots/game.ts", &game);
    scratch.write(
        "dots/rules.ts",
        "import { game } from './game';
        export default game.rules({
          join: () => ({ kind: 'dot' }),
          commands: { consult(seat, args, world) { world.ask('pace', { wave: 4 }); } },
          questions: { pace: {
            floor: () => ({ heat: 2 }),
            settled({ by, reason, picks }) { console.log('settled:', by, reason, picks.mix, picks.boss, picks.heat); },
          } },
          kinds: { dot: {
            view: () => ({ gates: [5, 7] }),
            floor: () => ({ goal: { name: 'guard', args: { gate: 5 } } }),
          } },
        });",
    );
    scratch.write("key.txt", "\u{feff}sk-secret\r\n");
    scratch
}

pub fn issue(owner: &Owner, more: Value) -> Value {
    let mut wish = json!({ "name": "Hal" });
    wish.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    owner.call("POST", "passes", wish)
}

/// What the owner sees of a seat of the only room.
fn seat_in(owner: &Owner, index: u16) -> Value {
    let room = owner.get("rooms")["rooms"][0]["name"].take();
    let mut seats =
        owner.get(&format!("room/state?name={}&kind=$seat", room.as_str().unwrap()))["entities"]
            .take();
    seats
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|seat| seat["$index"] == index)
        .map(Value::take)
        .unwrap_or_default()
}

pub struct Agent(WebSocket<TcpStream>);

impl Agent {
    /// Returns the first message too.
    pub fn open(site: &Site, pass: &Value, room: Option<&str>) -> (Agent, Value) {
        let mut agent = Agent(open_socket(&format!("{}_tickroom/agent", site.address.url)));
        agent.send(json!({ "pass": pass["pass"], "room": room }));
        let first = agent.read();
        (agent, first)
    }

    fn send(&mut self, message: Value) {
        self.0.send(message.to_string().into()).unwrap();
    }

    /// A snapshot is not text, and would fail here.
    fn read(&mut self) -> Value {
        serde_json::from_str(&self.0.read().unwrap().into_text().unwrap()).unwrap()
    }

    #[track_caller]
    pub fn next(&mut self, sorts: &[&str]) -> Value {
        loop {
            let message = self.read();
            if sorts.contains(&message["type"].as_str().unwrap()) {
                return message;
            }
            assert_ne!(message["type"], "error", "{message}");
        }
    }

    /// The answer to it.
    fn say(&mut self, message: Value) -> Value {
        self.send(message);
        self.next(&["ok", "refused"])
    }
}
