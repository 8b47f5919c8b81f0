//! Machine code against the interpreter: random programs, chosen ones, and whole games.

mod bounds;
mod features;
mod fuzzing;
mod games;
mod generator;
mod harness;
mod haste;
mod oddities;
mod refusals;
mod tables;
