//! The STUN and TURN servers that browsers are told of, with credentials as coturn's
//! `use-auth-secret` checks them.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha1::Sha1;

use crate::identity::random_hex;
use crate::store::rooms::wall_clock_ms;

/// Within which a relay must be allocated. One that has been goes on.
const CREDENTIAL_SECONDS: i64 = 3600;

#[derive(Clone, Default)]
pub struct IceServers {
    /// Addresses such as `stun:example.com:3478`.
    pub stun: Vec<String>,
    pub turn: Vec<String>,
    /// The one that the TURN servers share.
    pub secret: String,
}

impl IceServers {
    /// As `RTCPeerConnection` takes them.
    pub(super) fn for_browsers(&self) -> Vec<Value> {
        let stun = (!self.stun.is_empty()).then(|| json!({ "urls": self.stun }));
        let turn = (!self.turn.is_empty()).then(|| {
            // A name of its own, since coturn's quotas go by the user.
            let expiry = wall_clock_ms() / 1000 + CREDENTIAL_SECONDS;
            let username = format!("{expiry}:{}", random_hex::<6>());
            let mac =
                Hmac::<Sha1>::new_from_slice(self.secret.as_bytes()).expect("any key will do");
            let credential =
                BASE64_STANDARD.encode(mac.chain_update(&username).finalize().into_bytes());
            json!({ "urls": self.turn, "username": username, "credential": credential })
        });
        stun.into_iter().chain(turn).collect()
    }
}

impl fmt::Debug for IceServers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.stun).entries(&self.turn).finish()
    }
}
