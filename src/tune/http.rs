//! One request and one response for each connection, with a limit on all that is read.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use crate::base::limits;

/// Cookies of other programs on this machine come too, since they are not kept by port.
const HEAD_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 100;
const PATIENCE: Duration = Duration::from_secs(10);

const HEADERS: &str = "Cache-Control: no-store\r\nConnection: close\r\nReferrer-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n";

#[derive(Clone, Copy)]
pub struct Status(&'static str);

impl Status {
    pub const OK: Self = Self("200 OK");
    pub const BAD_REQUEST: Self = Self("400 Bad Request");
    pub const FORBIDDEN: Self = Self("403 Forbidden");
    pub const NOT_FOUND: Self = Self("404 Not Found");
    const TOO_LARGE: Self = Self("413 Content Too Large");
}

pub struct Head<'a> {
    pub path: &'a str,
    headers: &'a [httparse::Header<'a>],
}

pub struct Request {
    pub method: String,
    pub route: String,
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: Status,
    pub kind: &'static str,
    pub body: Vec<u8>,
}

impl Head<'_> {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        self.headers.iter().filter(move |it| it.name.eq_ignore_ascii_case(name)).map(|it| it.value)
    }

    fn body_length(&self) -> Result<usize, Status> {
        let written = self.values("content-length").next().unwrap_or(b"0");
        match str::from_utf8(written).ok().and_then(|digits| digits.parse().ok()) {
            Some(length) if length > limits::REQUEST_BYTES => Err(Status::TOO_LARGE),
            Some(length) if self.values("transfer-encoding").next().is_none() => Ok(length),
            _ => Err(Status::BAD_REQUEST),
        }
    }
}

/// No body is read until `admit` has seen the head, and has given the route.
pub fn read(
    stream: &mut TcpStream,
    admit: impl Fn(&Head) -> Result<String, Status>,
) -> io::Result<Result<Request, Status>> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let (mut bytes, mut filled) = (vec![0; HEAD_BYTES], 0);
    while filled < HEAD_BYTES {
        match stream.read(&mut bytes[filled..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        let head_length = match parsed.parse(&bytes[..filled]) {
            Ok(httparse::Status::Complete(length)) => length,
            Ok(httparse::Status::Partial) => continue,
            Err(_) => return Ok(Err(Status::BAD_REQUEST)),
        };
        let head = Head { path: parsed.path.unwrap_or_default(), headers: parsed.headers };
        let (route, length) = match admit(&head).and_then(|route| Ok((route, head.body_length()?)))
        {
            Ok(admitted) => admitted,
            Err(status) => return Ok(Err(status)),
        };
        let mut body = vec![0; length];
        bytes[head_length..filled].chain(stream).read_exact(&mut body)?;
        return Ok(Ok(Request { method: parsed.method.unwrap_or_default().into(), route, body }));
    }
    Ok(Err(Status::TOO_LARGE))
}

/// Closing with bytes unread would reset the connection, and the answer might be lost.
pub fn refuse(mut stream: TcpStream, status: Status) -> io::Result<()> {
    Response::plain(status).send(&mut stream)?;
    stream.shutdown(Shutdown::Write)?;
    io::copy(&mut stream.take(64 * limits::REQUEST_BYTES as u64), &mut io::sink()).map(drop)
}

/// Starts a response that runs until the connection ends.
pub fn start_events(stream: &mut TcpStream) -> io::Result<()> {
    stream.write_all(
        format!("HTTP/1.1 200 OK\r\n{HEADERS}Content-Type: text/event-stream\r\n\r\n").as_bytes(),
    )
}

impl Response {
    pub fn plain(status: Status) -> Self {
        Self { status, kind: "text/plain", body: status.0.into() }
    }

    pub fn json(body: impl Into<Vec<u8>>) -> Self {
        Self { status: Status::OK, kind: "application/json", body: body.into() }
    }

    pub fn bytes(body: Vec<u8>) -> Self {
        Self { status: Status::OK, kind: "application/octet-stream", body }
    }

    pub fn send(self, stream: &mut TcpStream) -> io::Result<()> {
        let Self { status: Status(status), kind, body } = self;
        let about_body =
            format!("Content-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n", body.len());
        stream.write_all(format!("HTTP/1.1 {status}\r\n{HEADERS}{about_body}\r\n").as_bytes())?;
        stream.write_all(&body)
    }
}
