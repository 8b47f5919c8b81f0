//! Where a seat stands, as follows from its messages so far.

use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Situation {
    /// The latest `view` message, or null.
    pub view: Value,
    /// `{ name, args }`, or null.
    pub goal: Value,
    pub is_committed: bool,
    /// The last goal to end, with its status.
    pub ended: Value,
    /// The `ask` message that is open, or null.
    pub ask: Value,
    /// Whether a goal has ended or a watched key has changed since this was last cleared.
    pub has_news: bool,
}

impl Situation {
    pub fn note(&mut self, message: Value) {
        let phrase = json!({ "name": message["name"], "args": message["args"] });
        match (message["type"].as_str(), message["status"].as_str()) {
            (Some("view"), _) => {
                self.has_news |= message["changed"] == true;
                (self.goal, self.is_committed) =
                    (message["goal"].clone(), message["committed"] == true);
                self.view = message;
            }
            (Some("goal"), Some("started")) => {
                (self.goal, self.is_committed) = (phrase, message["committed"] == true)
            }
            (Some("goal"), status) => {
                self.has_news |= status != Some("replaced");
                self.ended =
                    json!({ "name": phrase["name"], "args": phrase["args"], "status": status });
                (self.goal, self.is_committed) = (Value::Null, false);
            }
            (_, Some("open")) => self.ask = message,
            _ => self.ask = Value::Null,
        }
    }

    pub fn open_ask(&self) -> Option<u32> {
        self.ask["id"].as_u64().map(|id| id as u32)
    }

    /// All that a model needs in order to decide.
    pub fn brief(&self) -> Value {
        let Situation { view, goal, is_committed, ended, ask, .. } = self;
        let ask = ask.is_object().then(|| json!({ "id": ask["id"], "name": ask["name"], "args": ask["args"], "asker": ask["asker"] }));
        json!({
            "view": view["view"], "goal": goal, "committed": is_committed, "lastGoal": ended, "ask": ask,
            "goals": view["goals"], "lines": view["lines"],
        })
    }
}
