//! Entries and spans against a plain sorted list, through seeded changes.

use super::*;
use crate::boards::people;
use crate::store::Store;

const PLAYERS: u8 = 60;

fn player(random: &mut fastrand::Rng) -> PlayerId {
    PlayerId([random.u8(..PLAYERS); 16])
}

#[tokio::test]
async fn ranks_pages_and_totals_agree_with_a_sorted_list_whatever_happens() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::on_disk(&folder.path().join("db"), 0).await.unwrap();
    let mut connection = store.begin().await.unwrap();
    let db = &mut Db { connection: &mut connection, game: "g" };
    let list = List { board: "best higher all".into(), period: 0 };
    let (mut random, mut model) = (fastrand::Rng::with_seed(1), Vec::<Entry>::new());
    let mut most_spans = 0;

    for seq in 1..=900 {
        let who = player(&mut random);
        // The board fills, and then most of it goes, so that spans are both split and joined.
        match random.u8(..20) {
            0 => {
                let is_muted = random.bool();
                people::set_muted(db, who, is_muted).await.unwrap();
                model
                    .iter_mut()
                    .filter(|it| it.player == who)
                    .for_each(|it| it.is_hidden = is_muted);
            }
            roll if roll == 1 || (seq > 650 && roll < 14) => {
                people::delete(db, who).await.unwrap();
                model.retain(|entry| entry.player != who);
            }
            _ => {
                let entry = Entry {
                    list: list.clone(),
                    player: who,
                    alias: ["", "AAA"][random.usize(..2)].into(),
                    place: (list.flip(random.i32(-3..12).into()), seq),
                    is_hidden: people::signer(db, who).await.unwrap().is_muted,
                    replay: seq.to_string(),
                    seat: 0,
                };
                let is_rival = |other: &Entry| (other.player, &other.alias) == (who, &entry.alias);
                if !model.iter().any(|other| is_rival(other) && other.score() >= entry.score()) {
                    model.retain(|other| !is_rival(other));
                    model.insert(
                        model.partition_point(|it| it.score() >= entry.score()),
                        entry.clone(),
                    );
                }
                offer(db, entry).await.unwrap();
            }
        }

        let viewer = Some(player(&mut random)).filter(|_| seq % 4 > 0);
        let seen = model.iter().filter(|entry| !entry.is_hidden || Some(entry.player) == viewer);
        let seen: Vec<(i64, Entry)> = (1..).zip(seen.cloned()).collect();
        let standings = Standings::seen_by(db, &list, viewer).await.unwrap();
        assert_eq!(standings.total(db).await.unwrap(), seen.len() as i64, "change {seq}");
        let (skip, count) = (random.usize(..seen.len() + 3), random.usize(..12));
        let page = standings.page(db, skip as i64, count as i64).await.unwrap();
        assert_eq!(
            page,
            Vec::from_iter(seen.iter().skip(skip).take(count).cloned()),
            "change {seq}"
        );
        for (rank, entry) in seen.iter().filter(|(_, entry)| Some(entry.player) == viewer) {
            assert_eq!(standings.rank(db, entry.place).await.unwrap(), *rank, "change {seq}");
        }
        let spans = db.count("SELECT count(*) FROM spans WHERE game = $1", args![]).await.unwrap();
        assert!(spans <= 1 + model.len() as i64 / 2, "change {seq}");
        most_spans = most_spans.max(spans);
    }
    assert!(most_spans > 10, "{most_spans}");
}
