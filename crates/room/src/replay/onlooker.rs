//! What one seat's browser would know of a simulation, on a link that is one tick behind.

use tickroom_engine::{EntityId, Seat, Simulation, World};

use super::film::{Camera, Cursor};
use crate::Bulletin;
use crate::wire::Baseline;

pub struct Onlooker {
    pub seat: Seat,
    /// As of the tick before the last that it has followed.
    pub world: World,
    camera: Camera,
    bulletin: Bulletin,
    told: Vec<EntityId>,
    baseline: Baseline,
}

impl Onlooker {
    pub fn new(world: &World, seat: Seat) -> Onlooker {
        let mut onlooker = Onlooker {
            seat,
            world: World::empty(world.schema().clone()),
            camera: Camera::new(world, Some(seat)),
            bulletin: Bulletin::default(),
            told: Bulletin::told_of(world),
            baseline: Baseline::default(),
        };
        onlooker.read();
        onlooker
    }

    /// Takes the tick that has just run. It must be given every one.
    pub fn follow(&mut self, simulation: &Simulation) {
        self.bulletin.report(simulation.world(), simulation.output(), &mut self.told);
        self.read();
        self.camera.shoot(&self.bulletin);
    }

    fn read(&mut self) {
        if let Some((snapshot, _)) = Cursor::default().next(&self.camera.frames) {
            let read = self.baseline.read(snapshot, Some(self.seat), &mut self.world);
            read.expect("a gate's snapshots are sound");
        }
        self.camera.frames.clear();
    }
}
