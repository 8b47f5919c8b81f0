//! Ratings are the server's, and decide who meets whom.

use super::*;

#[test]
fn a_result_moves_both_ratings_once_and_walking_out_is_a_loss() {
    let mut site = serve("preset: 'duel', rated: true", "");
    let [ada, ben, cat, dan] = devices(&site);
    let ([mut winner, mut loser], tickets) = duel(&ada, &ben);
    assert_eq!(tickets[0].rating, 1000);
    loser.lose();
    loser.refusal();
    winner.play(1);
    winner.leave();
    drop(tickets);
    let ([stayer, quitter], _tickets) = duel(&cat, &dan);
    quitter.leave();
    eventually(|| dan.ask("records")["rating"].as_i64());

    site.restart();
    let ratings = [&ada, &ben, &cat, &dan].map(|it| it.at(&site).ask("records")["rating"].take());
    assert_eq!(ratings, [1105, 895, 1105, 895]);
    ada.at(&site).ask("delete");
    assert_eq!(site.query::<()>("SELECT 1 FROM ratings").len(), 3);

    // They are 210 apart, which is out of reach at first.
    let (mut low, mut high) = (
        Ticket::queue(&ben.at(&site)),
        Ticket::new(&cat.at(&site), json!({ "want": "match", "after": stayer.room() })),
    );
    assert_eq!(high.word()["waitingFor"], "fairMatch");
    assert_eq!(low.room(), high.room());
}
