//! One page's socket to the queue. `docs/wire.md` gives its messages, which are JSON.
//!
//! The socket is the ticket, so however a page goes, it leaves nobody waiting for it.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tickroom_engine::schema::matching::{Preset, Venue};
use tickroom_room::{PlayerId, Refusal, venue};
use tokio::sync::watch;
use tokio::time::timeout;

use super::codes;
use super::tickets::{Ticket, Waiting, Word};
use crate::identity::player_id_of_text;
use crate::lobby::Lobby;
use crate::socket::{Ended, Opening};
use crate::store::rooms;
use crate::{Game, clock};

const PARTY_BYTES: usize = 128;
const WRITE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct Greeting {
    build: String,
    token: String,
    auth: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "want", rename_all = "lowercase")]
enum Wish {
    Match(Search),
    Lobby,
    Code { code: String },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Search {
    party: Option<(String, usize)>,
    stays: bool,
    /// A room that they have left, whose seat may not have been freed yet.
    after: Option<String>,
    /// Whether a seat in a private lobby is what they are looking for too.
    resumes: bool,
}

/// Why the conversation ends, if the page is there to be told.
type Result<T> = std::result::Result<T, Option<Refusal>>;

/// Withdraws the ticket, however its task ends.
struct Held<'a> {
    lobby: &'a Lobby,
    player: PlayerId,
    word: watch::Receiver<Word>,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        if let Some(pool) = &mut self.lobby.matchmaker.lock().0
            && pool.holds(self.player, &self.word)
        {
            pool.withdraw(self.lobby, self.player);
        }
    }
}

/// Returns the socket and the last word for it.
pub(crate) async fn serve(mut socket: Opening, game: Arc<Game>) -> (Opening, Option<Value>) {
    let Err(refusal) = converse(&mut socket, &game.lobby).await;
    let describe = |refusal: Refusal| {
        let (code, message) = (refusal.code(), refusal.to_string());
        json!({ "error": code, "message": message, "temporary": refusal.is_temporary() })
    };
    (socket, refusal.map(describe))
}

async fn read<T: DeserializeOwned>(socket: &mut Opening, patience: Duration) -> Result<T> {
    let message = timeout(patience, socket.receive()).await.map_err(|_| Refusal::TimedOut)?;
    let message = message.map_err(|Ended(refusal)| refusal)?;
    serde_json::from_slice(&message).map_err(|_| Some(Refusal::BadMessage))
}

async fn say(socket: &mut Opening, message: Value) -> Result<()> {
    let sent = timeout(WRITE_PATIENCE, socket.send_text(&message.to_string())).await;
    sent.ok().and_then(|sent| sent.ok()).ok_or(None)
}

async fn converse(socket: &mut Opening, lobby: &Arc<Lobby>) -> Result<std::convert::Infallible> {
    let config = &lobby.services.config;
    let Greeting { build, token, auth } = read(socket, config.hello_timeout).await?;
    let device = player_id_of_text(&token).ok_or(Refusal::BadMessage)?;
    socket.pass.admit_guest(device, lobby.directory.lock().has_seated(device))?;
    let entrant = lobby.identify(device, auth.as_deref()).await?;
    let rating = lobby.rating_of(&entrant).await?;
    say(socket, json!({ "rating": rating })).await?;

    let wish = read(socket, config.hello_timeout).await?;
    let door = lobby.door.read().await;
    let schema = &door.open_to(|page| hex::encode(page) == build)?.build.schema;
    entrant.check_account(schema)?;
    let found = look_up(lobby, &entrant.ids, &wish).await?;
    // Their seat may be at another node, under another of their ids.
    let player = found.home.as_ref().map_or(entrant.seated_as, |(id, _)| *id);
    let mut held =
        Held { lobby, player, word: grant(socket, lobby, (player, rating), (wish, found))? };
    drop(door);

    let (mut heard_at, mut beats) =
        (clock::now(), tokio::time::interval(config.silence_timeout / 3));
    beats.reset();
    held.word.mark_changed();
    loop {
        tokio::select! {
            changed = held.word.changed() => {
                let word = held.word.borrow_and_update().clone();
                match word {
                    Word::Refused(refusal) => return Err(Some(refusal)),
                    _ if changed.is_err() => return Err(None),
                    Word::Waiting(waiting) => say(socket, json!(waiting)).await?,
                    Word::Room(room, _) => say(socket, json!({ "room": &*room })).await?,
                }
            }
            // A hidden tab's timers are slowed, but it still answers what it is sent.
            _ = beats.tick() => match clock::between(heard_at, clock::now()) >= config.silence_timeout {
                true => return Err(Some(Refusal::TimedOut)),
                false => say(socket, json!({})).await?,
            },
            received = socket.receive() => {
                received.map_err(|Ended(refusal)| refusal)?;
                heard_at = clock::now();
            }
        }
    }
}

