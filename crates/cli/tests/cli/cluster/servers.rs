//! A PostgreSQL and an nginx of a test's own, on loopback.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid};
use sqlx::postgres::PgRow;
use sqlx::{Connection, FromRow, PgConnection};
use tempfile::TempDir;

use crate::survival::eventually;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// One that stays free while its server restarts, since no other test has its host.
pub fn free_address() -> SocketAddr {
    let own = [127, fastrand::u8(1..), fastrand::u8(..), fastrand::u8(1..255)];
    let listener =
        TcpListener::bind(SocketAddr::from((own, 0))).or_else(|_| TcpListener::bind("127.0.0.1:0"));
    listener.unwrap().local_addr().unwrap()
}

fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .map(|it| it.unwrap().path().join("bin"));
    let folders = versions
        .chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>());
    let found = folders
        .chain(["/usr/sbin".into()])
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("there is no `{name}`; `cargo xtask test` installs it"))
}

fn end(child: &mut Child, signal: Signal) {
    if child.try_wait().unwrap().is_none() {
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        child.wait().unwrap();
    }
}

pub struct Postgres {
    pub url: String,
    address: SocketAddr,
    server: Mutex<Option<Child>>,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Arc<Postgres> {
        let (folder, address) = (TempDir::new().unwrap(), free_address());
        if Uid::current().is_root() {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let options = "-D data -U tickroom -A trust -E UTF8 --no-locale --no-sync".split(' ');
        assert!(
            Postgres::command("initdb", folder.path()).args(options).status().unwrap().success()
        );
        let url = format!("postgres://tickroom@{address}/postgres");
        let postgres = Arc::new(Postgres { url, address, server: Mutex::default(), folder });
        postgres.resume();
        postgres
    }

    fn command(name: &str, folder: &Path) -> Command {
        let mut command = Command::new(program(name));
        if Uid::current().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn resume(&self) {
        let (host, port) = (self.address.ip().to_string(), self.address.port().to_string());
        let mut command = Postgres::command("postgres", self.folder.path());
        let server =
            command.args(["-D", "data", "-k", "", "-h", &host, "-p", &port]).spawn().unwrap();
        *self.server.lock().unwrap() = Some(server);
        eventually(|| self.try_query::<()>("SELECT 1").ok());
    }

    /// As in a crash, after which it has to recover.
    pub fn halt(&self) {
        self.server.lock().unwrap().iter_mut().for_each(|server| end(server, Signal::SIGQUIT));
    }

    fn try_query<Row: for<'r> FromRow<'r, PgRow> + Send + Unpin>(
        &self,
        sql: &'static str,
    ) -> sqlx::Result<Vec<Row>> {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(
            async {
                let mut connection = PgConnection::connect(&self.url).await?;
                let rows = sqlx::query_as(sql).fetch_all(&mut connection).await?;
                connection.close().await.map(|()| rows)
            },
        )
    }

    #[track_caller]
    pub fn query<Row: for<'r> FromRow<'r, PgRow> + Send + Unpin>(
        &self,
        sql: &'static str,
    ) -> Vec<Row> {
        self.try_query(sql).unwrap()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.halt();
    }
}

/// Sends each connection to the next node in turn.
pub struct Nginx {
    pub address: SocketAddr,
    server: Child,
    _folder: TempDir,
}

impl Nginx {
    pub fn start(nodes: &[SocketAddr]) -> Nginx {
        let (folder, address) = (TempDir::new().unwrap(), free_address());
        let nodes =
            String::from_iter(nodes.iter().map(|node| format!("server {node} fail_timeout=2s;")));
        let temporary = String::from_iter(
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
                .map(|it| format!("{it}_temp_path .;")),
        );
        // Its patience with a silent node stands in for a browser's.
        let config = format!(
            "daemon off; master_process off; pid pid; error_log log; events {{ worker_connections 4096; }}
            http {{ access_log off; {temporary} upstream nodes {{ {nodes} }} server {{ listen {address}; location / {{
                proxy_pass http://nodes; proxy_http_version 1.1; proxy_buffering off; proxy_read_timeout 6s;
                proxy_set_header Host $http_host; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;
            }} }} }}"
        );
        fs::write(folder.path().join("nginx.conf"), config).unwrap();
        let server = Command::new(program("nginx"))
            .args(["-c", "nginx.conf", "-e", "log", "-p"])
            .arg(folder.path())
            .spawn()
            .unwrap();
        eventually(|| TcpStream::connect(address).ok());
        Nginx { address, server, _folder: folder }
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        end(&mut self.server, Signal::SIGKILL);
    }
}
