//! `--upstream-proxy` and `--ca-cert`, for company networks.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use super::{Error, output};
use crate::egress::{Settings, UpstreamProxy};
use crate::store::{self, Home};

#[derive(clap::Args, Default)]
pub struct NetworkArgs {
    /// Send everything through this proxy: http://[USER:PASSWORD@]HOST:PORT
    #[arg(long, global = true, display_order = 98, value_name = "URL")]
    #[arg(env = PROXY_VARIABLE, hide_env_values = true)]
    upstream_proxy: Option<String>,
    /// Also trust the certificate authorities in this PEM file (repeatable)
    #[arg(long, global = true, display_order = 99, value_name = "FILE")]
    ca_cert: Vec<PathBuf>,
}

impl NetworkArgs {
    /// What a command line with neither option gives.
    pub fn from_env() -> Self {
        let named = std::env::var_os(PROXY_VARIABLE);
        Self {
            upstream_proxy: named.map(|url| url.to_string_lossy().into_owned()),
            ca_cert: Vec::new(),
        }
    }

    pub fn settings(&self, home: &Home) -> Result<Settings, Error> {
        let mut settings = Settings {
            proxy: self.proxy()?,
            home: Some(home.clone()),
            warn: Some(|warning| output::note(format!("warning: {warning}"))),
            ..Settings::default()
        };
        for path in &self.ca_cert {
            let mut pem = Vec::new();
            let read = File::open(path).and_then(|f| f.take(LONGEST_BUNDLE).read_to_end(&mut pem));
            read.map_err(store::Error::reading(path))?;
            settings.trust(&pem).map_err(|reason| {
                Error::new(
                    "invalid_file",
                    format!("The file {} {reason}.", path.display()),
                    "Give a file with BEGIN CERTIFICATE in it; `openssl x509 -inform der` makes one.",
                )
            })?;
        }
        Ok(settings)
    }

    /// These options for another run of wma, in any folder. The proxy's password is left out.
    pub fn repeated(&self) -> Result<Vec<String>, Error> {
        let mut words = Vec::new();
        if let Some(proxy) = self.proxy()? {
            words.extend(["--upstream-proxy".to_owned(), proxy.url.to_string()]);
        }
        for path in &self.ca_cert {
            let path = std::path::absolute(path).map_err(Error::system)?;
            words.extend(["--ca-cert".to_owned(), path.to_string_lossy().into_owned()]);
        }
        Ok(words)
    }

    fn proxy(&self) -> Result<Option<UpstreamProxy>, Error> {
        let typed = self.upstream_proxy.as_deref().filter(|url| !url.is_empty());
        typed
            .map(UpstreamProxy::parse)
            .transpose()
            .map_err(|reason| {
                let message = format!("The upstream proxy {reason}.");
                Error::usage(message, "Write it like http://proxy.example.org:3128.")
            })
    }
}

pub const PROXY_VARIABLE: &str = "WMA_UPSTREAM_PROXY";
const LONGEST_BUNDLE: u64 = 8 << 20;
