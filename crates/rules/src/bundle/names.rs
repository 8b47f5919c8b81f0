//! Gives the top-level variables of all modules distinct names, so that they can share one scope.

use std::collections::{HashMap, HashSet};

use crate::check::globals;
use crate::graph::{Binding, Graph, ModuleId};

/// The author's variables keep their names where they can, since `Class.name` shows them. Every
/// other name starts with `$$`, which the checker keeps out of the author's code.
pub(super) struct Names(HashMap<Binding, String>);

impl Names {
    pub fn assign(graph: &Graph, builtins: Option<ModuleId>) -> Self {
        let mut names = HashMap::new();
        for (name, binding) in builtins.map(|id| graph.exports(id)).unwrap_or_default() {
            names.insert(binding, format!("$${name}"));
        }

        let mut taken: HashSet<&str> = globals::allowed_names().collect();
        for node in &graph.nodes {
            let free = node.module.scoping.root_unresolved_references();
            taken.extend(free.keys().map(|name| name.as_str()));
        }
        for &id in &graph.order {
            let node = &graph.nodes[id];
            names.insert(Binding::Namespace(id), format!("$$namespace{id}"));
            names.insert(Binding::AnonymousDefault(id), format!("$$default{id}"));
            for symbol in node.module.own_top_level() {
                let name = node.module.scoping.symbol_name(symbol);
                names.entry(Binding::Symbol(id, symbol)).or_insert_with(|| {
                    let keeps_name = !node.location.is_trusted() && taken.insert(name);
                    if keeps_name { name.to_owned() } else { format!("$${name}${id}") }
                });
            }
        }
        Self(names)
    }

    pub fn of(&self, binding: Binding) -> &str {
        &self.0[&binding]
    }
}
