//! The calls behind the owner's console.

mod access;
mod rooms;
mod sanctions;

use std::fs;

use serde_json::Value;

use crate::players::request;
use crate::survival::Site;

/// The owner of a server that serves `dots`.
#[derive(Clone)]
pub struct Owner {
    /// With a slash at its end.
    pub url: String,
    pub token: String,
}

impl Owner {
    /// Call it once after each start.
    pub fn of(site: &Site) -> Owner {
        let url = site.server.stdout.next_with("admin ").replace("admin ", "");
        Owner {
            url,
            token: fs::read_to_string(site.data().join("owner.key")).unwrap().trim().into(),
        }
    }

    /// A `path` with no slash at its start is below the game's.
    pub fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let path = path.strip_prefix('/').map_or(format!("games/dots/{path}"), String::from);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        request(
            method,
            &format!("{}{path}", self.url),
            &[("authorization", format!("Bearer {}", self.token))],
            &body,
        )
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.send(method, path, body);
        assert_eq!(status, 200, "{method} {path}: {answer}");
        answer
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, Value::Null)
    }

    /// The status and the code.
    pub fn failure(&self, method: &str, path: &str, body: Value) -> String {
        let (status, answer) = self.send(method, path, body);
        format!("{status} {}", answer["code"].as_str().unwrap_or("none"))
    }
}
