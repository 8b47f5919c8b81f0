//! A search for shortest ways over a lattice, which can be stopped and taken further later.
//!
//! Lengths are small whole numbers, so the queue is a ring with one list for each. The order in
//! which nodes are reached follows from the seeds and the links alone.

use super::lattice::{Lattice, Node, Room};

/// More than any two waiting nodes differ by: a link is at most 255 long.
const RING: usize = 1024;

/// One way to a node. Once the node is reached, it is the shortest.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub node: Node,
    /// The step before it, or 0 for a seed.
    pub parent: u32,
    /// The last step before it that is beside an obstacle, or 0 if all is open back to the seed.
    pub corner: u32,
    /// The seed's own label.
    pub label: u32,
    /// The units that the search had cost when it reached this node.
    pub spent: u32,
    /// The next in its list of the ring.
    next: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Seed {
    pub node: Node,
    pub length: u32,
    pub label: u32,
}

#[derive(Default)]
pub(super) struct Search {
    /// Step 0 stands for none.
    pub steps: Vec<Step>,
    pub spent: u32,
    /// By node: the shortest way so far.
    lengths: Vec<u32>,
    /// By node: the step that reached it.
    reached: Vec<u32>,
    ring: Vec<u32>,
    turn: usize,
    waiting: usize,
}

impl Search {
    /// `ahead` is the estimate that [`Search::advance`] will give for the seeds.
    pub fn start(&mut self, lattice: &Lattice, seeds: &[Seed], ahead: u32) {
        for step in self.steps.drain(..) {
            (self.lengths[step.node as usize], self.reached[step.node as usize]) = (u32::MAX, 0);
        }
        self.steps.push(Step::default());
        self.ring.clear();
        self.ring.resize(RING, 0);
        (self.spent, self.turn, self.waiting) = (0, ahead as usize, 0);
        self.fit(lattice);
        // No way is shorter than this, so missing links are never followed.
        self.lengths[0] = 0;
        for &Seed { node, length, label } in seeds {
            let length = length.min(RING as u32 - 1);
            if length < self.lengths[node as usize] {
                self.queue(Step { node, label, ..Step::default() }, length, ahead);
            }
        }
    }

    #[inline]
    fn fit(&mut self, lattice: &Lattice) {
        if self.lengths.len() < lattice.len() {
            self.lengths.resize(lattice.len(), u32::MAX);
            self.reached.resize(lattice.len(), 0);
        }
    }

    #[inline]
    fn queue(&mut self, step: Step, length: u32, ahead: u32) {
        self.lengths[step.node as usize] = length;
        let first = &mut self.ring[(length + ahead) as usize % RING];
        let next = std::mem::replace(first, self.steps.len() as u32);
        self.steps.push(Step { next, ..step });
        self.waiting += 1;
    }

    /// Of a node that has been reached, or of one that is linked to it.
    #[inline]
    pub fn length(&self, node: Node) -> u32 {
        self.lengths[node as usize]
    }

    #[inline]
    pub fn step_to(&self, node: Node) -> Option<Step> {
        let at = *self.reached.get(node as usize).filter(|at| **at != 0)?;
        Some(self.steps[at as usize])
    }

    /// Reaches one more node, unless there is none or `limit` units are spent. `ahead` estimates
    /// the length that is left from a node, and never falls along a link by more than its length.
    #[inline]
    pub fn advance(
        &mut self,
        lattice: &mut Lattice,
        limit: u32,
        ahead: impl Fn(&Lattice, Node) -> u32,
    ) -> Option<Node> {
        while self.waiting > 0 && self.spent < limit {
            let first = &mut self.ring[self.turn % RING];
            if *first == 0 {
                self.turn += 1;
                continue;
            }
            let (at, step) = (*first, self.steps[*first as usize]);
            (*first, self.waiting) = (step.next, self.waiting - 1);
            if self.reached[step.node as usize] != 0 {
                continue;
            }
            let links = *lattice.links(step.node);
            self.fit(lattice);
            self.spent += links.price;
            (self.reached[step.node as usize], self.steps[at as usize].spent) = (at, self.spent);
            let corner = if links.room == Room::Open { step.corner } else { at };
            let so_far = self.length(step.node);
            for way in 0..links.to.len() {
                let (node, length) = (links.to[way], so_far + u32::from(links.lengths[way]));
                if length < self.length(node) {
                    let next = Step { node, parent: at, corner, ..step };
                    self.queue(next, length, ahead(lattice, node));
                }
            }
            return Some(step.node);
        }
        None
    }
}
