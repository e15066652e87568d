//! Messages in and out.
//!
//! `lsp_server`'s own reader ends at the first malformed message, and trusts the length that a header
//! claims. This one passes over whatever is no message, and finds the next.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

const LENGTH_HEADER: &str = "content-length:";

/// Several times the largest file that levelmod reads.
const LONGEST_MESSAGE: u64 = 128 << 20;
const LONGEST_HEADER: u64 = 1 << 20;

/// What was wrong with a message, and the request that it may have been.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    why: String,
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let mut body = Vec::new();
    let length = body_length(input)?;
    input.take(length).read_to_end(&mut body).ok()?;
    let value: Value = match serde_json::from_slice(&body) {
        Ok(value) => value,
        Err(error) => {
            return Some(Err(Malformed {
                id: Value::Null,
                code: ErrorCode::ParseError,
                why: error.to_string(),
            }));
        }
    };
    let id = value["id"].clone();
    let why = "this is no request, response or notification";
    Some(serde_json::from_value(value).map_err(|_| Malformed {
        id,
        code: ErrorCode::InvalidRequest,
        why: why.into(),
    }))
}

/// Reads up to the empty line that follows a length. The rest of an earlier body may stand before it.
fn body_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, digits)) = line.rsplit_once(LENGTH_HEADER) {
            length = digits.trim().parse().ok().filter(|&length| length <= LONGEST_MESSAGE);
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

/// An editor that has gone closes the input too, which ends the server.
pub fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

/// `lsp_server` has no response without an id.
pub fn refuse(Malformed { id, code, why }: Malformed) {
    let body = json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": why}})
        .to_string();
    let mut out = io::stdout().lock();
    _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}
