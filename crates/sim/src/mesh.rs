//! A link room's nodes, each with a replica, over links that can be cut.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_room::link::{Node, NodeId, Output};
use tickroom_room::wire::Hello;
use tickroom_room::{Replica, Time};
use tickroom_rules::Build;

use crate::Conditions;
use crate::link::Pipe;

const STEP: Time = Time::from_ms(10);

pub struct Tab {
    pub id: NodeId,
    pub node: Node,
    pub replica: Replica,
    /// Only tabs on the same side hear each other. What they send meanwhile comes later.
    pub side: u8,
    pub is_hidden: bool,
    pub asleep_until: Time,
}

pub struct Mesh {
    build: &'static Build,
    /// By the number that is also the player's token.
    pub tabs: BTreeMap<u8, Tab>,
    pipes: BTreeMap<(NodeId, NodeId), Pipe>,
    link: Conditions,
    pub random: ChaCha8Rng,
    pub now: Time,
}

impl Mesh {
    pub fn new(build: &'static Build, seed: u64, link: Conditions) -> Mesh {
        let (tabs, pipes, random) =
            (BTreeMap::new(), BTreeMap::new(), ChaCha8Rng::seed_from_u64(seed));
        Mesh { build, tabs, pipes, link, random, now: Time(0) }
    }

    /// Opens a tab, or reloads it. With `finds_nobody` it does not wait to hear from a host.
    pub fn open(&mut self, player: u8, finds_nobody: bool) -> &mut Tab {
        self.close(player);
        let (build, now, id) = (self.build, self.now, NodeId(self.random.random()));
        let game = (build.schema.clone(), Box::new(|| build.runner()) as Box<_>);
        let mut node = Node::new(game, (id, self.random.random()), false, now);
        if finds_nobody {
            node.handle_nobody_there(now);
        }
        node.dial();
        for other in self.tabs.values_mut() {
            node.handle_link(now, other.id);
            other.node.handle_link(now, id);
        }
        let hello = Hello { token: [player; 16], ..Hello::default() };
        let replica = Replica::new(build.schema.clone(), None, hello, now);
        let tab = Tab { id, node, replica, side: 0, is_hidden: false, asleep_until: now };
        self.tabs.entry(player).or_insert(tab)
    }

    /// Nobody is told, as when a tab is killed.
    pub fn close(&mut self, player: u8) {
        self.tabs.remove(&player);
    }

    pub fn tab(&mut self, player: u8) -> &mut Tab {
        self.tabs.get_mut(&player).expect("the tab is open")
    }

    /// The players whose tabs run a host.
    pub fn hosts(&self) -> Vec<u8> {
        self.tabs.iter().filter(|(_, tab)| tab.node.world().is_some()).map(|(at, _)| *at).collect()
    }

    pub fn run_ms(&mut self, ms: i64) {
        let end = self.now + Time::from_ms(ms);
        while self.now < end {
            self.now = self.now + STEP;
            let sides: Vec<_> = self.tabs.values().map(|tab| (tab.id, tab.side)).collect();
            let Mesh { tabs, pipes, link, random, now, .. } = self;
            for tab in tabs.values_mut().filter(|tab| tab.asleep_until <= *now) {
                for (from, _) in sides.iter().filter(|(_, side)| *side == tab.side) {
                    let pipe = pipes.entry((*from, tab.id)).or_default();
                    while let Some((_, bytes)) = pipe.receive(*now) {
                        tab.node.handle_message(*now, *from, &bytes);
                    }
                }
                let id = tab.id;
                tab.turn(*now, |to, bytes| {
                    pipes.entry((id, to)).or_default().send(*now, bytes, *link, random);
                });
            }
        }
    }
}

impl Tab {
    fn turn(&mut self, now: Time, mut send: impl FnMut(NodeId, Vec<u8>)) {
        let Tab { node, replica, .. } = self;
        replica.set_hidden(now, self.is_hidden);
        replica.update(now, &mut ());
        if replica.poll_reconnect(now) {
            node.dial();
        }
        let mut message = Vec::new();
        while replica.poll_transmit(&mut message) {
            node.send(&std::mem::take(&mut message));
        }
        node.set_parked(self.is_hidden);
        node.update(now);
        while let Some(output) = node.poll_output(now) {
            match output {
                Output::Send(to, bytes) => send(to, bytes),
                Output::Opened => replica.handle_connect(now),
                Output::Received(bytes) => replica.handle_message(now, &bytes),
                Output::Closed => replica.handle_disconnect(now),
            }
        }
    }
}
