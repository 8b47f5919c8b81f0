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

type ByLabel<M> = Family<[(&'static str, String); 1], M>;
type Fraction = Gauge<f64, AtomicU64>;

/// Declares the metrics that are kept for each game: as families, and as one game's share.
macro_rules! by_game {
    ($($field:ident: $metric:ty = $make:expr, $name:literal, $help:literal;)*) => {
        struct Families {
            $($field: ByLabel<$metric>,)*
        }

        /// One game's share, which its rooms write to without looking anything up.
        pub(crate) struct GameMetrics {
            $(pub $field: $metric,)*
        }

        impl Families {
            fn register(to: &mut Registry) -> Families {
                Families { $($field: add(to, $name, $help, ByLabel::new_with_constructor($make)),)* }
            }

            fn of_game(&self, name: &str) -> GameMetrics {
                let game = [("game", name.to_owned())];
                GameMetrics { $($field: self.$field.get_or_create_owned(&game),)* }
            }
        }
    };
}

by_game! {
    rooms: Gauge = Gauge::default, "rooms", "Rooms that are awake";
    players: Gauge = Gauge::default, "players", "Connected players";
    watchers: Gauge = Gauge::default, "watchers", "Connected watchers";
    queued: Gauge = Gauge::default, "queued_players", "Players in the matchmaking queue";
    outposts: Gauge = Gauge::default, "gates", "Gates that serve a room from another worker";
    tick_seconds: Histogram = times, "tick_seconds", "A tick with its reads and writes";
    lateness_seconds: Histogram = times, "tick_lateness_seconds", "How late a tick began";
    late_inputs: Counter = Counter::default, "late_inputs", "Inputs that missed their tick";
    sent_bytes: Counter = Counter::default, "sent_bytes", "Messages from rooms";
    received_bytes: Counter = Counter::default, "received_bytes", "Messages to rooms";
    handler_errors: Counter = Counter::default, "handler_errors", "Handlers that failed";
    budget_stops: Counter = Counter::default, "budget_stops", "Handlers that overspent";
    refused_rooms: Counter = Counter::default, "refused_rooms", "Joins that found the server full";
    submissions: Counter = Counter::default, "submissions", "Runs that were checked and accepted";
    refused_submissions: Counter = Counter::default, "refused_submissions", "Runs that were refused";
}

fn times() -> Histogram {
    Histogram::new(SECONDS)
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

pub(crate) struct Metrics {
    registry: Registry,
    families: Families,
    save_lag_seconds: Fraction,
    worker_load: ByLabel<Fraction>,
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut registry = Registry::with_prefix("tickroom");
        let to = &mut registry;
        Metrics {
            families: Families::register(to),
            save_lag_seconds: add(
                to,
                "save_lag_seconds",
                "Oldest unwritten save",
                Gauge::default(),
            ),
            worker_load: add(to, "worker_load", "Part of its time that is busy", Family::default()),
            registry,
        }
    }

    pub fn of_game(&self, name: &str) -> GameMetrics {
        self.families.of_game(name)
    }

    pub fn report(&self, save_lag: Duration, worker_loads: impl Iterator<Item = f64>) -> String {
        self.save_lag_seconds.set(save_lag.as_secs_f64());
        for (worker, load) in worker_loads.enumerate() {
            self.worker_load.get_or_create(&[("worker", worker.to_string())]).set(load);
        }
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
