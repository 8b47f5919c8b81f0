//! `tickroom testing`: the rooms of an author's unit tests, one line of JSON for each request and
//! answer. `sdk/src/testing` is the other side.
//!
//! Handlers run here as they do on a server. Between ticks a test holds the same `world` as a rule
//! does, whose engine calls come as requests too.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::path::PathBuf;

use clap::Args;
use miette::{IntoDiagnostic, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tickroom_engine::{Args as CallArgs, Context, IO_LEN};
use tickroom_rules::Build;
use tickroom_sim::{Bench, Order};

use crate::output::{say_json, tell_failure};

#[derive(Args)]
pub struct Options {
    /// The game's folder
    dir: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Open {
        room: u32,
        seed: u64,
        bots: bool,
    },
    Order {
        room: u32,
        order: Order,
    },
    /// Numbers that JSON lacks come as text.
    Call {
        room: u32,
        op: u32,
        args: Vec<String>,
        io: Vec<String>,
    },
}

pub fn run(options: &Options) -> Result<()> {
    let build =
        Build::load(&options.dir).map_err(|error| miette::miette!("{}", error.render_plain()));
    let build = tell_failure(build, true)?;
    say_json(&json!({ "script": build.host_script, "shapes": build.shapes }))?;

    let mut rooms = BTreeMap::new();
    let read = |line: io::Result<String>| serde_json::from_str(&line.ok()?).ok();
    let mut requests = io::stdin().lock().lines().map_while(read).peekable();
    while let Some(request) = requests.peek() {
        if let &Request::Call { room, .. } = request {
            let is_call =
                |next: &Request| matches!(next, Request::Call { room: of, .. } if *of == room);
            let bench: &mut Bench = rooms.get_mut(&room).expect("it was opened");
            bench.intervene(|context| {
                std::iter::from_fn(|| requests.next_if(is_call))
                    .try_for_each(|request| say_json(&call(context, request)))
            })?;
            continue;
        }
        say_json(&match requests.next() {
            Some(Request::Open { room, seed, bots }) => {
                rooms.insert(room, Bench::new(&build, seed, bots));
                json!({})
            }
            Some(Request::Order { room, order }) => {
                match rooms.get_mut(&room).expect("it was opened").obey(order) {
                    Ok(news) => serde_json::to_value(news).into_diagnostic()?,
                    Err(error) => json!({ "error": error }),
                }
            }
            _ => unreachable!("it was just seen"),
        })?;
    }
    Ok(())
}

fn call(context: &mut Context<'_>, request: Request) -> Value {
    let Request::Call { op, args, io, .. } = request else { unreachable!("only calls come here") };
    let (mut numbers, mut page) = (CallArgs::default(), [0.0; IO_LEN]);
    for (slots, texts) in [(&mut numbers[..], args), (&mut page[..], io)] {
        slots
            .iter_mut()
            .zip(texts)
            .for_each(|(slot, text)| *slot = text.parse().unwrap_or(f64::NAN));
    }
    let answer = context.call(op, &numbers, &mut page);
    let used = page.iter().rposition(|number| *number != 0.0).map_or(0, |last| last + 1);
    let text = |number: &f64| number.to_string().replace("inf", "Infinity");
    json!({ "answer": text(&answer), "io": Vec::from_iter(page[..used].iter().map(text)) })
}
