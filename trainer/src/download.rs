//! Downloads that reach their place only when whole and verified.

use std::{
    io::{Read, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use ureq::{
    Agent, RequestBuilder,
    tls::{RootCerts, TlsConfig},
    typestate::WithoutBody,
};

use crate::{progress::Progress, storage};

pub enum Checksum<'a> {
    Sha256(&'a str),
    /// Git's id of a file, which is all that a model hub publishes for small ones.
    GitBlob(&'a str),
    Unknown,
}

/// Trusts the system's certificates, as a company proxy needs, and follows the proxy variables.
pub fn agent() -> Agent {
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("doctora/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(Duration::from_secs(15)))
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_per_read(Some(Duration::from_secs(60)))
        .build()
        .into()
}

pub fn download(
    request: RequestBuilder<WithoutBody>,
    label: &str,
    checksum: Checksum,
    destination: &Path,
) -> Result<()> {
    let body = request.call()?.into_body();
    eprintln!("Downloading {label}");
    let progress = Progress::bytes(label, body.content_length());
    let mut reader = body.into_reader();
    storage::write_with(destination, |file| {
        let (mut sha256, mut small_file) = (Sha256::new(), Vec::new());
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = reader.read(&mut buffer).context("the download was cut short; try again")?;
            if count == 0 {
                break;
            }
            match checksum {
                Checksum::Sha256(_) => sha256.update(&buffer[..count]),
                Checksum::Unknown => {}
                Checksum::GitBlob(_) => small_file.extend_from_slice(&buffer[..count]),
            }
            file.write_all(&buffer[..count]).with_context(|| format!("cannot write {}", destination.display()))?;
            progress.advance(count);
        }
        let (expected, found) = match checksum {
            Checksum::Unknown => return Ok(()),
            Checksum::Sha256(expected) => (expected, format!("{:x}", sha256.finalize())),
            Checksum::GitBlob(expected) => {
                let header = format!("blob {}\0", small_file.len());
                (expected, format!("{:x}", Sha1::new().chain_update(header).chain_update(small_file).finalize()))
            }
        };
        ensure!(
            found == expected,
            "the server sent other contents (checksum {found:.12}, not {expected:.12}); nothing was kept"
        );
        Ok(())
    })
}
