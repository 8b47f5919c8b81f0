//! The loop that carries messages between a host and its replicas, as a server and browsers would.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::{EntityId, Fault, Layout, RestoreError, Rows, Scalar, Span};
use tickroom_room::wire::Hello;
use tickroom_room::{
    Epoch, Host, HostConfig, HostEvent, Joiner, PeerId, PlayerId, Recording, Refusal, Replica,
    RoundResult, Time,
};
use tickroom_rules::Build;

use crate::client::Client;
use crate::gates::{Gates, Route};
use crate::link::Conditions;
use crate::screen::Screen;

/// One of a simulation's clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Who(usize);

pub struct Sim<'b> {
    build: &'b Build,
    pub now: Time,
    pub host: Host,
    pub faults: Vec<Fault>,
    pub logs: Vec<String>,
    /// Why the host gave up, if it has.
    pub failure: Option<String>,
    /// Whether results are confirmed as stored. If not, they gather in `unstored`.
    pub disk_works: bool,
    pub unstored: Vec<RoundResult>,
    pub rounds_ended: u32,
    /// Whether the clients that join from now on run the steps ahead.
    pub predicts: bool,
    pub recordings: Vec<Recording>,
    /// What the host has had for agents and for a model.
    pub for_agents: Vec<HostEvent>,
    gates: Gates,
    /// What came after its gate had read for the next tick.
    unread: Vec<(Time, PeerId, Vec<u8>)>,
    clients: Vec<Client>,
    epoch: Epoch,
    host_paused_until: Time,
    random: ChaCha8Rng,
}

fn config(epoch: Epoch, from: Time, random: &mut ChaCha8Rng) -> HostConfig {
    let first_tick_at = from + Time(random.random_range(0..50_000));
    HostConfig { room: "sim".into(), seed: random.random(), epoch, first_tick_at, durable: true }
}

