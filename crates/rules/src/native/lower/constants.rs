//! The snapshot's values. Where it is not known which of several is meant, the answers for all of
//! them go in a table.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::calls::Arguments;
use super::notes::Type;
use super::value::{Case, Number, Value};
use super::{Flow, Lowerer};
use crate::native::ir::{Binary, Reg};
use crate::native::snapshot::{Item, Member, NodeId, Sort};
use crate::native::texts::{LAST_INHERITED, TextId};

impl Lowerer<'_, '_> {
    pub fn constant(&mut self, item: Item) -> Flow<Value> {
        Ok(match item {
            Item::Undefined => Value::UNDEFINED,
            Item::Null => Case::Null.into(),
            Item::Bool(truth) => self.truth(truth),
            Item::Number(number) => self.number(number).into(),
            Item::Text(text) => self.text_value(text),
            Item::Node(id) if self.game.snapshot.node(id).sort != Sort::Other => Case::Fixed(
                self.game.snapshot.node(id).sort,
                Rc::new([id].into()),
                self.code.int(id.into()),
            )
            .into(),
            _ => return self.unsupported("a constant of a sort that is not compiled"),
        })
    }

    /// The other way round.
    pub fn as_item(&self, value: &Value) -> Option<Item> {
        Some(match value.only()? {
            Case::Undefined => Item::Undefined,
            Case::Null => Item::Null,
            Case::Bool(truth) => Item::Bool(self.code.known(*truth)? != 0),
            Case::Number(number) => Item::Number(self.known_number(*number)?),
            Case::Text(text) => Item::Text(self.code.known(*text)? as TextId),
            Case::Fixed(_, nodes, _) if nodes.len() == 1 => Item::Node(*nodes.first()?),
            _ => return None,
        })
    }

    pub fn node_of(&self, value: &Value) -> Option<NodeId> {
        self.as_item(value)?.node()
    }

    /// The item at an index. Each is given with its index, in rising order; no other is ever read.
    fn look_up(&mut self, items: &[(usize, Item)], index: Reg) -> Flow<Value> {
        let (Some(&(first, one)), Some(&(last, _))) = (items.first(), items.last()) else {
            return self.give_up();
        };
        let is_same = |item: Item| item == one && !matches!(item, Item::Number(0.0));
        if items.len() == 1 || items.iter().all(|(_, item)| is_same(*item)) {
            return self.constant(one);
        }
        let (mut ty, mut values) = (Type::default(), Vec::new());
        for (at, item) in items {
            let value = self.constant(*item)?;
            let own = self.type_of(&value)?;
            self.notes.join(&mut ty, &own);
            values.push((at - first, value));
        }
        let width = self.layout(&ty).len();
        let mut table = vec![0; (last + 1 - first) * width].into_boxed_slice();
        for (at, value) in values {
            for (word, lane) in table[at * width..].iter_mut().zip(self.flatten(&value, &ty)) {
                *word = self.code.bits(lane).expect("a constant's lanes are constants");
            }
        }
        let start = self.code.int((table.as_ptr() as usize).wrapping_sub(first * width * 8) as i64);
        self.tables.push(table);
        let address = self.code.item(start, index, width * 8);
        self.load_value(&ty, address, 0)
    }

    fn by_node(
        &mut self,
        nodes: &BTreeSet<NodeId>,
        which: Reg,
        mut item: impl FnMut(NodeId) -> Item,
    ) -> Flow<Value> {
        self.look_up(&nodes.iter().map(|id| (*id as usize, item(*id))).collect::<Vec<_>>(), which)
    }

