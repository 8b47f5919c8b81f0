//! One headless Chromium with one page, driven by its DevTools protocol.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use miette::{IntoDiagnostic, Result, WrapErr, bail, miette};
use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::WebSocket;

const PATIENCE: Duration = Duration::from_secs(60);
const CLOSING: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(20);
const HELP: &str =
    "install Chrome, Chromium or Edge, or set CHROMIUM to its path; --headless needs no browser";

const PROGRAMS: [&str; 11] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

const FLAGS: [&str; 12] = [
    "--headless",
    "--allow-insecure-localhost",
    "--remote-debugging-port=0",
    "--no-first-run",
    "--mute-audio",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    // WebGL on a machine with no graphics card.
    "--enable-unsafe-swiftshader",
];

pub struct Chromium {
    socket: WebSocket<TcpStream>,
    session: Option<String>,
    last_id: u64,
    /// What it has said unasked.
    pub events: Vec<Value>,
    process: Process,
}

/// Its profile goes after it has ended.
struct Process {
    child: Child,
    profile: TempDir,
}

fn find() -> Result<PathBuf> {
    let found = || PROGRAMS.iter().find_map(|program| which::which(program).ok());
    let program = env::var_os("CHROMIUM").map(PathBuf::from).or_else(found);
    program.ok_or_else(|| miette!(help = HELP, "there is no browser to check the game in"))
}

impl Chromium {
    pub fn launch() -> Result<Chromium> {
        let mut process = Process::start()?;
        let (port, path) = process.address()?;
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).into_diagnostic()?;
        stream.set_read_timeout(Some(PATIENCE)).and(stream.set_nodelay(true)).into_diagnostic()?;
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream)
            .map_err(|error| miette!(help = HELP, "cannot talk to the browser: {error}"))?;
        let mut browser =
            Chromium { socket, session: None, last_id: 0, events: Vec::new(), process };
        let page = browser.call("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": page["targetId"], "flatten": true });
        let attached = browser.call("Target.attachToTarget", attach)?;
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        Ok(browser)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let mut answer = self.exchange(method, params)?;
        match answer["error"]["message"].as_str() {
            Some(error) => bail!("the browser refused {method}: {error}"),
            None => Ok(answer["result"].take()),
        }
    }

    /// Null if the page is being replaced, or the expression throws.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "returnByValue": true });
        Ok(self.exchange("Runtime.evaluate", params)?["result"]["result"]["value"].take())
    }

    fn exchange(&mut self, method: &str, params: Value) -> Result<Value> {
        let lost = |error| {
            let help = "look for a loop in the view that never ends";
            miette!(help = help, "the page stopped answering: {error}")
        };
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = json!(session);
        }
        self.socket.send(request.to_string().into()).map_err(lost)?;
        loop {
            let bytes = self.socket.read().map_err(lost)?.into_data();
            // A page can log half of a surrogate pair, which is not JSON to us.
            let message: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            if message["id"] == self.last_id {
                return Ok(message);
            }
            self.events.push(message);
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.socket.send(json!({ "id": 0, "method": "Browser.close" }).to_string().into()).ok();
        let asked = Instant::now();
        while self.process.is_running() && asked.elapsed() < CLOSING {
            thread::sleep(POLL);
        }
    }
}

impl Process {
    fn start() -> Result<Process> {
        let (program, profile) = (find()?, TempDir::new().into_diagnostic()?);
        let log = File::create(profile.path().join("log")).into_diagnostic()?;
        let mut command = Command::new(&program);
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium refuses to start as root with its sandbox on.
        #[cfg(unix)]
        if log.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::uid(&file) == 0) {
            command.arg("--no-sandbox");
        }
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn();
        let child = child.map_err(|error| miette!(help = HELP, "{error}"));
        Ok(Process {
            child: child.wrap_err(format!("cannot start {}", program.display()))?,
            profile,
        })
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for the port and the path that it listens on.
    fn address(&mut self) -> Result<(u16, String)> {
        let (started, folder) = (Instant::now(), self.profile.path().to_owned());
        let read = |name| fs::read_to_string(folder.join(name)).unwrap_or_default();
        while self.is_running() && started.elapsed() < PATIENCE {
            if let Some((port, path)) = read("DevToolsActivePort").split_once('\n') {
                return Ok((port.trim().parse().into_diagnostic()?, path.trim().to_owned()));
            }
            thread::sleep(POLL);
        }
        bail!(help = HELP, "the browser did not start: {}", read("log").trim())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
