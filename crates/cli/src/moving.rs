//! `tickroom move`: copies a data folder into PostgreSQL.

use std::path::PathBuf;

use clap::Args;
use miette::{Result, miette};
use tickroom_server::{MoveError, StoreError, move_data};

use crate::output::say;
use crate::{cluster, data};

#[derive(Args)]
pub struct Options {
    /// The folder that `serve` was given
    #[arg(default_value = ".")]
    dir: PathBuf,

    #[command(flatten)]
    data: data::Whereabouts,

    #[command(flatten)]
    url: cluster::Url,
}

pub fn run(options: &Options) -> Result<()> {
    let missing = || {
        miette!(
            help = "give --database postgres://USER@HOST/NAME",
            "there is no database to move to"
        )
    };
    let database = options.url.database.clone().ok_or_else(missing)?;
    let data = options.data.folder(&options.dir)?;
    let rows = move_data(&data, &database).map_err(|error| {
        let help = match error {
            MoveError::NoDatabase(_) => {
                "name the folder that `serve` was given, or give its --data"
            }
            MoveError::Used(_) => {
                "make a new, empty database, and start no server on it until this is done"
            }
            MoveError::Store(StoreError::InUse { .. }) => "stop that server first",
            _ => "nothing was moved, and the data folder is as it was",
        };
        miette!(help = help, "{error}")
    })?;
    let (tables, rows) = (rows.len(), rows.values().sum::<u64>());
    say(format!("copied {rows} rows in {tables} tables to {database:?}; now serve with --database"))
}
