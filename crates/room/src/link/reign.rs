//! A node's time as the host: taking over, keeping its heirs ready, and stepping down.

use tickroom_engine::Tick;

use super::Node;
use super::election::SILENCE;
use super::message::{Claim, Message};
use super::referee::Referee;
use crate::{Epoch, Host, HostConfig, Time};

const HEIRS_CHECKPOINT: Time = Time::from_ms(500);
const OTHERS_CHECKPOINT: Time = Time::from_ms(5000);
/// When a split has made one guest silent, the others who went with it are at least this late.
const LATE: Time = Time::from_ms(500);
/// A successor adds one to the epoch. A host that adds this stays ahead of whoever has left it.
const LEAD: u32 = 2;

impl Node {
    pub(super) fn claim(&self, now: Time) -> Option<Claim> {
        let (referee, epoch) = self.referee.as_ref()?;
        // Or one who has just woken, or found nobody, would put a stale round over a real lobby.
        let is_proven = now >= self.settled_at || referee.guests().any(|node| node != self.id);
        let is_live = is_proven && referee.host.world().is_round_under_way();
        Some(Claim { is_live, is_joined: !self.is_parked, epoch: *epoch })
    }

    /// The room as this node last knew it.
    pub fn checkpoint(&self) -> Option<Vec<u8>> {
        let own = self.referee.as_ref().and_then(|(referee, _)| save_of(&referee.host));
        own.or_else(|| self.checkpoint.clone())
    }

    /// Takes what an earlier node of this tab knew, in case no host is found.
    pub fn recall(&mut self, checkpoint: Vec<u8>) {
        self.checkpoint = Some(checkpoint);
    }

    /// Resumes from the checkpoint, or else starts afresh.
    pub(super) fn take_over(&mut self, now: Time) {
        self.election.epoch = self.election.epoch.saturating_add(1);
        let epoch = self.election.epoch;
        let (room, seed) = ("link".into(), self.seed);
        let config =
            HostConfig { room, seed, epoch: Epoch(epoch), first_tick_at: now, durable: false };
        let restored = self.checkpoint.as_ref().and_then(|save| {
            Host::restore(self.schema.clone(), (self.make_runner)(), config.clone(), save).ok()
        });
        let mut host = restored
            .unwrap_or_else(|| Host::new(self.schema.clone(), (self.make_runner)(), config));
        host.reserve(&self.roster);
        (self.host, self.referee) = (Some(self.id), Some((Referee::new(host), epoch)));
        self.election.neighbours.values_mut().for_each(|it| it.checkpoint_at = None);
    }

    /// Its own room is its checkpoint until the next host sends one.
    pub(super) fn step_down(&mut self) {
        let Some((mut referee, _)) = self.referee.take() else { return };
        referee.drop_where(|_| true, &mut self.out);
        self.checkpoint = save_of(&referee.host).or(self.checkpoint.take());
    }

    pub(super) fn reign(&mut self, now: Time) {
        self.count_guests(now);
        let Some((referee, _)) = &mut self.referee else { return };
        let (election, out) = (&mut self.election, &mut self.out);
        if self.is_parked {
            referee.drop_where(|_| true, out);
        }
        let is_backed_up = |node| election.neighbours.get(&node).is_some_and(|it| it.is_backed_up);
        referee.run(now, |node| !is_backed_up(node), out);

        let roster: Vec<_> = referee.host.roster().collect();
        let is_urgent = roster != std::mem::replace(&mut self.roster, roster.clone());
        election.heirs = election.choose_heirs(now);
        let resigns = self.is_parked && !election.heirs.is_empty();
        // A checkpoint is taken only from the host, so the claim goes first.
        self.beat(now);
        self.send_checkpoints(now, is_urgent || resigns);
        if resigns {
            self.step_down();
            self.host = None;
        }
    }

    /// Lets go of the guests that have gone silent. The side of a split that has the host and half
    /// of the players wins when it heals, as does a room with players over a node that found none.
    fn count_guests(&mut self, now: Time) {
        let Some((referee, epoch)) = &mut self.referee else { return };
        let is_heard = |node, span| {
            let neighbour = self.election.neighbours.get(&node);
            node == self.id || neighbour.is_some_and(|it| it.beat_within(now, span).is_some())
        };
        let all = referee.guests().count();
        let kept = referee.guests().filter(|node| is_heard(*node, LATE)).count();
        let has_lost = referee.guests().any(|node| !is_heard(node, SILENCE));
        if (has_lost && 2 * kept >= all) || (all > 1 && *epoch < LEAD) {
            *epoch = self.election.epoch.saturating_add(LEAD);
        }
        referee.drop_where(|node| has_lost && !is_heard(node, LATE), &mut self.out);
        self.election.epoch = self.election.epoch.max(*epoch);
    }

    fn send_checkpoints(&mut self, now: Time, is_urgent: bool) {
        let Some((referee, _)) = &self.referee else { return };
        let mut save = None;
        for (node, neighbour) in self.election.neighbours.iter_mut() {
            let is_heir = self.election.heirs.contains(node);
            let gap = if is_heir { HEIRS_CHECKPOINT } else { OTHERS_CHECKPOINT };
            let is_due =
                !neighbour.is_backed_up && neighbour.checkpoint_at.is_none_or(|at| now - at >= gap);
            if (is_due || is_urgent)
                && neighbour.beat_within(now, SILENCE).is_some()
                && let Some(save) = save.get_or_insert_with(|| save_of(&referee.host))
            {
                self.out.push_back(Message::Checkpoint(save).to(*node));
                neighbour.checkpoint_at = Some(now);
            }
        }
    }
}

fn save_of(host: &Host) -> Option<Vec<u8>> {
    (host.world().tick() > Tick(0) && !host.has_failed()).then(|| host.save().to_bytes())
}
