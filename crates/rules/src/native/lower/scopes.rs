//! Variables. Each call that is inlined has one scope for all of its own.

use foldhash::HashMap;
use oxc_ast::ast::IdentifierReference;
use oxc_semantic::SymbolId;

use super::notes::{Holder, Type};
use super::value::{EXACT, Number, Value};
use super::{Flow, Lowerer, Shared};
use crate::module::symbol_of;
use crate::native::frame::offsets;
use crate::native::ir::{Binary, Code, Var};
use crate::native::snapshot::{Item, NodeId};

/// Where a function finds the variables that are not its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Environment {
    Scope(usize),
    /// It was made while modules loaded, and is this node.
    Snapshot(NodeId),
}

pub(super) type Slots = HashMap<SymbolId, Slot>;

pub(super) struct Scope {
    pub slots: Slots,
    pub outer: Environment,
    /// An arrow function has none.
    pub this: Option<Value>,
}

#[derive(Clone)]
pub(super) enum Slot {
    /// It is never assigned to.
    Fixed(Value),
    Varying(Cell),
}

/// Variables of the typed code that hold values of one type.
#[derive(Clone)]
pub(super) struct Cell {
    holder: Holder,
    ty: Type,
    vars: Vec<Var>,
}

impl Lowerer<'_, '_> {
    /// `which` tells it from others in this context.
    pub fn cell(&mut self, which: i64, first: &Type) -> Cell {
        let holder = (self.context, which);
        let ty = self.notes.widen(holder, first);
        let vars = self.layout(&ty).into_iter().map(|ty| self.code.var(ty, false)).collect();
        Cell { holder, ty, vars }
    }

    pub fn read_cell(&mut self, cell: &Cell) -> Flow<Value> {
        // It differs from the cell's only in a walk that will be repeated.
        let ty = self.notes.widen(cell.holder, &Type::default());
        let lanes: Vec<_> = cell.vars.iter().map(|var| self.code.get(*var)).collect();
        let is_current = self.layout(&ty).len() == lanes.len() && ty.0.len() == cell.ty.0.len();
        self.assemble(&ty, if is_current { &lanes } else { &[] })
    }

    pub fn write_cell(&mut self, cell: &Cell, value: &Value) -> Flow {
        let own = self.type_of(value)?;
        let ty = self.notes.widen(cell.holder, &own);
        for (var, lane) in cell.vars.iter().zip(self.flatten(value, &ty)) {
            self.code.set(*var, lane);
        }
        Ok(())
    }

    pub fn scope(&self) -> usize {
        self.activations.last().map_or(0, |activation| activation.scope)
    }

    pub fn declare(&mut self, symbol: SymbolId, value: Value) -> Flow {
        let scoping = self.game.probe.scoping;
        let slot = if scoping.symbol_is_mutated(symbol) {
            self.varying(symbol, &value)?
        } else {
            Slot::Fixed(value)
        };
        let scope = self.scope();
        self.scopes[scope].slots.insert(symbol, slot);
        Ok(())
    }

    pub fn varying(&mut self, symbol: SymbolId, first: &Value) -> Flow<Slot> {
        let ty = self.type_of(first)?;
        let cell = self.cell(symbol.index() as i64, &ty);
        self.write_cell(&cell, first)?;
        Ok(Slot::Varying(cell))
    }

    /// A variable's slot, or else what it held once the modules had loaded.
    fn find(&self, symbol: SymbolId) -> Result<Slot, Option<Item>> {
        let mut environment = Environment::Scope(self.scope());
        let node = loop {
            match environment {
                Environment::Scope(scope) => match self.scopes[scope].slots.get(&symbol) {
                    Some(slot) => return Ok(slot.clone()),
                    None => environment = self.scopes[scope].outer,
                },
                Environment::Snapshot(node) => break self.game.snapshot.node(node),
            }
        };
        let captures =
            node.function.map_or(&[][..], |function| &self.game.probe.functions[function].captures);
        Err(captures.iter().position(|captured| *captured == symbol).map(|at| node.items[at]))
    }

    fn slot(&mut self, symbol: SymbolId) -> Flow<Slot> {
        match self.find(symbol) {
            Ok(slot) => Ok(slot),
            Err(Some(Item::Opaque) | None) => {
                let name = self.game.probe.scoping.symbol_name(symbol);
                self.unsupported(format!(
                    "`{name}`, which is not set here, or holds something that is not compiled"
                ))
            }
            Err(Some(item)) => self.constant(item).map(Slot::Fixed),
        }
    }

    /// What a variable holds, if that is a constant.
    pub fn fixed_item_of(&self, symbol: SymbolId) -> Option<Item> {
        match self.find(symbol) {
            Ok(Slot::Fixed(value)) => self.as_item(&value),
            Ok(Slot::Varying(_)) => None,
            Err(item) => item,
        }
    }

    pub fn this(&mut self) -> Flow<Value> {
        let mut environment = Environment::Scope(self.scope());
        while let Environment::Scope(scope) = environment {
            if let Some(this) = &self.scopes[scope].this {
                return Ok(this.clone());
            }
            environment = self.scopes[scope].outer;
        }
        self.unsupported("`this` in an arrow function that was made while modules loaded")
    }

    pub fn read_variable(&mut self, reference: &IdentifierReference) -> Flow<Value> {
        let Some(symbol) = symbol_of(self.game.probe.scoping, reference) else {
            let globals = self.root("globals")?;
            return match self.member_of(globals, &reference.name) {
                Some(item) => self.constant(item),
                None => self.unsupported(format!("`{}`", reference.name)),
            };
        };
        match &*reference.name {
            "$$units" => {
                self.pay();
                Ok(Number::int(self.get_shared(Shared::Units), -EXACT, u32::MAX.into()).into())
            }
            "$$cursor" => Ok(Value::count(self.get_shared(Shared::Cursor))),
            "$$tick" => Ok(Value::count(self.code.load_int(Code::FRAME, offsets::TICK))),
            _ => match self.slot(symbol)? {
                Slot::Fixed(value) => Ok(value),
                Slot::Varying(cell) => self.read_cell(&cell),
            },
        }
    }

    pub fn write_variable(&mut self, symbol: Option<SymbolId>, value: &Value) -> Flow {
        let Some(symbol) = symbol else { return self.give_up() };
        let name = self.game.probe.scoping.symbol_name(symbol);
        if name == "$$cursor" {
            let cursor = self.whole(value)?;
            self.set_shared(Shared::Cursor, cursor);
            return Ok(());
        }
        match self.slot(symbol)? {
            Slot::Varying(cell)
                if !self.game.probe.scoping.symbol_flags(symbol).is_const_variable() =>
            {
                self.write_cell(&cell, value)
            }
            _ => self.unsupported(format!("a write to `{name}`")),
        }
    }

    /// Takes off work units. The budget is looked at only in loops and at the end, since a run that
    /// has overspent is undone whenever that is noticed.
    pub fn charge(&mut self, cost: &Value) -> Flow {
        let cost = self.whole(cost)?;
        match self.code.known(cost) {
            Some(known) => self.owed += known.clamp(0, u32::MAX.into()),
            None => {
                let units = self.get_shared(Shared::Units);
                let left = self.code.binary(Binary::Sub, units, cost);
                self.set_shared(Shared::Units, left);
                self.check_units()?;
            }
        }
        Ok(())
    }
}
