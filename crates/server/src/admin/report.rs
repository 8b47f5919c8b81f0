//! What the owner's listener answers, as JSON and in words.

use std::fmt::{self, Display};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tickroom_rules::BuildError;
use tokio::task::JoinError;
use utoipa::ToSchema;

use super::audit::Detail;
use crate::players::Problem;
use crate::{Changed, SwitchError, Switched};

/// A deploy or a rollback that has happened.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Deployed {
    pub ok: bool,
    pub game: String,
    pub rollback: bool,
    pub build: String,
    /// The build that was active until now. A new game had none.
    pub previous: Option<String>,
    #[serde(flatten)]
    pub switched: Switched,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    pub ok: bool,
    pub code: String,
    pub error: String,
}

impl Failure {
    pub(super) fn new(status: StatusCode, code: &str, error: impl Display) -> Failure {
        Failure { status, ok: false, code: code.into(), error: error.to_string() }
    }

    pub(super) fn bad_request(error: impl Display) -> Failure {
        Failure::new(StatusCode::BAD_REQUEST, "bad-request", error)
    }

    pub(super) fn not_found(error: &str) -> Failure {
        Failure::new(StatusCode::NOT_FOUND, "not-found", error)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        match problem.code {
            "not-found" => Failure::not_found(&problem.message),
            "saves-unavailable" => Failure::new(
                problem.status(),
                "failed",
                "the database or the game is not ready; the server's log says why",
            ),
            code => Failure::new(problem.status(), code, problem.message),
        }
    }
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Failure {
        Failure::new(StatusCode::UNPROCESSABLE_ENTITY, "bad-build", error.render_plain())
    }
}

impl From<SwitchError> for Failure {
    fn from(error: SwitchError) -> Failure {
        if error.is_refusal() {
            let error = format!("refused, and nothing has changed: {error}");
            return Failure::new(StatusCode::CONFLICT, "refused", error);
        }
        Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "failed", error)
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Failure {
        SwitchError::from(error).into()
    }
}

impl From<JoinError> for Failure {
    fn from(error: JoinError) -> Failure {
        if error.is_panic() { SwitchError::Panicked } else { SwitchError::Closing }.into()
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

impl IntoResponse for Deployed {
    fn into_response(self) -> Response {
        (Extension(Detail(self.to_string())), Json(self)).into_response()
    }
}

impl Display for Deployed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Deployed { game, build, switched, .. } = self;
        let verb = if self.rollback { "rolled back to" } else { "deployed" };
        match &self.previous {
            None => write!(f, "{game}: deployed {build} as a new game"),
            Some(same) if same == build => write!(f, "{game}: already at {build}; {switched}"),
            Some(previous) => write!(f, "{game}: {verb} {build}, from {previous}; {switched}"),
        }
    }
}

impl Display for Switched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.changed {
            Changed::Nothing => "nothing changed",
            Changed::Rules => "the rules changed, and pages stay as they are",
            Changed::Page => "something that browsers get has changed, so pages reload",
            Changed::Declarations => "the declarations or the map changed, so pages reload",
        })?;
        for (rooms, fate) in [
            (self.swapped, "swapped"),
            (self.migrated, "migrated"),
            (self.ended, "ended, with no way to migrate"),
            (self.restored, "put back to before the deploy, undoing the play since"),
            (self.suspended, "suspended, with no way to open under this build"),
        ] {
            match rooms {
                0 => {}
                1 => write!(f, "; 1 room {fate}")?,
                _ => write!(f, "; {rooms} rooms {fate}")?,
            }
        }
        self.dropped.iter().try_for_each(|name| write!(f, "; the values of `{name}` were dropped"))
    }
}
