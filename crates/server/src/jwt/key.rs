//! A key that verifies tokens, and the algorithms that it allows.

use jsonwebtoken::Algorithm::{self, *};
use jsonwebtoken::DecodingKey;
use serde::Deserialize;
use serde_json::Value;

const MIN_SECRET_BYTES: usize = 32;
/// 2,048 bits in base64.
const MIN_MODULUS_CHARS: usize = 342;
/// 32 bytes in base64. The library panics on a shorter key.
const ED25519_CHARS: usize = 43;
/// A token with no `kid` is tried against each.
const MAX_KEYS: usize = 32;

pub(super) struct Key {
    pub id: Option<String>,
    pub algorithms: Vec<Algorithm>,
    pub material: DecodingKey,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Jwk {
    kid: Option<String>,
    alg: Option<Algorithm>,
    r#use: Option<String>,
    key_ops: Option<Vec<String>>,
    kty: String,
    crv: String,
    n: String,
    e: String,
    x: String,
    y: String,
}

impl Key {
    pub fn secret(text: &str) -> Result<Key, String> {
        // A site's signing key is never public, but anyone could sign with a public key's text.
        if text.starts_with("-----BEGIN") || text.contains("\"kty\"") {
            return Err("it is a key and not a shared secret; give public keys as a JWKS".into());
        }
        if text.len() < MIN_SECRET_BYTES {
            return Err(format!(
                "it is shorter than {MIN_SECRET_BYTES} bytes; make one with `openssl rand -hex 32`"
            ));
        }
        let material = DecodingKey::from_secret(text.as_bytes()).map_err(|why| why.to_string())?;
        Ok(Key { id: None, algorithms: vec![HS256, HS384, HS512], material })
    }

    /// The keys of a JWKS that can verify. Issuers list others beside them, which are passed over.
    pub fn set(json: &str) -> Result<Vec<Key>, String> {
        let set: Value =
            serde_json::from_str(json).map_err(|why| format!("it is not JSON: {why}"))?;
        let listed = set["keys"].as_array().ok_or("it has no `keys` list, so it is not a JWKS")?;
        let usable = listed.iter().filter_map(|jwk| Key::public(Jwk::deserialize(jwk).ok()?));
        let keys: Vec<Key> = usable.collect();
        match keys.len() {
            0 => Err("it has no signing key that is RSA of 2,048 bits or more, P-256, P-384 or \
                Ed25519"
                .into()),
            1..=MAX_KEYS => Ok(keys),
            _ => Err(format!("it has more than {MAX_KEYS} signing keys")),
        }
    }

    fn public(jwk: Jwk) -> Option<Key> {
        let (mut algorithms, material) = match (jwk.kty.as_str(), jwk.crv.as_str()) {
            ("RSA", _) if jwk.n.len() >= MIN_MODULUS_CHARS => (
                vec![RS256, RS384, RS512, PS256, PS384, PS512],
                DecodingKey::from_rsa_components(&jwk.n, &jwk.e),
            ),
            ("EC", "P-256") => (vec![ES256], DecodingKey::from_ec_components(&jwk.x, &jwk.y)),
            ("EC", "P-384") => (vec![ES384], DecodingKey::from_ec_components(&jwk.x, &jwk.y)),
            ("OKP", "Ed25519") if jwk.x.len() == ED25519_CHARS => {
                (vec![EdDSA], DecodingKey::from_ed_components(&jwk.x))
            }
            _ => return None,
        };
        algorithms.retain(|allowed| jwk.alg.is_none_or(|named| named == *allowed));
        let verifies = jwk.r#use.is_none_or(|purpose| purpose == "sig")
            && jwk.key_ops.is_none_or(|all| all.iter().any(|operation| operation == "verify"));
        let key = Key { id: jwk.kid, algorithms, material: material.ok()? };
        (verifies && !key.algorithms.is_empty()).then_some(key)
    }

    /// Either side may leave the id out.
    pub fn answers_to(&self, kid: Option<&str>) -> bool {
        self.id.as_deref().zip(kid).is_none_or(|(own, wanted)| own == wanted)
    }
}
