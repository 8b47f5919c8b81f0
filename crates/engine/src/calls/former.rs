//! The calls with which `migrate` reads a room as it was stored.

use super::{Answer, CallError, Context, Op, Role};
use crate::{EntityId, Rows};

impl Context<'_> {
    pub(super) fn former(&mut self, op: Op, id: EntityId) -> Answer {
        if self.role() != Role::Migrate {
            return Err(CallError::Malformed);
        }
        let name = Rows { words: self.streamed_text().collect(), ..Rows::default() }.to_text();
        let former = self.buffers.former.as_mut().ok_or(CallError::Malformed)?;
        let out = &mut self.buffers.to_script;
        match op {
            Op::FormerHas => return Ok(u8::from(former.has(&name)).into()),
            Op::FormerAll => former.stream_ids(&name, out),
            Op::FormerGet => former.stream_field(id, &name, out).map_err(CallError::NotStored)?,
            _ => drop(former.claimed.insert(name)),
        }
        Ok(out.len() as f64)
    }
}
