//! Shows on standard error how a run is going: a bar on a terminal, and otherwise lines of the log.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const REDRAW_GAP: Duration = Duration::from_millis(200);
const LINE_GAP: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: Option<ProgressBar>,
    quiet: bool,
    stage: &'static str,
    shown_at: Instant,
}

impl Progress {
    pub fn new(quiet: bool) -> Progress {
        let bar = (!quiet && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{prefix:10} {bar:12} {wide_msg}");
            let bar = ProgressBar::new(100).with_style(style.expect("the template is valid"));
            bar.with_finish(ProgressFinish::AndClear)
        });
        Progress { bar, quiet, stage: "", shown_at: Instant::now() }
    }

    /// `done` is the share of the stage that is over. `detail` is asked for only if it is shown.
    pub fn show(&mut self, stage: &'static str, done: f64, detail: impl FnOnce() -> String) {
        let gap = if self.bar.is_some() { REDRAW_GAP } else { LINE_GAP };
        if self.quiet || (stage == self.stage && self.shown_at.elapsed() < gap) {
            return;
        }
        (self.stage, self.shown_at) = (stage, Instant::now());
        let Some(bar) = &self.bar else { return tracing::info!("{stage}: {}", detail()) };
        bar.set_prefix(stage);
        bar.set_position((done * 100.0) as u64);
        bar.set_message(detail());
    }

    /// Logs a line that stays.
    pub fn note(&self, line: &str) {
        if !self.quiet {
            self.around(|| tracing::info!("{line}"));
        }
    }

    /// Takes the bar away while `print` runs.
    pub fn around<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
