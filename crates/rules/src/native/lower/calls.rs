//! Calls, each of which is inlined.

use oxc_ast::ast::*;
use oxc_semantic::SymbolFlags;
use oxc_span::Span;

use super::flow::Edge;
use super::notes::{ContextId, Family};
use super::recursion::Recursion;
use super::scopes::{Environment, Scope, Slot, Slots};
use super::statements::{Finalizer, Target};
use super::value::{Case, Closure, Value};
use super::{Flow, Lowerer};
use crate::bundle::Authorship;
use crate::native::ir::Binary;
use crate::native::probe::Syntax;
use crate::native::snapshot::{Item, NodeId, Sort};

/// The deepest that calls are inlined.
pub(super) const DEEPEST: usize = 96;

/// A call's arguments, or an array literal's items.
#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub known: Vec<Value>,
    /// An array of those from the first spread on whose length is not known.
    pub more: Option<Case>,
}

/// A call that is being inlined.
pub(super) struct Activation<'a> {
    pub callee: Closure,
    pub context: ContextId,
    pub arguments: Arguments,
    pub authorship: Authorship,
    pub scope: usize,
    /// Whether its parameters have been bound.
    pub has_started: bool,
    pub returns: Vec<(Edge, Value)>,
    /// What a closure that is returned can see. The walk goes on past a `return`, and declares more.
    pub slots_at_return: Option<Slots>,
    pub targets: Vec<Target<'a>>,
    pub finalizers: Vec<Finalizer<'a>>,
    pub recursion: Option<Recursion>,
}

impl Arguments {
    pub fn of(known: impl IntoIterator<Item = Value>) -> Arguments {
        Arguments { known: known.into_iter().collect(), more: None }
    }

    pub fn get(&self, at: usize) -> Value {
        self.known.get(at).cloned().unwrap_or(Value::UNDEFINED)
    }
}

impl Activation<'_> {
    pub fn is_authored(&self) -> bool {
        self.authorship == Authorship::Game
    }
}

