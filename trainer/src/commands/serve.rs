use std::{
    net::{IpAddr, SocketAddr, TcpListener},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderValue, header::CACHE_CONTROL};
use tower_http::{services::ServeDir, set_header::SetResponseHeaderLayer};

use super::site::Contents;
use crate::{site, storage};

/// Serve the demo, first setting up whatever it needs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  doctora serve\n  doctora serve --port 9000 --model en-fr")]
pub struct Serve {
    #[command(flatten)]
    contents: Contents,
    /// Serve a folder that `doctora site` wrote, as it is
    #[arg(long, value_name = "DIR", conflicts_with = "models")]
    site: Option<PathBuf>,
    /// The address to listen on; 0.0.0.0 shares the page with the local network
    #[arg(long, default_value = "127.0.0.1")]
    host: IpAddr,
    /// 0 takes any free port
    #[arg(long, default_value = "8080")]
    port: u16,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        // First, so that a busy port is reported before a long build.
        let address = SocketAddr::new(self.host, self.port);
        let listener =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}; choose another --port"))?;
        listener.set_nonblocking(true)?;

        let folder = match self.site {
            Some(folder) => folder,
            None => {
                let key = storage::sha256(self.contents.models.join("\n").as_bytes());
                let folder = storage::cache()?.join("sites").join(&key[..12]);
                site::write(&self.contents.models, &folder)?;
                folder
            }
        };
        ensure!(folder.is_dir(), "{} is not a folder; make one with `doctora site`", folder.display());

        // Browsers must ask again each time, or a rebuilt page would meet a stale worker.
        let revalidate = SetResponseHeaderLayer::overriding(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        let router = axum::Router::new().fallback_service(ServeDir::new(folder).precompressed_gzip()).layer(revalidate);
        println!("Doctora is at http://{}/ (Ctrl-C stops it)", listener.local_addr()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })?)
    }
}
