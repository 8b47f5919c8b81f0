//! A round's results on their way to the disk.

use tickroom_engine::schema::columns::{room, storage};
use tickroom_engine::schema::matching::{Ending, contest};
use tickroom_engine::{EntityId, KindId, Record, Seat, Tick, World};

use super::PlayerId;

/// After this long, results are shown as unsaved and play goes on.
const PATIENCE_SECONDS: u32 = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct RoundResult {
    pub round: u32,
    /// Best first.
    pub places: Vec<Placing>,
    /// A match that nobody won, although some have first place.
    pub is_draw: bool,
    /// Whether the queue meant it to count towards ratings.
    pub is_rated: bool,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Placing {
    pub seat: Seat,
    /// `None` for a bot.
    pub player: Option<PlayerId>,
    pub name: String,
    pub team: Option<String>,
    pub score: f64,
    pub place: u16,
    /// Whether they forfeited a match.
    pub has_left: bool,
}

/// The round whose results are not yet final.
#[derive(Clone, Copy, Debug)]
pub(super) struct Awaited {
    pub round: u32,
    give_up_at: Tick,
}

impl Awaited {
    /// The results that `world` shows, unless they are known to be stored.
    pub fn of(
        world: &World,
        player_in: impl Fn(Seat) -> Option<PlayerId>,
    ) -> Option<(Awaited, RoundResult)> {
        if world.room_word(room::STORAGE) == storage::FINAL {
            return None;
        }
        let round = world.room_word(room::NUMBER);
        let give_up_at = world.tick().after(PATIENCE_SECONDS * world.schema().tick_rate);
        let result = RoundResult {
            round,
            places: placings(world, player_in).collect(),
            is_draw: world.contest(contest::ENDING) == Some(Ending::Draw as u32),
            is_rated: world.contest(contest::RATED) == Some(1),
        };
        Some((Awaited { round, give_up_at }, result))
    }

    pub fn overdue(self, tick: Tick) -> Option<Record> {
        (tick >= self.give_up_at).then_some(Record::Stored { round: self.round, stored: false })
    }
}

/// The last round's results, best first.
pub fn placings(
    world: &World,
    player_in: impl Fn(Seat) -> Option<PlayerId>,
) -> impl Iterator<Item = Placing> {
    let item = &world.layout(KindId::ROOM).lists[room::RESULTS_LIST].item;
    let room = world.get(EntityId::ROOM).expect("a host's world has its room");
    let results = &room.row.lists[room::RESULTS_LIST];
    (0..results.len).map(move |row| {
        let words = results.words_of(item, row);
        let (seat, team) = (Seat(words[0] as u16), &item.words[1].choices[words[1] as usize]);
        Placing {
            seat,
            player: player_in(seat),
            name: results.lists_of(item, row)[0].to_text(),
            team: (world.schema().teams > 0).then(|| team.clone()),
            score: item.words[2].scalar.load(words[2]),
            place: words[3] as u16,
            has_left: false,
        }
    })
}
