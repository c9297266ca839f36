//! The line at the foot of a terminal that shows what wma is doing. It leaves nothing behind.

use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::secrets::redact;

/// Nothing is drawn before the first report, so that a question can still be asked.
#[derive(Default)]
pub struct StatusLine(OnceLock<ProgressBar>);

impl StatusLine {
    pub fn show(&self, doing: &str) {
        self.draw("{spinner} {elapsed:>3}  {wide_msg}", doing, |_| {});
    }

    /// The bar is the page budget, which a small site does not use up.
    pub fn show_pages(&self, pages: usize, most: usize, doing: &str) {
        let template =
            "{spinner} {elapsed:>3}  exploring [{bar:15}] page {pos} of at most {len}: {wide_msg}";
        self.draw(template, doing, |bar| {
            bar.set_length(most as u64);
            bar.set_position(pages as u64);
        });
    }

    pub fn print_above(&self, text: &str) {
        match self.0.get() {
            Some(bar) => bar.suspend(|| output::note(text)),
            None => output::note(text),
        }
    }

    fn draw(&self, template: &str, doing: &str, advance: impl FnOnce(&ProgressBar)) {
        let bar = self.0.get_or_init(|| {
            let bar = ProgressBar::new_spinner();
            bar.enable_steady_tick(TICK);
            bar
        });
        let style = ProgressStyle::with_template(template).expect("a constant template");
        advance(bar);
        bar.set_style(style.progress_chars("=> ").tick_chars("|/-\\ "));
        bar.set_message(output::visible(&redact(doing).to_string()));
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.0
            .get()
            .into_iter()
            .for_each(ProgressBar::finish_and_clear);
    }
}

const TICK: Duration = Duration::from_millis(150);
