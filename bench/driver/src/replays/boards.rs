//! Each of a board's calls, over HTTP, with few entries and with many.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::Site;
use crate::options::Options;
use crate::report::rounded;

/// The players who make the calls. Their ranks are spread over the whole board.
const FEW: u32 = 200;
const MANY: u32 = 1_000_000;
const SCORES: u32 = 10_000;

/// Scores are spread evenly, with many ties. The spans are as short as a split leaves them.
const FILL: &str = "
    CREATE TEMP TABLE ids AS
        WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < $1)
        SELECT i, unhex(printf('%08x%024x', i * (4294967295 / $1), 0)) AS id FROM n;
    INSERT INTO players SELECT 'boards', id, 'Someone', NULL FROM ids;
    INSERT INTO entries SELECT 'boards', id, 'best higher all', 0, '', -(i * 7919 % 10000), i + 1, FALSE,
        printf('%020x', i), 0 FROM ids;
    INSERT INTO spans SELECT 'boards', 'best higher all', 0, iif(ahead = 0, -1.7976931348623157e308, key),
        iif(ahead = 0, 0, seq), min(2048, $1 - ahead)
        FROM (SELECT key, seq, row_number() OVER (ORDER BY key, seq) - 1 AS ahead FROM entries)
        WHERE ahead % 2048 = 0;
    PRAGMA wal_checkpoint(TRUNCATE);";

#[derive(Serialize)]
pub struct Report {
    few: u32,
    many: u32,
    /// Each call's median and 99th percentile in milliseconds, with few entries and with many.
    calls: BTreeMap<&'static str, [[f64; 2]; 2]>,
}

pub fn measure(options: &Options) -> Result<Report> {
    let many = options.players.unwrap_or(MANY);
    ensure!(many > FEW, "`replays` needs more than {FEW} entries to compare with");
    let sites = [Site::start(options, "boards")?, Site::start(options, "boards")?];
    let stored = sites[1].served.fill(FILL, many - FEW, "SELECT sum(count) FROM spans")?;
    ensure!(stored == many - FEW, "only {stored} entries were stored");

    let mut times: BTreeMap<_, [Vec<f64>; 2]> = BTreeMap::new();
    for phase in [submit, read] {
        for player in 0..FEW {
            for (size, total) in [FEW, many].into_iter().enumerate() {
                for (call, ms) in phase(&sites[size], player, total)? {
                    times.entry(call).or_default()[size].push(ms);
                }
            }
        }
    }
    let summary = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        [50, 99].map(|percent| rounded(times[times.len() * percent / 100], 2))
    };
    Ok(Report {
        few: FEW,
        many,
        calls: times.into_iter().map(|(call, it)| (call, it.map(summary))).collect(),
    })
}

fn submit(site: &Site, player: u32, _: u32) -> Result<Vec<(&'static str, f64)>> {
    let (ticket, dealing) = site.call(player, "ticket", Some(json!({})))?;
    let body = json!({ "ticket": ticket["ticket"], "log": player * SCORES / FEW });
    Ok(vec![("ticket", dealing), ("submit", site.call(player, "submit", Some(body))?.1)])
}

fn read(site: &Site, player: u32, total: u32) -> Result<Vec<(&'static str, f64)>> {
    let get = |query: &str| site.call(player, &format!("scores/best?{query}"), None);
    let (own, rank) = get("limit=0")?;
    let (near, around) = get("around=5")?;
    let (page, paging) = get(&format!("offset={}", own["me"]["rank"].as_u64().unwrap_or(1) - 1))?;
    let is_near = near["entries"].as_array().is_some_and(|entries| entries.contains(&own["me"]));
    ensure!(
        own["total"] == total && is_near && page["entries"][0] == own["me"],
        "the board disagrees: {own}"
    );
    let (top, hundred) = (get("limit=10")?.1, get("limit=100")?.1);
    Ok(vec![
        ("rank", rank),
        ("around", around),
        ("page", paging),
        ("top 10", top),
        ("top 100", hundred),
    ])
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "  {:<34}{:>14}{:>14}", "boards: median (p99) ms with", self.few, self.many)?;
        for (call, sizes) in &self.calls {
            let [few, many] = sizes.map(|[median, worst]| format!("{median:.2} ({worst:.2})"));
            writeln!(f, "    {call:<32}{few:>14}{many:>14}")?;
        }
        Ok(())
    }
}
