//! The loop that takes each message in turn, and publishes findings once typing pauses.

use std::collections::{HashSet, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::{io, mem, thread};

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::checker::{self, Revision};
use super::documents::{Documents, path_of};
use super::{findings, requests, settings};

enum Event {
    Message(Message),
    Checked,
    End,
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

type Answer = Result<Value, (ErrorCode, String)>;

struct Server {
    phase: Phase,
    documents: Documents,
    checker: mpsc::Sender<Arc<Revision>>,
    /// What the editor says that it can do with its workspace.
    capabilities: Value,
    requests_sent: i32,
    /// Whether something has changed since findings were last published.
    owes_findings: bool,
    /// The files that were last given any.
    marked_files: HashSet<PathBuf>,
    /// Requests for code actions, which need the findings.
    waiting: Vec<Request>,
    has_told_of_search: bool,
}

/// Serves until the editor says so or goes. Says whether it asked for a shutdown first.
pub fn serve() -> io::Result<bool> {
    let (sender, events) = mpsc::channel();
    let of_checker = sender.clone();
    let mut server = Server {
        phase: Phase::Starting,
        documents: Documents::default(),
        checker: checker::start(move || _ = of_checker.send(Event::Checked))?,
        capabilities: Value::Null,
        requests_sent: 0,
        owes_findings: false,
        marked_files: HashSet::new(),
        waiting: Vec::new(),
        has_told_of_search: false,
    };
    thread::Builder::new().spawn(move || read_messages(&sender))?;

    let mut queue = VecDeque::new();
    loop {
        queue.extend(events.try_iter());
        if queue.is_empty() {
            guarded(|| server.when_idle());
            server.tell_of_search();
        }
        match queue.pop_front().or_else(|| events.recv().ok()) {
            Some(Event::Message(Message::Notification(it))) if it.method == "exit" => break,
            Some(Event::Message(Message::Notification(it))) => _ = guarded(|| server.notice(it)),
            Some(Event::Message(Message::Request(it))) if is_cancelled(&it, &queue) => {
                respond(it, Err((ErrorCode::RequestCanceled, "it was cancelled".into())));
            }
            Some(Event::Message(Message::Request(it))) => server.take_request(it),
            Some(Event::Message(Message::Response(_)) | Event::Checked) => {}
            Some(Event::End) | None => break,
        }
    }
    Ok(server.phase == Phase::ShutDown)
}

fn read_messages(events: &mpsc::Sender<Event>) {
    loop {
        match Message::read(&mut io::stdin().lock()) {
            Ok(Some(message)) => _ = events.send(Event::Message(message)),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => eprintln!("{error}"),
            Ok(None) | Err(_) => break,
        }
    }
    _ = events.send(Event::End);
}

/// An editor that has gone closes the input too, which ends the server.
fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

fn show(kind: lsp::MessageType, message: String) {
    send(Notification::new(
        "window/showMessage".into(),
        lsp::ShowMessageParams::new(kind, message),
    ));
}

/// A bug costs one answer, and not the server. The panic's message is in the editor's log.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn is_cancelled(request: &Request, queue: &VecDeque<Event>) -> bool {
    queue.iter().any(|event| {
        matches!(event, Event::Message(Message::Notification(it))
            if it.method == "$/cancelRequest" && it.params["id"] == json!(request.id))
    })
}

fn respond(request: Request, answer: Answer) {
    send(match answer {
        Ok(result) => Response::new_ok(request.id, result),
        Err((code, why)) => Response::new_err(request.id, code as i32, why),
    });
}

impl Server {
    fn take_request(&mut self, request: Request) {
        let answer = match (&self.phase, &*request.method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&request.params)),
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "send `initialize` first".into()))
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, "it comes too late".into()))
            }
            (_, "textDocument/codeAction") if self.owes_findings => {
                return self.waiting.push(request);
            }
            _ => guarded(|| self.answer(&request)).unwrap_or_else(|| {
                Err((ErrorCode::InternalError, "levelmod has a bug; see its log".into()))
            }),
        };
        respond(request, answer);
    }

    fn answer(&mut self, request: &Request) -> Answer {
        match &*request.method {
            "shutdown" => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            "textDocument/hover" => self.call(request, requests::hover),
            "textDocument/completion" => self.call(request, requests::completion),
            "textDocument/definition" => self.call(request, requests::definition),
            "textDocument/references" => self.call(request, requests::references),
            "textDocument/documentSymbol" => self.call(request, requests::outline),
            "textDocument/inlayHint" => self.call(request, requests::hints),
            "textDocument/codeAction" => self.call(request, findings::code_actions),
            "textDocument/prepareRename" => self.try_call(request, requests::prepare_rename),
            "textDocument/rename" => self.try_call(request, requests::rename),
            method => Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        }
    }

    fn call<P: DeserializeOwned, R: Serialize>(
        &mut self,
        request: &Request,
        answer: fn(&mut Documents, P) -> R,
    ) -> Answer {
        self.try_call(request, |documents, params| Ok(answer(documents, params)))
    }

    fn try_call<P: DeserializeOwned, R: Serialize>(
        &mut self,
        request: &Request,
        answer: impl FnOnce(&mut Documents, P) -> Result<R, String>,
    ) -> Answer {
        let params = P::deserialize(&request.params)
            .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        answer(&mut self.documents, params)
            .map(|result| json!(result))
            .map_err(|why| (ErrorCode::RequestFailed, why))
    }

    /// It reads just what it needs, so that an odd capability costs nothing.
    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Running;
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.documents.workspace.folders = uris.map(|uri| path_of(&lsp::Uri(uri.into()))).collect();
        self.documents.workspace.folders.dedup();
        self.capabilities = params["capabilities"]["workspace"].clone();
        self.configure(&params["initializationOptions"]);
        json!({
            "serverInfo": {"name": "levelmod", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true},
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": ["\"", "'", ".", "<", "("]},
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": {"prepareProvider": true},
                "documentSymbolProvider": true,
                "inlayHintProvider": true,
                "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QuickFix]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    /// A file that is checked without the one that includes it gets findings that are not so.
    fn tell_of_search(&mut self) {
        let Documents { workspace, is_search_cut_short, .. } = &self.documents;
        if *is_search_cut_short
            && workspace.settings.project.is_empty()
            && !std::mem::replace(&mut self.has_told_of_search, true)
        {
            let message = "the open folders are too large for levelmod to find every rule file; \
                           name yours in the setting `project`";
            show(lsp::MessageType::Warning, message.into());
        }
    }

    fn configure(&mut self, written: &Value) {
        let folder = self.documents.workspace.folders.first().cloned().unwrap_or_default();
        match settings::read(written, &folder) {
            Some(Ok(settings)) => self.documents.workspace.settings = settings,
            Some(Err(why)) => {
                show(lsp::MessageType::Error, format!("levelmod's settings cannot be used: {why}"));
            }
            None => {}
        }
    }

    /// A notification has no answer, so a malformed one is only logged.
    fn notice(&mut self, Notification { method, params }: Notification) {
        if self.phase != Phase::Running {
            return;
        }
        match self.apply(&method, params) {
            Ok(false) => {}
            Ok(true) => {
                self.owes_findings = true;
                for request in mem::take(&mut self.waiting) {
                    respond(
                        request,
                        Err((ErrorCode::ContentModified, "the text has changed".into())),
                    );
                }
            }
            Err(error) => eprintln!("`{method}` is malformed: {error}"),
        }
    }

    /// Says whether the findings may have changed.
    fn apply(&mut self, method: &str, params: Value) -> serde_json::Result<bool> {
        use serde_json::from_value;
        match method {
            "textDocument/didOpen" => {
                self.documents
                    .open(from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document);
            }
            "textDocument/didChange" => self.documents.change(from_value(params)?),
            "textDocument/didClose" => {
                self.documents.close(
                    &from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri,
                );
            }
            "textDocument/didSave" => self.documents.start_afresh(),
            "workspace/didChangeWatchedFiles" => {
                let lsp::DidChangeWatchedFilesParams { changes } = from_value(params)?;
                if !changes.iter().any(|change| self.documents.depends_on(&path_of(&change.uri))) {
                    return Ok(false);
                }
                self.documents.start_afresh();
            }
            "workspace/didChangeConfiguration" => {
                self.configure(&params["settings"]);
                self.documents.start_afresh();
            }
            "workspace/didChangeWorkspaceFolders" => {
                let lsp::DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                let folders = &mut self.documents.workspace.folders;
                folders.retain(|folder| event.removed.iter().all(|it| path_of(&it.uri) != *folder));
                folders.extend(event.added.iter().map(|it| path_of(&it.uri)));
                self.documents.start_afresh();
            }
            "initialized"
                if self.capabilities["didChangeWatchedFiles"]["dynamicRegistration"] == true =>
            {
                let options = json!({"watchers": [{"globPattern": "**/*"}]});
                let watch = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
                self.ask_editor("client/registerCapability", json!({"registrations": [watch]}));
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Has the latest text checked, and publishes its findings once that is done.
    fn when_idle(&mut self) {
        while self.owes_findings {
            let revisions = self.documents.current_revisions();
            if let Some((revision, _)) =
                revisions.iter().find(|(revision, _)| !revision.is_checked())
            {
                _ = self.checker.send(revision.clone());
                return;
            }
            self.publish();
            // The values in one file follow the typing in another.
            if self.capabilities["inlayHint"]["refreshSupport"] == true {
                self.ask_editor("workspace/inlayHint/refresh", Value::Null);
            }
            self.owes_findings = false;
            for request in mem::take(&mut self.waiting) {
                self.take_request(request);
            }
            self.owes_findings = self.documents.tidy_up();
        }
    }

    /// Its response is of no use.
    fn ask_editor(&mut self, method: &str, params: Value) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        send(Request::new(self.requests_sent.into(), method.into(), params));
    }

    fn publish(&mut self) {
        let mut all = findings::of_open_projects(&mut self.documents);
        let marked = all.keys().cloned().collect();
        for path in
            mem::replace(&mut self.marked_files, marked).iter().chain(self.documents.open_paths())
        {
            all.entry(path.clone()).or_default();
        }
        for (path, diagnostics) in all {
            if let Some(uri) = self.documents.uri_of(&path) {
                let params = lsp::PublishDiagnosticsParams {
                    uri,
                    version: self.documents.version_of(&path),
                    diagnostics,
                };
                send(Notification::new("textDocument/publishDiagnostics".into(), params));
            }
        }
    }
}
