//! Each player's round results.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tickroom_engine::schema::columns::storage;

use super::device::Device;
use super::game::{Act, PERSISTENT, RECORDS, serve};
use crate::survival::{Guest, eventually};

impl Device {
    #[track_caller]
    pub fn until_rounds(&self, rounds: u32) -> Value {
        eventually(|| Some(self.ask("records")).filter(|records| records["rounds"] == rounds))
    }
}

impl Guest {
    /// Waits for a round to be under way, and ends it.
    pub fn finish(&mut self, score: u32) {
        self.until(|page| page.shown().is_none());
        self.act(Act::Finish, score);
    }
}

#[test]
fn the_newest_rounds_are_kept_and_all_are_counted() {
    let site = serve(&[RECORDS]);
    let (ada, bob) = (Device::new(&site), Device::new(&site));
    let (mut page, _other) = (ada.join("den"), bob.join("den"));
    [4, 9, 2, 1].into_iter().for_each(|score| page.finish(score));
    let records = ada.until_rounds(4);
    assert_eq!(json!([records["wins"], records["best"], records["total"]]), json!([4, 9.0, 16.0]));
    let recent = records["recent"].as_array().unwrap().iter();
    let recent = recent.map(|it| json!([it["room"], it["round"], it["place"], it["of"]]));
    let expected = [4, 3, 2].map(|round| json!(["den", round, 1, 2]));
    assert_eq!(Vec::from_iter(recent), expected);
    assert_eq!(bob.until_rounds(4)["wins"], 0);
}

#[test]
fn kills_leave_one_record_of_each_round() {
    let rounds = "rounds: { seconds: 0.1, breakSeconds: 0.1 }, records: true";
    let mut site = serve(&[PERSISTENT, rounds]);
    let (ada, mut moments, mut announced) = (Device::new(&site), fastrand::Rng::with_seed(7), 0);
    for _ in 0..10 {
        let mut page = ada.at(&site).join("den");
        let end = page.tick() + moments.u32(4..24);
        page.until(|page| {
            let shown = page.shown().filter(|shown| shown.storage == storage::FINAL);
            announced = shown.map_or(announced, |shown| shown.round);
            page.tick() >= end
        });
        site.end(Signal::SIGKILL);
        site.start();
    }
    let records = ada.at(&site).ask("records");
    let rounds = records["rounds"].as_u64().unwrap();
    assert!(announced >= 3 && rounds >= announced.into(), "{announced} {records}");
    let recent = records["recent"].as_array().unwrap().iter().map(|it| it["round"].clone());
    assert_eq!(Value::from_iter(recent), Value::from_iter((1..=rounds).rev()));
}

#[test]
fn a_record_that_cannot_be_written_is_logged_shown_and_written_later() {
    let site = serve(&["rounds: {}, records: true"]);
    let ada = Device::new(&site);
    let mut page = ada.join("den");
    site.execute("ALTER TABLE totals RENAME TO hidden");
    page.finish(3);
    page.until(|page| page.shown().is_some_and(|shown| shown.storage == storage::UNSAVED));
    site.log("record-unsaved");
    site.execute("ALTER TABLE hidden RENAME TO totals");
    assert_eq!(ada.until_rounds(1)["recent"].as_array().unwrap().len(), 1);
}
