//! What the server counts, for Prometheus. `docs/monitoring.md` lists it.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const SECONDS: [f64; 12] =
    [1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0];

type ByGame<M> = Family<[(&'static str, String); 1], M>;

pub(crate) struct Metrics {
    registry: Registry,
    rooms: ByGame<Gauge>,
    players: ByGame<Gauge>,
    watchers: ByGame<Gauge>,
    tick_seconds: ByGame<Histogram>,
    lateness_seconds: ByGame<Histogram>,
    late_inputs: ByGame<Counter>,
    sent_bytes: ByGame<Counter>,
    received_bytes: ByGame<Counter>,
    handler_errors: ByGame<Counter>,
    budget_stops: ByGame<Counter>,
    save_lag_seconds: Gauge<f64, AtomicU64>,
}

/// One game's share, which its rooms write to without looking anything up.
pub(crate) struct GameMetrics {
    pub rooms: Gauge,
    pub players: Gauge,
    pub watchers: Gauge,
    pub tick_seconds: Histogram,
    pub lateness_seconds: Histogram,
    pub late_inputs: Counter,
    pub sent_bytes: Counter,
    pub received_bytes: Counter,
    pub handler_errors: Counter,
    pub budget_stops: Counter,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut registry = Registry::with_prefix("tickroom");
        let to = &mut registry;
        let times = || ByGame::<Histogram>::new_with_constructor(|| Histogram::new(SECONDS));
        Metrics {
            rooms: add(to, "rooms", "Rooms that are awake", Family::default()),
            players: add(to, "players", "Connected players", Family::default()),
            watchers: add(to, "watchers", "Connected watchers", Family::default()),
            tick_seconds: add(to, "tick_seconds", "A tick with its reads and writes", times()),
            lateness_seconds: add(to, "tick_lateness_seconds", "How late a tick began", times()),
            late_inputs: add(to, "late_inputs", "Inputs that missed their tick", Family::default()),
            sent_bytes: add(to, "sent_bytes", "Messages from rooms", Family::default()),
            received_bytes: add(to, "received_bytes", "Messages to rooms", Family::default()),
            handler_errors: add(to, "handler_errors", "Handlers that failed", Family::default()),
            budget_stops: add(to, "budget_stops", "Handlers that overspent", Family::default()),
            save_lag_seconds: add(
                to,
                "save_lag_seconds",
                "Oldest unwritten save",
                Gauge::default(),
            ),
            registry,
        }
    }

    pub fn of_game(&self, name: &str) -> GameMetrics {
        let game = [("game", name.to_owned())];
        GameMetrics {
            rooms: self.rooms.get_or_create_owned(&game),
            players: self.players.get_or_create_owned(&game),
            watchers: self.watchers.get_or_create_owned(&game),
            tick_seconds: self.tick_seconds.get_or_create_owned(&game),
            lateness_seconds: self.lateness_seconds.get_or_create_owned(&game),
            late_inputs: self.late_inputs.get_or_create_owned(&game),
            sent_bytes: self.sent_bytes.get_or_create_owned(&game),
            received_bytes: self.received_bytes.get_or_create_owned(&game),
            handler_errors: self.handler_errors.get_or_create_owned(&game),
            budget_stops: self.budget_stops.get_or_create_owned(&game),
        }
    }

    pub fn report(&self, save_lag: Duration) -> String {
        self.save_lag_seconds.set(save_lag.as_secs_f64());
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}

/// Counts as one in a gauge for as long as it lasts.
pub(crate) struct Counted(Gauge);

impl Counted {
    pub fn new(gauge: &Gauge) -> Counted {
        gauge.inc();
        Counted(gauge.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
