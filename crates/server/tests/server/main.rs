//! A real server on loopback, used as browsers and their players would.

mod caching;
mod caps;
mod client;
mod fixture;
mod joining;
mod links;
mod manifest;
#[path = "../../src/mutation.rs"]
mod mutation;
mod pages;
mod rooms;
mod sockets;
