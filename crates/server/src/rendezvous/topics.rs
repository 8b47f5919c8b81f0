//! Who is on which topic, and each one's mail.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tickroom_room::Refusal;
use tickroom_room::link::MOST_PLAYERS;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Leaves room for watchers, and for the sockets of pages that have just been reloaded.
const MOST_MEMBERS: usize = 2 * MOST_PLAYERS;
/// The bytes that may wait for one member. One who falls further behind is dropped.
const MAILBOX_BYTES: usize = 1 << 20;
/// What a letter takes besides its bytes.
const LETTER_BYTES: usize = 64;

type Topic = [u8; 16];
pub(super) type PeerName = [u8; 6];

pub(super) enum Letter {
    Present(Vec<PeerName>),
    Joined(PeerName),
    Left(PeerName),
    /// The sender's name, then their bytes.
    Parcel(Vec<u8>),
    Ping,
}

struct Mailbox {
    name: PeerName,
    /// `None` once it has overflowed.
    letters: Option<UnboundedSender<(Letter, OwnedSemaphorePermit)>>,
    space: Arc<Semaphore>,
}

#[derive(Default)]
pub(crate) struct Topics(Mutex<HashMap<Topic, Vec<Mailbox>>>);

/// A place on a topic, until it is dropped.
pub(super) struct Member<'t> {
    topics: &'t Topics,
    topic: Topic,
    name: PeerName,
    letters: UnboundedReceiver<(Letter, OwnedSemaphorePermit)>,
    /// Tells its mailbox from a later one of the same name.
    space: Arc<Semaphore>,
}

impl Mailbox {
    /// A lost letter would stall its channel for good, where a lost socket is made up for.
    fn post(&mut self, letter: Letter) {
        let bytes =
            LETTER_BYTES + if let Letter::Parcel(bytes) = &letter { bytes.len() } else { 0 };
        let space = Arc::clone(&self.space).try_acquire_many_owned(bytes as u32).ok();
        let posted = self.letters.as_ref().zip(space).map(|(to, space)| to.send((letter, space)));
        self.letters.take_if(|_| posted.is_none());
    }
}

impl Topics {
    /// Also returns the others. A name that is here already is a page that has reconnected.
    pub(super) fn join(
        &self,
        topic: Topic,
        name: PeerName,
    ) -> Result<(Member<'_>, Vec<PeerName>), Refusal> {
        let mut topics = self.0.lock();
        let members = topics.entry(topic).or_default();
        members.retain(|member| member.name != name);
        if members.len() >= MOST_MEMBERS {
            return Err(Refusal::RoomFull);
        }
        let others = members.iter().map(|member| member.name).collect();
        members.iter_mut().for_each(|member| member.post(Letter::Joined(name)));
        let ((sender, letters), space) =
            (mpsc::unbounded_channel(), Arc::new(Semaphore::new(MAILBOX_BYTES)));
        members.push(Mailbox { name, letters: Some(sender), space: Arc::clone(&space) });
        Ok((Member { topics: self, topic, name, letters, space }, others))
    }
}

impl Member<'_> {
    /// `None` if it has been replaced, or has fallen too far behind.
    pub async fn next_letter(&mut self) -> Option<Letter> {
        self.letters.recv().await.map(|(letter, _space)| letter)
    }

    pub fn send(&self, to: &PeerName, bytes: &[u8]) {
        let mut topics = self.topics.0.lock();
        let mut members = topics.get_mut(&self.topic).into_iter().flatten();
        if let Some(member) = members.find(|member| member.name == *to) {
            member.post(Letter::Parcel([&self.name, bytes].concat()));
        }
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        let mut topics = self.topics.0.lock();
        let Some(members) = topics.get_mut(&self.topic) else { return };
        if members.extract_if(.., |member| Arc::ptr_eq(&member.space, &self.space)).count() > 0 {
            members.iter_mut().for_each(|member| member.post(Letter::Left(self.name)));
        }
        if members.is_empty() {
            topics.remove(&self.topic);
        }
    }
}
