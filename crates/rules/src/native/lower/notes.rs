//! What the walks over one handler have found out. It only ever grows, so the walks come to an end.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::numbers::SMALL_STEP;
use super::value::EXACT;
use crate::native::snapshot::{NodeId, Sort};
use crate::native::texts::TextId;

/// Names a chain of calls, the same in every walk.
pub(super) type ContextId = u32;
pub(super) type SiteId = usize;
/// Tells one case of a value from the others at run time. It is the same in every value.
pub(super) type Tag = i64;

/// Somewhere that holds values of one type: in a context, a variable or a recursion's parameter.
pub(super) type Holder = (ContextId, i64);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Undefined,
    Null,
    Bool,
    Number,
    Text,
    Entity,
    /// With the keys that it is made with, and its prototype.
    Object(Rc<[TextId]>, Option<NodeId>),
    Array(Option<Typed>),
    Fixed(Sort),
    Live(NodeId),
    /// One that cannot be stored or merged, and so has no others beside it.
    Passing,
}

/// The items of a typed array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Typed {
    Signed(u8),
    Unsigned(u8),
    Single,
    Double,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbers {
    /// From and to. There are only a few such bounds, so a counter reaches its own in few walks.
    Whole(i64, i64),
    Any,
}

impl Numbers {
    pub fn between(least: i64, most: i64) -> Numbers {
        // A byte that goes from one field to another then needs no clamping.
        if (least, most) == (0, u8::MAX.into()) {
            return Numbers::Whole(least, most);
        }
        let bound =
            |size: i64| [0, SMALL_STEP].into_iter().find(|bound| size <= *bound).unwrap_or(EXACT);
        Numbers::Whole(-bound(least.saturating_neg()), bound(most.max(1)))
    }

    fn joined(self, other: Numbers) -> Numbers {
        match (self, other) {
            (Numbers::Whole(low, high), Numbers::Whole(least, most)) => {
                Numbers::Whole(low.min(least), high.max(most))
            }
            _ => Numbers::Any,
        }
    }
}

/// A case without its registers.
#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Undefined,
    Null,
    Bool,
    Number(Numbers),
    Text,
    Entity(Rc<[u16]>),
    Object(SiteId),
    Array(SiteId),
    Fixed(Sort, Rc<BTreeSet<NodeId>>),
    Live { shape: NodeId, kind: u16, lists: Rc<[u16]> },
}

/// By tag.
#[derive(Clone, Default)]
pub(super) struct Type(pub Vec<(Tag, Kind)>);

/// The objects or arrays that one piece of syntax makes. Sites whose values ever meet become one.
#[derive(Default)]
pub(super) struct Site {
    merged_into: Option<SiteId>,
    pub tag: Tag,
    /// An object's keys: first those that it is made with, then those that it is given later.
    pub keys: Vec<TextId>,
    pub first_keys: usize,
    pub prototype: Option<NodeId>,
    pub typed: Option<Typed>,
    /// By key, or an array's one.
    pub members: Vec<Type>,
    marks: u8,
}

#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// Its values have addresses.
    Pinned = 1,
    /// Some of them may be frozen.
    Freezes = 2,
    /// Some may be copies of removed items.
    Loose = 4,
    /// Some may have holes.
    Sparse = 8,
}

#[derive(Default)]
pub(super) struct Notes {
    pub have_grown: bool,
    contexts: HashMap<(ContextId, u32, usize), ContextId>,
    tags: HashMap<Family, Tag>,
    holders: HashMap<Holder, Type>,
    sites: Vec<Site>,
    sites_at: HashMap<(ContextId, u32, Tag), SiteId>,
    /// The calls that turn out to reach themselves.
    pub recursive: HashSet<ContextId>,
    /// The loops over constant tables that are short enough to unroll, by context and position.
    pub unrolled: HashSet<(ContextId, u32)>,
    /// The same for counted loops.
    pub counted_out: HashSet<(ContextId, u32)>,
    /// The shapes whose live values may be outdated.
    pub outdated: HashSet<NodeId>,
}

impl Notes {
    /// `which` tells apart what starts at one position: callees, or the turns of an unrolled loop.
    pub fn context(&mut self, outer: ContextId, position: u32, which: usize) -> ContextId {
        let next = self.contexts.len() as ContextId + 1;
        *self.contexts.entry((outer, position, which)).or_insert(next)
    }

    pub fn tag(&mut self, family: Family) -> Tag {
        match family {
            Family::Undefined => 0,
            Family::Null => 1,
            Family::Bool => 2,
            Family::Number => 3,
            Family::Text => 4,
            Family::Entity => 5,
            family => {
                let next = self.tags.len() as Tag + 6;
                *self.tags.entry(family).or_insert(next)
            }
        }
    }

