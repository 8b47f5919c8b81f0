//! Three nodes on one PostgreSQL, behind nginx.

mod crowd;
mod failures;
mod moving;
mod one_service;
mod servers;

use std::sync::Arc;

use serde_json::Value;

pub use self::servers::Postgres;
use self::servers::{Nginx, free_address};
use crate::console::Owner;
use crate::players::Device;
use crate::support::Scratch;
use crate::survival::{Address, Site, eventually};

struct Cluster {
    nodes: Vec<Site>,
    /// As each node was first started.
    owners: Vec<Owner>,
    /// Through the load balancer.
    front: Address,
    postgres: Arc<Postgres>,
    _nginx: Nginx,
}

impl Cluster {
    fn start(game: impl Fn() -> Scratch, options: &[&str]) -> Cluster {
        let (postgres, addresses) = (Postgres::start(), [(); 3].map(|()| free_address()));
        let start = |address: &std::net::SocketAddr| {
            Site::on(Some(Arc::clone(&postgres)), game(), ("serve", &address.to_string()), options)
        };
        let nodes = Vec::from_iter(addresses.iter().map(start));
        let (owners, nginx) =
            (Vec::from_iter(nodes.iter().map(Owner::of)), Nginx::start(&addresses));
        let front = Address::fetch(format!("http://{}/dots/", nginx.address));
        let cluster = Cluster { nodes, owners, front, postgres, _nginx: nginx };
        cluster.until_whole();
        cluster
    }

    /// Returns what the nodes say of themselves, once each knows of three that are ready.
    fn until_whole(&self) -> Vec<Value> {
        let ready = |owner: &Owner| {
            let nodes = owner.get("/nodes")["nodes"].as_array()?.clone();
            (nodes.len() == 3 && nodes.iter().all(|node| node["ready"] == true)).then_some(nodes)
        };
        Vec::from_iter(self.owners.iter().map(|owner| eventually(|| ready(owner)))).remove(0)
    }

    /// Each node places rooms by the others' last reports, which take up to a second to reach it.
    fn until_all_know_of(&self, rooms: u64) {
        for owner in &self.owners {
            eventually(|| {
                let nodes = owner.get("/nodes")["nodes"].as_array()?.clone();
                (nodes.iter().filter_map(|node| node["rooms"].as_u64()).sum::<u64>() == rooms)
                    .then_some(())
            });
        }
    }

    /// The same device, as it reaches one node.
    fn via(&self, device: &Device, node: usize) -> Device {
        device.at(&self.nodes[node % 3])
    }

    fn device(&self, node: usize) -> Device {
        Device::new(&self.nodes[node % 3])
    }

    /// How many nodes have rooms.
    fn spread(&self) -> i64 {
        self.postgres
            .query::<(i64,)>("SELECT count(DISTINCT node) FROM claims WHERE key LIKE 'room %'")[0]
            .0
    }
}
