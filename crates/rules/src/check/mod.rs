//! Refuses, in a module with its types stripped, whatever could make two runs of a tick differ.
//!
//! This guards an honest author's determinism. It is not the sandbox: a property name that is
//! computed at run time gets past it, and then finds a VM with no clock, no I/O and no `eval`.

pub(crate) mod globals;

use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use self::globals::{Allowed, Freedom, Refusal};
use crate::closures::Closures;
use crate::error::{BuildError, Result};
use crate::lists;
use crate::module::{Module, global_name, symbol_of};

const NOT_EVERYWHERE: Refusal = Refusal {
    reason: "not every JavaScript engine has this syntax",
    remedy: "write it with plain functions, getters and try...finally",
};
const SHARED_BUILT_IN: Refusal = Refusal {
    reason: "built-ins are shared with the page, and would carry state between ticks",
    remedy: "declare a function or a constant of your own",
};
const NATIVE_SORT: Refusal = Refusal {
    reason: "each engine's own sort compares in a different order",
    remedy: "call it on the array: items.sort(compare)",
};

pub(crate) fn check(module: &Module) -> Result<()> {
    let closures = Closures::new(&module.scoping, &module.program);
    let mut checker = Checker { module, closures, ancestors: Vec::new(), first_error: None };
    checker.visit_program(&module.program);
    checker.first_error.map_or(Ok(()), Err)
}

struct Checker<'m, 'a> {
    module: &'m Module<'a>,
    closures: Closures<'m>,
    /// The nodes around the one being checked, outermost first.
    ancestors: Vec<AstKind<'a>>,
    first_error: Option<BuildError>,
}

impl<'a> Visit<'a> for Checker<'_, 'a> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        if self.first_error.is_none() {
            self.first_error = self.check_node(node).err();
        }
        self.ancestors.push(node);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.ancestors.pop();
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        if let (None, Some(member)) = (&self.first_error, target.as_member_expression()) {
            self.first_error = self.check_write(member).err();
        }
        walk::walk_simple_assignment_target(self, target);
    }
}

