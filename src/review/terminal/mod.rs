//! The terminal UI. Only this file touches the terminal: `App` takes events, and `screen` draws it.

mod app;
mod details;
mod dialogs;
mod help;
mod keys;
mod prompt;
mod proposals;
mod screen;
mod sheet;
#[cfg(test)]
mod tests;

use std::io::{self, stdout};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{Fuse, LocalBoxFuture};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{
    self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyModifiers,
};
use ratatui::crossterm::{execute, terminal};
use serde_json::Value;
use tokio::sync::mpsc;

use super::Editor;
use crate::replay::Runtime;
use crate::system::signals::Signals;
use app::{App, Request};

/// How a review ended.
pub struct Ending {
    pub editor: Editor,
    pub has_saved: bool,
}

/// Takes over the terminal until the person quits. `runtime` makes the calls that they try.
pub async fn run(editor: Editor, runtime: &Runtime, has_colour: bool) -> io::Result<Ending> {
    let mut signals = Signals::new()?;
    let mut screen = Screen::open()?;
    let (mut app, mut events) = (App::new(editor), events());
    let mut call: Fuse<LocalBoxFuture<'_, Value>> = Fuse::terminated();
    loop {
        if events.is_empty() {
            (screen.0).draw(|frame| screen::draw(frame, &mut app, has_colour))?;
        }
        tokio::select! {
            event = events.recv() => match app.handle(&event.ok_or(io::ErrorKind::BrokenPipe)??) {
                Some(Request::Quit) => break,
                Some(Request::Call(trial)) => call = trial.run(runtime).boxed_local().fuse(),
                Some(Request::Cancel) => call = Fuse::terminated(),
                None => {}
            },
            result = &mut call => app.finish_call(result),
            _ = signals.next() => break,
        }
    }
    Ok(Ending {
        editor: app.editor,
        has_saved: app.has_saved,
    })
}

/// Waits for one key, and says whether it was Enter or y. Keys pressed earlier do not count.
pub fn agrees(ask: impl FnOnce()) -> io::Result<bool> {
    let read = || {
        while event::poll(Duration::ZERO)? {
            event::read()?;
        }
        ask();
        loop {
            if let Some(key) = event::read()?.as_key_press_event() {
                let is_yes = matches!(key.code, KeyCode::Enter | KeyCode::Char('y' | 'Y'));
                return Ok(is_yes && !key.modifiers.contains(KeyModifiers::CONTROL));
            }
        }
    };
    terminal::enable_raw_mode()?;
    let answer = read();
    terminal::disable_raw_mode()?;
    answer
}

/// The terminal in raw mode. It is restored however the review ends: on a panic by ratatui's
/// hook, which runs before the message is printed, and otherwise here.
struct Screen(DefaultTerminal);

impl Screen {
    fn open() -> io::Result<Self> {
        let screen = Self(ratatui::try_init()?);
        // Pasted text must not be taken for commands. Old Windows consoles cannot mark it.
        let _ = execute!(stdout(), EnableBracketedPaste);
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(stdout(), DisableBracketedPaste);
        // Leaving the alternate screen twice would put the cursor back over the panic's message.
        if !std::thread::panicking() {
            let _ = ratatui::try_restore();
        }
    }
}

/// A read cannot be cancelled, so its thread is left to end with the process.
fn events() -> mpsc::UnboundedReceiver<io::Result<Event>> {
    let (sender, receiver) = mpsc::unbounded_channel();
    std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
    receiver
}
