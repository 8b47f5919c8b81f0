//! What a replica draws, as a stream of numbers. `sdk/src/client/mirror.ts` and `room.ts` read it.

use tickroom_engine::{
    Change, Edit, Effect, Entity, EntityId, KindId, Rows, Schema, Span, Tick, Verdict,
};
use tickroom_room::wire::Welcome;
use tickroom_room::{Refusal, Replica, Standing, Stats, Status, View};

use crate::texts::write_text;

pub const WATCHING: u32 = 2;
pub const CLOSED: u32 = 3;

#[derive(Clone, Copy)]
enum Item {
    End,
    Enter,
    Leave,
    Values,
    Edit,
    Effect,
    Reply,
    Welcome,
    Refusal,
    Confirm,
}

pub struct Drawing<'a> {
    pub schema: &'a Schema,
    pub out: &'a mut Vec<f64>,
    pub for_frame: bool,
}

impl Drawing<'_> {
    fn start(&mut self, item: Item, numbers: &[u32]) {
        self.out.push(f64::from(item as u8));
        self.numbers(numbers);
    }

    fn numbers(&mut self, numbers: &[u32]) {
        self.out.extend(numbers.iter().copied().map(f64::from));
    }

    pub fn welcome(&mut self, welcome: &Welcome) {
        self.start(Item::Welcome, &[]);
        write_text(self.out, &welcome.room);
        self.out.extend([welcome.epoch.0.into(), welcome.seat.map_or(-1.0, |seat| seat.0.into())]);
    }

    pub fn refusal(&mut self, refusal: &Refusal) {
        self.start(Item::Refusal, &[]);
        write_text(self.out, refusal.code());
        // A replica has three reasons of its own, and is sent the words for any other.
        let message = match refusal {
            Refusal::Received { message, .. } => message,
            Refusal::BadMessage => Refusal::BadMessage.message(),
            Refusal::TimedOut => Refusal::TimedOut.message(),
            _ => Refusal::ConnectionLost.message(),
        };
        write_text(self.out, message);
        self.numbers(&[refusal.retry_ms().unwrap_or(0)]);
    }

    /// Ends the stream with the replica's status and figures.
    pub fn end(&mut self, replica: &Replica) {
        let status = match replica.status() {
            Status::Connecting => 0,
            Status::Playing => 1,
            Status::Watching => WATCHING,
            Status::Reconnecting(reason) => {
                self.refusal(reason);
                4
            }
            Status::Closed(refusal) => {
                refusal.iter().for_each(|refusal| self.refusal(refusal));
                CLOSED
            }
        };
        let drawn = (replica.drawn_tick(), replica.view_tick());
        self.end_with(status, drawn, replica.body(), replica.stats());
    }

    /// `drawn` is the tick that is shown, and the moment between ticks.
    pub fn end_with(
        &mut self,
        status: u32,
        drawn: (Tick, f64),
        body: Option<EntityId>,
        stats: Stats,
    ) {
        self.start(Item::End, &[status, drawn.0.0, body.map_or(0, |id| id.0)]);
        self.out.push(drawn.1);
        self.out.extend([stats.round_trip, stats.lead, stats.delay].map(|time| time.as_ms()));
        self.out.extend([stats.corrections as f64, stats.bytes_in as f64]);
    }
}

impl View for Drawing<'_> {
    fn enter(&mut self, entity: &Entity) {
        self.start(Item::Enter, &[entity.id.0, entity.kind.0.into()]);
        let layout = &self.schema.kind(entity.kind).layout;
        let words = Span { lists: 0..0, ..Span::whole(layout) };
        Rows::stream(layout, &entity.row.words, &[], &words, self.out);
        for (column, items) in layout.lists.iter().zip(&entity.row.lists) {
            if !column.is_internal() {
                items.stream_items(&column.item, self.out);
            }
        }
    }

    fn leave(&mut self, id: EntityId) {
        self.start(Item::Leave, &[id.0]);
    }

    fn values(&mut self, id: EntityId, values: &[f64]) {
        self.start(Item::Values, &[id.0]);
        self.out.extend_from_slice(values);
    }

    fn wants_glides(&self) -> bool {
        self.for_frame
    }

    fn edit(&mut self, id: EntityId, kind: KindId, edit: &Edit) {
        let Some(layout) = self.schema.kind(kind).layout.descend(&edit.path) else { return };
        self.start(Item::Edit, &[id.0, edit.path.len() as u32]);
        edit.path.iter().for_each(|step| self.numbers(&[step.list.into(), step.item]));
        match &edit.change {
            Change::Word { column, word } => {
                self.numbers(&[0, (*column).into()]);
                self.out.push(layout.words[usize::from(*column)].scalar.load(*word));
            }
            Change::Splice { list, at, remove, insert } => {
                self.numbers(&[1, (*list).into(), *at, *remove]);
                insert.stream_items(&layout.lists[usize::from(*list)].item, self.out);
            }
        }
    }

    fn confirm(&mut self, provisional: EntityId, id: EntityId) {
        self.start(Item::Confirm, &[provisional.0, id.0]);
    }

    fn effect(&mut self, tick: Tick, effect: &Effect, standing: Standing) {
        self.start(
            Item::Effect,
            &[effect.message.into(), tick.0, standing as u32, effect.at.is_some().into()],
        );
        self.out.extend(effect.at.unwrap_or_default().to_array());
        effect
            .payload
            .stream_row(&self.schema.effects[usize::from(effect.message)].layout, self.out);
    }

    fn reply(&mut self, ticket: u32, verdict: &Verdict) {
        self.start(Item::Reply, &[ticket]);
        let (code, message) = match verdict {
            Verdict::Done => ("", ""),
            Verdict::Refused(reason) => ("refused", reason.as_str()),
            Verdict::Unhandled => {
                ("unhandled", "Neither your body nor the room handles this command.")
            }
            Verdict::Failed => {
                ("failed", "The command's handler failed; the server's log says why.")
            }
        };
        write_text(self.out, code);
        write_text(self.out, message);
    }

    fn reply_lost(&mut self, ticket: u32) {
        self.start(Item::Reply, &[ticket]);
        write_text(self.out, "seat-lost");
        write_text(self.out, "The seat was lost before the command was answered.");
    }
}
