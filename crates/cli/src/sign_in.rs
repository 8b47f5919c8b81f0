//! The options with which `serve` and `dev` accept a site's own sign-in.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, ValueHint};
use miette::{IntoDiagnostic, Result};
use tickroom_server::jwt::{Keys, Verifier};

use crate::data;

#[derive(Args, Clone)]
#[command(next_help_heading = "Your own sign-in")]
#[command(group = ArgGroup::new("jwt_keys").requires("jwt_issuer"))]
#[group(id = "sign_in")]
pub struct Options {
    /// Accept JWTs whose `iss` is exactly this
    #[arg(long, value_name = "ISS", value_parser = NonEmptyStringValueParser::new())]
    #[arg(requires_all = ["jwt_audience", "jwt_keys"])]
    jwt_issuer: Option<String>,

    /// What their `aud` must have. With {game} in it, they need no `game` claim
    #[arg(long, value_name = "AUD", value_parser = NonEmptyStringValueParser::new())]
    #[arg(requires = "jwt_issuer")]
    jwt_audience: Option<String>,

    /// A file with the secret that signs them: text of 32 bytes or more
    #[arg(long, value_name = "FILE", group = "jwt_keys")]
    jwt_secret_file: Option<PathBuf>,

    /// The public keys that verify them: a JWKS in a file, or at an https URL
    #[arg(long, value_name = "FILE|URL", value_hint = ValueHint::AnyPath, group = "jwt_keys")]
    jwks: Option<String>,

    /// Also let guests make accounts by passkey, which your site knows nothing of
    #[arg(long, requires = "jwt_issuer")]
    allow_passkeys: bool,
}

impl Options {
    /// `games` are the folders that are served.
    pub fn verifier(self, games: &[PathBuf]) -> Result<Option<Arc<Verifier>>> {
        let Some((issuer, audience)) = self.jwt_issuer.zip(self.jwt_audience) else {
            return Ok(None);
        };
        let keys = match self.jwt_secret_file {
            Some(file) => {
                data::ensure_unserved("the secret", &file, games)?;
                Keys::secret_file(&file)
            }
            None => Keys::jwks(&self.jwks.expect("clap requires one source of keys")),
        };
        let mut verifier = Verifier::new(issuer, audience, keys.into_diagnostic()?);
        verifier.allows_passkeys = self.allow_passkeys;
        Ok(Some(Arc::new(verifier)))
    }
}
