//! A player's saved fields as their room last knew them to be stored.

use std::sync::Arc;

use tickroom_engine::{KindId, Rows, Schema};

use super::deposits::{Deposit, Lease};
use super::saves::{Entry, SERVER};
use super::tables::new_version;

pub(crate) struct Holding {
    pub lease: Arc<Lease>,
    /// For each saved field: its version, and its value as a room streams it.
    stored: Vec<(i64, Vec<f64>)>,
}

impl Holding {
    /// Fails, with the reason, if a stored value does not fit its field. Taking the field's `init`
    /// instead would let the rules write over it.
    pub fn new(lease: Arc<Lease>, schema: &Schema, entries: &[Entry]) -> Result<Holding, String> {
        let init = schema.kind(KindId::SEAT).layout.init();
        let stored = schema.players.saved.iter().map(|field| {
            let entry =
                entries.iter().find(|entry| entry.key.strip_prefix(SERVER) == Some(&field.name));
            let Some(entry) = entry else { return Ok((0, field.stream(schema, &init))) };
            let value = serde_json::from_str(&entry.value).map_err(|error| error.to_string())?;
            Ok((entry.version, field.read_json(schema, &value)?))
        });
        Ok(Holding { lease, stored: stored.collect::<Result<_, String>>()? })
    }

    /// What to give the seat. A field that has never been stored keeps what it has.
    pub fn values(&self, schema: &Schema) -> Vec<(String, Vec<f64>)> {
        let fields = schema.players.saved.iter().zip(&self.stored);
        let stored = fields.filter(|(_, (version, _))| *version != 0);
        stored.map(|(field, (_, stream))| (field.name.clone(), stream.clone())).collect()
    }

    /// What has changed in the seat's row since the last time, if anything.
    pub fn deposit(&mut self, schema: &Schema, row: &Rows) -> Option<Deposit> {
        let key = |name: &str| format!("{SERVER}{name}");
        let (versions, mut changed) =
            (Vec::from_iter(self.stored.iter().map(|(version, _)| *version)), Vec::new());
        for (field, stored) in schema.players.saved.iter().zip(&mut self.stored) {
            let stream = field.stream(schema, row);
            if stream != stored.1 {
                let (version, value) = (new_version(), field.to_json(&stream).to_string());
                changed.push(Arc::new(Entry { key: key(&field.name), version, value }));
                *stored = (version, stream);
            }
        }
        let expected = schema.players.saved.iter().map(|field| key(&field.name)).zip(versions);
        (!changed.is_empty()).then(|| Deposit {
            lease: Arc::clone(&self.lease),
            expected: expected.collect(),
            changed,
            replaced: Vec::new(),
        })
    }
}
