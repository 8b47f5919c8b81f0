//! An agent's seat as an MCP server. Each request carries the pass, and the seat is kept between them.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tickroom_room::Refusal;
use tokio::time::{Instant, sleep};

use super::messages::{Said, failure};
use super::passes::Pass;
use super::{AgentSeat, Attendance, Situation, refusal};
use crate::lobby::Lobby;

/// With no call for this long, the agent counts as disconnected.
const IDLE: Duration = Duration::from_secs(120);
const LONGEST_WAIT_SECONDS: f64 = 25.0;
const POLL_GAP: Duration = Duration::from_millis(25);
pub(crate) const MOST_BYTES: usize = 64 << 10;
const INSTRUCTIONS: &str = "You play one seat in a multiplayer game, where everyone sees that you are an AI. \
    Call join once. Then call look, set a goal from those on offer, and look again with waitSeconds. \
    A person's ask must be answered within 4 seconds, or the game's own script answers it.";

pub(super) struct Session {
    seat: AgentSeat,
    situation: Situation,
    used_at: Instant,
}

#[derive(Clone)]
struct Server {
    lobby: Arc<Lobby>,
    pass: Pass,
}

/// The caller has checked the request's origin.
pub(crate) async fn serve(lobby: Arc<Lobby>, request: Request) -> Response {
    let offered = request.headers().typed_get::<Authorization<Bearer>>();
    let pass = match lobby.find_pass(offered.as_ref().map_or("", |it| it.token())).await {
        Ok(pass) => pass,
        Err(refusal) => {
            let status = if refusal.code() == "bad-pass" {
                StatusCode::UNAUTHORIZED
            } else {
                StatusCode::SERVICE_UNAVAILABLE
            };
            return (
                status,
                [(WWW_AUTHENTICATE, "Bearer")],
                axum::Json(failure("error", &refusal)),
            )
                .into_response();
        }
    };
    // A site that points its own name at this server gains nothing, since it has no pass.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MOST_BYTES);
    let server = Server { lobby, pass };
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    service.handle(request).await.map(Body::new)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tickroom", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let outcome = match &*request.name {
            "join" => self.join(arguments["room"].as_str()).await,
            "look" => self.look(arguments["waitSeconds"].as_f64().unwrap_or(0.0)).await,
            name @ ("goal" | "line") => self.say(name == "goal", arguments).await,
            "leave" => self.leave().await,
            _ => return Err(ErrorData::invalid_params("There is no such tool.", None)),
        };
        let refused = |refusal| CallToolResult::structured_error(failure("refused", &refusal));
        Ok(outcome.map_or_else(refused, CallToolResult::structured).into())
    }
}

fn tools() -> Vec<Tool> {
    let phrase = json!({
        "name": { "type": "string", "description": "One that `look` lists as on offer." },
        "args": { "type": "object", "description": "As `join` describes them, with values that `look` lists." },
        "ask": { "type": "integer", "description": "The id of the open ask, if this answers it." },
    });
    let room = json!({ "room": { "type": "string", "description": "Default: your last room, or the fullest." } });
    let wait = json!({ "waitSeconds": { "type": "number", "minimum": 0, "maximum": LONGEST_WAIT_SECONDS } });
    let tool = |name: &'static str, about: &'static str, properties: &Value| {
        let required = Vec::from_iter(properties.get("name").map(|_| "name"));
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        Tool::new(name, about, schema.as_object().cloned().unwrap_or_default())
    };
    vec![
        tool(
            "join",
            "Takes your seat. Returns what the game is about, and its goals, lines and asks.",
            &room,
        ),
        tool(
            "look",
            "Returns your view, your goal, any open ask and what is on offer. With waitSeconds it first waits up to that long for a reason to think.",
            &wait,
        ),
        tool(
            "goal",
            "Sets what you do, for 45 seconds or until it is done. One in 3 seconds.",
            &phrase,
        ),
        tool("line", "Says one of the game's lines. One in 4 seconds, and 8 a minute.", &phrase),
        tool("leave", "Gives up your seat.", &json!({})),
    ]
}

impl Server {
    fn attendance(&self) -> Arc<Attendance> {
        self.lobby.agents.of(self.pass.id)
    }

    async fn join(&self, room: Option<&str>) -> Result<Value, Refusal> {
        let attendance = self.attendance();
        let mut slot = attendance.session.lock().await;
        let seat = self.lobby.open_pass(&self.pass, room).await?;
        tokio::spawn(drop_when_idle(self.attendance(), seat.seating.line));
        let session = Session { seat, situation: Situation::default(), used_at: Instant::now() };
        Ok(slot.insert(session).seat.welcome())
    }

    async fn look(&self, wait_seconds: f64) -> Result<Value, Refusal> {
        let (attendance, started) = (self.attendance(), Instant::now());
        let wait = Duration::from_secs_f64(wait_seconds.clamp(0.0, LONGEST_WAIT_SECONDS));
        loop {
            let mut slot = attendance.session.lock().await;
            let situation = &mut caught_up(&mut slot)?.situation;
            // A first look waits for the first view, which is never more than 2 s off.
            let wait =
                if situation.view.is_null() { wait.max(Duration::from_secs(3)) } else { wait };
            if situation.has_news || situation.open_ask().is_some() || started.elapsed() >= wait {
                situation.has_news = false;
                return Ok(situation.brief());
            }
            drop(slot);
            sleep(POLL_GAP).await;
        }
    }

    async fn say(&self, is_goal: bool, arguments: Value) -> Result<Value, Refusal> {
        let attendance = self.attendance();
        let mut slot = attendance.session.lock().await;
        caught_up(&mut slot)?.seat.say(is_goal, Said::read(arguments)?).await?;
        Ok(json!({ "type": "ok" }))
    }

    async fn leave(&self) -> Result<Value, Refusal> {
        self.attendance().session.lock().await.take().inspect(|session| session.seat.leave());
        Ok(json!({ "type": "ok" }))
    }
}

/// The session, with all its messages read. One that has lost its seat ends here.
fn caught_up(slot: &mut Option<Session>) -> Result<&mut Session, Refusal> {
    let mut session =
        slot.take().ok_or_else(|| refusal("not-joined", "Call `join` first.", None))?;
    while let Some(message) = session.seat.try_next() {
        session.situation.note(message?);
    }
    session.used_at = Instant::now();
    Ok(slot.insert(session))
}

async fn drop_when_idle(attendance: Arc<Attendance>, line: u64) {
    loop {
        sleep(IDLE / 8).await;
        let mut slot = attendance.session.lock().await;
        slot.take_if(|session| session.used_at.elapsed() >= IDLE);
        if slot.as_ref().is_none_or(|session| session.seat.seating.line != line) {
            return;
        }
    }
}
