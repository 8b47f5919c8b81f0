//! Friends, who of them is playing, and invitations.

use serde_json::json;

use super::device::{Device, race};
use super::game::serve;
use crate::survival::eventually;

#[test]
fn friends_are_made_by_link_seen_playing_and_invited() {
    let site = serve(&[]);
    let [ada, bob, eve] = [(); 3].map(|()| Device::new(&site));
    ada.call("rename", json!({ "name": "Ada" }));
    let old = ada.ask("friends/code");
    assert_eq!(ada.ask("friends/code"), old);
    let code = ada.call("friends/code", json!({ "renew": true }));
    assert_eq!(bob.failure("friends/add", old), "422 not-found");
    assert_eq!(ada.failure("friends/add", code.clone()), "400 bad-request");
    let seen = json!({ "id": ada.id(), "name": "Ada", "friend": false, "self": false });
    assert_eq!(bob.call("friends/peek", code.clone()), seen);
    bob.call("friends/add", code.clone());
    assert_eq!(ada.ask("friends/list")["friends"][0]["id"], bob.id());

    let listed = |id, playing| json!([{ "id": id, "name": "Ada", "playing": playing }]);
    assert_eq!(bob.ask("friends/list")["friends"], listed(ada.id(), false));
    let page = ada.join("den");
    assert_eq!(bob.ask("friends/list")["friends"], listed(ada.id(), true));

    let invitation = json!({ "id": bob.id(), "room": "den" });
    assert_eq!(eve.failure("friends/invite", invitation.clone()), "422 not-found");
    let answers = race(2, |index| match index {
        0 => bob.ask("friends/invites"),
        _ => ada.call("friends/invite", invitation.clone()),
    });
    let invite = &answers[0]["invites"][0];
    assert_eq!(json!([invite["from"]["name"], invite["room"]]), json!(["Ada", "den"]));

    // Her friends, her link and her presence all follow her to an account.
    let ada = ada.user("ada");
    let account = ada.id();
    assert_eq!(bob.ask("friends/list")["friends"], listed(account.clone(), true));
    assert_eq!(eve.call("friends/peek", code)["id"], account);
    page.leave();
    eventually(|| (bob.ask("friends/list")["friends"][0]["playing"] == false).then_some(()));
    bob.call("friends/remove", json!({ "id": account }));
    assert_eq!(ada.ask("friends/list")["friends"], json!([]));
}
