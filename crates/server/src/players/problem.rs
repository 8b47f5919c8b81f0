//! Why a player's call or join fails.

use axum::http::StatusCode;
use tickroom_room::Refusal;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub code: &'static str,
    pub message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

pub(crate) fn problem<T>(code: &'static str, message: impl Into<String>) -> Result<T> {
    Err(Problem { code, message: message.into() })
}

impl Problem {
    pub fn status(&self) -> StatusCode {
        match self.code {
            "bad-request" => StatusCode::BAD_REQUEST,
            "bad-auth" | "signed-out" => StatusCode::UNAUTHORIZED,
            "bad-origin" | "banned" => StatusCode::FORBIDDEN,
            "too-large" => StatusCode::PAYLOAD_TOO_LARGE,
            "no-board" | "no-replay" => StatusCode::NOT_FOUND,
            "too-fast" | "too-many-guests" | "too-many-sockets" | "too-many-runs" => {
                StatusCode::TOO_MANY_REQUESTS
            }
            "saves-unavailable" | "server-full" | "busy" => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "error": self.code, "message": self.message })
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Problem {
        let code = match refusal {
            Refusal::BadName => "bad-name",
            Refusal::NameReserved => "name-reserved",
            Refusal::SignedOut => "signed-out",
            Refusal::AccountRequired => "account-required",
            Refusal::BuildChanged => "build-changed",
            Refusal::BadOrigin => "bad-origin",
            Refusal::TooManyGuests => "too-many-guests",
            Refusal::TooManySockets => "too-many-sockets",
            _ => "saves-unavailable",
        };
        Problem { code, message: refusal.to_string() }
    }
}

impl From<Problem> for Refusal {
    fn from(Problem { code, message }: Problem) -> Refusal {
        Refusal::Received { code: code.into(), message, retry_ms: None }
    }
}

impl From<sqlx::Error> for Problem {
    fn from(error: sqlx::Error) -> Problem {
        static REPORTED_AT: parking_lot::Mutex<Option<std::time::Instant>> =
            parking_lot::Mutex::new(None);
        let mut reported_at = REPORTED_AT.lock();
        // Every player who tries again comes here, and must not decide how fast the log grows.
        // A closed pool is no fault: the server is stopping.
        let is_fault = !matches!(error, sqlx::Error::PoolClosed);
        if is_fault && reported_at.is_none_or(|at| at.elapsed().as_secs() >= 10) {
            *reported_at = Some(std::time::Instant::now());
            tracing::error!("cannot reach players' data: {error}");
        }
        Refusal::SavesUnavailable.into()
    }
}
