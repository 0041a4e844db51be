//! Host paths in a pod.

use std::path::Path;

use k8s_openapi::api::core::v1::{HostPathVolumeSource, Volume, VolumeMount};
use serde_json::{Value, json};

use super::static_pod::StaticPod;
use crate::model::{Component, FlagChange, Group, HostMount};
use crate::objects::{items, push};

/// Where Debian's and Amazon's images keep the public authorities, and what their links point at.
const SYSTEM_CERTIFICATES: [(&str, &str); 5] = [
    ("ca-certs", "/etc/ssl/certs"),
    ("etc-ca-certificates", "/etc/ca-certificates"),
    ("etc-pki-ca-trust", "/etc/pki/ca-trust"),
    ("usr-local-share-ca-certificates", "/usr/local/share/ca-certificates"),
    ("usr-share-ca-certificates", "/usr/share/ca-certificates"),
];

pub struct Mount {
    pub(super) name: String,
    host_path: String,
    pub(super) mount_path: String,
    read_only: bool,
    path_type: Option<String>,
}

impl Mount {
    pub fn directory(name: &str, path: &str) -> Self {
        let path_type = Some("DirectoryOrCreate".into());
        Self { name: name.into(), host_path: path.into(), mount_path: path.into(), read_only: true, path_type }
    }

    /// The pod waits until the file exists.
    pub fn file(name: &str, path: &str) -> Self {
        Self { path_type: Some("File".into()), ..Self::directory(name, path) }
    }

    pub fn writable(self) -> Self {
        Self { read_only: false, ..self }
    }

    pub fn system_certificates() -> impl Iterator<Item = Self> {
        SYSTEM_CERTIFICATES.into_iter().map(|(name, path)| Self::directory(name, path))
    }

    pub(super) fn volume(&self) -> Volume {
        let source = HostPathVolumeSource { path: self.host_path.clone(), type_: self.path_type.clone() };
        Volume { name: self.name.clone(), host_path: Some(source), ..Default::default() }
    }

    pub(super) fn volume_mount(&self) -> VolumeMount {
        VolumeMount {
            name: self.name.clone(),
            mount_path: self.mount_path.clone(),
            read_only: self.read_only.then_some(true),
            ..Default::default()
        }
    }
}

impl From<&HostMount> for Mount {
    fn from(mount: &HostMount) -> Self {
        Self {
            name: mount.name.clone(),
            host_path: mount.host_path.clone(),
            mount_path: mount.mount_path.clone(),
            read_only: mount.read_only,
            path_type: mount.path_type.clone(),
        }
    }
}

impl StaticPod {
    /// Mounts what flags name and the spec vouches for: file assets, and the paths of typed fields.
    pub(super) fn mount_named_files(&mut self, settings: &Component, group: &Group) {
        for (flag, path) in self.flags().into_iter().filter(|(_, value)| value.starts_with('/')) {
            let set_here = FlagChange::Set(path.clone());
            let is_typed = settings.fields.iter().any(|field| field.name == flag && field.change == set_here);
            if is_typed && flag == "audit-log-path" {
                // The log is rotated, so the whole folder is needed.
                let folder =
                    Path::new(&path).parent().and_then(Path::to_str).filter(|folder| !["/", "/dev"].contains(folder));
                if let Some(folder) = folder {
                    self.mount(&Mount::directory("audit-log", folder).writable());
                }
            } else if group.file_assets.iter().any(|asset| asset.path == path)
                || (is_typed && ["-file", "config"].iter().any(|ending| flag.ends_with(ending)))
            {
                self.mount(&Mount::file(&flag, &path));
            }
        }
    }

    /// Adds the mount unless one already covers its path.
    pub fn mount(&mut self, mount: &Mount) {
        let covers = |other: &Value| {
            let inside = other["mountPath"].as_str().is_some_and(|path| Path::new(&mount.mount_path).starts_with(path));
            inside && (mount.read_only || other["readOnly"] != true)
        };
        if items(&self.container()["volumeMounts"]).iter().any(covers) {
            return;
        }
        let (mut volume, mut volume_mount) = (mount.volume(), mount.volume_mount());
        let volumes = items(&self.pod["spec"]["volumes"]);
        if volumes.iter().any(|other| other["name"] == *mount.name) {
            volume.name = format!("{}-{}", mount.name, volumes.len());
            volume_mount.name.clone_from(&volume.name);
        }
        push(&mut self.pod["spec"]["volumes"], json!(volume));
        push(&mut self.container_mut()["volumeMounts"], json!(volume_mount));
    }
}
