//! Claims, headers and the secret's file.

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};

use super::assert_invalid;
use crate::jwt::{Keys, KeysError, Subject, Verifier};

const SECRET: &str = "0123456789abcdef0123456789abcdef";

fn verifier(file: &[u8], audience: &str) -> Result<Verifier, KeysError> {
    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, file).unwrap();
    Ok(Verifier::new("site".into(), audience.into(), Keys::secret_file(saved.path())?))
}

/// A good token but for `changes`, in which null removes a claim.
fn signed(header: &Header, secret: &str, changes: Value) -> String {
    let exp = get_current_timestamp() + 600;
    let good = json!({ "iss": "site", "aud": "play", "sub": "ann", "game": "dots", "exp": exp });
    let mut claims = good.as_object().unwrap().clone();
    claims.extend(changes.as_object().unwrap().clone());
    claims.retain(|_, value| !value.is_null());
    let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
    jsonwebtoken::encode(header, &claims, &key).unwrap()
}

fn token(changes: Value) -> String {
    signed(&Header::default(), SECRET, changes)
}

#[tokio::test]
async fn a_good_token_names_its_subject() {
    let (verifier, now) = (verifier(SECRET.as_bytes(), "play").unwrap(), get_current_timestamp());
    let ann = Subject { issuer: "site".into(), id: "ann".into(), name: Some("Ann".into()) };
    assert_eq!(
        verifier.verify("dots", &token(json!({ "player_name": "Ann" }))).await,
        Ok(ann.clone())
    );
    for changes in [
        json!({ "game": ["coins", "dots"], "aud": ["api", "play"] }),
        json!({ "exp": now - 5, "nbf": now + 5 }),
        json!({ "player_name": { "given": "Ann" } }),
    ] {
        let subject = verifier.verify("dots", &token(changes)).await;
        assert_eq!(subject, Ok(Subject { name: None, ..ann.clone() }));
    }
}

#[tokio::test]
async fn a_bad_token_is_told_why_and_is_not_quoted() {
    let (verifier, now) = (verifier(SECRET.as_bytes(), "play").unwrap(), get_current_timestamp());
    let critical = Header { crit: Some(vec!["private".into()]), ..Header::default() };
    let good = token(json!({}));
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", good.split('.').nth(1).unwrap());
    for (token, reason) in [
        (token(json!({ "exp": now - 60 })), "expired"),
        (token(json!({ "exp": null })), "`exp`"),
        (token(json!({ "exp": "private" })), "`exp`"),
        (token(json!({ "nbf": now + 120 })), "`nbf`"),
        (token(json!({ "nbf": "private" })), "`nbf`"),
        (token(json!({ "iss": "private" })), "`iss` must be `site`"),
        (token(json!({ "iss": null })), "`iss`"),
        (token(json!({ "aud": "private" })), "`aud` must have `play`"),
        (token(json!({ "aud": [] })), "`aud`"),
        (token(json!({ "aud": null })), "`aud`"),
        (token(json!({ "game": "private" })), "`game` must be `dots`"),
        (token(json!({ "game": ["private"] })), "`game`"),
        (token(json!({ "game": null })), "`game`"),
        (token(json!({ "sub": "" })), "`sub`"),
        (token(json!({ "sub": 7 })), "`sub`"),
        (token(json!({ "sub": null })), "`sub`"),
        (token(json!({ "sub": "private".repeat(40) })), "`sub`"),
        (token(json!({ "name": "private".repeat(2000) })), "longer than"),
        (signed(&Header::default(), &SECRET.repeat(2), json!({})), "signature"),
        (signed(&critical, SECRET, json!({})), "`crit`"),
        (unsigned, "not a signed JWT"),
        (format!("Bearer {good}"), "no `Bearer`"),
        (String::new(), "not a signed JWT"),
    ] {
        let outcome = verifier.verify("dots", &token).await;
        assert!(!format!("{outcome:?}").contains("private"), "{outcome:?}");
        assert_invalid(outcome, reason);
    }
}

#[tokio::test]
async fn the_audience_can_name_the_game() {
    let verifier = verifier(SECRET.as_bytes(), "play/{game}").unwrap();
    let for_dots = token(json!({ "aud": "play/dots", "game": null }));
    assert!(verifier.verify("dots", &for_dots).await.is_ok());
    assert_invalid(verifier.verify("coins", &for_dots).await, "must have `play/coins`");
    let at_odds = token(json!({ "aud": "play/dots", "game": "coins" }));
    assert_invalid(verifier.verify("dots", &at_odds).await, "`game`");
}

#[tokio::test]
async fn a_secret_is_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{SECRET} \r\n\r\n");
    for file in [
        format!("{SECRET}\n").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
    ] {
        let verifier = verifier(&file, "play").unwrap();
        assert!(verifier.verify("dots", &token(json!({}))).await.is_ok());
        assert!(!format!("{verifier:?}").contains(SECRET));
    }
}

#[test]
fn a_secret_that_is_unfit_is_refused() {
    for (file, reason) in [
        (format!("{}\n", &SECRET[1..]).into_bytes(), "shorter than 32 bytes"),
        (format!("-----BEGIN PUBLIC KEY-----\n{SECRET}").into_bytes(), "not a shared secret"),
        (vec![0x80; 40], "not text"),
    ] {
        let error = verifier(&file, "play").unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}
