//! Statements.

use oxc_ast::ast::*;
use oxc_semantic::SymbolId;
use oxc_span::GetSpan;

use super::flow::Edge;
use super::value::{Case, Value};
use super::{Dead, Flow, Lowerer};
use crate::native::exits::Cause;

/// Something that `break` or `continue` can name.
pub(super) struct Target<'a> {
    labels: Vec<&'a str>,
    /// Whether a bare `break` leaves it, and whether it is a loop.
    is_breakable: bool,
    is_loop: bool,
    /// How many `finally` blocks are around it.
    finalizers: usize,
    breaks: Vec<Edge>,
    continues: Vec<Edge>,
}

/// A `finally` block, and how many targets are around it.
pub(super) type Finalizer<'a> = (&'a BlockStatement<'a>, usize);

impl<'a> Lowerer<'a, '_> {
    pub fn block(&mut self, statements: &'a [Statement<'a>]) -> Flow {
        self.forget(statements);
        self.hoist(statements)?;
        statements.iter().try_for_each(|statement| self.statement(statement, Vec::new()))
    }

    fn hoist(&mut self, statements: &'a [Statement<'a>]) -> Flow {
        for statement in statements {
            if let Statement::FunctionDeclaration(function) = statement
                && let Some(id) = &function.id
            {
                let closure = self.closure(function.span);
                self.declare(id.symbol_id(), closure)?;
            }
        }
        Ok(())
    }

    /// `labels` are those that stand right before it.
    fn statement(&mut self, statement: &'a Statement<'a>, mut labels: Vec<&'a str>) -> Flow {
        self.visit(statement.span().start)?;
        match statement {
            Statement::EmptyStatement(_)
            | Statement::DebuggerStatement(_)
            | Statement::FunctionDeclaration(_) => Ok(()),
            Statement::ExpressionStatement(it) => self.discard(&it.expression),
            Statement::VariableDeclaration(it) => self.declaration(it),
            Statement::BlockStatement(it) => self.block(&it.body),
            Statement::IfStatement(it) => {
                let ([yes, no], mut ends) = (self.condition(&it.test), Vec::new());
                for (edges, branch) in [(yes, Some(&it.consequent)), (no, it.alternate.as_ref())] {
                    let run = |this: &mut Self| {
                        branch.map_or(Ok(()), |branch| this.statement(branch, Vec::new()))
                    };
                    if self.join(edges).and_then(|()| run(self)).is_ok() {
                        ends.push(self.leave());
                    }
                }
                self.join(ends)
            }
            Statement::ReturnStatement(it) => {
                let value = it
                    .argument
                    .as_ref()
                    .map_or(Ok(Value::UNDEFINED), |value| self.expression(value))?;
                self.unwind(0)?;
                if value.only().is_some_and(Case::may_hold_closures) {
                    let slots = self.scopes[self.scope()].slots.clone();
                    self.activation().slots_at_return = Some(slots);
                }
                let edge = self.leave();
                self.activation().returns.push((edge, value));
                Err(Dead)
            }
            // The interpreter makes the error, with its stack, and runs any `catch`.
            Statement::ThrowStatement(_) => self.give_up_for(Cause::Throw),
            Statement::TryStatement(it) => {
                let Some(finalizer) = &it.finalizer else { return self.block(&it.block.body) };
                let activation = self.activation();
                activation.finalizers.push((finalizer, activation.targets.len()));
                let attempt = self.block(&it.block.body);
                self.activation().finalizers.pop();
                attempt.and_then(|()| self.block(&finalizer.body))
            }
            Statement::BreakStatement(it) => self.jump(it.label.as_ref(), false),
            Statement::ContinueStatement(it) => self.jump(it.label.as_ref(), true),
            Statement::LabeledStatement(it) => {
                labels.push(it.label.name.as_str());
                if it.body.is_iteration_statement()
                    || matches!(it.body, Statement::LabeledStatement(_))
                {
                    return self.statement(&it.body, labels);
                }
                self.leavable(labels, false, |this| this.statement(&it.body, Vec::new()))
            }
            Statement::SwitchStatement(it) => {
                self.leavable(labels, true, |this| this.switch_statement(it))
            }
            Statement::WhileStatement(it) => self.repeat(|this, exits| {
                this.while_true(&it.test, exits)?;
                this.turn(&labels, &it.body, exits)
            }),
            Statement::DoWhileStatement(it) => self.repeat(|this, exits| {
                this.turn(&labels, &it.body, exits)?;
                this.while_true(&it.test, exits)
            }),
            Statement::ForStatement(it) => self.for_statement(it, &labels),
            Statement::ForOfStatement(it) => {
                let items = self.expression(&it.right)?;
                self.for_each(&items, &it.left, &labels, &it.body)
            }
            Statement::ForInStatement(it) => {
                let object = self.expression(&it.right)?;
                let keys =
                    self.dispatch(&object, |this, case| this.by_keys(case, Self::key_list))?;
                self.for_each(&keys, &it.left, &labels, &it.body)
            }
            Statement::ClassDeclaration(_) => {
                self.unsupported("a class that is declared inside a function")
            }
            _ => self.unsupported("this statement"),
        }
    }

    fn declaration(&mut self, declaration: &'a VariableDeclaration<'a>) -> Flow {
        for declarator in &declaration.declarations {
            match &declarator.init {
                Some(init) => {
                    let value = self.expression(init)?;
                    self.bind(&declarator.id, value)?;
                }
                None if declaration.kind.is_var() => {}
                None => self.bind(&declarator.id, Value::UNDEFINED)?,
            }
        }
        Ok(())
    }

    fn for_statement(&mut self, it: &'a ForStatement<'a>, labels: &[&'a str]) -> Flow {
        let turn = |this: &mut Self, exits: &mut Vec<Edge>| this.turn(labels, &it.body, exits);
        self.unroll_if_short(it, turn, |this| {
            match &it.init {
                Some(ForStatementInit::VariableDeclaration(head)) => this.loop_head(head)?,
                Some(init) => this.discard(init.to_expression())?,
                None => {}
            }
            this.repeat_bounded(|this, exits| {
                let turns = if let Some((counter, test)) = this.counter_of(it) {
                    this.while_below(counter, test, exits, turn)?
                } else {
                    it.test.iter().try_for_each(|test| this.while_true(test, exits))?;
                    turn(this, exits).map(|()| None)?
                };
                it.update.iter().try_for_each(|update| this.discard(update)).map(|()| turns)
            })
        })
    }

    /// Each turn has its own copy of these variables, and a function made here keeps the first.
    fn loop_head(&mut self, head: &'a VariableDeclaration<'a>) -> Flow {
        let probe = self.game.probe;
        let is_copied = |symbol: &SymbolId| {
            head.span.contains_inclusive(probe.scoping.symbol_span(*symbol))
                && probe.scoping.symbol_is_mutated(*symbol)
        };
        if probe.functions_in(head.span).any(|function| function.captures.iter().any(is_copied)) {
            return self.unsupported("a function in the head of a loop that uses its variable");
        }
        self.declaration(head)
    }

    fn while_true(&mut self, test: &'a Expression<'a>, exits: &mut Vec<Edge>) -> Flow {
        let [yes, no] = self.condition(test);
        exits.extend(no);
        self.join(yes)
    }

    fn for_each(
        &mut self,
        items: &Value,
        left: &'a ForStatementLeft<'a>,
        labels: &[&'a str],
        body: &'a Statement<'a>,
    ) -> Flow {
        self.iterate(items, &mut |this, item, exits| {
            match left {
                ForStatementLeft::VariableDeclaration(it) => {
                    this.bind(&it.declarations[0].id, item)?
                }
                target => this.assign(target.to_assignment_target(), item)?,
            }
            this.turn(labels, body, exits)
        })
    }

    fn within(
        &mut self,
        labels: Vec<&'a str>,
        [is_breakable, is_loop]: [bool; 2],
        body: impl FnOnce(&mut Self) -> Flow,
    ) -> (Target<'a>, Option<Edge>) {
        let activation = self.activation();
        let finalizers = activation.finalizers.len();
        activation.targets.push(Target {
            labels,
            is_breakable,
            is_loop,
            finalizers,
            breaks: Vec::new(),
            continues: Vec::new(),
        });
        let end = body(self).ok().map(|()| self.leave());
        (self.activation().targets.pop().expect("it was just pushed"), end)
    }

    fn leavable(
        &mut self,
        labels: Vec<&'a str>,
        is_breakable: bool,
        body: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (target, end) = self.within(labels, [is_breakable, false], body);
        self.join(target.breaks.into_iter().chain(end))
    }

    /// One turn of a loop.
    fn turn(&mut self, labels: &[&'a str], body: &'a Statement<'a>, exits: &mut Vec<Edge>) -> Flow {
        let (target, end) =
            self.within(labels.to_vec(), [true, true], |this| this.statement(body, Vec::new()));
        exits.extend(target.breaks);
        self.join(target.continues.into_iter().chain(end))
    }

    fn jump(&mut self, label: Option<&LabelIdentifier>, continues: bool) -> Flow {
        let is_meant = |target: &Target| match label {
            Some(label) => target.labels.contains(&label.name.as_str()),
            None => target.is_breakable && (target.is_loop || !continues),
        };
        let Some(at) = self.activation().targets.iter().rposition(is_meant) else {
            return self.give_up();
        };
        let finalizers = self.activation().targets[at].finalizers;
        self.unwind(finalizers)?;
        let edge = self.leave();
        let target = &mut self.activation().targets[at];
        if continues { &mut target.continues } else { &mut target.breaks }.push(edge);
        Err(Dead)
    }

    /// Runs the `finally` blocks that a jump leaves, until this many remain.
    fn unwind(&mut self, remaining: usize) -> Flow {
        let activation = self.activation();
        if activation.finalizers.len() <= remaining {
            return Ok(());
        }
        let (block, targets) = activation.finalizers.pop().expect("there is one");
        let inner = activation.targets.split_off(targets);
        let result = self.block(&block.body).and_then(|()| self.unwind(remaining));
        let activation = self.activation();
        activation.targets.extend(inner);
        activation.finalizers.push((block, targets));
        result
    }

    fn switch_statement(&mut self, it: &'a SwitchStatement<'a>) -> Flow {
        let subject = self.expression(&it.discriminant)?;
        it.cases.iter().try_for_each(|case| self.hoist(&case.consequent))?;
        let mut starts: Vec<Vec<Edge>> = it.cases.iter().map(|_| Vec::new()).collect();
        let tested = it.cases.iter().zip(&mut starts).try_for_each(|(case, start)| {
            let Some(test) = &case.test else { return Ok(()) };
            let value = self.expression(test)?;
            let matches = self.equal(&subject, &value)?;
            self.divert(matches, start)
        });
        let mut unmatched = tested.ok().map(|()| self.leave());
        let mut fallen = None;
        for (case, mut start) in it.cases.iter().zip(starts) {
            start.extend(unmatched.take_if(|_| case.test.is_none()).into_iter().chain(fallen));
            let run = |this: &mut Self| {
                case.consequent
                    .iter()
                    .try_for_each(|statement| this.statement(statement, Vec::new()))
            };
            fallen = self.join(start).and_then(|()| run(self)).ok().map(|()| self.leave());
            self.forget(&case.consequent);
        }
        self.join(fallen.into_iter().chain(unmatched))
    }

    /// Unsets what these declare, where control may have come by another way: into the next case of
    /// a `switch`, or into a block that is walked again.
    fn forget(&mut self, statements: &[Statement]) {
        let scope = self.scope();
        for statement in statements {
            if let Statement::VariableDeclaration(it) = statement
                && !it.kind.is_var()
            {
                for id in it
                    .declarations
                    .iter()
                    .flat_map(|declarator| declarator.id.get_binding_identifiers())
                {
                    self.scopes[scope].slots.remove(&id.symbol_id());
                }
            }
        }
    }
}