    /// Does something for whichever set of keys an object has. Only constants can differ in them.
    pub fn by_keys(
        &mut self,
        object: &Case,
        mut then: impl FnMut(&mut Self, &Case) -> Flow<Value>,
    ) -> Flow<Value> {
        let Case::Fixed(Sort::Object, nodes, which) = object else { return then(self, object) };
        let mut groups: BTreeMap<&[TextId], BTreeSet<NodeId>> = BTreeMap::new();
        for id in nodes.iter() {
            groups.entry(&self.game.snapshot.node(*id).keys).or_default().insert(*id);
        }
        let groups: Vec<_> = groups.into_values().map(Rc::new).collect();
        let test = |this: &mut Self, group: &Rc<BTreeSet<NodeId>>| {
            let results: Vec<_> = nodes
                .iter()
                .map(|id| ((*id).into(), this.code.int(group.contains(id).into())))
                .collect();
            this.by_selector(*which, &results)
        };
        let (outer, position, has_alternatives) =
            (self.context, self.position, self.has_alternatives);
        let value = self.switch(&groups, test, |this, group| {
            // Each makes objects of its own.
            let first = group.first().map_or(0, |id| *id as usize);
            this.context = this.notes.context(outer, position, usize::MAX / 2 + first);
            this.has_alternatives = has_alternatives;
            then(this, &Case::Fixed(Sort::Object, group.clone(), *which))
        });
        self.context = outer;
        value
    }

    pub fn fixed_length(&mut self, nodes: &BTreeSet<NodeId>, which: Reg) -> Flow<Value> {
        let snapshot = self.game.snapshot;
        self.by_node(nodes, which, |id| Item::Number(snapshot.node(id).items.len() as f64))
    }

    /// The index must be in range.
    pub fn fixed_item(&mut self, nodes: &BTreeSet<NodeId>, which: Reg, index: Reg) -> Flow<Value> {
        let snapshot = self.game.snapshot;
        if let Some(at) = self.code.known(index) {
            let item =
                |id: &NodeId| Some((*id as usize, *snapshot.node(*id).items.get(at as usize)?));
            return self.look_up(&nodes.iter().filter_map(item).collect::<Vec<_>>(), which);
        }
        let mut all: Vec<(usize, Item)> = Vec::new();
        let start = self.by_node(nodes, which, |id| {
            let start = all.len();
            all.extend((start..).zip(snapshot.node(id).items.iter().copied()));
            Item::Number(start as f64)
        })?;
        let Some(Case::Number(Number { int: Some(start), .. })) = start.only() else {
            return self.give_up();
        };
        let index = self.code.binary(Binary::Add, start.reg, index);
        self.look_up(&all, index)
    }

    pub fn fixed_member(
        &mut self,
        object: &Case,
        nodes: &BTreeSet<NodeId>,
        which: Reg,
        key: TextId,
    ) -> Flow<Value> {
        let snapshot = self.game.snapshot;
        let members: Vec<_> = nodes.iter().map(|id| snapshot.member(*id, key)).collect();
        let lacking = nodes.iter().zip(&members).filter(|(_, member)| member.is_none());
        for node in lacking.map(|(id, _)| snapshot.node(*id)) {
            if node.sort != Sort::Object || (1..=LAST_INHERITED).contains(&key) {
                return self.lacks(object, key);
            } else if node.is_strict {
                return self.give_up();
            }
        }
        if members.iter().any(|member| matches!(member, Some(Member::Accessors { .. }))) {
            return match members.iter().all(|member| *member == members[0]) {
                true => self.inherited(object, members[0], key),
                false => self.unsupported("a getter of an object that is chosen at run time"),
            };
        }
        self.by_node(nodes, which, |id| snapshot.value(id, key).unwrap_or(Item::Undefined))
    }

    /// Reads a member that an object has from the snapshot, if it has it at all.
    pub fn inherited(&mut self, object: &Case, member: Option<Member>, key: TextId) -> Flow<Value> {
        match member {
            Some(Member::Value(item)) => self.constant(item),
            Some(Member::Accessors { get: Item::Undefined, .. }) => Ok(Value::UNDEFINED),
            Some(Member::Accessors { get, .. }) => {
                let getter = self.constant(get)?;
                self.call(&getter, object.clone().into(), Arguments::default())
            }
            None if (1..=LAST_INHERITED).contains(&key) => self.lacks(object, key),
            None => Ok(Value::UNDEFINED),
        }
    }

    pub fn lacks<T>(&mut self, object: &Case, key: TextId) -> Flow<T> {
        self.mismatch(format!("`.{}` of {}", self.texts.text(key), object.noun()))
    }
}
