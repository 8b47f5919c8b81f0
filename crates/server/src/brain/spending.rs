//! The day's cap. Each call is charged the most that it can use before it is made, in the database,
//! and gets the difference back after. So neither calls at once nor a restart can pass the cap.

use std::sync::Arc;

use super::Model;
use crate::store::rooms::wall_clock_ms;
use crate::store::{Store, args};

pub(crate) const TABLE: &str = "
    CREATE TABLE spending (day BIGINT PRIMARY KEY, tokens BIGINT NOT NULL, cost DOUBLE PRECISION NOT NULL);";

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub input: u64,
    pub output: u64,
}

pub(crate) struct Meter {
    model: Arc<Model>,
    store: Arc<Store>,
}

impl Meter {
    pub(super) fn new(model: Arc<Model>, store: Arc<Store>) -> Meter {
        Meter { model, store }
    }

    /// The tokens, and their cost.
    pub async fn today(&self) -> sqlx::Result<(i64, f64)> {
        let sql = "SELECT tokens, cost FROM spending WHERE day = $1";
        Ok(self.store.reader().one(sql, args![wall_clock_ms() / DAY_MS]).await?.unwrap_or_default())
    }

    fn price(&self, Usage { input, output }: Usage) -> (i64, f64) {
        let (tokens, (each_in, each_out)) =
            (input.saturating_add(output).min(u32::MAX.into()), self.model.prices);
        (tokens as i64, (input as f64 * each_in + output as f64 * each_out) / 1e6)
    }

    /// Returns the day that it is charged to, or why it is not to be made.
    pub(super) async fn reserve(&self, most: Usage) -> Result<i64, String> {
        let (day, model) = (wall_clock_ms() / DAY_MS, &self.model);
        let caps = (
            model.daily_tokens.try_into().unwrap_or(i64::MAX),
            model.daily_cost.unwrap_or(f64::MAX),
        );
        match self.add(day, self.price(most), caps).await {
            Ok(true) => Ok(day),
            Ok(false) => {
                Err("today's cap is spent; see --ai-daily-tokens and --ai-daily-cost".into())
            }
            Err(error) => Err(format!("its spending cannot be recorded: {error}")),
        }
    }

    /// If this fails, the day is only overcharged.
    pub(super) async fn settle(&self, day: i64, most: Usage, used: Usage) {
        let (most, used) = (self.price(most), self.price(used));
        self.add(day, (used.0 - most.0, used.1 - most.1), (i64::MAX, f64::MAX)).await.ok();
    }

    /// False, with nothing added, if that would pass either cap.
    async fn add(
        &self,
        day: i64,
        (tokens, cost): (i64, f64),
        caps: (i64, f64),
    ) -> sqlx::Result<bool> {
        let mut turn = self.store.turn().await?;
        let added = async {
            let to = turn.connection();
            to.run("INSERT INTO spending VALUES ($1, 0, 0) ON CONFLICT DO NOTHING", args![day])
                .await?;
            let sql = "UPDATE spending SET tokens = tokens + $2, cost = cost + $3
                WHERE day = $1 AND tokens + $2 <= $4 AND cost + $3 <= $5";
            Ok(to.run(sql, args![day, tokens, cost, caps.0, caps.1]).await? == 1)
        };
        let added = added.await;
        turn.finish(added).await
    }
}
