//! An etcd that the agent runs itself to fill a data directory. No API server knows its port.

use std::cell::RefCell;
use std::fs;
use std::io::{Read, Seek};
use std::net::{Ipv4Addr, TcpListener};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::data::DataDirs;
use super::member::LocalMember;
use super::tools::Tools;
use crate::etcd::Client;
use crate::layout::pki;
use crate::node::programs::cause_in;
use crate::node::system::{self, QUICK};
use crate::wait::{Seen, Wait};

/// Room to receive and index a database of the largest size.
const START_TIME: Duration = Duration::from_mins(30);

/// It is killed when this is dropped.
pub struct Scratch {
    pub client: Client,
    process: Child,
}

impl Scratch {
    /// A free port, where only the holders of etcd's certificates get in.
    pub fn free_url() -> Result<String> {
        Ok(format!("https://{}", TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?))
    }

    /// Returns when it serves, which a member does once it has caught up with its cluster.
    pub async fn start(tools: &Tools, member: &LocalMember, dirs: &DataDirs, flags: &[String]) -> Result<Self> {
        let url = Self::free_url()?;
        let own = [
            ("listen-client-urls", url.as_str()),
            ("name", &member.name),
            ("logger", "zap"),
            ("log-level", "error"),
            ("cert-file", pki::ETCD_SERVER.cert),
            ("key-file", pki::ETCD_SERVER.key),
            ("trusted-ca-file", pki::ETCD_CA_CERT),
            ("client-cert-auth", "true"),
            ("peer-cert-file", pki::ETCD_PEER.cert),
            ("peer-key-file", pki::ETCD_PEER.key),
            ("peer-trusted-ca-file", pki::ETCD_CA_CERT),
            ("peer-client-cert-auth", "true"),
        ];
        let log = tempfile::tempfile()?;
        let mut command = Command::new(tools.etcd());
        command.args(own.map(|(name, value)| format!("--{name}={value}"))).args(dirs.flags()).args(flags);
        // The machine's environment may name a proxy.
        command.env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?).kill_on_drop(true);
        let process = RefCell::new(command.spawn().context("cannot run etcd")?);
        let client = member.client.at(&url);
        let look = async || {
            if process.borrow_mut().try_wait()?.is_some() {
                bail!("etcd exits: {}", cause_in(&read(&log)?));
            }
            Ok(client
                .status()
                .await
                .map_or_else(|_| Seen::Pending("it is reading its data".into()), |_| Seen::Ready(())))
        };
        Wait::new(format!("etcd {}", member.cluster), START_TIME).every(Duration::from_millis(100)).until(look).await?;
        Ok(Self { client, process: process.into_inner() })
    }

    pub async fn stop(mut self) -> Result<()> {
        let Some(id) = self.process.id() else { return Ok(()) };
        system::run("sh", &["-c", &format!("kill {id}")], QUICK).await?;
        timeout(QUICK, self.process.wait()).await.context("etcd does not stop")?.map(drop).map_err(Into::into)
    }
}

fn read(mut log: &fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
