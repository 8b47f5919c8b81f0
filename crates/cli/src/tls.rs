//! The options with which `serve` and `rendezvous` speak HTTPS.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use miette::{Result, miette};
use tickroom_server::{Certificate, CertificateError};

use crate::data;

#[derive(Args)]
#[group(id = "tls")]
pub struct Options {
    /// Speak HTTPS with the certificate in this PEM file, which its issuers' follow. A renewed one
    /// is picked up with no restart
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The PEM file with its private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Options {
    /// `games` are the folders that are served.
    pub fn certificate(&self, games: &[PathBuf]) -> Result<Option<Arc<Certificate>>> {
        let Some((chain, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else {
            return Ok(None);
        };
        data::ensure_withheld("the private key", key, games)?;
        let certificate = Certificate::load(chain, key).map_err(|error| {
            let help = match error {
                CertificateError::Unreadable { .. } => {
                    "check --tls-cert and --tls-key, and that the server's user may read both"
                }
                CertificateError::NoCertificate(_) => {
                    "give --tls-cert a file such as fullchain.pem"
                }
                CertificateError::NoKey(_) => {
                    "give --tls-key a file such as privkey.pem; `openssl pkey` removes a passphrase"
                }
                CertificateError::UnsupportedKey(_) => "have a certificate made for such a key",
                CertificateError::Mismatch { .. } => {
                    "give the key that it was made for, and put the server's own certificate first"
                }
            };
            miette!(help = help, "{error}")
        })?;
        Ok(Some(Arc::new(certificate)))
    }
}
