//! A server's round on its way to the disk, with its result: its replay, and the entries that it earns.

use std::sync::Arc;

use tickroom_room::replay::Replay;
use tickroom_room::{Mark, Recording};

use super::entries::{self, Entry};
use super::{List, people};
use crate::Release;
use crate::players::Db;
use crate::players::caller::heir_of;
use crate::players::tables::new_version;
use crate::replays::{self, Kept, Kind};
use crate::store::rooms::wall_clock_ms;

pub(crate) struct RecordedRound {
    recording: Recording,
    release: Arc<Release>,
    ended_at_ms: i64,
}

impl RecordedRound {
    pub fn new(recording: Recording, release: &Arc<Release>) -> RecordedRound {
        let replay = Replay { build: release.build.hash, ..recording.replay };
        let recording = Recording { replay, ..recording };
        RecordedRound { recording, release: Arc::clone(release), ended_at_ms: wall_clock_ms() }
    }

    /// About how many bytes it has.
    pub fn length(&self) -> usize {
        self.recording.film.len() + self.recording.replay.records.len()
    }

    /// Call it once, in the transaction that stores the round's result.
    pub async fn write(&self, db: &mut Db<'_>, room: &str, round: u32) -> sqlx::Result<()> {
        let Recording { replay, film, film_seconds, marks } = &self.recording;
        let (edition, id) = (self.release.edition(), replays::new_id());
        edition.keep(db, 0).await?;
        let (kind, file) = (Kind::Round { room, round, film }, &replay.encode());
        replays::write(
            db,
            Kept { id: &id, edition: &edition.id, kind, seconds: *film_seconds, file },
        )
        .await?;

        for Mark { board, seat, player, score } in marks {
            let Some(player) = heir_of(db, *player).await? else { continue };
            let list =
                List::at(&self.release.build.schema.scoring.boards[*board], self.ended_at_ms);
            let entry = Entry {
                place: (list.flip(*score), new_version()),
                list,
                player,
                alias: String::new(),
                is_hidden: people::signer(db, player).await?.is_muted,
                replay: id.clone(),
                seat: seat.0.into(),
            };
            entries::offer(db, entry).await?;
        }
        Ok(())
    }
}
