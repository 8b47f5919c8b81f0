//! Key sets: their algorithms, rotation and outages.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::assert_invalid;
use crate::jwt::{Jwks, Keys, Kind, Pace, Rejection, Source, Subject, Verifier};

const NEVER: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(60);
/// Fetches whenever it is asked, and only then.
const EAGER: Pace = Pace { period: NEVER, gap: Duration::ZERO, timeout: PATIENCE };

fn signed(kid: &str, part: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("signed.json")).unwrap()[kid][part].take()
}

fn set(kids: &[&str]) -> String {
    json!({ "keys": kids.iter().map(|kid| signed(kid, "key")).collect::<Vec<_>>() }).to_string()
}

async fn verify(verifier: &Verifier, kid: &str, part: &str) -> Result<Subject, Rejection> {
    verifier.verify("dots", signed(kid, part).as_str().unwrap()).await
}

fn verifier(url: &str, pace: Pace) -> Verifier {
    let jwks = Jwks::start(Source::new(url).unwrap(), pace).unwrap();
    Verifier::new("site".into(), "play".into(), Keys(Kind::Published(jwks)))
}

/// Runs on the test's one thread, so a fetch that blocked that thread would never be answered.
struct Issuer {
    answer: Mutex<(StatusCode, String)>,
    fetches: AtomicUsize,
}

impl Issuer {
    async fn start(body: String, pace: Pace) -> (Arc<Issuer>, Verifier) {
        let answer = Mutex::new((StatusCode::OK, body));
        let issuer = Arc::new(Issuer { answer, fetches: AtomicUsize::new(0) });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/keys", listener.local_addr().unwrap());
        let served = Arc::clone(&issuer);
        let router = Router::new().fallback(move || {
            served.fetches.fetch_add(1, Ordering::SeqCst);
            std::future::ready(served.answer.lock().clone())
        });
        tokio::spawn(axum::serve(listener, router).into_future());
        (issuer, verifier(&url, pace))
    }

    fn publish(&self, kids: &[&str]) {
        *self.answer.lock() = (StatusCode::OK, set(kids));
    }
}

#[tokio::test]
async fn each_algorithm_verifies_with_its_own_key_only() {
    let kids = ["RS256", "PS256", "ES256", "ES384", "EdDSA"];
    let (issuer, verifier) = Issuer::start(set(&kids), EAGER).await;
    for kid in kids {
        assert_eq!(verify(&verifier, kid, "token").await.unwrap().id, "ann", "{kid}");
        assert_eq!(verify(&verifier, kid, "nameless").await.unwrap().id, "ann", "{kid}");
        assert_invalid(verify(&verifier, kid, "hmac").await, "`alg`");

        let token = signed(kid, "token");
        let forged = token.as_str().unwrap().replacen(".eyJpc3MiOiJzaXRl", ".eyJpc3MiOiJ4aXRl", 1);
        assert_invalid(verifier.verify("dots", &forged).await, "signature");
    }
    assert_eq!(issuer.fetches.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn keys_that_are_unfit_are_passed_over() {
    let with = |kid, member: &str, value: &str| {
        let mut key = signed(kid, "key");
        key[member] = value.into();
        key
    };
    let keys = json!({ "keys": [
        7,
        { "kty": "oct", "kid": "ES384", "k": "c2VjcmV0" },
        signed("weak", "key"),
        with("ES256", "use", "enc"),
        with("EdDSA", "x", "AAAA"),
        with("PS256", "alg", "RS256"),
        with("RS256", "alg", "RS256"),
    ] });
    let (_issuer, verifier) = Issuer::start(keys.to_string(), EAGER).await;
    assert!(verify(&verifier, "RS256", "token").await.is_ok());
    assert_invalid(verify(&verifier, "PS256", "token").await, "`alg`");
    for kid in ["weak", "ES256", "ES384", "EdDSA"] {
        assert_invalid(verify(&verifier, kid, "token").await, "`kid`");
    }
}

#[tokio::test]
async fn a_new_key_is_fetched_and_old_ones_outlast_an_outage() {
    let (issuer, verifier) = Issuer::start(set(&["ES256"]), EAGER).await;
    assert_invalid(verify(&verifier, "EdDSA", "token").await, "`kid`");
    for outage in [
        (StatusCode::BAD_GATEWAY, set(&["EdDSA"])),
        (StatusCode::FOUND, set(&["EdDSA"])),
        (StatusCode::OK, "<html>".into()),
        (StatusCode::OK, set(&[])),
        (StatusCode::OK, set(&["EdDSA"]) + &" ".repeat(1 << 20)),
    ] {
        *issuer.answer.lock() = outage;
        assert_eq!(verify(&verifier, "EdDSA", "token").await, Err(Rejection::Unavailable));
        assert!(verify(&verifier, "ES256", "token").await.is_ok());
    }
    issuer.publish(&["EdDSA"]);
    assert!(verify(&verifier, "EdDSA", "token").await.is_ok());
    assert_invalid(verify(&verifier, "ES256", "token").await, "`kid`");
}

#[tokio::test]
async fn a_crowd_of_unknown_keys_shares_one_fetch() {
    let (issuer, verifier) = Issuer::start(set(&["ES256"]), Pace { gap: NEVER, ..EAGER }).await;
    let verifier = Arc::new(verifier);
    for _ in 0..2 {
        let crowd = std::iter::repeat_n(Arc::clone(&verifier), 50)
            .map(|verifier| async move { verify(&verifier, "EdDSA", "token").await });
        for outcome in crowd.collect::<JoinSet<_>>().join_all().await {
            assert_invalid(outcome, "`kid`");
        }
    }
    assert_eq!(issuer.fetches.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn a_withdrawn_key_stops_working_unasked() {
    let pace = Pace { period: Duration::from_millis(20), gap: NEVER, ..EAGER };
    let (issuer, verifier) = Issuer::start(set(&["EdDSA"]), pace).await;
    assert!(verify(&verifier, "EdDSA", "token").await.is_ok());
    issuer.publish(&["ES256"]);
    let withdrawn = async {
        while verify(&verifier, "EdDSA", "token").await.is_ok() {
            sleep(pace.period).await;
        }
    };
    timeout(PATIENCE, withdrawn).await.unwrap();
}

#[tokio::test]
async fn an_issuer_that_never_answers_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", silent.local_addr().unwrap());
    let verifier = verifier(&url, Pace { timeout: Duration::from_millis(100), ..EAGER });
    let outcome = timeout(PATIENCE, verify(&verifier, "EdDSA", "token")).await.unwrap();
    assert_eq!(outcome, Err(Rejection::Unavailable));
}

#[tokio::test]
async fn a_key_set_in_a_file_is_read_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("\u{feff}{}\r\n", set(&["ES256"]))).unwrap();
    let verifier = verifier(file.path().to_str().unwrap(), EAGER);
    assert!(verify(&verifier, "ES256", "token").await.is_ok());
    std::fs::write(&file, set(&["EdDSA"])).unwrap();
    assert!(verify(&verifier, "EdDSA", "token").await.is_ok());
}

/// Only parses: nothing is fetched.
#[test]
fn plain_http_is_for_loopback_alone() {
    for (url, is_allowed) in [
        ("https://site.example/keys", true),
        ("http://localhost:3000/keys", true),
        ("http://[::1]/keys", true),
        ("http://site.example/keys", false),
        ("http://localhost.site.example/keys", false),
        ("http://127.0.0.1@site.example/keys", false),
        ("ftp://localhost/keys", false),
    ] {
        assert_eq!(Source::new(url).is_ok(), is_allowed, "{url}");
    }
}
