//! An agent's WebSocket, whose messages are JSON.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tickroom_room::Refusal;
use tokio::time::timeout;

use super::AgentSeat;
use super::messages::{Said, failure};
use crate::lobby::Lobby;
use crate::socket::{Ended, Opening};

const WRITE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Greeting {
    pub pass: String,
    pub room: Option<String>,
}

/// Returns the socket and the last word for it.
pub(crate) async fn serve(mut socket: Opening, lobby: Arc<Lobby>) -> (Opening, Option<Value>) {
    socket.take_text();
    let refusal = converse(&mut socket, &lobby).await.err().and_then(|Ended(refusal)| refusal);
    (socket, refusal.map(|refusal| failure("error", &refusal)))
}

async fn converse(socket: &mut Opening, lobby: &Arc<Lobby>) -> Result<(), Ended> {
    let first = timeout(lobby.services.config.hello_timeout, socket.receive()).await;
    let greeting = serde_json::from_slice(&first.map_err(|_| Refusal::TimedOut)??);
    let Greeting { pass, room } = greeting.map_err(|_| {
        Refusal::BadMessage
            .worded(r#"The first message is {"pass": "..."}, and may have a "room"."#)
    })?;
    let mut seat = lobby.open_pass(&lobby.find_pass(&pass).await?, room.as_deref()).await?;
    let mut message = seat.welcome();
    loop {
        timeout(WRITE_PATIENCE, socket.send_text(&message.to_string()))
            .await
            .map_err(|_| Ended(None))??;
        message = tokio::select! {
            biased;
            news = seat.next() => news?,
            received = socket.receive() => match answer(&seat, &received?).await {
                Some(answer) => answer,
                None => return Ok(()),
            },
        };
    }
}

/// `None` if the agent has left.
async fn answer(seat: &AgentSeat, message: &[u8]) -> Option<Value> {
    let mut message: Map<String, Value> = serde_json::from_slice(message).unwrap_or_default();
    let (sort, id) = (message.remove("type").unwrap_or_default(), message.remove("id"));
    let outcome = match sort.as_str() {
        Some("leave") => {
            seat.leave();
            return None;
        }
        Some("goal" | "line") => {
            async { seat.say(sort == "goal", Said::read(message.into())?).await }.await
        }
        _ => Err(Refusal::BadMessage
            .worded("A message is a JSON object whose `type` is goal, line or leave.")),
    };
    let mut answer =
        outcome.map_or_else(|refusal| failure("refused", &refusal), |()| json!({ "type": "ok" }));
    id.into_iter().for_each(|id| answer["id"] = id);
    Some(answer)
}
