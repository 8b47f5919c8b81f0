//! A passkey in software, which answers a server's challenges as a browser would.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{DerSignature, SigningKey};
use serde_cbor_2::Value as Cbor;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const ORIGIN: &str = "http://localhost";
const PARTY: &str = "localhost";

const PRESENT_AND_VERIFIED: u8 = 0b101;
const HAS_KEY: u8 = 1 << 6;

#[derive(Clone)]
pub struct Passkey {
    key: SigningKey,
    id: [u8; 16],
    user: Value,
}

impl Passkey {
    /// Answers `passkeys/begin-add`, with the passkey and its credential.
    pub fn create(options: &Value) -> Result<(Passkey, Value)> {
        let id = fastrand::u128(..).to_le_bytes();
        let key = SigningKey::from_slice(&Sha256::digest(id))?;
        let point = key.verifying_key().to_sec1_point(false);
        let axis = |axis: Option<&[u8]>| axis.map(|axis| Cbor::Bytes(axis.to_vec()));
        let (x, y) = (axis(point.x().map(|x| &x[..])), axis(point.y().map(|y| &y[..])));
        let (x, y) = x.zip(y).context("the key has no point")?;
        // A COSE key: an elliptic curve, signing with ES256, on P-256.
        let whole = Cbor::Integer;
        let cose =
            BTreeMap::from([(1, whole(2)), (3, whole(-7)), (-1, whole(1)), (-2, x), (-3, y)]);

        let mut data = authenticator_data(PRESENT_AND_VERIFIED | HAS_KEY);
        data.extend([0; 16].into_iter().chain((id.len() as u16).to_be_bytes()).chain(id));
        data.extend(serde_cbor_2::to_vec(&cose)?);
        let attestation = BTreeMap::from([
            ("fmt", Cbor::Text("none".into())),
            ("attStmt", Cbor::Map(BTreeMap::new())),
            ("authData", Cbor::Bytes(data)),
        ]);
        let passkey = Passkey { key, id, user: options["user"]["id"].clone() };
        let credential = passkey.credential(json!({
            "attestationObject": BASE64.encode(serde_cbor_2::to_vec(&attestation)?),
            "clientDataJSON": BASE64.encode(client_data("webauthn.create", options)),
        }));
        Ok((passkey, credential))
    }

    /// Answers `passkeys/begin-sign-in`.
    pub fn sign(&self, options: &Value) -> Value {
        let data = authenticator_data(PRESENT_AND_VERIFIED);
        let client = client_data("webauthn.get", options);
        let signature: DerSignature =
            self.key.sign(&[&data[..], &Sha256::digest(&client)].concat());
        self.credential(json!({
            "authenticatorData": BASE64.encode(data),
            "clientDataJSON": BASE64.encode(client),
            "signature": BASE64.encode(signature.as_bytes()),
            "userHandle": self.user,
        }))
    }

    fn credential(&self, response: Value) -> Value {
        let id = BASE64.encode(self.id);
        json!({ "id": id, "rawId": id, "type": "public-key", "response": response })
    }
}

/// The party's hash, the flags, and a counter that stays at zero.
fn authenticator_data(flags: u8) -> Vec<u8> {
    [&Sha256::digest(PARTY)[..], &[flags], &[0; 4]].concat()
}

fn client_data(ceremony: &str, options: &Value) -> String {
    json!({ "type": ceremony, "challenge": options["challenge"], "origin": ORIGIN }).to_string()
}
