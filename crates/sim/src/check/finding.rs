//! Something that is wrong with a game's rules.

use tickroom_engine::schema::ListForm;
use tickroom_engine::{Entity, Part, Schema, Tick};
use tickroom_room::replay::Replay;
use tickroom_rules::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Throw,
    Budget,
    LostWrite,
    HiddenState,
    Misprediction,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub sort: Sort,
    /// Its key path, such as `rules.kinds.tank.tick`.
    pub handler: Option<String>,
    pub field: Option<String>,
    /// The first in which it happened.
    pub tick: Tick,
    pub count: u64,
    pub message: String,
    pub remedy: &'static str,
    pub site: Option<Site>,
    pub replay: Replay,
}

impl Sort {
    pub fn code(self) -> &'static str {
        match self {
            Sort::Throw => "throw",
            Sort::Budget => "budget",
            Sort::LostWrite => "lost-write",
            Sort::HiddenState => "hidden-state",
            Sort::Misprediction => "misprediction",
        }
    }
}

impl Finding {
    /// Whether one fix would see to both. A budget runs out at any line of its loop.
    pub(super) fn is_like(&self, other: &Finding) -> bool {
        let place = |it: &Finding| {
            let site = it.site.as_ref().filter(|_| it.sort != Sort::Budget);
            let handler = it.handler.as_ref().filter(|_| site.is_none());
            let field = it.field.as_ref().filter(|_| it.sort != Sort::Misprediction);
            (
                it.sort,
                handler.cloned(),
                field.cloned(),
                site.map(|site| (site.file.clone(), site.line)),
            )
        };
        place(self) == place(other)
    }
}

/// As in `tank.pos.x`.
pub(super) fn name(schema: &Schema, entity: &Entity, part: Part) -> String {
    let (owner, layout) = (schema.name_of(entity.kind), &schema.kind(entity.kind).layout);
    match part {
        Part::Existence => owner.to_owned(),
        Part::Word(at) => format!("{owner}.{}", layout.words[at].name),
        Part::List(at) => format!("{owner}.{}", layout.lists[at].name),
    }
}

/// What an entity has there, for a message.
pub(super) fn show(schema: &Schema, entity: Option<&Entity>, part: Part) -> String {
    let Some(Entity { kind, row, .. }) = entity else { return "gone".into() };
    let layout = &schema.kind(*kind).layout;
    match part {
        Part::Existence => "there".into(),
        Part::Word(at) => {
            let (column, word) = (&layout.words[at], row.words[at]);
            let number = (column.scalar.load(word) * 1e4).round() / 1e4;
            column.choices.get(word as usize).map_or(number.to_string(), |it| format!("'{it}'"))
        }
        Part::List(at) if layout.lists[at].form == ListForm::Text => {
            format!("{:?}", String::from_iter(row.lists[at].to_text().chars().take(40)))
        }
        Part::List(at) => {
            let mut stream = Vec::new();
            row.lists[at].stream_items(&layout.lists[at].item, &mut stream);
            let shown = Vec::from_iter(stream.iter().skip(1).take(8).map(f64::to_string));
            format!("[{}{}]", shown.join(", "), if stream.len() > 9 { ", …" } else { "" })
        }
    }
}
