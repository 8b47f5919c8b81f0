//! Where the browsers of a link room meet. It knows a topic and ids, and passes on bytes that it
//! cannot read. `docs/rendezvous.md` gives the protocol.

mod ice;
mod standalone;
mod topics;

use std::time::Duration;

use bytes::Bytes;
use serde_json::json;
use tickroom_room::Refusal;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

pub use self::ice::IceServers;
pub use self::standalone::Rendezvous;
pub(crate) use self::topics::Topics;
use self::topics::{Letter, Member, PeerName};
use crate::Config;
use crate::socket::{Ended, Opening};

/// Below the server's root.
pub const PATH: &str = "/_tickroom/rendezvous";

/// Runs until the socket is to be closed, and returns why.
pub(crate) async fn attend(
    socket: &mut Opening,
    topics: &Topics,
    config: &Config,
) -> Result<(), Ended> {
    let first =
        timeout(config.hello_timeout, socket.receive()).await.or(Err(Refusal::TimedOut))??;
    let (topic, name) = first.split_first_chunk().ok_or(Refusal::BadMessage)?;
    let name: PeerName = name.try_into().or(Err(Refusal::BadMessage))?;
    let (mut member, others) = topics.join(*topic, name)?;
    let mut next = Letter::Present(others);

    let gap = config.silence_timeout / 3;
    let (mut pings, mut heard_at) = (interval_at(Instant::now() + gap, gap), Instant::now());
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        deliver(socket, next, config).await?;
        next = loop {
            tokio::select! {
                message = socket.receive() => {
                    pass_on(&member, message?)?;
                    heard_at = Instant::now();
                }
                letter = member.next_letter() => break letter.ok_or(Ended(None))?,
                _ = pings.tick() => {
                    if heard_at.elapsed() > config.silence_timeout {
                        return Err(Refusal::TimedOut.into());
                    }
                    break Letter::Ping;
                }
            }
        };
    }
}

/// A message is any number of parcels, each an addressee, a length and that many bytes.
fn pass_on(member: &Member, message: Bytes) -> Result<(), Refusal> {
    let mut rest = &message[..];
    while !rest.is_empty() {
        let (to, tail) = rest.split_first_chunk().ok_or(Refusal::BadMessage)?;
        let (length, tail) = tail.split_first_chunk().ok_or(Refusal::BadMessage)?;
        let parcel;
        (parcel, rest) =
            tail.split_at_checked(u16::from_be_bytes(*length).into()).ok_or(Refusal::BadMessage)?;
        member.send(to, parcel);
    }
    Ok(())
}

async fn deliver(socket: &mut Opening, letter: Letter, config: &Config) -> Result<(), Ended> {
    let news = match letter {
        Letter::Parcel(bytes) => {
            return within(config.silence_timeout, socket.send_binary(&bytes)).await;
        }
        Letter::Present(names) => json!({
            "present": Vec::from_iter(names.iter().map(hex::encode)),
            "ice": config.ice.for_browsers(),
            "bytesPerSecond": config.limits.bytes_per_second,
        }),
        // With new credentials, since those of a long session have expired.
        Letter::Joined(name) => {
            json!({ "joined": hex::encode(name), "ice": config.ice.for_browsers() })
        }
        Letter::Left(name) => json!({ "left": hex::encode(name) }),
        Letter::Ping => json!({}),
    };
    within(config.silence_timeout, socket.send_text(&news.to_string())).await
}

async fn within(
    patience: Duration,
    sending: impl Future<Output = std::io::Result<()>>,
) -> Result<(), Ended> {
    Ok(timeout(patience, sending).await.or(Err(Refusal::TimedOut))??)
}
