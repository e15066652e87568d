//! Who is let in. Any page in the user's browser can send requests here, and so can other users.

use std::net::SocketAddr;

use super::http::{Head, Status};

pub struct Gate {
    host: String,
    token: String,
}

impl Gate {
    pub fn new(address: SocketAddr) -> Self {
        // A browser leaves the usual port out.
        let host =
            if address.port() == 80 { address.ip().to_string() } else { address.to_string() };
        Self { host, token: format!("{:032x}", rand::random::<u128>()) }
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.token)
    }

    /// Gives the path after the token. Another host is a name that some site has pointed here.
    pub fn admit(&self, head: &Head) -> Result<String, Status> {
        let has_own_host = head.values("host").eq([self.host.as_bytes()]);
        let origin = format!("http://{}", self.host);
        let has_own_origin = head.values("origin").all(|value| value == origin.as_bytes());
        let path = head.path.split('?').next().unwrap_or_default();
        match path.strip_prefix('/').and_then(|path| path.split_once('/')) {
            Some((token, route)) if has_own_host && has_own_origin && self.is_token(token) => {
                Ok(route.into())
            }
            _ => Err(Status::FORBIDDEN),
        }
    }

    /// It looks at every byte, so that its time does not tell how much of a guess is right.
    fn is_token(&self, guess: &str) -> bool {
        let differences =
            guess.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        guess.len() == self.token.len() && differences == 0
    }
}
