//! Where runs are checked: on threads that give way to the workers, with a bounded queue.

use tokio::sync::{Semaphore, oneshot};

use crate::guard::{Address, Census};
use crate::players::{Result, problem};

/// More than most servers have cores to spare, so that one long run holds up no short one.
const AT_ONCE: usize = 4;
const MOST_QUEUED: usize = 64;
const MOST_FROM_AN_ADDRESS: usize = 16;
/// The interpreter recurses on this stack.
const STACK_BYTES: usize = 16 << 20;

pub(crate) struct Verifiers {
    queue: Semaphore,
    threads: Semaphore,
    addresses: Census<Address>,
}

impl Default for Verifiers {
    fn default() -> Verifiers {
        let (queue, threads) = (Semaphore::new(MOST_QUEUED), Semaphore::new(AT_ONCE));
        Verifiers { queue, threads, addresses: Census::default() }
    }
}

pub(super) fn busy<T>() -> Result<T> {
    problem("busy", "The server is busy checking runs. Send this one again in a moment.")
}

impl Verifiers {
    /// Fails at once if the queue is full. `prepare` runs once it is this job's turn.
    pub(super) async fn run<T: Send + 'static, Job: FnOnce() -> T + Send + 'static>(
        &self,
        from: Address,
        prepare: impl Future<Output = Result<Job>>,
    ) -> Result<T> {
        let places =
            (self.queue.try_acquire(), self.addresses.enter_below(from, MOST_FROM_AN_ADDRESS));
        let (Ok(_queued), Some(_counted)) = places else { return busy() };
        let _turn = self.threads.acquire().await;
        let (job, (finish, finished)) = (prepare.await?, oneshot::channel());
        let thread = std::thread::Builder::new().name("verifier".into()).stack_size(STACK_BYTES);
        let spawned = thread.spawn(move || {
            // Only Linux keeps this for each thread.
            #[cfg(target_os = "linux")]
            rustix::process::nice(10).ok();
            finish.send(job()).ok();
        });
        if spawned.is_err() {
            return busy();
        }
        finished
            .await
            .or_else(|_| problem("host-failed", "The server failed while checking this run."))
    }
}
