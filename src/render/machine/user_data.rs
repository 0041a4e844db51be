//! The script that an instance runs at its first boot.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use base64::Engine;
use itertools::Itertools;
use serde_json::json;

use crate::files::sha256_hex;
use crate::layout::{self, keys, paths};
use crate::location::Location;
use crate::model::{Proxy, Role, UserDataPart};
use crate::templates::fill;

/// EC2's limit, before base64.
const LIMIT: usize = 16 * 1024;

pub struct UserData<'a> {
    /// The store's address, such as `s3://bucket/prefix`.
    pub store: &'a str,
    pub cluster: &'a str,
    pub region: &'a str,
    pub role: Role,
    pub agent_hash: &'a str,
    pub config_hash: &'a str,
    pub proxy: Option<&'a Proxy>,
    pub extra: &'a [UserDataPart],
}

/// A shell script or, with `additionalUserData`, a MIME archive for cloud-init. Fails if EC2 would refuse its size.
pub fn user_data(data: &UserData<'_>) -> Result<String> {
    let script = script(data)?;
    let text = if data.extra.is_empty() { script } else { archive(script, data.extra) };
    ensure!(
        text.len() <= LIMIT,
        "user data is {} bytes, and EC2 takes {LIMIT}; shorten additionalUserData, or move files to fileAssets",
        text.len()
    );
    Ok(text)
}

fn script(data: &UserData<'_>) -> Result<String> {
    let (store, bucket, prefix) = match data.store.parse().map_err(|cause: String| anyhow!(cause))? {
        Location::S3 { bucket, prefix } => (data.store, bucket, prefix),
        // No machine can reach it. The script says so when it finds no bucket.
        Location::File(_) => Default::default(),
    };
    let key = |name: String| format!("{prefix}{}/{name}", data.cluster);
    let folder = |file: &'static str| Path::new(file).parent().unwrap_or(Path::new("/")).display();
    let variables = data.proxy.iter().flat_map(|proxy| proxy.environment());
    let proxy: Vec<String> =
        variables.map(|(name, value)| shlex::try_quote(&format!("{name}={value}")).map(Into::into)).try_collect()?;
    // A location that parses holds nothing that a URL or a unit file would misread.
    let values = json!({
        "region": shlex::try_quote(data.region)?,
        "bucket": shlex::try_quote(&bucket)?,
        "store": store,
        "proxy": proxy,
        "agent_key": shlex::try_quote(&key(keys::agent(data.agent_hash)))?,
        "agent_hash": data.agent_hash,
        "config_key": shlex::try_quote(&key(keys::config(&data.role.slug(), data.config_hash)))?,
        "config_hash": data.config_hash,
        "directories": format!("{} {}", folder(layout::AGENT_BINARY), folder(paths::GROUP_CONFIG)),
        "agent": layout::AGENT_BINARY,
        "config": paths::GROUP_CONFIG,
        "environment": paths::ENVIRONMENT,
        "finished": paths::FINISHED,
    });
    Ok(fill(include_str!("../../../templates/machine/user-data.sh"), &values))
}

fn archive(script: String, extra: &[UserDataPart]) -> String {
    let own = UserDataPart { name: "keelson.sh".into(), content_type: "text/x-shellscript".into(), content: script };
    let parts = || std::iter::once(&own).chain(extra);
    // No part can hold the hash of all parts, and the same parts always give the same archive.
    let boundary = &sha256_hex(parts().map(|part| &part.content).join("").as_bytes())[..32];
    let mut text = format!("Content-Type: multipart/mixed; boundary=\"{boundary}\"\nMIME-Version: 1.0\n\n");
    for part in parts() {
        text.push_str(&format!(
            "--{boundary}\nContent-Type: {}; charset=\"utf-8\"\nContent-Disposition: attachment; filename=\"{}\"\n{}\n",
            header_value(&part.content_type),
            header_value(&part.name),
            body(&part.content),
        ));
    }
    text + &format!("--{boundary}--\n")
}

/// cloud-init reads the archive as ASCII, so other text travels as base64.
fn body(content: &str) -> String {
    if content.is_ascii() {
        return format!("\n{content}");
    }
    let lines = content.as_bytes().chunks(57).map(|line| base64::engine::general_purpose::STANDARD.encode(line));
    format!("Content-Transfer-Encoding: base64\n\n{}", lines.format("\n"))
}

fn header_value(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_graphic() || "\"\\;".contains(c), "_")
}

#[cfg(test)]
mod tests;
