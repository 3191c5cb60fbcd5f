//! `lodscope listen`, and the server that it shares with the editor.

mod guards;
mod recording;

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, WebSocket};

use crate::sandbox::Sandbox;

const HEADER: &str = "{\"lodscope_capture\":1}\n";
const FRAME: &str =
    "{\"focus\":[0,1,0],\"events\":[{\"op\":\"show\",\"id\":1,\"rect\":[-5,-5,10,10]}]}\n";

/// Only a bug takes this long, however busy the machine is.
const GIVE_UP: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < GIVE_UP, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// `lodscope listen` on a free port. Dropping it kills it, as a crash would.
pub struct Listening {
    pub url: String,
    process: Child,
    said: Arc<Mutex<String>>,
}

impl Listening {
    /// It writes `play.jsonl`, unless the arguments say otherwise.
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let output = if arguments.contains("-o ") { "" } else { "-o play.jsonl" };
        let mut command = sandbox.command(&format!("listen --port 0 {output} {arguments}"));
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines =
            BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = lines.find_map(|line| Some(line.strip_prefix("listening on ")?.to_owned()));
        let said = Arc::new(Mutex::new(String::new()));
        let heard = said.clone();
        std::thread::spawn(move || {
            lines.for_each(|line| heard.lock().unwrap().extend([&line, "\n"]))
        });
        Self { url: url.expect("it should say where it listens"), process, said }
    }

    pub fn address(&self) -> &str {
        address(&self.url)
    }

    #[track_caller]
    pub fn wait_until_it_says(&self, text: &str) {
        wait_for(text, || self.said.lock().unwrap().contains(text));
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        wait_for("lodscope to exit", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn address(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

/// A socket, or the HTTP status that refused it.
fn try_connect(url: &str, origin: Option<&str>) -> Result<WebSocket<TcpStream>, u16> {
    let mut request = url.into_client_request().unwrap();
    if let Some(origin) = origin {
        request.headers_mut().insert("Origin", origin.parse().unwrap());
    }
    let stream = TcpStream::connect(address(url)).unwrap();
    stream.set_read_timeout(Some(GIVE_UP)).unwrap();
    match tungstenite::client(request, stream) {
        Ok((socket, _)) => Ok(socket),
        Err(HandshakeError::Failure(tungstenite::Error::Http(answer))) => {
            Err(answer.status().into())
        }
        Err(error) => panic!("{error}"),
    }
}

/// A game that has sent its header and one frame.
fn game(url: &str) -> WebSocket<TcpStream> {
    let mut socket = try_connect(url, None).unwrap();
    socket.send(format!("{HEADER}{FRAME}").into()).unwrap();
    socket
}

#[track_caller]
fn wait_for_file(sandbox: &Sandbox, name: &str, text: &str) {
    wait_for(name, || std::fs::read_to_string(sandbox.path(name)).is_ok_and(|it| it == text));
}