    pub fn site_at(&mut self, context: ContextId, position: u32, family: Family) -> SiteId {
        let tag = self.tag(family.clone());
        *self.sites_at.entry((context, position, tag)).or_insert_with(|| {
            let mut site = Site { tag, members: vec![Type::default()], ..Site::default() };
            match family {
                Family::Object(keys, prototype) => {
                    site.members = vec![Type::default(); keys.len()];
                    (site.first_keys, site.keys, site.prototype) =
                        (keys.len(), keys.to_vec(), prototype);
                }
                Family::Array(typed) => site.typed = typed,
                _ => {}
            }
            self.sites.push(site);
            self.sites.len() - 1
        })
    }

    pub fn find(&self, mut site: SiteId) -> SiteId {
        while let Some(next) = self.sites[site].merged_into {
            site = next;
        }
        site
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[self.find(site)]
    }

    pub fn is(&self, site: SiteId, mark: Mark) -> bool {
        self.site(site).marks & mark as u8 != 0
    }

    pub fn mark(&mut self, site: SiteId, mark: Mark) {
        self.have_grown |= !self.is(site, mark);
        let site = self.find(site);
        self.sites[site].marks |= mark as u8;
    }

    /// A key's place in an object. One that is new is undefined until it is set.
    pub fn key_in(&mut self, site: SiteId, key: TextId) -> usize {
        let site = self.find(site);
        let site = &mut self.sites[site];
        site.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            site.keys.push(key);
            site.members.push(Type(vec![(0, Kind::Undefined)]));
            self.have_grown = true;
            site.keys.len() - 1
        })
    }

    /// Returns all that it may hold.
    pub fn widen(&mut self, holder: Holder, more: &Type) -> Type {
        let mut held = self.holders.remove(&holder).unwrap_or_default();
        // Nothing can have read a holder before its first value.
        let was_read = !held.0.is_empty() || self.recursive.contains(&holder.0);
        self.have_grown |= self.join(&mut held, more) && was_read;
        self.holders.insert(holder, held.clone());
        held
    }

    pub fn widen_member(&mut self, site: SiteId, at: usize, more: &Type) {
        let (key, mut held) =
            (self.site(site).keys.get(at).copied(), self.site(site).members[at].clone());
        if !self.join(&mut held, more) {
            return;
        }
        self.have_grown = true;
        // Joining may have merged this very site, and widened this very member.
        let at = key.map_or(0, |key| self.key_in(site, key));
        let now = self.site(site).members[at].clone();
        self.join(&mut held, &now);
        let site = self.find(site);
        self.sites[site].members[at] = held;
    }

    /// True if `held` has grown.
    pub fn join(&mut self, held: &mut Type, more: &Type) -> bool {
        let mut grew = false;
        for (tag, kind) in &more.0 {
            match held.0.binary_search_by_key(tag, |(tag, _)| *tag) {
                Ok(at) => grew |= self.join_kinds(&mut held.0[at].1, kind),
                Err(at) => {
                    held.0.insert(at, (*tag, kind.clone()));
                    grew = true;
                }
            }
        }
        grew
    }

    fn join_kinds(&mut self, held: &mut Kind, more: &Kind) -> bool {
        match (held, more) {
            (Kind::Number(held), Kind::Number(more)) if held.joined(*more) != *held => {
                *held = held.joined(*more)
            }
            (Kind::Entity(held), Kind::Entity(more))
                if more.iter().any(|kind| !held.contains(kind)) =>
            {
                *held =
                    BTreeSet::from_iter(held.iter().chain(&**more).copied()).into_iter().collect();
            }
            (Kind::Fixed(_, held), Kind::Fixed(_, more)) if !more.is_subset(held) => {
                Rc::make_mut(held).extend(more.iter());
            }
            (Kind::Object(held), Kind::Object(more)) | (Kind::Array(held), Kind::Array(more)) => {
                self.merge(*held, *more);
                return false;
            }
            _ => return false,
        }
        true
    }

    fn merge(&mut self, one: SiteId, other: SiteId) {
        let (kept, gone) = (self.find(one), self.find(other));
        if kept == gone {
            return;
        }
        self.have_grown = true;
        let Site { keys, members, marks, .. } = std::mem::take(&mut self.sites[gone]);
        self.sites[gone].merged_into = Some(kept);
        self.sites[kept].marks |= marks;
        for (at, member) in members.iter().enumerate() {
            let at = keys.get(at).map_or(0, |key| self.key_in(kept, *key));
            self.widen_member(kept, at, member);
        }
    }
}
