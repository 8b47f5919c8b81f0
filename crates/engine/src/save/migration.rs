//! Building a world from stored state, whatever schema it was stored under.
//!
//! Nothing stored is trusted: rows are checked against the save's own catalog before they are
//! read, and the links between seats and bodies are made anew.

use std::borrow::Cow;
use std::sync::Arc;

use super::catalog::{Catalog, Columns, Table};
use super::convert::{Harm, Harms, Plan, Retiming, note};
use super::{Former, RestoreError, State};
use crate::order::{SortedSet, sort_by_key};
use crate::schema::Message;
use crate::schema::columns::{entity, seat};
use crate::simulation::Backlog;
use crate::{Entity, EntityId, KindId, Layout, Record, Rows, Schema, Tick, World};

type Result<T> = std::result::Result<T, RestoreError>;

fn check(sound: bool) -> Result<()> {
    if sound { Ok(()) } else { Err(RestoreError::Damaged) }
}

fn check_row(columns: &Columns, row: &Rows) -> Result<()> {
    check(row.len == 1 && columns.describe(row))
}

/// For each stored table: where its name is now, and how its rows get there.
struct Routes<'a> {
    stored: &'a [Table],
    plans: Vec<Option<(u16, Plan<'a>)>>,
}

impl<'a> Routes<'a> {
    fn new(
        stored: &'a [Table],
        retiming: Retiming,
        find: impl Fn(&Table) -> Option<(usize, &'a Layout)>,
    ) -> Routes<'a> {
        let plan = |table: &'a Table| {
            find(table).map(|(at, layout)| (at as u16, Plan::new(&table.columns, layout, retiming)))
        };
        Routes { stored, plans: stored.iter().map(plan).collect() }
    }

    fn of_messages(stored: &'a [Table], retiming: Retiming, declared: &'a [Message]) -> Routes<'a> {
        Routes::new(stored, retiming, |table| {
            let at = declared.iter().position(|message| message.name == table.name)?;
            Some((at, &declared[at].layout))
        })
    }

    /// The row's stored table, and its new place and form if it has any.
    fn carry(
        &self,
        at: u16,
        row: &Rows,
        harms: &mut Harms,
    ) -> Result<(&'a Table, Option<(u16, Rows)>)> {
        let table = self.stored.get(usize::from(at)).ok_or(RestoreError::Damaged)?;
        check_row(&table.columns, row)?;
        let plan = self.plans[usize::from(at)].as_ref();
        Ok((table, plan.map(|(to, plan)| (*to, plan.convert(row, table.owner(), harms)))))
    }
}

pub(super) fn migrate(
    schema: &Arc<Schema>,
    catalog: Catalog,
    mut state: State,
    mut backlog: Backlog,
) -> Result<(World, Backlog, Former, Harms)> {
    check(catalog.tick_rate > 0 && state.slots.len() <= EntityId::SLOTS as usize)?;
    let retiming = Retiming {
        now: state.tick,
        ratio: f64::from(schema.tick_rate) / f64::from(catalog.tick_rate),
    };
    let mut harms = Harms::default();
    let entities = carry_entities(schema, &catalog, retiming, &mut state, &mut harms)?;
    link_seats(schema, &mut state)?;
    if (catalog.tick_rate, catalog.dimensions) != (schema.tick_rate, schema.dimensions)
        || schema.rewind.history_ticks == 0
    {
        state.history = Cow::default();
    }
    carry_events(schema, &catalog, retiming, &mut state, &mut harms)?;
    carry_backlog(schema, &catalog, retiming, &mut backlog)?;
    let former = Former { catalog, entities, claimed: SortedSet::default() };
    Ok((World::from_state(schema.clone(), state), backlog, former, harms))
}

/// Returns the entities as they were.
fn carry_entities(
    schema: &Schema,
    catalog: &Catalog,
    retiming: Retiming,
    state: &mut State,
    harms: &mut Harms,
) -> Result<Vec<Entity>> {
    let routes = Routes::new(&catalog.kinds, retiming, |table| {
        let kind = schema
            .kind_named(&table.name)
            .filter(|kind| schema.kind(*kind).player == table.player)?;
        Some((kind.index(), &schema.kind(kind).layout))
    });
    let mut former = Vec::new();
    for at in 0..state.slots.len() {
        let (id, slot) = (state.id(at), &mut state.slots[at]);
        check((1..=EntityId::LAST_GENERATION).contains(&slot.generation))?;
        let Some((kind, row)) = slot.entity.take() else { continue };
        match routes.carry(kind.0, &row, harms)? {
            (table, Some((kind, mut row))) => {
                if schema.dimensions == 2 && KindId(kind).is_declared() {
                    row.words[entity::VEL + 2] = 0;
                    if std::mem::take(&mut row.words[entity::POS + 2]) != 0 {
                        note(harms, format!("{}.pos", table.name), Harm::Dropped);
                    }
                }
                slot.entity = Some((KindId(kind), Cow::Owned(row)));
            }
            // A player cannot go on without a body, as a match can without its coins.
            (table, None) => note(
                harms,
                table.name.clone(),
                if table.player { Harm::Retyped } else { Harm::Dropped },
            ),
        }
        check((id == EntityId::ROOM) == matches!(slot.entity, Some((KindId::ROOM, _))))?;
        former.push(Entity { id, kind, row: row.into_owned() });
    }
    check(former.first().is_some_and(|room| room.id == EntityId::ROOM))?;
    rebalance(schema, catalog, &former, state);
    Ok(former)
}

