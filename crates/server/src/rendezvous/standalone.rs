//! A rendezvous by itself, with no games, workers or data.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::runtime::Runtime;

use crate::games::Games;
use crate::server::{bind, http_runtime};
use crate::socket::Farewells;
use crate::{Config, StartError, http};

/// It answers until it is dropped.
pub struct Rendezvous {
    address: SocketAddr,
    _runtime: Runtime,
}

impl Rendezvous {
    /// Of `config`, only the origins, the certificate, the limits, the timeouts and the ICE servers count.
    pub fn start(address: SocketAddr, config: Config) -> Result<Rendezvous, StartError> {
        let runtime = http_runtime(1)?;
        let (listener, address) = bind(&runtime, address)?;
        let farewells = Farewells::new(runtime.handle().clone());
        let app = http::App::new(Arc::new(config), Games::default(), farewells, None);
        runtime.spawn(http::serve(listener, Arc::new(app)));
        Ok(Rendezvous { address, _runtime: runtime })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}
