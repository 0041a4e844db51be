//! Reading a cluster of kubeadm's. Nothing here changes it.

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;

use crate::adoption::{ADMIN_KUBECONFIG, CONTAINERD_CONFIG, ClusterAddons, KubeadmHost};
use crate::config::KUBEADM_FILES;
use crate::files::File;
use crate::layout::{paths, pki};
use crate::pki::Authorities;
use crate::ssh::{QUICK, Shell, quoted};
use crate::{etcd, kube, yaml};

pub async fn read_host(shell: &Shell) -> Result<KubeadmHost> {
    let script = format!(
        r#"pid=$(systemctl show --property MainPID --value {0})
        [ "$pid" != 0 ] || {{ echo "no kubelet runs" >&2; exit 1; }}
        "/proc/$pid/exe" --version
        for file in $(systemctl show --property DropInPaths --value {0}); do
          ! grep -q '^ExecStart=' "$file" || printf '%s ' "${{file##*/}}"
        done
        echo; cat "/proc/$pid/cmdline""#,
        paths::KUBELET_UNIT
    );
    let said = String::from_utf8(shell.run(&script, b"", QUICK).await?)?;
    let (version, drop_ins, command) = said.splitn(3, '\n').collect_tuple().context("the kubelet has no version")?;
    let wanted = [&KUBEADM_FILES[..], &[CONTAINERD_CONFIG, ADMIN_KUBECONFIG, pki::API_SERVER.cert]].concat();
    let mut files = shell.read(&wanted, QUICK).await?;
    let server_in = |kubeconfig: Vec<u8>| {
        let documents = yaml::documents(ADMIN_KUBECONFIG, &String::from_utf8_lossy(&kubeconfig)).ok()?;
        documents.first()?.items_at("clusters").first()?.string_at("cluster.server")
    };
    let mut host = KubeadmHost {
        server: files.remove(ADMIN_KUBECONFIG).and_then(server_in),
        server_names: files
            .remove(pki::API_SERVER.cert)
            .map_or(Ok(Vec::new()), |pem| crate::pki::server_names(&pem))?,
        files: files.into_iter().map(|(path, content)| File::new(path, content)).collect(),
        kubelet_version: version.trim_start_matches("Kubernetes ").into(),
        kubelet_arguments: command.split_terminator('\0').skip(1).map(String::from).collect(),
        kubelet_drop_ins: drop_ins.split_whitespace().map(String::from).collect(),
    };
    let named = host.named_files();
    let found = shell.read(&named, QUICK).await?.into_iter().filter(|(path, _)| named.contains(path));
    host.files.extend(found.map(|(path, content)| File::new(path, content)));
    Ok(host)
}

pub async fn authorities(shell: &Shell, now: Timestamp) -> Result<Authorities> {
    let files = shell.read(&[pki::DIR, pki::ETCD_DIR], QUICK).await?;
    let read = |path: &str| files.get(path).map(|content| String::from_utf8_lossy(content).into());
    let fix =
        "keelson signs with the cluster's own authorities, so each needs its key, some time left and a plain subject";
    Authorities::adopt(read, now).map_err(|error| anyhow!("{}: {error:#}\n  fix: {fix}", shell.host()))
}

/// From the host itself, since a firewall may keep the operator from etcd.
async fn ask_etcd(shell: &Shell, host: &KubeadmHost, path: &str, options: &str) -> Result<Value> {
    let url = quoted(&format!("{}{path}", host.etcd_url().context("its API server names no etcd")?));
    let (authority, own) = (pki::ETCD_CA_CERT, pki::API_ETCD_CLIENT);
    let script = format!(
        "curl -sS -m 5 --noproxy '*' --cacert {authority} --cert {} --key {} {options} --url {url}",
        own.cert, own.key
    );
    serde_json::from_slice(&shell.run(&script, b"", QUICK).await?)
        .with_context(|| format!("etcd on {} gives no answer", shell.host()))
}

/// Each member's name and peer URLs.
pub async fn members(shell: &Shell, host: &KubeadmHost) -> Result<Vec<(String, Vec<String>)>> {
    let mut list = ask_etcd(shell, host, "/v3/cluster/member/list", "-d {}").await?;
    let members: Vec<etcd::Member> = serde_json::from_value(list["members"].take()).context("etcd lists no members")?;
    Ok(members.into_iter().map(|member| (member.name(), member.peer_urls)).collect())
}

pub async fn check_etcd(shell: &Shell, host: &KubeadmHost) -> Result<()> {
    let health = ask_etcd(shell, host, "/health", "").await?;
    ensure!(health["health"] == "true", "etcd on {} is unhealthy: {}", shell.host(), health["reason"]);
    Ok(())
}

pub async fn addons(client: &kube::Client) -> Result<ClusterAddons> {
    let get = async |api: &str, kind: &str, name: &str| {
        let path = format!("{api}/namespaces/{}/{kind}", kube::SYSTEM_NAMESPACE);
        anyhow::Ok(client.get::<Value>(&path, name).await?.unwrap_or_default())
    };
    Ok(ClusterAddons {
        kube_proxy: get("/apis/apps/v1", "daemonsets", "kube-proxy").await?,
        kube_proxy_config_map: get("/api/v1", "configmaps", "kube-proxy").await?,
        coredns: get("/apis/apps/v1", "deployments", "coredns").await?,
        coredns_config_map: get("/api/v1", "configmaps", "coredns").await?,
        dns_service: get("/api/v1", "services", "kube-dns").await?,
    })
}
