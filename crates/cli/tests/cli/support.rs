//! Runs the binary in a scratch folder, and talks to the servers that it starts.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tickroom_room::Refusal;
use tickroom_room::wire::Hello;
use tickroom_server::Manifest;
use tungstenite::WebSocket;
use ureq::Agent;
use ureq::http::Uri;

const PATIENCE: Duration = Duration::from_secs(60);

const GAME: &str = "import { defineGame, f } from 'tickroom';
export const game = defineGame({
  seats: 4,
  kinds: { dot: { player: true, input: { x: f.held(), y: f.held() } } },
});
";

const STEPS: &str = "import { vec } from 'tickroom';
import { game } from './game';
export default game.steps({
  dot(self, input, world) {
    self.pos = vec.add(self.pos, vec.scale(input, world.dt));
  },
});
";

/// Rules whose room `tick` has this body, on line 5.
pub fn rules(tick: &str) -> String {
    format!(
        "import {{ game }} from './game';
export default game.rules({{
  join: () => ({{ kind: 'dot' }}),
  tick(world) {{
    {tick}
  }},
}});
"
    )
}

pub struct Scratch(TempDir);

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    /// A scratch folder with a small game in each of `names`.
    pub fn with_games(names: &[&str]) -> Scratch {
        let scratch = Scratch::new();
        for name in names {
            scratch.write(&format!("{name}/game.ts"), GAME);
            scratch.write(&format!("{name}/steps.ts"), STEPS);
            scratch.write(&format!("{name}/rules.ts"), &rules(""));
            scratch.write(&format!("{name}/index.html"), "<!doctype html><p>first</p>");
        }
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { status: output.status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn start(&self, args: &[&str]) -> Running {
        Running::start(&mut self.command(args))
    }

    /// Starts `serve` or `dev` on a free port, and returns the first address that it prints.
    pub fn host(&self, command: &str, dir: &str) -> (Running, String) {
        let server = self.start(&[command, dir, "--listen", "127.0.0.1:0"]);
        let url = server.stdout.next_with("http://");
        (server, url)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickroom"));
        command.current_dir(self.0.path()).args(args).env("NO_COLOR", "1");
        command
    }
}

impl Finished {
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert!(self.status.success(), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn failed_with(&self, text: &str) {
        assert!(!self.status.success() && self.stderr.contains(text), "{}", self.stderr);
    }
}

pub struct Running {
    pub child: Child,
    pub stdout: Lines,
    pub stderr: Lines,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = Lines::of(child.stdout.take().unwrap());
        Running { stdout, stderr: Lines::of(child.stderr.take().unwrap()), child }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Lines(Receiver<String>);

impl Lines {
    fn of(pipe: impl Read + Send + 'static) -> Lines {
        let (sender, lines) = mpsc::channel();
        let mut read = BufReader::new(pipe).lines().map_while(Result::ok);
        thread::spawn(move || read.try_for_each(|line| sender.send(line)));
        Lines(lines)
    }

    /// All that is left, once the process has ended.
    pub fn rest(&self) -> String {
        self.0.iter().collect()
    }

    /// Skips to the next line that has `text` in it.
    #[track_caller]
    pub fn next_with(&self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        let mut skipped = Vec::new();
        while let Ok(line) = self.0.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            && Instant::now() < deadline
        {
            if line.contains(text) {
                return line;
            }
            skipped.push(line);
        }
        panic!("no line had {text:?} in {skipped:#?}");
    }
}

pub fn get(url: &str) -> (u16, Vec<u8>) {
    let agent =
        Agent::from(Agent::config_builder().proxy(None).http_status_as_error(false).build());
    let mut response = agent.get(url).call().unwrap();
    (response.status().as_u16(), response.body_mut().read_to_vec().unwrap())
}

pub fn get_text(url: &str) -> String {
    String::from_utf8(get(url).1).unwrap()
}

pub fn open_socket(url: &str) -> WebSocket<TcpStream> {
    let stream = TcpStream::connect(url.parse::<Uri>().unwrap().authority().unwrap().as_str());
    let stream = stream.unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    tungstenite::client(url.replacen("http", "ws", 1), stream).unwrap().0
}

/// A socket with a seat in the game at `url`.
pub struct Player(WebSocket<TcpStream>);

impl Player {
    pub fn join(url: &str) -> Player {
        let manifest = Manifest::decode(&get(&format!("{url}{}", Manifest::PATH)).1).unwrap();
        let mut hello = Vec::new();
        Hello { build: manifest.build, ..Hello::default() }.encode(&mut hello);
        let mut player = Player(open_socket(&format!("{url}_tickroom/socket")));
        player.0.send(hello.into()).unwrap();
        assert_eq!(player.refusal_within(2), None);
        player
    }

    /// The code of a refusal among the next `messages`.
    pub fn refusal_within(&mut self, messages: usize) -> Option<String> {
        let refusal =
            (0..messages).find_map(|_| Refusal::decode(&self.0.read().unwrap().into_data()));
        Some(refusal?.code().to_owned())
    }
}
