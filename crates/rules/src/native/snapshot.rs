//! The values that a game's modules and the runtime have made by the time that handlers run. None
//! of them changes afterwards, so the compiler treats them as constants.

use foldhash::HashMap;
use serde::Deserialize;

use super::texts::{TextId, Texts};

pub(super) type NodeId = u32;

/// The object that holds what the compiler starts from.
pub(super) const ROOTS: NodeId = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(TextId),
    Node(NodeId),
    /// Something that compiled code cannot hold, such as a symbol.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Member {
    Value(Item),
    Accessors { get: Item, set: Item },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Sort {
    Object,
    Array,
    Function,
    /// The memory that a script and the engine share.
    Io,
    Other,
}

pub(super) struct Node {
    pub sort: Sort,
    members: HashMap<TextId, Member>,
    /// The enumerable ones, in order.
    pub keys: Vec<TextId>,
    pub parent: Option<NodeId>,
    /// Whether reading a member that it lacks throws.
    pub is_strict: bool,
    /// An array's items, or the variables that a function closes over.
    pub items: Vec<Item>,
    /// Whether it is a list of shapes, which the runtime's loops go through at compile time.
    pub unrolls: bool,
    pub name: String,
    pub is_intrinsic: bool,
    /// A function's place in [`Probe::functions`](super::probe::Probe::functions).
    pub function: Option<usize>,
}

pub(super) struct Snapshot(Vec<Node>);

/// As `snapshot.js` writes them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    sort: Sort,
    #[serde(default)]
    members: Vec<WrittenMember>,
    parent: Option<String>,
    #[serde(default)]
    is_strict: bool,
    #[serde(default)]
    items: Vec<String>,
    #[serde(default)]
    unrolls: bool,
    #[serde(default)]
    name: String,
    #[serde(default)]
    is_intrinsic: bool,
    index: Option<usize>,
}

#[derive(Deserialize)]
struct WrittenMember {
    key: String,
    value: String,
    accessors: Option<[String; 2]>,
    #[serde(default)]
    enumerable: bool,
}

fn item(written: &str, texts: &mut Texts) -> Item {
    match written.split_at_checked(1) {
        Some(("u", _)) => Item::Undefined,
        Some(("0", _)) => Item::Null,
        Some((truth @ ("t" | "f"), _)) => Item::Bool(truth == "t"),
        Some(("n", number)) => number.parse().map_or(Item::Opaque, Item::Number),
        Some(("s", text)) => Item::Text(texts.id(text)),
        Some(("#", id)) => id.parse().map_or(Item::Opaque, Item::Node),
        _ => Item::Opaque,
    }
}

impl Item {
    pub fn node(self) -> Option<NodeId> {
        if let Item::Node(id) = self { Some(id) } else { None }
    }
}

impl Snapshot {
    pub fn read(json: &str, texts: &mut Texts) -> serde_json::Result<Snapshot> {
        let node = |written: Written| {
            let (mut members, mut keys) = (HashMap::default(), Vec::new());
            for WrittenMember { key, value, accessors, enumerable } in written.members {
                let key = texts.id(&key);
                keys.extend(enumerable.then_some(key));
                members.insert(
                    key,
                    match accessors {
                        Some([get, set]) => {
                            Member::Accessors { get: item(&get, texts), set: item(&set, texts) }
                        }
                        None => Member::Value(item(&value, texts)),
                    },
                );
            }
            let Written { sort, is_strict, unrolls, name, is_intrinsic, index: function, .. } =
                written;
            let parent = written.parent.and_then(|parent| item(&parent, texts).node());
            let items = written.items.iter().map(|written| item(written, texts)).collect();
            Node {
                sort,
                members,
                keys,
                parent,
                is_strict,
                items,
                unrolls,
                name,
                is_intrinsic,
                function,
            }
        };
        Ok(Snapshot(serde_json::from_str::<Vec<Written>>(json)?.into_iter().map(node).collect()))
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.0[id as usize]
    }

    /// A node and those that it inherits from.
    pub fn lineage(&self, id: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        std::iter::successors(id, |id| self.node(*id).parent)
    }

    /// A member of its own, or one that it inherits from anything but `Object.prototype`.
    pub fn member(&self, id: NodeId, key: TextId) -> Option<Member> {
        self.lineage(Some(id)).find_map(|id| self.node(id).members.get(&key).copied())
    }

    /// The names of all of those, in a fixed order.
    pub fn names(&self, id: Option<NodeId>) -> Vec<TextId> {
        let mut names: Vec<_> =
            self.lineage(id).flat_map(|id| self.node(id).members.keys()).copied().collect();
        names.sort_unstable();
        names
    }

    pub fn value(&self, id: NodeId, key: TextId) -> Option<Item> {
        if let Member::Value(item) = self.member(id, key)? { Some(item) } else { None }
    }
}
