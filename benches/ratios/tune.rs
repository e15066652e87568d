//! A step of a drag on the game of `solve`'s part, beside writing its report.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::bench::Bench;
use crate::{race, report, solve};

pub fn run(bench: &Bench) {
    solve::write_game(bench);
    let mut command = bench.command(env!("CARGO_BIN_EXE_levelmod"));
    let mut server =
        command.args(["tune", "game.ron", "--no-open"]).stdout(Stdio::piped()).spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (host, path) = address.trim_start_matches("http://").split_once('/').unwrap();
    let ask = |method: &str, route: &str, body: &str| {
        let mut stream = TcpStream::connect(host).unwrap();
        let head = format!(
            "{method} /{path}{route} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}",
            body.len()
        );
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        response.split_off(response.windows(4).position(|it| it == b"\r\n\r\n").unwrap())
    };
    let state: Value = serde_json::from_slice(&ask("GET", "state", "")).unwrap();

    // The first input moves five of the six stats of every entity.
    let mut growth = 1.06;
    let mut drag = || {
        growth += 0.0001;
        let change = json!({"id": state["tuning"]["inputs"][0]["id"], "new": growth});
        let moves = ask("POST", "view", &json!({"version": 1, "changes": [change]}).to_string());
        assert!(moves.len() > 100_000);
    };
    let [ours, theirs] = race(31, [&mut drag, &mut || bench.levelmod("plot game.ron -o x.html")]);
    report("a step of a drag, 200 entities and 10 expectations", ours, "plot -o x.html", theirs);
    server.kill().and_then(|()| server.wait()).unwrap();
}
