//! `tune`'s server. `tests/report/` drives its page in a browser.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::common::{Folder, Running, items};

const GAME: &str = r#"Rules(version: 1, inputs: {"k": 2, "twice": "2 * k"},
    entities: {
        "base": (template: true, levels: "1..2", inputs: {"size": 10}, stats: {"hp": "size * k * level"}),
        "plain": (extends: "base"),
        "own": (extends: "base", inputs: {"size": 50}),
    },
    expect: [(entity: "plain", levels: "1", that: "hp == 30"), (entity: "own", levels: "1", that: "hp == 100")],
)"#;

pub struct Served {
    /// Dropped first, since Windows does not remove a folder that a program runs in.
    _server: Running,
    pub folder: Folder,
    host: String,
    /// With a slash at each end.
    token: String,
}

impl Served {
    pub fn new(rules: &str) -> Self {
        let folder = Folder::with(&[("game.ron", rules), ("secret.txt", "secret")]);
        let server = folder.start("tune game.ron --no-open");
        let address = server.next_line();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { host: host.into(), token: format!("/{token}"), folder, _server: server }
    }

    /// The status and the body.
    fn send(&self, request: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream
            .write_all(request.as_bytes())
            .and_then(|()| stream.shutdown(Shutdown::Write))
            .unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        let body = response.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&response[9..12]).unwrap().parse().unwrap(), response.split_off(body))
    }

    pub fn state(&self) -> Value {
        let (_, body) =
            self.send(&format!("GET {}state HTTP/1.1\r\nHost: {}\r\n\r\n", self.token, self.host));
        serde_json::from_slice::<Value>(&body).unwrap()["tuning"].take()
    }

    /// `base.size`, or `.k` for a file's.
    fn input(&self, name: &str) -> Value {
        let is_it = |it: &&Value| {
            name == format!(
                "{}.{}",
                it["owner"].as_str().unwrap_or(""),
                it["name"].as_str().unwrap()
            )
        };
        items(&self.state()["inputs"]).iter().find(is_it).unwrap().clone()
    }

    fn ask(&self, route: &str, changes: &[(&str, f64)], mut question: Value) -> Value {
        let change = |&(name, new): &(&str, f64)| json!({"id": self.input(name)["id"], "old": self.input(name)["value"], "new": new});
        question["changes"] = changes.iter().map(change).collect();
        question["version"] = self.state()["version"].clone();
        let (Self { token, host, .. }, body) = (self, question.to_string());
        let (_, body) = self.send(&format!(
            "POST {token}{route} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ));
        if route != "view" {
            return serde_json::from_slice(&body).unwrap();
        }
        let mut doubles = body.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
        let count = doubles.next().unwrap() as usize;
        let mut moves: Value = serde_json::from_slice(&body[8 * (count + 1)..]).unwrap();
        moves["values"] = doubles.take(count).collect();
        moves
    }
}

#[test]
fn a_request_needs_the_token_the_host_and_the_origin() {
    let served = Served::new(GAME);
    let Served { host, token, .. } = &served;
    assert!(host.starts_with("127.0.0.1:") && token.len() == 34);
    assert_ne!(*token, Served::new(GAME).token);
    let own = format!("Host: {host}\r\n");
    let cases = [
        (token.clone(), own.clone(), 200),
        (token.clone(), format!("{own}origin: http://{host}\r\n"), 200),
        ("/".into(), own.clone(), 403),
        ("/state".into(), own.clone(), 403),
        (format!("{}/", &token[..32]), own.clone(), 403),
        (token.clone(), String::new(), 403),
        (token.clone(), "Host: example.com\r\n".into(), 403),
        (token.clone(), format!("{own}Host: example.com\r\n"), 403),
        (token.clone(), format!("{own}Origin: http://example.com\r\n"), 403),
        (token.clone(), format!("{own}Origin: null\r\n"), 403),
        (format!("{token}secret.txt"), own.clone(), 404),
        (format!("{token}../secret.txt"), own.clone(), 404),
    ];
    for (path, headers, status) in cases {
        assert_eq!(
            served.send(&format!("GET {path} HTTP/1.1\r\n{headers}\r\n")).0,
            status,
            "{path} {headers}"
        );
    }
}

#[test]
fn a_request_that_is_too_large_or_malformed_is_refused_and_the_server_goes_on() {
    let served = Served::new(GAME);
    let head = format!("POST {}save HTTP/1.1\r\nHost: {}\r\n", served.token, served.host);
    let cases = [
        (format!("{head}Content-Length: 2000000\r\n\r\n{}", " ".repeat(2_000_000)), 413),
        (format!("{head}Filler: {}\r\n\r\n", "x".repeat(100_000)), 413),
        (format!("{head}Content-Length: -1\r\n\r\n"), 400),
        (format!("{head}Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n"), 400),
        (format!("{head}Content-Length: 1\r\n\r\n{{"), 400),
        ("\0\0\0\r\n\r\n".into(), 400),
    ];
    for (request, status) in cases {
        assert_eq!(served.send(&request).0, status, "{:.200}", request);
    }
    assert_eq!(served.input(".k")["value"], 2.0);
}

#[test]
fn a_change_moves_one_definition_and_leaves_a_childs_own() {
    let served = Served::new(GAME);
    let moves = served.ask("view", &[("base.size", 15.0)], json!({}));
    assert_eq!(moves["lines"], json!([{"chart": 0, "entity": 0, "count": 2}]));
    assert_eq!(moves["values"], json!([30.0, 60.0]));
    assert_eq!(moves["expectations"][0]["holds"], true);
    assert_eq!(served.ask("view", &[], json!({}))["lines"], json!([]));

    let unknown =
        json!({"id": served.input("base.size")["id"], "low": 0, "high": 20, "whole": true});
    assert_eq!(served.ask("solve", &[], json!({"unknowns": [unknown]}))["values"], json!([15.0]));

    served.ask("save", &[("base.size", 15.0)], json!({}));
    assert_eq!(served.folder.read("game.ron"), GAME.replace(": 10}", ": 15}"));
}

#[test]
fn a_formula_is_never_overwritten() {
    let served = Served::new(GAME);
    assert_eq!(served.input(".twice")["formula"], "2 * k");
    let answer = served.ask("save", &[(".twice", 5.0), (".k", 3.0)], json!({}));
    assert_eq!(answer["left"], json!(["for `twice`, put 5 in place of the formula at game.ron:1"]));
    assert_eq!(served.folder.read("game.ron"), GAME);
}

#[test]
fn a_change_that_breaks_an_expectation_is_not_saved() {
    let served = Served::new(GAME);
    let answer = served.ask("save", &[("own.size", 51.0)], json!({}));
    assert!(answer["left"][0].as_str().unwrap().contains("`hp == 100` fails"), "{answer}");
    assert_eq!(served.folder.read("game.ron"), GAME);
}

#[test]
fn a_value_that_cannot_be_computed_is_told() {
    let served = Served::new(&GAME.replace("size * k", "size / k"));
    let moves = served.ask("view", &[(".k", 0.0)], json!({}));
    assert!(moves["errors"][0].as_str().unwrap().starts_with("game.ron:3: "), "{moves}");
    assert_eq!(moves["lines"][0]["count"], 0);
    assert_eq!(served.ask("save", &[(".k", 0.0)], json!({}))["saved"], json!([]));
}

#[test]
fn a_number_that_breaks_the_files_can_be_mended() {
    let served = Served::new(&GAME.replace("size * k", "size / k").replace("\"k\": 2", "\"k\": 0"));
    served.ask("save", &[(".k", 1.0)], json!({}));
    assert_eq!(served.state()["errors"], json!([]));
}

#[test]
fn only_what_holds_on_the_page_is_called_solved() {
    let served = Served::new(
        &GAME.replace("\"size\": 50", "\"size\": \"level\"").replace("== 100", "== 30"),
    );
    let unknown =
        json!({"id": served.input("base.size")["id"], "low": 0, "high": 20, "whole": true});
    let answer = served.ask("solve", &[], json!({"unknowns": [unknown]}));
    assert!(answer["message"].as_str().unwrap().starts_with("Not solved"), "{answer}");
}

#[test]
fn broken_files_are_served_and_a_wrong_call_is_not() {
    let served = Served::new("Rules(version: 1, entities: {");
    assert!(served.state()["errors"][0].as_str().unwrap().contains("never closed"));

    let folder = Folder::with(&[("game.ron", GAME)]);
    folder.run("tune gone.ron --no-open").exits(1).says("does not exist");
    folder.run("tune game.ron --no-open --entity nobody").exits(2);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    folder
        .run(&format!("tune game.ron --no-open --port {port}"))
        .exits(2)
        .says("cannot be listened on");
}

#[test]
fn an_old_fault_elsewhere_does_not_keep_a_change_from_being_saved() {
    let faulty = r#""odd": (levels: "1", stats: {"x": "1 / 0"}), "plain":"#;
    let served = Served::new(&GAME.replace(r#""plain":"#, faulty));
    served.ask("save", &[("base.size", 15.0)], json!({}));
    assert!(served.folder.read("game.ron").contains(r#""size": 15"#));
}
