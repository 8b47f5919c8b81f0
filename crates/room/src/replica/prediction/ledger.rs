//! What a prediction has forecast, until the host has had its say.
//!
//! A tick's step runs many times: once a frame while the tick is open, then again after every
//! snapshot. Each run claims the forecasts that earlier runs made, so a shot is announced once. The
//! host's own copy is matched in the same way: by tick, by name and in order, never by distance.

use tickroom_engine::Tick;
use tickroom_engine::order::sort_by_key;

/// The ticks that one step answers for: its own, and those of the late input that it acted on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub tick: Tick,
    pub late_by: u8,
}

#[derive(Debug)]
struct Forecast<T> {
    tick: Tick,
    /// The effect or the kind.
    name: u16,
    /// The tick of the step that makes it in the prediction as it stands.
    claimed_at: Option<Tick>,
    value: T,
}

impl<T> Forecast<T> {
    fn fits(&self, window: Window, name: u16) -> bool {
        self.name == name
            && self.tick <= window.tick
            && window.tick.since(self.tick) <= window.late_by.into()
    }
}

#[derive(Debug)]
pub(super) struct Ledger<T>(Vec<Forecast<T>>);

impl<T> Default for Ledger<T> {
    fn default() -> Ledger<T> {
        Ledger(Vec::new())
    }
}

impl<T> Ledger<T> {
    /// The forecast that an earlier run made of this, or else a new one.
    pub fn claim(&mut self, window: Window, name: u16, new: impl FnOnce() -> T) -> &mut T {
        let open =
            |forecast: &Forecast<T>| forecast.claimed_at.is_none() && forecast.fits(window, name);
        let at = self.0.iter().position(open).unwrap_or_else(|| {
            self.0.push(Forecast { tick: window.tick, name, claimed_at: None, value: new() });
            self.0.len() - 1
        });
        self.0[at].claimed_at = Some(window.tick);
        &mut self.0[at].value
    }

    /// The steps after `tick` have been taken back.
    pub fn release_after(&mut self, tick: Tick) {
        for forecast in &mut self.0 {
            forecast.claimed_at.take_if(|at| *at > tick);
        }
    }

    /// What the prediction makes as it stands, in the order made.
    pub fn claimed(&self) -> Vec<&T> {
        let mut claimed: Vec<_> =
            self.0.iter().filter(|forecast| forecast.claimed_at.is_some()).collect();
        sort_by_key(&mut claimed, |forecast| forecast.claimed_at);
        claimed.into_iter().map(|forecast| &forecast.value).collect()
    }

    /// Takes out the forecast of something that the host has made.
    pub fn confirm(&mut self, window: Window, name: u16) -> Option<T> {
        let at = self.0.iter().position(|forecast| forecast.fits(window, name))?;
        Some(self.0.remove(at).value)
    }

    /// Takes out the forecasts that the host can no longer bear out.
    pub fn expire(&mut self, settled: Tick) -> impl Iterator<Item = (Tick, T)> {
        let expired = self.0.extract_if(.., move |forecast| forecast.tick <= settled);
        expired.map(|forecast| (forecast.tick, forecast.value))
    }
}
