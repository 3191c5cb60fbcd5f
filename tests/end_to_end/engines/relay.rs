//! A port that a game can keep trying while lodscope comes and goes behind it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

pub struct Relay {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// With none, connections are closed at once.
    target: Option<String>,
    /// The game's bytes are left unread, as by a frozen lodscope.
    is_frozen: bool,
}

impl Relay {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let weak = Arc::downgrade(&state);
        thread::spawn(move || {
            while let Some(state) = weak.upgrade() {
                if let Ok((game, _)) = listener.accept()
                    && let Some(target) = &state.lock().unwrap().target
                {
                    _ = join(game, target, &weak);
                }
                thread::sleep(Duration::from_millis(5));
            }
        });
        Self { url, state }
    }

    pub fn lead_to(&self, address: Option<&str>) {
        self.state.lock().unwrap().target = address.map(str::to_owned);
    }

    pub fn freeze(&self, is_frozen: bool) {
        self.state.lock().unwrap().is_frozen = is_frozen;
    }
}

fn join(game: TcpStream, target: &str, state: &Weak<Mutex<State>>) -> io::Result<()> {
    game.set_nonblocking(false)?;
    let lodscope = TcpStream::connect(target)?;
    pass_on(game.try_clone()?, lodscope.try_clone()?, state.clone());
    pass_on(lodscope, game, Weak::new());
    Ok(())
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, state: Weak<Mutex<State>>) {
    thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut chunk) {
            while state.upgrade().is_some_and(|state| state.lock().unwrap().is_frozen) {
                thread::sleep(Duration::from_millis(5));
            }
            _ = to.write_all(&chunk[..length]);
        }
        _ = to.shutdown(Shutdown::Write);
    });
}
