//! The server's certificate and key, read from files and read again when those change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs, io};

use parking_lot::RwLock;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

/// The files are read, and not watched: renewal tools swap links and folders, and some write over a network.
const CHECK_GAP: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum CertificateError {
    #[error("cannot read {}: {error}", file.display())]
    Unreadable { file: PathBuf, error: io::Error },
    #[error("{} has no valid certificate in PEM, which starts with BEGIN CERTIFICATE", .0.display())]
    NoCertificate(PathBuf),
    #[error("{} has no private key in PEM, or has one with a passphrase", .0.display())]
    NoKey(PathBuf),
    #[error("the key in {} is not RSA of 2,048 to 4,096 bits, ECDSA P-256 or P-384, or Ed25519", .0.display())]
    UnsupportedKey(PathBuf),
    #[error("the key in {} is not that of the first certificate in {}", key.display(), chain.display())]
    Mismatch { chain: PathBuf, key: PathBuf },
}

pub struct Certificate {
    chain: PathBuf,
    key: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    /// `chain` has the server's certificate and then its issuers'. The two may be one file.
    pub fn load(chain: &Path, key: &Path) -> Result<Certificate, CertificateError> {
        let current = RwLock::new(Arc::new(read_pair(chain, key)?));
        Ok(Certificate { chain: chain.into(), key: key.into(), current })
    }

    /// Never returns. New connections get a renewed certificate, and open ones are left alone.
    pub(crate) async fn follow_renewals(self: Arc<Self>) {
        let mut last_problem = None;
        loop {
            tokio::time::sleep(CHECK_GAP).await;
            let certificate = Arc::clone(&self);
            let Ok(renewed) = tokio::task::spawn_blocking(move || certificate.renew()).await else {
                continue;
            };
            let problem = renewed.err().map(|error| error.to_string());
            if let Some(news) = problem.as_ref().filter(|_| problem != last_problem) {
                tracing::warn!("the certificate in use stays, because {news}");
            }
            last_problem = problem;
        }
    }

    fn renew(&self) -> Result<(), CertificateError> {
        let read = read_pair(&self.chain, &self.key)?;
        if read.cert != self.current.read().cert {
            *self.current.write() = Arc::new(read);
            tracing::info!("now using the new certificate in {}", self.chain.display());
        }
        Ok(())
    }
}

fn read_pair(chain: &Path, key: &Path) -> Result<CertifiedKey, CertificateError> {
    let certificates = CertificateDer::pem_slice_iter(&read(chain)?).collect::<Result<Vec<_>, _>>();
    let certificates = certificates.ok().filter(|all| !all.is_empty());
    let certificates = certificates.ok_or_else(|| CertificateError::NoCertificate(chain.into()))?;
    let secret = PrivateKeyDer::from_pem_slice(&read(key)?)
        .map_err(|_| CertificateError::NoKey(key.into()))?;
    CertifiedKey::from_der(certificates, secret, &super::provider()).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => {
            CertificateError::Mismatch { chain: chain.into(), key: key.into() }
        }
        rustls::Error::InvalidCertificate(_) => CertificateError::NoCertificate(chain.into()),
        _ => CertificateError::UnsupportedKey(key.into()),
    })
}

fn read(file: &Path) -> Result<Vec<u8>, CertificateError> {
    let bytes = fs::read(file)
        .map_err(|error| CertificateError::Unreadable { file: file.into(), error })?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(Arc::clone(&self.current.read()))
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Certificate").field(&self.chain).finish()
    }
}
