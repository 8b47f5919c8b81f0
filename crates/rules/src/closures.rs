//! Which variables can outlive the call that made them. Those are where state could hide.

use std::collections::HashSet;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{Reference, ScopeId, Scoping, SymbolId};

/// Built-in methods that are done with their callback when they return.
const CALLS_BACK_AT_ONCE: &str = "every filter find findIndex findLast findLastIndex flatMap \
    forEach from map reduce reduceRight some sort toSorted";

pub(crate) struct Closures<'s> {
    scoping: &'s Scoping,
    callbacks: HashSet<ScopeId>,
    classes: HashSet<ScopeId>,
}

impl<'s> Closures<'s> {
    pub fn new(scoping: &'s Scoping, program: &Program) -> Self {
        let mut closures = Self { scoping, callbacks: HashSet::new(), classes: HashSet::new() };
        closures.visit_program(program);
        closures
    }

    /// Whether `reference` may run after the scope of its variable has ended.
    pub fn is_late(&self, reference: &Reference) -> bool {
        let Some(symbol) = reference.symbol_id() else { return false };
        let home = self.scoping.symbol_scope_id(symbol);
        let ancestors = self.scoping.scope_ancestors(reference.scope_id());
        ancestors.take_while(|&scope| scope != home).any(|scope| {
            let is_function = self.scoping.scope_flags(scope).is_function();
            self.classes.contains(&scope) || (is_function && !self.callbacks.contains(&scope))
        })
    }

    pub fn is_captured(&self, symbol: SymbolId) -> bool {
        self.scoping.get_resolved_references(symbol).any(|reference| self.is_late(reference))
    }

    /// The function that declares `symbol`, or `None` if the module itself does.
    pub fn declaring_function(&self, symbol: SymbolId) -> Option<ScopeId> {
        let mut ancestors = self.scoping.scope_ancestors(self.scoping.symbol_scope_id(symbol));
        ancestors.find(|&scope| self.scoping.scope_flags(scope).is_function())
    }
}

impl<'a> Visit<'a> for Closures<'_> {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let method = call.callee.as_member_expression().and_then(|m| m.static_property_name());
        if method.is_some_and(|method| crate::lists(CALLS_BACK_AT_ONCE, method)) {
            self.callbacks.extend(call.arguments.iter().filter_map(|argument| match argument {
                Argument::ArrowFunctionExpression(arrow) => Some(arrow.scope_id()),
                Argument::FunctionExpression(f) if !f.generator => Some(f.scope_id()),
                _ => None,
            }));
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.classes.insert(class.scope_id());
        walk::walk_class(self, class);
    }
}