/// Finds a team for each seat whose own has gone: the new one in its position, which is a team
/// renamed, or else the smallest.
fn rebalance(schema: &Schema, catalog: &Catalog, former: &[Entity], state: &mut State) {
    let teams = &schema.kind(KindId::SEAT).layout.words[seat::TEAM].choices;
    let seats = catalog.kinds.get(KindId::SEAT.index());
    let Some(stored) = seats.and_then(|seats| seats.columns.words.get(seat::TEAM)) else { return };
    let successor = |old: usize| {
        let name = stored.choices.get(old).filter(|name| !name.is_empty())?;
        let renamed = teams.get(old).is_some_and(|new| !stored.choices.contains(new));
        teams.iter().position(|team| team == name).or(renamed.then_some(old))
    };
    let mut holders: Vec<_> = former
        .iter()
        .filter(|entity| entity.kind == KindId::SEAT)
        .map(|holder| (holder.id.slot(), successor(holder.row.words[seat::TEAM] as usize)))
        .collect();
    sort_by_key(&mut holders, |(_, team)| team.is_none());
    let mut sizes = vec![0; teams.len()];
    for (slot, team) in holders {
        let team = team.or_else(|| (0..sizes.len()).min_by_key(|team| sizes[*team])).unwrap_or(0);
        sizes[team] += 1;
        if let Some((KindId::SEAT, row)) = &mut state.slots[slot as usize].entity {
            row.to_mut().words[seat::TEAM] = team as u32;
        }
    }
}

/// Gives each seat the body that names it. Bots whose seats are gone go with them.
fn link_seats(schema: &Schema, state: &mut State) -> Result<()> {
    let mut holders = vec![None; schema.seats.into()];
    for (at, slot) in state.slots.iter_mut().enumerate() {
        let Some((KindId::SEAT, row)) = &mut slot.entity else { continue };
        let index = row.words[seat::INDEX];
        row.to_mut().words[seat::BODY] = 0;
        match holders.get_mut(index as usize) {
            Some(holder) => check(holder.replace(at).is_none())?,
            None if row.words[seat::DRIVER] != seat::PERSON => slot.entity = None,
            None => return Err(RestoreError::SeatGone(index as u16)),
        }
    }
    for at in 0..state.slots.len() {
        let Some((_, row)) = state.slots[at].entity.as_ref().filter(|(kind, _)| kind.is_declared())
        else {
            continue;
        };
        let Some(index) = row.words[entity::SEAT].checked_sub(1) else { continue };
        let id = state.id(at);
        match holders.get_mut(index as usize).and_then(Option::take) {
            Some(holder) => state.slots[holder]
                .entity
                .iter_mut()
                .for_each(|(_, row)| row.to_mut().words[seat::BODY] = id.0),
            None => state.slots[at].entity = None,
        }
    }
    Ok(())
}

fn carry_events(
    schema: &Schema,
    catalog: &Catalog,
    retiming: Retiming,
    state: &mut State,
    harms: &mut Harms,
) -> Result<()> {
    let routes = Routes::of_messages(&catalog.events, retiming, &schema.events);
    for event in std::mem::take(&mut state.events) {
        let (mut event, mut own) = (event.into_owned(), Harms::default());
        let (table, carried) = routes.carry(event.message, &event.payload, &mut own)?;
        if let Some(harm) = own.into_values().max().or(carried.is_none().then_some(Harm::Dropped)) {
            note(harms, format!("events.{}", table.name), harm);
        }
        if let Some(carried) = carried {
            (event.message, event.payload) = carried;
            event.due = Tick(retiming.apply(event.due.0));
            state.events.push(Cow::Owned(event));
        }
    }
    Ok(())
}

/// What waits is not yet state, so whatever of it no longer fits is let go.
fn carry_backlog(
    schema: &Schema,
    catalog: &Catalog,
    retiming: Retiming,
    backlog: &mut Backlog,
) -> Result<()> {
    let (ignored, options) =
        (&mut Harms::default(), Plan::new(&catalog.options, &schema.options, retiming));
    for record in &mut backlog.seat_changes {
        if let Record::Join { seat, options: row, name } = record {
            check_row(&catalog.options, row)?;
            check(name.chars().count() <= crate::limits::NAME_CHARS as usize)?;
            if seat.0 >= schema.seats {
                return Err(RestoreError::SeatGone(seat.0));
            }
            *row = options.convert(row, "options", ignored);
        }
    }
    let routes = Routes::of_messages(&catalog.commands, retiming, &schema.commands);
    for mut waiting in std::mem::take(&mut backlog.commands) {
        if let (_, Some(carried)) = routes.carry(waiting.command, &waiting.args, ignored)?
            && waiting.seat.0 < schema.seats
        {
            (waiting.command, waiting.args) = carried;
            backlog.commands.push_back(waiting);
        }
    }
    Ok(())
}
