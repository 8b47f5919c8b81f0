//! The owner's listener: the console, and the HTTP calls behind it. It shares no port and no route
//! with players. Each call is declared once, which gives both its route and its part of `/openapi.json`.

mod access;
mod audit;
mod call;
mod console;
mod deploys;
mod games;
mod inspector;
mod nodes;
mod passes;
mod players;
mod report;
mod rooms;
mod sanctions;
mod scores;
mod sessions;
mod token;

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router, middleware};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use self::access::Access;
use self::deploys::Deploys;
pub use self::report::{Deployed, Failure};
pub use self::token::{OwnerToken, running_on};
use crate::cluster::Service;
use crate::games::Games;
use crate::server::Services;
use crate::{Limits, Server, http};

pub(crate) const TABLES: [&str; 2] = [audit::TABLE, sessions::TABLE];

/// What every call has at hand.
struct Owner {
    services: Services,
    games: Games,
    deploys: Arc<Deploys>,
    access: Access,
    players_port: u16,
}

type Routes = OpenApiRouter<Arc<Owner>>;

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error("cannot listen for the owner on {address}: {error}")]
    Listen { address: SocketAddr, error: io::Error },
    #[error("cannot use the owner's token in {}: {error}", file.display())]
    Token { file: PathBuf, error: io::Error },
    #[error("cannot record the owner's address in the data folder: {0}")]
    Announce(io::Error),
}

/// The owner's listener, bound. Connections wait until [`Admin::start`].
pub struct Admin {
    address: SocketAddr,
    listener: TcpListener,
    access: Access,
    announcement: File,
}

/// The listener takes connections until this is dropped.
pub struct Listening {
    _announcement: File,
    _accepting: AbortOnDropHandle<()>,
}

impl Admin {
    /// Takes the address, and makes the token if the data folder has none. `hosts` are the names,
    /// other than `localhost`, by which the listener may be reached.
    pub fn bind(
        server: &Server,
        address: SocketAddr,
        hosts: Vec<String>,
    ) -> Result<Admin, AdminError> {
        let cannot_listen = |error| AdminError::Listen { address, error };
        let listener = server.services.runtime.block_on(TcpListener::bind(address));
        let listener = listener.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;

        let data = server.folder.path();
        let file = Admin::token_file(server);
        let token =
            OwnerToken::read_or_make(&file).map_err(|error| AdminError::Token { file, error })?;
        server.services.cluster.iter().for_each(|cluster| cluster.set_owner(token.hash()));
        let announcement = token::announce(data, address).map_err(AdminError::Announce)?;
        Ok(Admin { address, listener, access: Access { token, hosts }, announcement })
    }

    pub fn token_file(server: &Server) -> PathBuf {
        OwnerToken::path(server.folder.path())
    }

    /// The real address, also when port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A port that the last run on this data folder had, so that a console which is open stays signed in.
    pub fn last_port(server: &Server) -> Option<u16> {
        token::last_address(server.folder.path()).map(|address| address.port())
    }

    /// The code of a new sign-in link, unless the console is signed in somewhere already.
    pub fn first_code(server: &Server) -> Result<Option<String>, crate::StoreError> {
        Ok(server.services.runtime.block_on(sessions::first_code(&server.services.store))?)
    }

    /// `find_folder` gives the folder that the next start would load a game from.
    pub fn start(
        self,
        server: &Server,
        find_folder: impl Fn(&str) -> Option<PathBuf> + Send + Sync + 'static,
    ) -> Listening {
        let deploys = Deploys {
            services: server.services.clone(),
            games: server.games.clone(),
            find_folder: Arc::new(find_folder),
            turn: Mutex::default(),
        };
        let router = router(Arc::new(Owner {
            services: server.services.clone(),
            games: server.games.clone(),
            deploys: Arc::new(deploys),
            access: self.access,
            players_port: server.address().port(),
        }));
        let accepting = http::listen(self.listener, router, Limits::default(), None);
        let accepting = AbortOnDropHandle::new(server.services.runtime.spawn(accepting));
        Listening { _announcement: self.announcement, _accepting: accepting }
    }
}

fn router(owner: Arc<Owner>) -> Router {
    let guarded = [
        games::routes(),
        rooms::routes(),
        inspector::routes(),
        players::routes(),
        sanctions::routes(),
        scores::routes(),
        passes::routes(),
        audit::routes(),
        sessions::routes(),
        nodes::routes(),
    ];
    let guarded = guarded.into_iter().fold(Routes::new(), Routes::merge);
    if let Some(cluster) = &owner.services.cluster {
        cluster.offer(Service::Owner, guarded.clone().with_state(Arc::clone(&owner)).into());
    }
    let (router, api) = guarded
        .route_layer(middleware::from_fn_with_state(Arc::clone(&owner), nodes::across_nodes))
        .route_layer(middleware::from_fn_with_state(Arc::clone(&owner), audit::record))
        .route_layer(middleware::from_fn_with_state(Arc::clone(&owner), access::require_owner))
        .merge(sessions::open_routes())
        .split_for_parts();
    let api = Arc::new(completed(api));
    router
        .route("/openapi.json", get(async move || Json(OpenApi::clone(&api))))
        .merge(console::routes())
        .fallback(async || Failure::not_found("there is no such call; /openapi.json lists them"))
        .layer(middleware::from_fn_with_state(Arc::clone(&owner), access::require_own_site))
        .with_state(owner)
}

/// With what holds for every call.
fn completed(mut api: OpenApi) -> OpenApi {
    api.info = Info::new("Tickroom's owner's API", env!("CARGO_PKG_VERSION"));
    api.security = Some(vec![SecurityRequirement::new::<_, _, &str>("owner", [])]);
    let token = HttpBuilder::new().scheme(HttpAuthScheme::Bearer);
    let token = token.description(Some("The token in owner.key, or a console session's."));
    let components = api.components.get_or_insert_default();
    components.add_security_scheme("owner", SecurityScheme::Http(token.build()));
    components.schemas.insert(Failure::name().into(), Failure::schema());

    let content = Content::new(Some(Ref::from_schema_name(Failure::name())));
    let failure = ResponseBuilder::new()
        .description("Why it failed.")
        .content("application/json", content)
        .build();
    for item in api.paths.paths.values_mut() {
        for operation in [&mut item.get, &mut item.post, &mut item.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".into(), failure.clone().into());
        }
    }
    api
}
