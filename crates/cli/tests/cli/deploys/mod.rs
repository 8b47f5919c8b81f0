//! New builds on a running server: by `tickroom deploy`, by a restart, and by a save under `dev`.

mod owner;
mod restarts;
mod rollbacks;
mod site;
mod tab;
mod table;
