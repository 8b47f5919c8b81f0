//! One browser's calls and joins, as a guest or with its site's token.

use base64::prelude::{BASE64_STANDARD, Engine};
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};
use tickroom_room::wire::Hello;
use ureq::Agent;
use ureq::http::Request;

use super::game::SECRET;
use crate::survival::{Address, Guest, Site, eventually};

#[derive(Clone)]
pub struct Device {
    pub address: Address,
    pub token: [u8; 16],
    pub auth: Option<String>,
}

pub fn post(url: &str, headers: &[(&str, String)], body: &str) -> (u16, Value) {
    request("POST", url, headers, body)
}

pub fn request(method: &str, url: &str, headers: &[(&str, String)], body: &str) -> (u16, Value) {
    let agent: Agent =
        Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
    let add = |request: ureq::http::request::Builder, (name, value): &(&str, String)| {
        request.header(*name, value)
    };
    let request =
        headers.iter().fold(Request::builder().method(method).uri(url), add).body(body).unwrap();
    let mut response = agent.run(request).unwrap();
    let answer = serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap();
    (response.status().as_u16(), answer)
}

/// Runs each job on a thread of its own, all from the same moment.
pub fn race<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, job) = (&std::sync::Barrier::new(count), &job);
    std::thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                job(index)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

impl Device {
    pub fn new(site: &Site) -> Device {
        Device {
            address: site.address.clone(),
            token: fastrand::u128(..).to_le_bytes(),
            auth: None,
        }
    }

    pub fn another(&self) -> Device {
        Device { token: fastrand::u128(..).to_le_bytes(), ..self.clone() }
    }

    /// The same device, once its site has signed this user in.
    pub fn user(&self, user: &str) -> Device {
        self.with_claims(json!({ "sub": user }))
    }

    pub fn with_claims(&self, claims: Value) -> Device {
        let mut all = json!({ "iss": "site", "aud": "play", "game": "dots", "exp": 1u64 << 33 });
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
        let auth = jsonwebtoken::encode(&Header::default(), &all, &key).unwrap();
        Device { auth: Some(auth), ..self.clone() }
    }

    /// The same device, after the server has started again.
    pub fn at(&self, site: &Site) -> Device {
        Device { address: site.address.clone(), ..self.clone() }
    }

    pub fn try_call(&self, call: &str, body: Value) -> (u16, Value) {
        self.send("POST", &format!("players/{call}"), &body.to_string())
    }

    /// `path` is below `_tickroom/`.
    pub fn send(&self, method: &str, path: &str, body: &str) -> (u16, Value) {
        let device = ("authorization", format!("Device {}", BASE64_STANDARD.encode(self.token)));
        let auth = self.auth.clone().map(|auth| ("tickroom-auth", auth));
        let headers: Vec<_> = [device].into_iter().chain(auth).collect();
        request(method, &format!("{}_tickroom/{path}", self.address.url), &headers, body)
    }

    #[track_caller]
    pub fn call(&self, call: &str, body: Value) -> Value {
        let (status, answer) =
            eventually(|| Some(self.try_call(call, body.clone())).filter(|it| it.0 != 429));
        assert_eq!(status, 200, "{call}: {answer}");
        answer
    }

    #[track_caller]
    pub fn ask(&self, call: &str) -> Value {
        self.call(call, json!({}))
    }

    /// The status and code with which a call fails.
    #[track_caller]
    pub fn failure(&self, call: &str, body: Value) -> String {
        let (status, answer) = self.try_call(call, body);
        assert!(answer["message"].is_string(), "{call}: {answer}");
        format!("{status} {}", answer["error"].as_str().unwrap())
    }

    pub fn id(&self) -> Value {
        self.ask("me")["id"].take()
    }

    /// Runs one op, under a new id unless it has one.
    #[track_caller]
    pub fn op(&self, mut op: Value) -> Value {
        op.as_object_mut().unwrap().entry("id").or_insert(fastrand::u64(..).to_string().into());
        self.call("saves/write", json!({ "ops": [op] }))["results"][0].take()
    }

    pub fn write(&self, op: &str, key: &str, value: impl Into<Value>) -> Value {
        self.op(json!({ "op": op, "key": key, "value": value.into() }))
    }

    pub fn get(&self, key: &str) -> Value {
        self.call("saves/get", json!({ "key": key }))["value"].take()
    }

    #[track_caller]
    pub fn until_stored(&self, key: &str, value: u32) {
        eventually(|| (self.get(key) == value).then_some(()));
    }

    pub fn befriend(&self, other: &Device) {
        self.call("friends/add", other.ask("friends/code"));
    }

    pub fn greet(&self, hello: Hello) -> Result<Guest, String> {
        self.address.greet_as(Hello { token: self.token, ..hello }, self.auth.as_deref())
    }

    pub fn try_join(&self, room: &str) -> Result<Guest, String> {
        self.greet(Hello { room: Some(room.into()), ..Hello::default() })
    }

    #[track_caller]
    pub fn join(&self, room: &str) -> Guest {
        self.try_join(room).unwrap()
    }
}
