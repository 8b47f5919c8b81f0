//! Who a guest is: an id and a name, both derived from the token that their browser keeps.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use tickroom_room::PlayerId;

const ADJECTIVES: [&str; 48] = [
    "Amber", "Bold", "Brave", "Breezy", "Bright", "Calm", "Cheery", "Clever", "Cosmic", "Cosy",
    "Dapper", "Daring", "Eager", "Fancy", "Fleet", "Frosty", "Gentle", "Glad", "Golden", "Grand",
    "Happy", "Hardy", "Jolly", "Keen", "Kind", "Lively", "Lucky", "Mellow", "Merry", "Mighty",
    "Misty", "Nimble", "Noble", "Plucky", "Proud", "Quick", "Quiet", "Rapid", "Shiny", "Silver",
    "Snowy", "Spry", "Steady", "Sunny", "Swift", "Tidy", "Witty", "Zesty",
];

const NOUNS: [&str; 48] = [
    "Badger", "Bison", "Comet", "Condor", "Crane", "Dingo", "Dolphin", "Falcon", "Ferret", "Finch",
    "Fox", "Gecko", "Hare", "Heron", "Ibis", "Jaguar", "Kestrel", "Kiwi", "Koala", "Lemur",
    "Llama", "Lynx", "Magpie", "Marten", "Moose", "Newt", "Ocelot", "Orca", "Osprey", "Otter",
    "Owl", "Panda", "Pelican", "Penguin", "Puffin", "Quail", "Raven", "Robin", "Salmon", "Seal",
    "Sparrow", "Tapir", "Tiger", "Toucan", "Turtle", "Walrus", "Wombat", "Wren",
];

/// The token is the guest's secret. Rooms get only its hash, so nothing they hold can be used to
/// take a seat.
pub(crate) fn player_id(token: &[u8; 16]) -> PlayerId {
    let digest = Sha256::new().chain_update("tickroom guest").chain_update(token).finalize();
    PlayerId(std::array::from_fn(|index| digest[index]))
}

/// The same for a token as pages write it. `None` unless it is the base64 of 16 bytes.
pub(crate) fn player_id_of_text(token: &str) -> Option<PlayerId> {
    Some(player_id(&BASE64_STANDARD.decode(token).ok()?.try_into().ok()?))
}

/// The account of someone whom a site has signed in. No token hashes to it.
pub(crate) fn site_account(issuer: &str, subject: &str) -> PlayerId {
    let named = serde_json::json!([issuer, subject]).to_string();
    let digest = Sha256::new().chain_update("tickroom site").chain_update(named).finalize();
    PlayerId(std::array::from_fn(|index| digest[index]))
}

pub(crate) fn guest_name(player: PlayerId) -> String {
    let [a, b, c, d, ..] = player.0;
    let adjective = ADJECTIVES[usize::from(u16::from_le_bytes([a, b])) % ADJECTIVES.len()];
    let noun = NOUNS[usize::from(u16::from_le_bytes([c, d])) % NOUNS.len()];
    format!("{adjective} {noun}")
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a random source");
    bytes
}

/// `N` random bytes, as twice as many digits.
pub(crate) fn random_hex<const N: usize>() -> String {
    hex::encode(random_bytes::<N>())
}

/// Never zero, and never the same twice in practice.
pub(crate) fn random_instance() -> i64 {
    i64::from_le_bytes(random_bytes()).saturating_abs().max(1)
}

/// A name that is hard to guess and easy to read out: it has no vowels and no look-alike characters.
pub(crate) fn random_name() -> String {
    const ALPHABET: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
    let letter = |byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
    random_bytes::<8>().map(letter).iter().collect()
}
