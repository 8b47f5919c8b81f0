//! Verifies the JSON Web Tokens with which a site's own sign-in vouches for a player.
//!
//! A token only picks among the keys that the owner named, and among the algorithms that each of
//! those allows. Keys and addresses in its header are never used.

mod jwks;
mod key;
mod source;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{Header, Validation};
use serde_json::Value;

use self::jwks::{Jwks, Pace};
use self::key::Key;
use self::source::Source;

const MAX_TOKEN_BYTES: usize = 8 << 10;
/// The limit in OpenID Connect.
const MAX_SUBJECT_BYTES: usize = 255;
/// How far the issuer's clock may be from ours.
const LEEWAY_SECONDS: u64 = 30;
/// In the audience, it stands for the game's name.
const GAME: &str = "{game}";

/// Who a token says that its holder is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub issuer: String,
    pub id: String,
    /// As the site gave it, so it is not yet fit to show.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// The reason, for the site's developer. It holds no part of the token.
    #[error("{0}")]
    Invalid(String),
    /// The token may be good, so it is worth trying again.
    #[error("the keys that verify sign-ins cannot be fetched")]
    Unavailable,
}

/// Why there are no keys to verify with. It holds no secret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KeysError(String);

/// What tokens may be signed with.
pub struct Keys(Kind);

enum Kind {
    Secret(Arc<[Key]>),
    Published(Jwks),
}

impl Keys {
    /// A secret that the site shares, as text in a file.
    pub fn secret_file(path: &Path) -> Result<Keys, KeysError> {
        let key = source::read_file(path).and_then(|text| Key::secret(&text)).map_err(|why| {
            KeysError(format!("cannot use the secret in {}: {why}", path.display()))
        })?;
        Ok(Keys(Kind::Secret(Arc::new([key]))))
    }

    /// A JSON Web Key Set in a file or at a URL. A file has to be good now; a URL may be down.
    pub fn jwks(location: &str) -> Result<Keys, KeysError> {
        let jwks = Source::new(location).and_then(|source| Jwks::start(source, Pace::default()));
        let jwks = jwks.map_err(|why| KeysError(format!("cannot use the key set: {why}")))?;
        Ok(Keys(Kind::Published(jwks)))
    }
}

pub struct Verifier {
    issuer: String,
    audience: String,
    keys: Keys,
    /// Whether a guest may make an account by passkey, which the site knows nothing of.
    pub allows_passkeys: bool,
}

impl Verifier {
    pub fn new(issuer: String, audience: String, keys: Keys) -> Verifier {
        Verifier { issuer, audience, keys, allows_passkeys: false }
    }

    /// Waits only when no known key fits the token, and then for one fetch at most.
    pub async fn verify(&self, game: &str, token: &str) -> Result<Subject, Rejection> {
        let header = header(token)?;
        let check = |keys: &[Key]| self.claims(game, token, &header, keys);
        let claims = match &self.keys.0 {
            Kind::Secret(keys) => check(keys),
            Kind::Published(jwks) => match check(&jwks.keys()) {
                Err(Failure::NoKey(_)) => {
                    let is_current = jwks.refresh().await;
                    match check(&jwks.keys()) {
                        Err(Failure::NoKey(_)) if !is_current => {
                            return Err(Rejection::Unavailable);
                        }
                        outcome => outcome,
                    }
                }
                outcome => outcome,
            },
        };
        let claims =
            claims.map_err(|(Failure::NoKey(why) | Failure::Refused(why))| invalid(why))?;
        self.check_game(game, &claims["game"])?;
        self.subject(&claims)
    }

    /// The claims, if one of `keys` signed them and the standard ones hold.
    fn claims(
        &self,
        game: &str,
        token: &str,
        header: &Header,
        keys: &[Key],
    ) -> Result<Value, Failure> {
        let audience = self.audience.replace(GAME, game);
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[&audience]);
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;

        let mut why = "no key in the server's key set has the token's `kid`".to_owned();
        let mut is_known = false;
        for key in keys.iter().filter(|key| key.answers_to(header.kid.as_deref())) {
            is_known |= key.id.is_some() && key.id == header.kid;
            if !key.algorithms.contains(&header.alg) {
                why = format!("the token's `alg` must be one of its key's: {:?}", key.algorithms);
                continue;
            }
            match jsonwebtoken::decode(token, &key.material, &validation) {
                Ok(verified) => return Ok(verified.claims),
                Err(error) if matches!(error.kind(), ErrorKind::InvalidSignature) => {
                    why = "the token's signature is not by the server's secret or keys".into();
                }
                Err(error) => return Err(Failure::Refused(self.explain(&error, &audience))),
            }
        }
        Err(if is_known { Failure::Refused(why) } else { Failure::NoKey(why) })
    }

    /// In our own words, since the library's may quote the token.
    fn explain(&self, error: &Error, audience: &str) -> String {
        match error.kind() {
            ErrorKind::ExpiredSignature => "the token has expired: get a new one".into(),
            ErrorKind::ImmatureSignature => "the token's `nbf` is in the future".into(),
            ErrorKind::InvalidIssuer => format!("the token's `iss` must be `{}`", self.issuer),
            ErrorKind::InvalidAudience => format!("the token's `aud` must have `{audience}`"),
            ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim) => {
                format!("the token's `{claim}` is missing or of the wrong type")
            }
            _ => "the token is damaged, or the key that it names is".into(),
        }
    }

    fn check_game(&self, game: &str, claim: &Value) -> Result<(), Rejection> {
        let is_for_game = match claim {
            Value::Null => self.audience.contains(GAME),
            Value::Array(games) => games.iter().any(|listed| listed == game),
            one => one == game,
        };
        let refusal = || invalid(format!("the token's `game` must be `{game}`, or a list with it"));
        is_for_game.then_some(()).ok_or_else(refusal)
    }

    fn subject(&self, claims: &Value) -> Result<Subject, Rejection> {
        let id = claims["sub"].as_str().filter(|id| (1..=MAX_SUBJECT_BYTES).contains(&id.len()));
        let id = id.ok_or_else(|| {
            invalid(format!("the token's `sub` must be a string of 1 to {MAX_SUBJECT_BYTES} bytes"))
        })?;
        // Not `name`, in which providers put a person's real one, and which everyone would then see.
        let name = claims["player_name"].as_str().map(str::to_owned);
        Ok(Subject { issuer: self.issuer.clone(), id: id.to_owned(), name })
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Verifier");
        fields.field("issuer", &self.issuer).field("audience", &self.audience);
        fields.finish_non_exhaustive()
    }
}

enum Failure {
    /// A key that we do not have yet may have signed it.
    NoKey(String),
    Refused(String),
}

fn header(token: &str) -> Result<Header, Rejection> {
    if token.len() > MAX_TOKEN_BYTES {
        return Err(invalid(format!("the token is longer than {MAX_TOKEN_BYTES} bytes")));
    }
    let header = jsonwebtoken::decode_header(token).map_err(|_| {
        invalid("the token is not a signed JWT with a known `alg`: pass it alone, with no `Bearer`")
    })?;
    match header.crit {
        Some(_) => Err(invalid("the token's header has `crit`, and no extension is supported")),
        None => Ok(header),
    }
}

fn invalid(reason: impl Into<String>) -> Rejection {
    Rejection::Invalid(reason.into())
}
