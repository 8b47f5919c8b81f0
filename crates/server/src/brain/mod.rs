//! The built-in brain: a model that drives companions and answers games' questions.
//!
//! Nothing waits for it. Whatever it fails to decide in time is decided by a floor, and while it is
//! failing or has spent its day's allowance it is not asked.

pub(crate) mod companion;
mod provider;
pub(crate) mod questions;
pub(crate) mod spending;

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tickroom_engine::Lapse;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{Instant, sleep_until, timeout_at};

pub use self::provider::Provider;
use self::provider::{Failure, Reply};
use self::spending::{Meter, Usage};
use crate::identity::random_bytes;
use crate::log::printable;
use crate::store::Store;

/// Both providers' own clients try twice more, from half a second, doubling, less up to a quarter.
const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const FAILURES_BEFORE_REST: u32 = 3;
const REST: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_secs(15 * 60);

/// A model's endpoint, and what may be spent on it.
#[derive(Clone)]
pub struct Model {
    pub provider: Provider,
    /// With no slash at its end.
    pub url: String,
    pub name: String,
    pub key: Option<String>,
    pub max_reply_tokens: NonZeroU32,
    pub max_calls: NonZeroUsize,
    /// Each day in UTC, for the whole server.
    pub daily_tokens: u64,
    pub daily_cost: Option<f64>,
    /// Of a million tokens in, and of a million out.
    pub prices: (f64, f64),
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("name", &self.name).finish_non_exhaustive()
    }
}

pub(crate) struct Prompt {
    pub system: String,
    pub user: String,
    /// It must be the same from call to call, since providers compile each new one.
    pub schema: Value,
}

pub(crate) struct Brain {
    pub model: Arc<Model>,
    pub meter: Meter,
    client: ureq::Agent,
    calls: Arc<Semaphore>,
    health: Mutex<Health>,
    /// Why a reply was last of no use, and when that was last logged.
    waste: Mutex<Option<(String, Instant)>>,
}

#[derive(Default)]
struct Health {
    failures: u32,
    /// Until when it is not asked, and why.
    rest: Option<(Instant, String)>,
}

impl Brain {
    pub fn new(model: Model, store: Arc<Store>) -> Brain {
        let client = crate::http_client(model.url.starts_with("https:"), Duration::from_secs(120));
        let (calls, model) = (Arc::new(Semaphore::new(model.max_calls.get())), Arc::new(model));
        Brain {
            meter: Meter::new(Arc::clone(&model), store),
            model,
            client,
            calls,
            health: Mutex::default(),
            waste: Mutex::default(),
        }
    }

    /// Why it is not being asked just now, if it is not.
    pub fn trouble(&self) -> Option<String> {
        let health = self.health.lock();
        health
            .rest
            .as_ref()
            .filter(|(until, _)| Instant::now() < *until)
            .map(|(_, why)| why.clone())
    }

    pub fn last_waste(&self) -> Option<String> {
        self.waste.lock().as_ref().map(|(why, _)| why.clone())
    }

    /// A reply came too late or did not fit.
    fn note_waste(&self, why: &str) {
        let (mut waste, why) = (self.waste.lock(), printable(&format!("{why:.300}")));
        let logged_at = waste.as_ref().map(|(_, at)| *at).filter(|at| at.elapsed() < REST);
        if logged_at.is_none() {
            tracing::warn!("a reply of the model's was of no use: {why}");
        }
        *waste = Some((why, logged_at.unwrap_or_else(Instant::now)));
    }

    fn rest(&self, span: Duration, why: String) {
        let why =
            printable(&self.model.key.iter().fold(why, |why, key| why.replace(key, "(the key)")));
        let former =
            self.health.lock().rest.replace((Instant::now() + span.min(LONGEST_REST), why.clone()));
        if former.is_none_or(|(_, former)| former != why) {
            tracing::warn!("the model is not being asked, so games are on their floors: {why}");
        }
    }

