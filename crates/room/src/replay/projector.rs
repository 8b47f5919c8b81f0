//! Drawing a film at any moment, with a replica's own decoder and scene.

use std::sync::Arc;

use tickroom_engine::schema::columns::{room, storage};
use tickroom_engine::{Entity, EntityId, Runner, Schema, Seat, Tick, World};

use super::film::{Camera, Cursor};
use super::{Replay, ReplayError, Rerun};
use crate::replica::Scene;
use crate::wire::{Baseline, Snapshot, Update};
use crate::{Bulletin, Time, View};

/// Snapshots are differences, so going back starts from one of this many copies of the room.
const CHECKPOINTS: u32 = 64;

enum Source {
    Film(Vec<u8>),
    Run(Box<Darkroom>),
}

/// Films a solo run as far as it has been asked for.
struct Darkroom {
    rerun: Rerun,
    camera: Camera,
    bulletin: Bulletin,
    told: Vec<EntityId>,
}

struct Checkpoint {
    cursor: Cursor,
    baseline: Baseline,
    entities: Vec<Entity>,
}

pub struct Projector {
    schema: Arc<Schema>,
    source: Source,
    /// Whose snapshots they are.
    seat: Option<Seat>,
    first: Tick,
    last: Tick,
    /// The room as of `cursor`.
    world: World,
    baseline: Baseline,
    cursor: Cursor,
    checkpoints: Vec<Checkpoint>,
    scene: Scene,
}

impl Projector {
    /// For a server's round.
    pub fn of_film(schema: Arc<Schema>, film: Vec<u8>) -> Result<Projector, ReplayError> {
        let next = |cursor: &Cursor| Some(cursor.next(&film)?.1);
        let mut ticks = std::iter::successors(next(&Cursor::default()), next).map(|it| it.tick);
        let first = ticks.next().ok_or(ReplayError::Damaged)?;
        let span = (first, ticks.last().unwrap_or(first));
        Ok(Projector::new(schema, Source::Film(film), None, span))
    }

    /// For a solo run, as its player saw it.
    pub fn of_run(
        schema: Arc<Schema>,
        runner: Box<dyn Runner>,
        replay: &Replay,
    ) -> Result<Projector, ReplayError> {
        if !replay.is_solo || replay.first != Tick(0) {
            return Err(ReplayError::Unfit);
        }
        let (rerun, seat) = (Rerun::new(schema.clone(), runner, replay)?, Some(Seat(0)));
        let camera = Camera::new(rerun.simulation().world(), seat);
        let darkroom = Darkroom { rerun, camera, bulletin: Bulletin::default(), told: Vec::new() };
        let span = (Tick(1), replay.last.max(Tick(1)));
        Ok(Projector::new(schema, Source::Run(darkroom.into()), seat, span))
    }

    fn new(
        schema: Arc<Schema>,
        source: Source,
        seat: Option<Seat>,
        span: (Tick, Tick),
    ) -> Projector {
        Projector {
            source,
            seat,
            first: span.0,
            last: span.1,
            world: World::empty(schema.clone()),
            baseline: Baseline::default(),
            cursor: Cursor::default(),
            checkpoints: Vec::new(),
            scene: Scene::new(&schema),
            schema,
        }
    }

    /// Its first tick and its last.
    pub fn span(&self) -> (Tick, Tick) {
        (self.first, self.last)
    }

    /// The room at most a tick ahead of what is drawn.
    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn drawn_tick(&self) -> Tick {
        self.scene.tick
    }

