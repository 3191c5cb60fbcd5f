//! As much of a WebSocket client (RFC 6455) as talking to lodscope takes, so that a game gains no
//! dependency.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use crate::Problem;

const PATIENCE: Duration = Duration::from_secs(5);
const MOST_INCOMING_BYTES: usize = 8 << 20;
const FINAL: u8 = 0x80;
const MASKED: u8 = 0x80;
const TEXT: u8 = 1;
const CLOSE: u8 = 8;
const PING: u8 = 9;
const PONG: u8 = 10;

pub(super) struct Address {
    authority: String,
    resource: String,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, Problem> {
        let split = |rest: &str| {
            let (authority, resource) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
            authority.rsplit_once(':')?.1.parse::<u16>().ok()?;
            let resource = format!("/{}", resource.trim_start_matches('/'));
            Some(Self { authority: authority.to_owned(), resource })
        };
        let rest = url
            .trim()
            .strip_prefix("ws://")
            .filter(|it| it.bytes().all(|it| it.is_ascii_graphic()));
        rest.and_then(split).ok_or_else(|| {
            let fix = "give what lodscope says that it listens on, such as ws://127.0.0.1:7878";
            Problem::error(format!("`{url}` is not a live link's URL"), fix)
        })
    }
}

pub(super) struct Socket {
    stream: TcpStream,
    incoming: Vec<u8>,
    /// The parts of a message so far.
    message: Vec<u8>,
    outgoing: Vec<u8>,
}

impl Socket {
    pub fn open(Address { authority, resource }: &Address) -> io::Result<Self> {
        const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let connect = |address| TcpStream::connect_timeout(&address, PATIENCE).ok();
        let mut stream =
            authority.to_socket_addrs()?.find_map(connect).ok_or(ErrorKind::NotConnected)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        // With its last three characters, this spells 16 bytes.
        let key: String = (0..21).map(|_| char::from(BASE64[random() as usize % 64])).collect();
        let request = format!(
            "GET {resource} HTTP/1.1\r\nHost: {authority}\r\nUpgrade: websocket\r\n\
            Connection: Upgrade\r\nSec-WebSocket-Key: {key}A==\r\nSec-WebSocket-Version: 13\r\n\r\n"
        );
        stream.write_all(request.as_bytes())?;
        // Byte by byte, so as not to read into the first message.
        let (mut answer, mut byte) = (Vec::new(), [0]);
        while !answer.ends_with(b"\r\n\r\n") && answer.len() < 8192 {
            stream.read_exact(&mut byte)?;
            answer.extend(byte);
        }
        if !answer.starts_with(b"HTTP/1.1 101") {
            return Err(ErrorKind::ConnectionRefused.into());
        }
        stream.set_nonblocking(true)?;
        Ok(Self { stream, incoming: Vec::new(), message: Vec::new(), outgoing: Vec::new() })
    }

    /// Sends `text`, if any, and passes on the messages that arrive meanwhile. It waits for a slow
    /// reader as long as the game lasts.
    pub fn exchange(
        &mut self,
        text: Option<&str>,
        is_closing: &dyn Fn() -> bool,
        receive: &mut dyn FnMut(&[u8]),
    ) -> io::Result<()> {
        text.into_iter().for_each(|text| self.queue(TEXT, text.as_bytes()));
        let start = Instant::now();
        loop {
            self.read(receive)?;
            if self.outgoing.is_empty() {
                return Ok(());
            }
            match self.stream.write(&self.outgoing) {
                Ok(length) => drop(self.outgoing.drain(..length)),
                Err(error) if !must_wait(&error) => return Err(error),
                Err(error) if is_closing() && start.elapsed() > PATIENCE => return Err(error),
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }

    /// Waits for lodscope to hang up first. A reset could cost it the lines that it has yet to read.
    pub fn close(mut self) {
        self.queue(CLOSE, &1000_u16.to_be_bytes());
        let mut farewell = || {
            self.stream.set_nonblocking(false)?;
            self.stream.set_write_timeout(Some(PATIENCE))?;
            self.stream.write_all(&self.outgoing)?;
            io::copy(&mut self.stream, &mut io::sink())
        };
        _ = farewell();
    }

    fn queue(&mut self, opcode: u8, payload: &[u8]) {
        self.outgoing.push(FINAL | opcode);
        match payload.len() {
            length @ ..126 => self.outgoing.push(MASKED | length as u8),
            length @ ..65_536 => {
                self.outgoing.push(MASKED | 126);
                self.outgoing.extend((length as u16).to_be_bytes());
            }
            length => {
                self.outgoing.push(MASKED | 127);
                self.outgoing.extend((length as u64).to_be_bytes());
            }
        }
        let mask = (random() as u32).to_be_bytes();
        self.outgoing.extend(mask);
        self.outgoing.extend(payload.iter().zip(mask.iter().cycle()).map(|(byte, key)| byte ^ key));
    }

    fn read(&mut self, receive: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let mut chunk = [0; 1 << 14];
        match self.stream.read(&mut chunk) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(length) => self.incoming.extend(&chunk[..length]),
            Err(error) if must_wait(&error) => {}
            Err(error) => return Err(error),
        }
        while let Some((first, payload)) = self.next_frame() {
            match first & !FINAL {
                CLOSE => return Err(ErrorKind::ConnectionAborted.into()),
                PING => self.queue(PONG, &payload),
                PONG => {}
                _ => {
                    self.message.extend(payload);
                    if first & FINAL != 0 {
                        receive(&std::mem::take(&mut self.message));
                    }
                }
            }
        }
        if self.incoming.len() + self.message.len() > MOST_INCOMING_BYTES {
            return Err(ErrorKind::InvalidData.into());
        }
        Ok(())
    }

    /// The first byte and the payload of a frame that has arrived whole.
    fn next_frame(&mut self) -> Option<(u8, Vec<u8>)> {
        let (&[first, short], rest) = self.incoming.split_first_chunk()?;
        let (length, rest) = match short {
            126 => {
                rest.split_first_chunk().map(|(it, rest)| (u16::from_be_bytes(*it).into(), rest))?
            }
            127 => rest.split_first_chunk().map(|(it, rest)| (u64::from_be_bytes(*it), rest))?,
            _ => (short.into(), rest),
        };
        let (payload, rest) = rest.split_at_checked(length.try_into().ok()?)?;
        let (payload, used) = (payload.to_vec(), self.incoming.len() - rest.len());
        self.incoming.drain(..used);
        Some((first, payload))
    }
}

fn must_wait(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

fn random() -> u64 {
    RandomState::new().hash_one(())
}