impl<'b> Sim<'b> {
    pub fn new(build: &'b Build, seed: u64) -> Sim<'b> {
        Sim::routed(build, seed, Route::Direct)
    }

    pub fn routed(build: &'b Build, seed: u64, route: Route) -> Sim<'b> {
        let (mut random, epoch) = (ChaCha8Rng::seed_from_u64(seed), Epoch(1));
        Sim {
            host: Host::new(
                build.schema.clone(),
                build.runner(),
                config(epoch, Time(0), &mut random),
            ),
            build,
            now: Time(0),
            faults: Vec::new(),
            logs: Vec::new(),
            failure: None,
            disk_works: true,
            unstored: Vec::new(),
            rounds_ended: 0,
            predicts: true,
            recordings: Vec::new(),
            for_agents: Vec::new(),
            gates: Gates::new(route),
            unread: Vec::new(),
            clients: Vec::new(),
            epoch,
            host_paused_until: Time(0),
            random,
        }
    }

    pub fn save(&self) -> Vec<u8> {
        self.host.save().to_bytes()
    }

    /// Kills the host with all its connections, and starts another from a save under `build`.
    pub fn restart(&mut self, build: &'b Build, save: &[u8]) -> Result<(), RestoreError> {
        let config = config(Epoch(self.epoch.0 + 1), self.now, &mut self.random);
        let (epoch, host) =
            (config.epoch, Host::restore(build.schema.clone(), build.runner(), config, save)?);
        (0..self.clients.len()).for_each(|at| self.drop_link(Who(at)));
        (self.host, self.build, self.epoch) = (host, build, epoch);
        (self.gates, self.unread) = (Gates::new(self.gates.route), Vec::new());
        Ok(())
    }

    /// Connects a new player.
    pub fn join(&mut self, conditions: Conditions) -> Who {
        let token = self.random.random();
        self.join_as(Hello { token, ..Hello::default() }, conditions)
    }

    /// Connects a client. The token says which player it is.
    pub fn join_as(&mut self, hello: Hello, conditions: Conditions) -> Who {
        let (schema, runner) = (&self.build.schema, self.predicts.then(|| self.build.runner()));
        let replica = Replica::new(schema.clone(), runner, hello, self.now);
        self.clients.push(Client::new(replica, conditions, self.now, &mut self.random));
        Who(self.clients.len() - 1)
    }

    /// Lets in watchers that are never written to. They only take their share of a gate's time.
    pub fn add_bystanders(&mut self, count: usize) {
        for _ in 0..count {
            let (player, name) = (PlayerId([0; 16]), String::new());
            let joiner = Joiner { player, name, watch: true, options: Vec::new(), resume: None };
            let admission = self.host.handle_join(self.now, joiner).expect("a running room");
            self.gates.admit(admission, &self.host);
        }
    }

    pub fn client(&mut self, who: Who) -> &mut Client {
        &mut self.clients[who.0]
    }

    pub fn replica(&self, who: Who) -> &Replica {
        &self.clients[who.0].replica
    }

    pub fn screen(&self, who: Who) -> &Screen {
        &self.clients[who.0].screen
    }

    /// Sets controls by their columns' names.
    pub fn input(&mut self, who: Who, controls: &[(&str, f64)]) {
        let client = &mut self.clients[who.0];
        for (name, value) in controls {
            client.controls[column(&self.build.schema.input, name)] = *value;
        }
        client.replica.set_input(self.now, &client.controls);
    }

    /// Gives one value of a `pulse`.
    pub fn pulse(&mut self, who: Who, name: &str, value: u8) {
        self.input(who, &[(name, Scalar::pulse_word([value].into_iter()).into())]);
        self.input(who, &[(name, 0.0)]);
    }

    /// Sends a command whose arguments are given as a script would stream them.
    pub fn command(&mut self, who: Who, name: &str, mut stream: &[f64]) -> u32 {
        let commands = &self.build.schema.commands;
        let at =
            commands.iter().position(|command| command.name == name).expect("a declared command");
        let layout = &commands[at].layout;
        let args =
            Rows::parse(layout, &Span::whole(layout), &mut stream).expect("fitting arguments");
        self.clients[who.0].replica.command(at as u16, &args).expect("a playing client")
    }

    /// Lets nothing through, either way, for a while.
    pub fn stall(&mut self, who: Who, ms: i64) {
        let (client, until) = (&mut self.clients[who.0], self.now + Time::from_ms(ms));
        client.up.stall(until);
        client.down.stall(until);
    }

    /// Holds up only what the client sends.
    pub fn stall_upwards(&mut self, who: Who, ms: i64) {
        self.clients[who.0].up.stall(self.now + Time::from_ms(ms));
    }

    /// Sends any bytes on a client's connection.
    pub fn send_as(&mut self, who: Who, message: Vec<u8>) {
        let client = &mut self.clients[who.0];
        client.up.send(self.now, message, client.conditions, &mut self.random);
    }

    /// Drops the connection, with whatever is on its way. Both ends notice at once.
    pub fn drop_link(&mut self, who: Who) {
        let client = &mut self.clients[who.0];
        (client.up, client.down) = Default::default();
        client.replica.handle_disconnect(self.now);
        if let Some(peer) = client.peer.take() {
            self.host.handle_disconnect(peer);
            self.gates.dismiss(peer);
        }
    }

    /// Closes a client's page.
    pub fn cut(&mut self, who: Who) {
        self.drop_link(who);
        self.clients[who.0].running = false;
    }

    /// Gives up a client's seat. Its last words arrive at once, since its page does not wait.
    pub fn leave(&mut self, who: Who) {
        let (client, mut message) = (&mut self.clients[who.0], Vec::new());
        client.replica.leave();
        while let (true, Some(peer)) = (client.replica.poll_transmit(&mut message), client.peer) {
            self.host.handle_message(self.now, peer, &std::mem::take(&mut message));
        }
        self.cut(who);
    }

    /// Stops the host's machine for a while.
    pub fn pause_host(&mut self, ms: i64) {
        self.host_paused_until = self.now + Time::from_ms(ms);
    }

    /// A client's own body.
    pub fn body(&self, who: Who) -> EntityId {
        self.replica(who).body().expect("the client has a body")
    }

    /// A column of an entity as a client draws it.
    pub fn drawn(&self, who: Who, id: EntityId, name: &str) -> f64 {
        let drawn = &self.screen(who).entities[&id];
        drawn.values[column(&self.build.schema.kind(drawn.kind).layout, name)]
    }

    /// A column of an entity as the host has it.
    pub fn truth(&self, id: EntityId, name: &str) -> f64 {
        let entity = self.host.world().get(id).expect("a living entity");
        let layout = self.host.world().layout(entity.kind);
        let at = column(layout, name);
        layout.words[at].scalar.load(entity.row.words[at])
    }

    pub fn run_ms(&mut self, ms: i64) {
        self.run_until(self.now + Time::from_ms(ms));
    }

    /// Runs until a client has drawn its next frame.
    pub fn frame(&mut self, who: Who) {
        self.run_until(self.clients[who.0].next_frame_at);
    }

    pub fn run_until(&mut self, end: Time) {
        loop {
            self.act();
            let host = |at: Time| at.max(self.host_paused_until);
            let deadlines =
                self.clients.iter().filter(|client| client.running).flat_map(|client| {
                    let (frame, update) = (client.next_frame_at, client.replica.next_update_at());
                    [
                        Some(frame),
                        Some(update).filter(|_| client.slow_frame.is_none()),
                        client.down.next_arrival().filter(|_| client.slow_frame.is_none()),
                        client.up.next_arrival().map(host),
                    ]
                });
            let next = deadlines
                .flatten()
                .chain(self.host.next_tick_at().into_iter().chain(self.gates.next_due()).map(host))
                .fold(self.now + Time::SECOND, Time::min);
            self.now = next.min(end).max(self.now);
            if next > end {
                return;
            }
        }
    }

    /// Does all that is due now.
    fn act(&mut self) {
        if self.now >= self.host_paused_until {
            (0..self.clients.len()).for_each(|at| self.deliver_to_host(at));
            self.run_gates();
            while self.host.next_tick_at().is_some_and(|at| at <= self.now) {
                self.host.handle_tick(self.now);
                self.take_host_events();
                self.gates.post(self.now, &self.host);
                for (arrived, peer, message) in std::mem::take(&mut self.unread) {
                    self.host.handle_message(arrived, peer, &message);
                }
                self.run_gates();
            }
            if self.host.is_paused() {
                (0..self.clients.len()).for_each(|at| self.write_to_client(at));
            }
            self.take_host_events();
        }
        for client in self.clients.iter_mut().filter(|client| client.running) {
            client.act(self.now, &mut self.random);
        }
    }

    fn run_gates(&mut self) {
        while let Some((gate, tick)) = self.gates.take_bulletin(self.now) {
            while let Some(peer) = self.gates.poll_overrun() {
                self.host.handle_disconnect(peer);
                self.refuse(peer, &Refusal::TooManyCommands);
            }
            for at in 0..self.clients.len() {
                let Client { peer, reads_every, .. } = self.clients[at];
                if tick.0.is_multiple_of(reads_every)
                    && peer.and_then(|peer| self.gates.of(peer)) == Some(gate)
                {
                    self.write_to_client(at);
                }
            }
        }
    }

    fn deliver_to_host(&mut self, at: usize) {
        while let Some((arrived, message)) = self.clients[at].up.receive(self.now) {
            if let Some(peer) = self.clients[at].peer {
                match self.gates.misses_tick(arrived, &self.host) {
                    true => self.unread.push((arrived, peer, message)),
                    false => self.host.handle_message(arrived, peer, &message),
                }
                continue;
            }
            let joined = Hello::decode(&message).and_then(
                |Hello { token, name, watch, options, resume, .. }| {
                    let name = name.unwrap_or_else(|| format!("Player {at}"));
                    self.host.handle_join(
                        self.now,
                        Joiner { player: PlayerId(token), name, watch, options, resume },
                    )
                },
            );
            match joined {
                Ok(admission) => {
                    self.clients[at].peer = Some(admission.peer);
                    self.gates.admit(admission, &self.host);
                    self.write_to_client(at);
                }
                Err(refusal) => self.send(at, |out| refusal.encode(out)),
            }
        }
    }

    fn write_to_client(&mut self, at: usize) {
        let mut message = Vec::new();
        if self.clients[at]
            .peer
            .is_some_and(|peer| self.gates.poll_transmit(self.now, peer, &mut message))
        {
            self.send(at, |out| *out = message);
        }
        let mut talk = Vec::new();
        if self.clients[at].peer.is_some_and(|peer| self.gates.poll_talk(peer, &mut talk)) {
            self.send(at, |out| *out = talk);
        }
    }

    fn send(&mut self, at: usize, encode: impl FnOnce(&mut Vec<u8>)) {
        let (client, mut message) = (&mut self.clients[at], Vec::new());
        encode(&mut message);
        client.down.send(self.now, message, client.conditions, &mut self.random);
    }

    fn refuse(&mut self, peer: PeerId, refusal: &Refusal) {
        if let Some(at) = self.clients.iter().position(|client| client.peer == Some(peer)) {
            self.send(at, |out| refusal.encode(out));
        }
    }

    fn take_host_events(&mut self) {
        while let Some(event) = self.host.poll_event() {
            self.rounds_ended += u32::from(matches!(event, HostEvent::RoundEnded(_)));
            match event {
                HostEvent::Closed { peer, refusal } => {
                    self.gates.dismiss(peer);
                    refusal.iter().for_each(|refusal| self.refuse(peer, refusal));
                }
                HostEvent::RoundEnded(result) if self.disk_works => {
                    self.host.handle_stored(result.round)
                }
                HostEvent::RoundEnded(result) => self.unstored.push(result),
                HostEvent::Recorded(recording) => self.recordings.push(*recording),
                HostEvent::Failed(reason) => self.failure = Some(reason),
                HostEvent::Fault(fault) => self.faults.push(fault),
                HostEvent::Log(line) => self.logs.push(line),
                HostEvent::Notice { .. } | HostEvent::Unseated { .. } | HostEvent::Question(_) => {
                    self.for_agents.push(event);
                }
                HostEvent::SeatFreed { .. }
                | HostEvent::Departed { .. }
                | HostEvent::Open { .. }
                | HostEvent::Unsaved { .. } => {}
            }
        }
    }
}

fn column(layout: &Layout, name: &str) -> usize {
    let found = layout.words.iter().position(|column| column.name == name);
    found.unwrap_or_else(|| panic!("there is no column named {name}"))
}