/// What has to be known of the rooms, on any node, in order to grant a wish.
struct Found {
    /// The id under which they have a seat, and its room.
    home: Option<(PlayerId, Arc<str>)>,
    /// The code that they gave, with its room; or for a new lobby, one that no room has.
    coded: (String, Option<Arc<str>>),
}

async fn look_up(lobby: &Lobby, ids: &[PlayerId], wish: &Wish) -> Result<Found> {
    if let Some(cluster) = &lobby.services.cluster {
        cluster.until_settled().await;
    }
    let mut homes = ids.iter().zip(lobby.whereabouts(ids).await?);
    let home = homes.find_map(|(id, whereabouts)| Some((*id, whereabouts.room?.into())));
    let coded = loop {
        let code = match wish {
            Wish::Match(_) => break Default::default(),
            Wish::Code { code } => codes::tidy(code),
            Wish::Lobby => codes::random(),
        };
        let mut room = lobby.directory.lock().room_with_code(&code);
        if room.is_none() && lobby.services.cluster.is_some() {
            let stored = rooms::starting(
                lobby.services.store.reader(),
                &lobby.game,
                &venue::private(&code, ""),
            )
            .await;
            room = stored.map_err(|_| Refusal::SavesUnavailable)?.map(Arc::from);
        }
        if room.is_none() || !matches!(wish, Wish::Lobby) {
            break (code, room);
        }
    };
    Ok(Found { home, coded })
}

fn refuse<T>(code: &str, message: impl Into<String>) -> Result<T> {
    Err(Some(Refusal::Received { code: code.into(), message: message.into(), retry_ms: None }))
}

fn grant(
    socket: &Opening,
    lobby: &Lobby,
    (player, rating): (PlayerId, Option<i32>),
    (wish, Found { home, coded: (code, room) }): (Wish, Found),
) -> Result<watch::Receiver<Word>> {
    let (mut matchmaker, home) = (lobby.matchmaker.lock(), home.map(|(_, room)| room));
    let Some(pool) = &mut matchmaker.0 else {
        return refuse("no-match", "This game declares no `match` in game.ts.");
    };
    let (word, receiver) = watch::channel(Word::Waiting(Waiting::default()));
    let ticket = Ticket {
        word,
        rating: rating.unwrap_or(0),
        party: None,
        stays: false,
        queued: None,
        booked_at: None,
    };
    match wish {
        Wish::Lobby => {
            pool.issue(lobby, player, ticket);
            pool.open_lobby(lobby, player, &code);
        }
        Wish::Code { .. } => {
            // One who is going back to their seat is not kept out by others' guesses.
            let is_home = room.is_some() && room == home;
            if !is_home
                && !lobby.guesses.lock().allow(socket.pass.address(), room.is_some(), clock::now())
            {
                return refuse("too-many-guesses", "Too many wrong codes. Try again in a minute.");
            }
            let Some(room) = room else { return refuse("bad-code", "No lobby has this code.") };
            pool.issue(lobby, player, ticket);
            pool.direct(player, room);
        }
        Wish::Match(Search { party, stays, after, resumes }) => {
            let format = pool.format;
            let home = home.filter(|home| match venue::of(home) {
                _ if after.as_deref() == Some(home) => false,
                Venue::Public => true,
                Venue::Private => resumes,
                Venue::Open => false,
            });
            if home.is_none() && format.preset == Preset::Private {
                let message = "This game has no queue. Make a lobby, or join one by its code.";
                return refuse("private-only", message);
            }
            if party
                .as_ref()
                .is_some_and(|it| it.0.len() > PARTY_BYTES || !format.takes_party_of(it.1))
            {
                let (team, all) = (format.team_size(), format.seats);
                let or_all = if team < all { format!(", or all {all}") } else { String::new() };
                return refuse(
                    "bad-party",
                    format!("A party is from `createParty`, with 1 to {team} players{or_all}."),
                );
            }
            pool.issue(lobby, player, Ticket { party, stays, ..ticket });
            match home {
                Some(home) => pool.direct(player, home),
                None => pool.enter(lobby, player, None),
            }
        }
    }
    Ok(receiver)
}
