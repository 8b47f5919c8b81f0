//! Who may know a field's value. What a player may not know is never encoded for them.

use serde::{Deserialize, Serialize};

use super::{Layout, ListColumn};
use crate::EntityId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Public,
    Owner,
    /// The owner and the owner's team.
    Team,
    /// The owner and, while a round is over, everyone.
    Results,
    Host,
}

/// How a reader stands to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Owner,
    Team,
    Others,
}

/// All that decides which of an entity's fields a reader may know.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    pub audience: Audience,
    pub round_over: bool,
}

impl Visibility {
    pub const NAMED: [(&str, Visibility); 5] = [
        ("public", Visibility::Public),
        ("owner", Visibility::Owner),
        ("team", Visibility::Team),
        ("results", Visibility::Results),
        ("host", Visibility::Host),
    ];
}

impl Audience {
    /// From the seat's id and the team of an entity's owner, and of a reader.
    #[inline]
    pub fn of(
        owner: (Option<EntityId>, Option<u32>),
        reader: (Option<EntityId>, Option<u32>),
    ) -> Audience {
        if owner.0.is_some() && owner.0 == reader.0 {
            Audience::Owner
        } else if owner.1.is_some() && owner.1 == reader.1 {
            Audience::Team
        } else {
            Audience::Others
        }
    }
}

impl Sight {
    #[inline]
    pub fn sees(self, visibility: Visibility) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Owner => self.audience == Audience::Owner,
            Visibility::Team => self.audience != Audience::Others,
            Visibility::Results => self.audience == Audience::Owner || self.round_over,
            Visibility::Host => false,
        }
    }
}

impl Layout {
    pub fn has(&self, visibility: Visibility) -> bool {
        self.words.iter().any(|column| column.visibility == visibility)
            || self.lists.iter().any(|column| column.visibility == visibility)
    }
}

impl ListColumn {
    /// Whether it is the engine's own or a join option, which views have no field for.
    pub fn is_internal(&self) -> bool {
        self.visibility == Visibility::Host
            && (self.name.starts_with('$') || self.name.starts_with("options."))
    }
}
