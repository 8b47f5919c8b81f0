//! Drops the parts of the SDK that a script never refers to.

use std::collections::{HashMap, HashSet};

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_semantic::{Scoping, SymbolId};
use oxc_span::GetSpan;

use super::{Authorship, Script};
use crate::module::symbol_of;
use crate::template::Statements;

pub(super) fn shake(script: &Script, scoping: &Scoping, program: &mut Program) {
    let statements = top_level(program);
    let owner = |statement: &Statement| {
        let of_game = script.authorship_at(statement.span().start as usize) == Authorship::Game;
        if of_game { None } else { only_for(statement, scoping) }
    };

    let mut needs: HashMap<Option<SymbolId>, Vec<SymbolId>> = HashMap::new();
    for statement in statements.iter() {
        needs.entry(owner(statement)).or_default().extend(references(statement, scoping));
    }
    let (mut pending, mut needed) = (vec![None], HashSet::from([None]));
    while let Some(next) = pending.pop() {
        let found = needs.remove(&next).into_iter().flatten().map(Some);
        pending.extend(found.filter(|symbol| needed.insert(*symbol)));
    }
    statements.retain(|statement| needed.contains(&owner(statement)));
}

/// A module's statements, or those of the one function that a game's script is.
fn top_level<'p, 'a>(program: &'p mut Program<'a>) -> &'p mut Statements<'a> {
    if program.body.len() != 1 {
        return &mut program.body;
    }
    if let Statement::ExpressionStatement(statement) = &mut program.body[0]
        && let Expression::FunctionExpression(function) = &mut statement.expression
        && let Some(body) = &mut function.body
    {
        return &mut body.statements;
    }
    unreachable!("a module has its exports besides")
}

/// The variable without which a statement has no effect: one that it declares, or has frozen.
fn only_for(statement: &Statement, scoping: &Scoping) -> Option<SymbolId> {
    match statement {
        Statement::FunctionDeclaration(function) => Some(function.id.as_ref()?.symbol_id()),
        Statement::ClassDeclaration(class) => {
            let runs_later = |it: &ClassElement| !it.is_static_block() && !it.r#static();
            class.body.body.iter().all(runs_later).then_some(class.id.as_ref()?.symbol_id())
        }
        Statement::VariableDeclaration(declaration) => {
            let [variable] = &declaration.declarations[..] else { return None };
            let name = variable.id.get_binding_identifier()?;
            variable.init.as_ref().is_none_or(is_inert).then(|| name.symbol_id())
        }
        Statement::ExpressionStatement(it) => {
            let Expression::CallExpression(call) = &it.expression else { return None };
            // Lowering writes `$$hold(($$freeze) => $$freeze(variable))`.
            call.callee.is_specific_id("$$hold").then(|| references(statement, scoping).pop())?
        }
        _ => None,
    }
}

fn is_inert(value: &Expression) -> bool {
    match value {
        Expression::ObjectExpression(object) => object.properties.iter().all(|property| {
            property.as_property().is_some_and(|it| !it.computed && is_inert(&it.value))
        }),
        Expression::ArrayExpression(array) => {
            array.elements.iter().all(|item| item.as_expression().is_some_and(is_inert))
        }
        _ => value.is_function() || value.is_literal(),
    }
}

/// In the order written.
fn references(statement: &Statement, scoping: &Scoping) -> Vec<SymbolId> {
    struct Lister<'s>(&'s Scoping, Vec<SymbolId>);
    impl<'a> Visit<'a> for Lister<'_> {
        fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
            self.1.extend(symbol_of(self.0, it));
        }
    }
    let mut lister = Lister(scoping, Vec::new());
    lister.visit_statement(statement);
    lister.1
}
