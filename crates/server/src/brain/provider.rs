//! One request to an endpoint of either sort, and what its answer means.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use ureq::http::{HeaderMap, StatusCode};

use super::spending::Usage;
use super::{Model, Prompt};

const ANTHROPIC_VERSION: &str = "2023-06-01";
const MOST_REPLY_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// Chat completions, which most local servers speak too.
    OpenAi,
    Anthropic,
}

pub(super) struct Reply {
    /// `None` if the model refused, was cut short or wrote something else.
    pub json: Option<Value>,
    pub usage: Option<Usage>,
}

pub(super) struct Failure {
    pub why: String,
    /// Whether the same request may well succeed later.
    pub may_pass: bool,
    pub retry_after: Option<Duration>,
    /// Whether the model may have worked on it.
    pub may_be_billed: bool,
}

impl Failure {
    pub fn lasting(why: String) -> Failure {
        Failure { why, may_pass: false, retry_after: None, may_be_billed: false }
    }
}

impl Provider {
    pub fn usual_url(self) -> &'static str {
        match self {
            Provider::OpenAi => "https://api.openai.com/v1",
            Provider::Anthropic => "https://api.anthropic.com",
        }
    }
}

impl Model {
    pub(super) fn request(&self, Prompt { system, user, schema }: &Prompt) -> Value {
        let user = json!({ "role": "user", "content": user });
        match self.provider {
            Provider::OpenAi => json!({
                "model": self.name,
                "messages": [{ "role": "system", "content": system }, user],
                "max_completion_tokens": self.max_reply_tokens,
                "response_format": {
                    "type": "json_schema",
                    "json_schema": { "name": "decision", "strict": true, "schema": schema },
                },
            }),
            Provider::Anthropic => json!({
                "model": self.name,
                "system": system,
                "messages": [user],
                "max_tokens": self.max_reply_tokens,
                "output_config": { "format": { "type": "json_schema", "schema": schema } },
            }),
        }
    }

    /// Blocks for up to `patience`.
    pub(super) fn send(
        &self,
        client: &ureq::Agent,
        body: &str,
        patience: Duration,
    ) -> Result<Reply, Failure> {
        let (request, key) = match self.provider {
            Provider::OpenAi => {
                let key = self.key.as_ref().map(|key| ("authorization", format!("Bearer {key}")));
                (client.post(format!("{}/chat/completions", self.url)), key)
            }
            Provider::Anthropic => {
                let request =
                    client.post(format!("{}/v1/messages", self.url.trim_end_matches("/v1")));
                (
                    request.header("anthropic-version", ANTHROPIC_VERSION),
                    self.key.clone().map(|key| ("x-api-key", key)),
                )
            }
        };
        let request =
            key.into_iter().fold(request, |request, (name, key)| request.header(name, key));
        let request = request
            .content_type("application/json")
            .config()
            .timeout_global(Some(patience))
            .build();

        let mut response = request.send(body).map_err(lost)?;
        let body = response.body_mut().with_config().limit(MOST_REPLY_BYTES).read_to_vec();
        let body: Value = serde_json::from_slice(&body.map_err(lost)?).unwrap_or_default();
        match response.status() {
            status if status.is_success() => Ok(self.reply(&body)),
            status => Err(refused(status, response.headers(), &body["error"])),
        }
    }

    fn reply(&self, body: &Value) -> Reply {
        let (text, [input, output]) = match self.provider {
            Provider::OpenAi => {
                (&body["choices"][0]["message"]["content"], ["prompt_tokens", "completion_tokens"])
            }
            Provider::Anthropic => {
                let mut blocks = body["content"].as_array().into_iter().flatten();
                let text = blocks
                    .find(|block| block["type"] == "text")
                    .map_or(&Value::Null, |it| &it["text"]);
                (text, ["input_tokens", "output_tokens"])
            }
        };
        let counts = body["usage"][input].as_u64().zip(body["usage"][output].as_u64());
        Reply {
            json: text.as_str().and_then(|text| serde_json::from_str(text).ok()),
            usage: counts.map(|(input, output)| Usage { input, output }),
        }
    }
}

fn lost(error: ureq::Error) -> Failure {
    let never_left = match &error {
        ureq::Error::Io(error) => error.kind() == std::io::ErrorKind::ConnectionRefused,
        error => matches!(error, ureq::Error::HostNotFound | ureq::Error::ConnectionFailed),
    };
    Failure {
        why: format!("no answer: {error}"),
        may_pass: true,
        retry_after: None,
        may_be_billed: !never_left,
    }
}

fn refused(status: StatusCode, headers: &HeaderMap, error: &Value) -> Failure {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name: &str, each: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * each).ok()
    };
    let date = || {
        httpdate::parse_http_date(header("retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    // An empty account is a 429 too, and no wait mends it.
    let is_broke = error["code"] == "insufficient_quota" || error["type"] == "insufficient_quota";
    let may_pass = match header("x-should-retry") {
        Some(said @ ("true" | "false")) => said == "true",
        _ => !is_broke && matches!(status.as_u16(), 408 | 409 | 429 | 500..),
    };
    let retry_after =
        seconds("retry-after-ms", 1e-3).or_else(|| seconds("retry-after", 1.0)).or_else(date);
    Failure {
        why: format!(
            "it answered {status}: {:.300}",
            error["message"].as_str().unwrap_or("no reason")
        ),
        may_pass,
        retry_after: retry_after.filter(|wait| may_pass && !wait.is_zero()),
        may_be_billed: false,
    }
}