impl<'a> Lowerer<'a, '_> {
    pub fn activation(&mut self) -> &mut Activation<'a> {
        self.activations.last_mut().expect("all syntax is in a function")
    }

    /// Whether the code in hand is the runtime's, which never reads past the end of an array.
    pub fn is_trusted(&self) -> bool {
        self.activations
            .last()
            .is_none_or(|activation| activation.authorship == Authorship::Runtime)
    }

    pub fn closure(&mut self, span: Span) -> Value {
        let function = self.game.probe.function_at(span);
        Case::Closure(Closure { function, environment: Environment::Scope(self.scope()) }).into()
    }

    pub fn add_argument(&mut self, arguments: &mut Arguments, value: Value) -> Flow {
        match &arguments.more {
            Some(more) => self.append(more, &value)?,
            None => arguments.known.push(value),
        }
        Ok(())
    }

    pub fn spread_into(&mut self, arguments: &mut Arguments, items: &Value) -> Flow {
        if let Some(Case::Tuple(_, items)) = items.only() {
            return items.iter().try_for_each(|item| self.add_argument(arguments, item.clone()));
        }
        let more = match arguments.more.take() {
            Some(more) => more,
            None => {
                // An array literal that starts here has a site of its own.
                let context = self.notes.context(self.context, self.position, usize::MAX);
                let site = self.notes.site_at(context, self.position, Family::Array(None));
                self.new_array(site, &[])?
            }
        };
        self.iterate(items, &mut |this, item, _| this.append(&more, &item))?;
        arguments.more = Some(more);
        Ok(())
    }

    pub fn array_of(&mut self, Arguments { known, more }: Arguments) -> Flow<Value> {
        let Some(more) = more else { return self.tuple(known) };
        if known.is_empty() {
            return Ok(more.into());
        }
        let site = self.notes.site_at(self.context, self.position, Family::Array(None));
        let all = self.new_array(site, &known)?;
        self.iterate(&more.into(), &mut |this, item, _| this.append(&all, &item))?;
        Ok(all.into())
    }

    pub fn call(&mut self, callee: &Value, this: Value, arguments: Arguments) -> Flow<Value> {
        self.dispatch(callee, |lowerer, case| match case {
            Case::Closure(closure) => lowerer.invoke(*closure, this.clone(), arguments.clone()),
            Case::Fixed(Sort::Function, nodes, which) => {
                let nodes: Vec<NodeId> = nodes.iter().copied().collect();
                let test = |lowerer: &mut Self, node: &NodeId| {
                    lowerer.code.with(Binary::Equal, *which, (*node).into())
                };
                lowerer.switch(&nodes, test, |lowerer, node| {
                    lowerer.call_node(*node, this.clone(), arguments.clone())
                })
            }
            _ => lowerer.give_up(),
        })
    }

    fn call_node(&mut self, id: NodeId, this: Value, arguments: Arguments) -> Flow<Value> {
        let node = self.game.snapshot.node(id);
        match node.function {
            _ if node.is_intrinsic => self.intrinsic(&node.name, arguments),
            Some(function) => self.invoke(
                Closure { function, environment: Environment::Snapshot(id) },
                this,
                arguments,
            ),
            // The build has renamed what the game declares.
            None if node.name.starts_with("$$") || node.name.is_empty() => {
                self.mismatch("a generator")
            }
            None => self.mismatch(format!("a call of `{}`", node.name)),
        }
    }

    fn invoke(&mut self, callee: Closure, this: Value, arguments: Arguments) -> Flow<Value> {
        if let Some(outer) = self.recursing(callee, &arguments) {
            return self.recurse(outer, this, arguments);
        }
        self.activate(callee, arguments.clone(), |lowerer| {
            if lowerer.notes.recursive.contains(&lowerer.context) {
                lowerer.begin_recursion(this, arguments)
            } else {
                lowerer.run_function(this, arguments)
            }
        })
    }

    fn activate(
        &mut self,
        callee: Closure,
        arguments: Arguments,
        run: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if self.activations.len() >= DEEPEST {
            return self.unsupported("calls that nest too deeply to be inlined");
        }
        let outer =
            (self.context, self.position, self.exit, std::mem::take(&mut self.has_alternatives));
        self.context = self.notes.context(self.context, self.position, callee.function);
        self.activations.push(Activation {
            callee,
            context: self.context,
            arguments,
            authorship: self.game.probe.functions[callee.function].authorship,
            scope: self.scopes.len(),
            has_started: false,
            returns: Vec::new(),
            slots_at_return: None,
            targets: Vec::new(),
            finalizers: Vec::new(),
            recursion: None,
        });
        self.scopes.push(Scope {
            slots: Default::default(),
            outer: callee.environment,
            this: None,
        });
        let result = run(self);
        self.activations.pop();
        (self.context, self.position, self.exit, self.has_alternatives) = outer;
        result
    }

    pub fn parameters(&mut self, callee: Closure) -> Flow<&'a FormalParameters<'a>> {
        match self.game.probe.functions[callee.function].syntax {
            Syntax::Function(it) if it.generator => self.unsupported("a generator"),
            Syntax::Function(it) => Ok(&it.params),
            Syntax::Arrow(it) => Ok(&it.params),
            Syntax::Class(_) => self.give_up(),
        }
    }

    /// Runs the body of the innermost activation.
    pub fn run_function(&mut self, this: Value, arguments: Arguments) -> Flow<Value> {
        let (callee, scope) = (self.activation().callee, self.scope());
        let (found, parameters) =
            (&self.game.probe.functions[callee.function], self.parameters(callee)?);
        if let Syntax::Function(function) = found.syntax {
            self.scopes[scope].this = Some(this);
            if let Some(id) = function.id.as_ref().filter(|_| function.is_expression()) {
                self.scopes[scope]
                    .slots
                    .insert(id.symbol_id(), Slot::Fixed(Case::Closure(callee).into()));
            }
        }
        self.bind_parameters(parameters, arguments)?;
        let scoping = self.game.probe.scoping;
        for symbol in scoping.iter_bindings_in(found.scope) {
            if scoping.symbol_flags(symbol).contains(SymbolFlags::FunctionScopedVariable)
                && !self.scopes[scope].slots.contains_key(&symbol)
            {
                let slot = self.varying(symbol, &Value::UNDEFINED)?;
                self.scopes[scope].slots.insert(symbol, slot);
            }
        }
        self.activation().has_started = true;

        let body = match found.syntax {
            Syntax::Arrow(it) => match &it.body {
                ArrowFunctionBody::FunctionBody(body) => Some(&**body),
                result => return self.expression(result.to_expression()),
            },
            Syntax::Function(it) => it.body.as_deref(),
            Syntax::Class(_) => None,
        };
        let end = body
            .map_or(Ok(()), |body| self.block(&body.statements))
            .ok()
            .map(|()| (self.leave(), Value::UNDEFINED));
        let mut returns = std::mem::take(&mut self.activation().returns);
        returns.extend(end);
        if let Some(slots) = self.activation().slots_at_return.take() {
            self.scopes[scope].slots = slots;
        }
        self.join_values(returns)
    }

    fn bind_parameters(
        &mut self,
        parameters: &'a FormalParameters<'a>,
        mut arguments: Arguments,
    ) -> Flow {
        let named = parameters.items.len();
        if let Some(more) = arguments.more.as_ref().filter(|_| arguments.known.len() < named) {
            if parameters.rest.is_some() {
                return self.unsupported("a spread that fills both named and rest parameters");
            }
            for at in 0..named - arguments.known.len() {
                let index = self.number(at as f64);
                arguments.known.push(self.item(more, index, false)?);
            }
        }
        for (at, parameter) in parameters.items.iter().enumerate() {
            let value = self.or_default(arguments.get(at), parameter.initializer.as_deref())?;
            self.bind(&parameter.pattern, value)?;
        }
        let Some(rest) = &parameters.rest else { return Ok(()) };
        self.visit(rest.span.start)?;
        arguments.known.drain(..named.min(arguments.known.len()));
        let others = self.array_of(arguments)?;
        self.bind(&rest.rest.argument, others)
    }

    pub fn construct(&mut self, class: &Value, arguments: Arguments) -> Flow<Value> {
        let Some(id) = self.node_of(class) else {
            return self.unsupported("`new` with a class that is chosen at run time");
        };
        let node = self.game.snapshot.node(id);
        if node.is_intrinsic {
            return self.construct_intrinsic(&node.name, arguments);
        }
        let found =
            node.function.map(|function| (function, self.game.probe.functions[function].syntax));
        let Some((function, Syntax::Class(class))) = found else {
            return self.unsupported(format!("`new {}`", node.name));
        };
        if class.heritage.is_some() {
            return self.unsupported("a class that extends another");
        }
        let prototype = self.member_of(id, "prototype").and_then(Item::node);
        self.activate(
            Closure { function, environment: Environment::Snapshot(id) },
            Arguments::default(),
            |lowerer| {
                let instance = lowerer.instance(class, prototype)?;
                let constructor = class.body.body.iter().find_map(|element| match element {
                    ClassElement::MethodDefinition(it) if it.kind.is_constructor() => {
                        Some(it.value.span)
                    }
                    _ => None,
                });
                let Some(constructor) = constructor.map(|span| lowerer.closure(span)) else {
                    return Ok(instance);
                };
                let result = lowerer.call(&constructor, instance.clone(), arguments)?;
                if result.cases().iter().all(Case::is_primitive) {
                    Ok(instance)
                } else {
                    lowerer.unsupported("a constructor that returns an object")
                }
            },
        )
    }

    /// Its fields are worked out before it exists, so that none is ever undefined for want of a value.
    fn instance(&mut self, class: &'a Class<'a>, prototype: Option<NodeId>) -> Flow<Value> {
        let mut members = Vec::new();
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(it) if !it.r#static && !it.computed => {
                    let key = self.property_key(&it.key)?;
                    let key = self.known_key(&key)?;
                    members.push((
                        key,
                        it.value
                            .as_ref()
                            .map_or(Ok(Value::UNDEFINED), |value| self.expression(value))?,
                    ));
                }
                ClassElement::MethodDefinition(_) | ClassElement::StaticBlock(_) => {}
                _ if element.r#static() => {}
                _ => return self.unsupported("a class with a computed field"),
            }
        }
        self.visit(class.span.start)?;
        self.object(members, prototype)
    }
}