impl<'a> Checker<'_, 'a> {
    fn check_node(&self, node: AstKind<'a>) -> Result<()> {
        let refuse = |what, refusal| self.refuse(node.span(), what, refusal);
        match node {
            AstKind::Function(f) if f.r#async => refuse("`async`", globals::ASYNC),
            AstKind::ArrowFunctionExpression(f) if f.r#async => refuse("`async`", globals::ASYNC),
            AstKind::AwaitExpression(_) => refuse("`await`", globals::ASYNC),
            AstKind::ForOfStatement(f) if f.r#await => refuse("`for await`", globals::ASYNC),
            AstKind::RegExpLiteral(_) => refuse("a regular expression", globals::REGEX),
            AstKind::ImportExpression(_) => refuse("`import()`", globals::RUNTIME_CODE),
            AstKind::ImportMeta(_) => refuse("`import.meta`", globals::OUTSIDE),
            AstKind::Decorator(_) => refuse("a decorator", NOT_EVERYWHERE),
            AstKind::AccessorProperty(_) => refuse("`accessor`", NOT_EVERYWHERE),
            AstKind::VariableDeclaration(d) if d.kind.is_using() => {
                refuse("`using`", NOT_EVERYWHERE)
            }
            AstKind::BindingIdentifier(binding) => self.check_binding(binding),
            AstKind::IdentifierReference(reference) => self.check_reference(reference),
            AstKind::StaticMemberExpression(member) => {
                let inner = member.object.as_member_expression();
                let method = inner.and_then(MemberExpression::static_property_name);
                if matches!(method, Some("sort" | "toSorted"))
                    && lists("call apply bind", &member.property.name)
                {
                    return refuse("a borrowed `sort`", NATIVE_SORT);
                }
                self.check_property(member.property.span, Some(member.property.name))
            }
            AstKind::ComputedMemberExpression(member) => {
                self.check_property(member.expression.span(), member.static_property_name())
            }
            AstKind::BindingProperty(p) => self.check_property(p.key.span(), p.key.static_name()),
            AstKind::AssignmentTargetPropertyProperty(p) => {
                self.check_property(p.name.span(), p.name.static_name())
            }
            AstKind::AssignmentTargetPropertyIdentifier(p) => {
                self.check_property(p.span, Some(p.binding.name))
            }
            AstKind::UnaryExpression(unary) if unary.operator.is_delete() => {
                unary.argument.as_member_expression().map_or(Ok(()), |m| self.check_write(m))
            }
            _ => Ok(()),
        }
    }

    fn refuse(&self, span: Span, what: &str, refusal: Refusal) -> Result<()> {
        let message = format!("rules cannot use {what}: {}", refusal.reason);
        Err(self.module.error(span, message).remedy(refusal.remedy))
    }

    fn check_property(&self, span: Span, name: Option<impl AsRef<str>>) -> Result<()> {
        let Some(name) = name.as_ref().map(AsRef::as_ref) else { return Ok(()) };
        match globals::refused_property(name) {
            Some(refusal) => self.refuse(span, &format!("`.{name}`"), refusal),
            None => Ok(()),
        }
    }

    fn check_write(&self, member: &MemberExpression<'a>) -> Result<()> {
        let mut root = member.object();
        while let Some(inner) = root.as_member_expression() {
            root = inner.object();
        }
        match global_name(&self.module.scoping, root) {
            Some(name) if globals::allowed(name).is_some() => {
                self.refuse(member.span(), &format!("a write to `{name}`"), SHARED_BUILT_IN)
            }
            _ => Ok(()),
        }
    }

    fn check_binding(&self, binding: &BindingIdentifier<'a>) -> Result<()> {
        let name = binding.name.as_str();
        if name == "$link" || name.starts_with("$$") {
            let error = self.module.error(binding.span, format!("the name `{name}` is reserved"));
            return Err(error.remedy("rename it: `$link` and names that start with `$$` are ours"));
        }
        Ok(())
    }

    fn check_reference(&self, identifier: &IdentifierReference<'a>) -> Result<()> {
        let scoping = &self.module.scoping;
        let reference = scoping.get_reference(identifier.reference_id());
        let name = identifier.name.as_str();
        let Some(symbol) = symbol_of(scoping, identifier) else {
            return self.check_global(identifier, reference.is_write());
        };
        if reference.is_write()
            && self.closures.is_late(reference)
            && self.closures.declaring_function(symbol).is_none()
        {
            let line = self.module.file.place(identifier.span).line();
            let message = format!("rules cannot use module state: line {line} changes `{name}`");
            return Err(self.module.error(scoping.symbol_span(symbol), message).remedy(
                "declare it as a field in game.ts (`shared` is room-wide), so that it is saved",
            ));
        }
        Ok(())
    }

    fn check_global(&self, identifier: &IdentifierReference<'a>, written: bool) -> Result<()> {
        let (name, span) = (identifier.name.as_str(), identifier.span);
        if name == "arguments" && self.ancestors.iter().any(|a| matches!(a, AstKind::Function(_))) {
            return Ok(());
        }
        let Some(allowed) = globals::allowed(name) else {
            return self.refuse(span, &format!("`{name}`"), globals::refusal(name));
        };
        if written {
            return self.refuse(span, &format!("a write to `{name}`"), SHARED_BUILT_IN);
        }
        let direct = match self.ancestors.last() {
            Some(AstKind::StaticMemberExpression(member)) => {
                return self.check_member(name, allowed, member);
            }
            Some(AstKind::CallExpression(call)) => {
                call.callee.span() == span || allowed.freedom == Freedom::Callback
            }
            Some(AstKind::NewExpression(new)) => new.callee.span() == span,
            Some(AstKind::BinaryExpression(binary)) => binary.operator.is_instance_of(),
            Some(AstKind::UnaryExpression(unary)) => unary.operator.is_typeof(),
            Some(AstKind::Class(_)) => allowed.freedom == Freedom::Base,
            _ => false,
        };
        if direct || allowed.freedom == Freedom::Anywhere {
            return Ok(());
        }
        let message =
            format!("rules cannot use `{name}` as a value: its uses could not be checked");
        let remedy = match allowed.members {
            "" => format!("write `{name}` out at each use"),
            _ => format!("write each use out, as `{name}.name`"),
        };
        Err(self.module.error(span, message).remedy(remedy))
    }

    fn check_member(
        &self,
        global: &str,
        allowed: &Allowed,
        member: &StaticMemberExpression<'a>,
    ) -> Result<()> {
        let name = member.property.name.as_str();
        let borrowed = match self.ancestors.iter().rev().nth(1) {
            Some(AstKind::StaticMemberExpression(outer)) => outer.property.name.as_str(),
            _ => "",
        };
        // Packages often write `Object.prototype.hasOwnProperty.call(...)`.
        let harmless = matches!(
            (global, name, borrowed),
            ("Object", "prototype", "hasOwnProperty" | "toString")
        );
        if harmless || lists(allowed.members, name) {
            return Ok(());
        }
        let what = format!("`{global}.{name}`");
        if name.to_ascii_lowercase().contains("prototype") {
            return self.refuse(member.span, &what, globals::REFLECTION);
        }
        let remedy = match allowed.members {
            "" => format!("use `{global}` only by calling it"),
            members => format!("of `{global}`, rules may use: {}", members.replace(' ', ", ")),
        };
        Err(self.module.error(member.span, format!("rules cannot use {what}")).remedy(remedy))
    }
}
