//! Tasks that all end together.

use tokio::sync::watch;

#[derive(Clone)]
pub struct Tasks(watch::Receiver<bool>);

/// Ends the tasks when it is dropped.
pub struct Stopper(watch::Sender<bool>);

impl Tasks {
    pub fn new() -> (Self, Stopper) {
        let (sender, receiver) = watch::channel(false);
        (Self(receiver), Stopper(sender))
    }

    pub fn spawn(&self, task: impl Future + Send + 'static) {
        let mut stopped = self.0.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = stopped.wait_for(|stopped| *stopped) => {}
                _ = task => {}
            }
        });
    }
}

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Tasks {
    fn execute(&self, task: F) {
        self.spawn(task);
    }
}

impl Stopper {
    /// Returns when every task has been dropped.
    pub async fn stop(self) {
        self.0.send_replace(true);
        self.0.closed().await;
    }
}
