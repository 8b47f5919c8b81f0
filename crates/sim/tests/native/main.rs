//! Machine code against the interpreter: random programs, chosen ones, and whole games.

mod fuzzing;
mod generator;
mod harness;
