//! What is kept for players: their names, saves, saved fields, records and friends.

mod device;
mod fields;
mod friends;
mod game;
mod identity;
mod merging;
mod records;
mod saves;
mod tables;

pub use device::{Device, post, race, request};
pub use game::{Act, SECRET, serve, serve_with_sign_in, write_game};
