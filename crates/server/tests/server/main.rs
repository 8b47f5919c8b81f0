//! A real server on loopback, used as browsers and their players would.

mod client;
mod fixture;
mod joining;
mod pages;
mod rooms;
mod sockets;
