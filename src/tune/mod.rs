//! The live page's server: a door from a browser on this machine to `analysis`.

#[cfg(fuzzing)]
pub mod fuzzing;
mod gate;
mod http;
mod routes;
mod shared;
mod unsaved;

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::{io, thread};

use gate::Gate;
pub use shared::{Setting, Shared};

use crate::base::limits;

pub struct Server {
    listener: TcpListener,
    gate: Gate,
}

impl Server {
    /// With a `port` of 0, the system picks a free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self { gate: Gate::new(listener.local_addr()?), listener })
    }

    /// The page's address, with its token.
    pub fn address(&self) -> String {
        self.gate.address()
    }

    /// Answers for ever, each request on a thread of its own.
    pub fn serve(&self, shared: &Shared) {
        thread::scope(|scope| {
            for stream in self.listener.incoming().flatten() {
                let thread = thread::Builder::new().stack_size(limits::STACK_BYTES);
                // A browser may hang up at any time, which is nobody's fault.
                _ = thread.spawn_scoped(scope, move || _ = self.answer(stream, shared));
            }
        });
    }

    fn answer(&self, mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
        let request = match http::read(&mut stream, |head| self.gate.admit(head))? {
            Ok(request) => request,
            Err(refusal) => return http::refuse(stream, refusal),
        };
        if (&*request.method, &*request.route) == ("GET", "events") {
            return routes::events(stream, shared);
        }
        routes::answer(&request, shared).send(&mut stream)
    }
}
