//! What the runtime asks of one room, between two of its ticks: for agents, and for the owner.

use tickroom_engine::{Intent, Lapse, Objection};
use tickroom_room::{Host, PassId, Refusal};
use tokio::sync::oneshot;

use super::room::Room;
use super::{Insight, Mail, Place, Workers};
use crate::agents::AgentSeat;

pub(super) type Visit = Box<dyn FnOnce(&mut Room) + Send>;

/// A pass, and the id of one of its connections.
pub(crate) type Caller = (PassId, u64);

impl Workers {
    /// Nothing happens if the room has gone.
    fn visit(&self, (worker, room): Place, visit: impl FnOnce(&mut Room) + Send + 'static) {
        self.post(worker, Mail::Visit { room, visit: Box::new(visit) });
    }

    /// It is posted at once, so several can be awaited in turn.
    fn ask<T: Send + 'static, F: FnOnce(&mut Room) -> T + Send + 'static>(
        &self,
        place: Place,
        ask: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        let (answer, answered) = oneshot::channel();
        self.visit(place, move |room| drop(answer.send(ask(room))));
        async { answered.await.ok() }
    }

    pub async fn seat_agent(
        &self,
        place: Place,
        pass: PassId,
        name: String,
    ) -> Result<AgentSeat, Refusal> {
        self.ask(place, move |room| room.seat_agent(pass, name))
            .await
            .unwrap_or(Err(Refusal::NoRoom))
    }

    /// `None` if no ruling will come.
    pub async fn put_intent(
        &self,
        place: Place,
        from: Caller,
        intent: Intent,
    ) -> Option<Result<(), Objection>> {
        let (ruling, ruled) = oneshot::channel();
        self.visit(place, move |room| room.put_intent(from, intent, ruling));
        ruled.await.ok()
    }

    pub fn hang_up_agent(&self, place: Place, from: Caller, for_good: bool) {
        self.visit(place, move |room| room.hang_up_agent(from, for_good));
    }

    pub fn dismiss_agent(&self, place: Place, pass: PassId, refusal: Refusal) {
        self.visit(place, move |room| room.dismiss_agent(pass, refusal));
    }

    /// `opening` tells the room that asked from one that has since come back from an earlier save.
    pub(super) fn give_answer(
        &self,
        place: Place,
        (opening, question): (i64, u32),
        picks: Result<Vec<f64>, Lapse>,
    ) {
        self.visit(place, move |room| room.take_answer((opening, question), picks));
    }

    /// `None` if the room has gone. `read` runs on its worker, so it must be quick.
    pub fn inspect<T: Send + 'static, F: FnOnce(&Host, &Insight) -> T + Send + 'static>(
        &self,
        place: Place,
        read: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        self.ask(place, |room| room.inspect(read))
    }

    pub fn announce(&self, place: Place, text: String) {
        self.visit(place, |room| room.announce(text));
    }

    /// The room ends once its players have been seen off.
    pub fn close(&self, place: Place) {
        self.visit(place, Room::close);
    }
}