    /// Does one tick's share of the work of a [`Projector::seek`], which must follow. Returns the
    /// tick that it has got to, or `None` once it is there.
    pub fn wind(&mut self, position: f64) -> Result<Option<Tick>, ReplayError> {
        let target = Tick(position as u32).clamp(self.first, self.last);
        let before = self.checkpoints.iter().rfind(|checkpoint| checkpoint.cursor.tick <= target);
        if self.cursor.tick > target || before.is_some_and(|it| it.cursor.tick > self.cursor.tick) {
            self.world = World::empty(self.schema.clone());
            (self.cursor, self.baseline) =
                before.map(|it| (it.cursor, it.baseline.clone())).unwrap_or_default();
            for entity in before.iter().flat_map(|checkpoint| &checkpoint.entities) {
                self.world.adopt(entity.clone());
            }
        }
        let reach = match &self.source {
            Source::Film(_) => target,
            Source::Run(darkroom) => target.min(darkroom.rerun.simulation().world().tick().next()),
        };
        let has_read = self.read_until(reach)?.is_some();
        Ok((has_read || reach < target).then_some(self.cursor.tick))
    }

    /// Draws the room at `position`, in ticks, with none of the effects on the way there. The first
    /// call must be this one.
    pub fn seek(&mut self, position: f64, view: &mut impl View) -> Result<(), ReplayError> {
        while self.wind(position)?.is_some() {}

        let updates = self.world.entities().cloned().map(Update::Whole).collect();
        let (effects, replies) = (Vec::new(), Vec::new());
        self.scene.forget_waiting();
        self.scene.reconnect(&self.schema);
        self.receive(Snapshot { header: self.baseline.header, updates, effects, replies });
        self.scene.clear_overdue(&self.schema, view);
        self.play(position, view)
    }

    /// Draws on to `position`, which is no earlier than the last.
    pub fn play(&mut self, position: f64, view: &mut impl View) -> Result<(), ReplayError> {
        let position = position.max(self.first.0.into()).min(self.last.0.into());
        while let Some(snapshot) = self.read_until(Tick(position.ceil() as u32))? {
            self.receive(snapshot);
        }
        self.scene.position = position;
        self.scene.draw_to_position(&self.schema, view);
        Ok(())
    }

    /// A film ends before its results are stored, and is kept only if they are.
    fn receive(&mut self, mut snapshot: Snapshot) {
        for update in &mut snapshot.updates {
            match update {
                Update::Whole(Entity { id: EntityId::ROOM, row, .. }) => {
                    row.words[room::STORAGE] = storage::FINAL;
                }
                Update::Changed { id: EntityId::ROOM, words, .. } => {
                    words[room::STORAGE] = storage::FINAL;
                }
                _ => {}
            }
        }
        let now = Time::of_ticks(snapshot.header.tick.0.into(), self.schema.tick_rate);
        self.scene.receive(&self.schema, now, snapshot, None);
    }

    /// Reads the next snapshot, unless it is of a later tick.
    fn read_until(&mut self, tick: Tick) -> Result<Option<Snapshot>, ReplayError> {
        let frames = match &mut self.source {
            Source::Film(frames) => frames,
            Source::Run(darkroom) => darkroom.develop_until(tick)?,
        };
        let next = self.cursor.next(frames).filter(|(_, after)| after.tick <= tick);
        let Some((bytes, after)) = next else { return Ok(None) };
        let snapshot = self.baseline.read(bytes, self.seat, &mut self.world);
        self.cursor = after;

        let gap = (self.last.since(self.first) / CHECKPOINTS).max(self.schema.tick_rate);
        if self.checkpoints.last().is_none_or(|last| last.cursor.tick.after(gap) <= after.tick) {
            let (baseline, entities) = (self.baseline.clone(), self.world.entities().cloned());
            self.checkpoints.push(Checkpoint {
                cursor: after,
                baseline,
                entities: entities.collect(),
            });
        }
        snapshot.map(Some).map_err(|_| ReplayError::Unfit)
    }
}

impl Darkroom {
    fn develop_until(&mut self, tick: Tick) -> Result<&mut Vec<u8>, ReplayError> {
        while self.rerun.simulation().world().tick() < tick && self.rerun.tick()?.is_some() {
            let simulation = self.rerun.simulation();
            self.bulletin.report(simulation.world(), simulation.output(), &mut self.told);
            self.camera.shoot(&self.bulletin);
        }
        Ok(&mut self.camera.frames)
    }
}
