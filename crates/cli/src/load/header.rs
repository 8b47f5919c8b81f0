//! Reads a snapshot's header and leaves the rest, which is most of what a replica spends its time on.

use tickroom_engine::Tick;
use tickroom_room::wire::Header;

pub fn is_snapshot(message: &[u8]) -> bool {
    message.first().is_some_and(|byte| byte & 1 == 1)
}

/// `last` is the header before it on the connection. `None` if the bytes are not a header.
pub fn read(snapshot: &[u8], last: &Header) -> Option<Header> {
    let (mut from, mut header) = (Bits { bytes: snapshot, position: 1 }, *last);
    header.tick = if from.flag()? { Tick(from.take(32)?) } else { last.tick.next() };
    if from.flag()? {
        header.ack.tick = Tick(header.tick.0.wrapping_add_signed(from.int(0)?));
        header.ack.lead_ms = last.ack.lead_ms.wrapping_add(from.int(2)? as i16);
    }
    if from.flag()? {
        header.placement = from.take(8)? as u8;
        header.allowance = from.uint(8)? as u16;
    }
    (header.tick > last.tick).then_some(header)
}

struct Bits<'b> {
    bytes: &'b [u8],
    position: usize,
}

impl Bits<'_> {
    fn flag(&mut self) -> Option<bool> {
        let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
        self.position += 1;
        Some(bit == 1)
    }

    fn take(&mut self, count: u32) -> Option<u32> {
        (0..count).try_fold(0, |value, place| Some(value | u32::from(self.flag()?) << place))
    }

    fn uint(&mut self, order: u32) -> Option<u32> {
        let width = (order..=32).find(|_| self.flag() == Some(true))?;
        ((1u64 << width) + u64::from(self.take(width)?) - (1 << order)).try_into().ok()
    }

    fn int(&mut self, order: u32) -> Option<i32> {
        let zigzag = self.uint(order)?;
        Some((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
    }
}
