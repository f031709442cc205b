//! Decides whether to trust the NATS server's certificate, when the teacher gives one to trust.
//!
//! The teacher's file holds either an authority that signed the server's certificate, or the
//! server's own self-signed certificate. `openssl req -x509` marks the latter as an authority and
//! lists no host names in it, and the standard check refuses a server's certificate for either
//! reason. Both are allowed here, but only for the very certificate that is in the teacher's file.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use async_nats::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use async_nats::rustls::client::{WebPkiServerVerifier, verify_server_name};
use async_nats::rustls::crypto::{CryptoProvider, ring};
use async_nats::rustls::pki_types::pem::PemObject;
use async_nats::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use async_nats::rustls::server::ParsedCertificate;
use async_nats::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

/// Makes TLS settings that trust only the certificates in the PEM file `ca`.
pub fn trusting(ca: &Path) -> Result<ClientConfig> {
    let verifier =
        Verifier::read(ca).map_err(|fault| anyhow!("cannot use {} ({fault})", ca.display()))?;
    Ok(ClientConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

#[expect(
    deprecated,
    reason = "the NATS client is built with ring, so no other provider is at hand"
)]
fn cryptography() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

#[derive(Debug)]
struct Verifier {
    trusted: Vec<CertificateDer<'static>>,
    standard: Arc<WebPkiServerVerifier>,
}

impl Verifier {
    fn read(ca: &Path) -> Result<Self> {
        let trusted: Vec<_> = CertificateDer::pem_file_iter(ca)?.collect::<Result<_, _>>()?;
        ensure!(
            !trusted.is_empty(),
            "it holds no certificate; it must be a PEM file, with the line BEGIN CERTIFICATE"
        );
        let mut roots = RootCertStore::empty();
        for certificate in &trusted {
            roots.add(certificate.clone())?;
        }
        let standard =
            WebPkiServerVerifier::builder_with_provider(roots.into(), cryptography()).build()?;
        Ok(Self { trusted, standard })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let standard =
            self.standard
                .verify_server_cert(certificate, intermediates, name, ocsp, now);
        if !self.trusted.contains(certificate) {
            return standard;
        }
        // The standard check looks at the dates first, so an expired certificate fails with another
        // error than these two. It looks at the names last, so they may still need to be checked.
        let checked = match standard {
            Err(error) if is_marked_as_authority(&error) => {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
            }
            other => other.map(drop),
        };
        match checked {
            Err(error) if !lists_no_names(&error) => Err(error),
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}

fn is_marked_as_authority(error: &Error) -> bool {
    matches!(
        error,
        Error::InvalidCertificate(CertificateError::Other(other))
            if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
    )
}

fn lists_no_names(error: &Error) -> bool {
    matches!(
        error,
        Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. })
            if presented.is_empty()
    )
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::time::Duration;

    use super::*;

    /// Makes a self-signed certificate that is valid for two days, and a verifier that trusts it.
    fn self_signed(options: &str) -> Verifier {
        let folder = tempfile::tempdir().unwrap();
        let words = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=queue \
             -keyout key.pem -out ca.pem {options}"
        );
        let made = Command::new("openssl")
            .args(words.split_whitespace())
            .current_dir(&folder)
            .output();
        assert!(made.unwrap().status.success());
        Verifier::read(&folder.path().join("ca.pem")).unwrap()
    }

    fn accepts(client: &Verifier, server: &Verifier, host: &str, days_later: u64) -> bool {
        let seconds = UnixTime::now().as_secs() + days_later * 24 * 3600;
        let then = UnixTime::since_unix_epoch(Duration::from_secs(seconds));
        client
            .verify_server_cert(
                &server.trusted[0],
                &[],
                &host.try_into().unwrap(),
                &[],
                then,
            )
            .is_ok()
    }

    #[test]
    #[ignore = "needs openssl"]
    fn only_the_given_self_signed_certificate_is_trusted_and_only_while_it_is_valid() {
        let named = self_signed("-addext subjectAltName=DNS:queue");
        let nameless = self_signed("");
        assert!(accepts(&named, &named, "queue", 1));
        assert!(accepts(&nameless, &nameless, "127.0.0.1", 1));
        assert!(!accepts(&named, &named, "other", 1));
        assert!(!accepts(&named, &named, "queue", 3));
        assert!(!accepts(&nameless, &nameless, "queue", 3));
        assert!(!accepts(&named, &nameless, "queue", 1));
        assert!(!accepts(&nameless, &named, "queue", 1));
    }
}