    /// The model's reply, which is JSON but may not fit the schema. Dropping the future abandons it.
    pub async fn consult(
        self: &Arc<Brain>,
        prompt: &Prompt,
        patience: Duration,
    ) -> Result<Value, Lapse> {
        self.try_until(prompt, patience).await.inspect_err(|lapse| match lapse {
            Lapse::Timeout => self.note_waste(&format!("it took over {patience:?}")),
            Lapse::BadReply => self.note_waste("it was not JSON; the model may lack structured output, or need more --ai-reply-tokens"),
            Lapse::NoModel => {}
        })
    }

    async fn try_until(
        self: &Arc<Brain>,
        prompt: &Prompt,
        patience: Duration,
    ) -> Result<Value, Lapse> {
        let deadline = Instant::now() + patience;
        let request: Arc<str> = self.model.request(prompt).to_string().into();
        for retry in 0.. {
            if self.trouble().is_some() {
                break;
            }
            let attempt = timeout_at(deadline, self.attempt(Arc::clone(&request), deadline)).await;
            let failure = match attempt.map_err(|_| Lapse::Timeout)? {
                Ok(reply) => {
                    *self.health.lock() = Health::default();
                    return reply.json.ok_or(Lapse::BadReply);
                }
                Err(failure) => failure,
            };
            let jitter = 1.0 - f64::from(random_bytes::<1>()[0]) / 1024.0;
            let wait =
                failure.retry_after.unwrap_or((FIRST_BACKOFF * 2u32.pow(retry)).mul_f64(jitter));
            let again_at = Instant::now() + wait.min(LONGEST_REST);
            if !failure.may_pass || retry == RETRIES || again_at >= deadline {
                let lapse =
                    if Instant::now() >= deadline { Lapse::Timeout } else { Lapse::NoModel };
                self.give_up(failure, lapse);
                return Err(lapse);
            }
            sleep_until(again_at).await;
        }
        Err(Lapse::NoModel)
    }

    /// A model that is only too slow for one question may do for the next.
    fn give_up(&self, failure: Failure, lapse: Lapse) {
        let mut health = self.health.lock();
        health.failures += u32::from(lapse != Lapse::Timeout);
        let is_down = health.failures >= FAILURES_BEFORE_REST || !failure.may_pass;
        drop(health);
        if let Some(span) = failure.retry_after.or(is_down.then_some(REST)) {
            self.rest(span, failure.why);
        }
    }

    /// One request, paid for beforehand. It is in a task of its own, so that it is always settled.
    async fn attempt(
        self: &Arc<Brain>,
        request: Arc<str>,
        deadline: Instant,
    ) -> Result<Reply, Failure> {
        let place = Arc::clone(&self.calls).acquire_owned().await.expect("it is never closed");
        let brain = Arc::clone(self);
        let task = tokio::spawn(async move {
            // No text has more tokens than bytes.
            let most = Usage {
                input: request.len() as u64,
                output: brain.model.max_reply_tokens.get().into(),
            };
            let day = brain.meter.reserve(most).await.map_err(Failure::lasting)?;
            let outcome = brain.send(request, deadline).await;
            drop(place);
            let used = match &outcome {
                Ok(reply) => reply.usage.unwrap_or(most),
                Err(failure) if failure.may_be_billed => most,
                Err(_) => Usage::default(),
            };
            tokio::spawn(async move { brain.meter.settle(day, most, used).await });
            outcome
        });
        task.await.unwrap_or_else(|_| Err(Failure::lasting("the server is stopping".into())))
    }

    /// The client blocks, and the runtime's few blocking threads are for work that players wait on.
    async fn send(&self, request: Arc<str>, deadline: Instant) -> Result<Reply, Failure> {
        let (model, client, (done, outcome)) =
            (Arc::clone(&self.model), self.client.clone(), oneshot::channel());
        let patience = deadline.saturating_duration_since(Instant::now());
        let thread = std::thread::Builder::new().name("model".into());
        let started = thread.spawn(move || done.send(model.send(&client, &request, patience)).ok());
        started.map_err(|error| Failure::lasting(format!("cannot start a thread: {error}")))?;
        outcome.await.unwrap_or_else(|_| Err(Failure::lasting("its request panicked".into())))
    }
}
