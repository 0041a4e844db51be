//! systemd units: keelson's own, the user's hooks, and the mounts of etcd's volumes.

use serde_json::json;

use super::paths::{self, AGENT_UNIT, CONTAINERD_UNIT, KUBELET_UNIT, LEAVE_UNIT};
use crate::files::File;
use crate::layout;
use crate::model::{Cluster, Group, Hook, Proxy, VolumeMount};
use crate::templates::fill;

pub fn built_in(cluster: &Cluster, group: &Group) -> Vec<File> {
    let mounts: Vec<String> = (cluster.etcd.clusters().iter())
        .filter(|etcd| etcd.members.iter().any(|member| member.group == group.name && member.volume.is_some()))
        .map(|etcd| mount_name(&etcd.data_dir))
        .collect();
    let values = json!({
        "agent": layout::AGENT_BINARY,
        "environment": paths::ENVIRONMENT,
        "kubelet_flags": layout::KUBELET_ENV,
        "cloud_flags": paths::KUBELET_CLOUD_ENV,
        "leaving": paths::LEAVING,
        "restricted": group.containerd.restrict_oom_score_adj,
        "mounts": mounts,
    });
    let mut units = vec![
        (KUBELET_UNIT, include_str!("../../../templates/machine/kubelet.service")),
        (AGENT_UNIT, include_str!("../../../templates/machine/keelson-agent.service")),
        (LEAVE_UNIT, include_str!("../../../templates/machine/keelson-leave.service")),
    ];
    if !group.containerd.skip_install {
        units.push((CONTAINERD_UNIT, include_str!("../../../templates/machine/containerd.service")));
    }
    units.into_iter().map(|(name, template)| File::new(paths::unit(name), fill(template, &values))).collect()
}

/// A drop-in for each unit that dials out. A proxy's settings hold no space, quote or `%`.
pub fn proxy(proxy: &Proxy) -> [File; 3] {
    let lines: String =
        proxy.environment().iter().map(|(name, value)| format!("Environment={name}={value}\n")).collect();
    let drop_in =
        |unit| File::new(format!("{}.d/keelson-proxy.conf", paths::unit(unit)), format!("[Service]\n{lines}"));
    [CONTAINERD_UNIT, KUBELET_UNIT, AGENT_UNIT].map(drop_in)
}

pub fn hook(hook: &Hook) -> File {
    let text = if hook.raw {
        hook.manifest.clone()
    } else {
        let values = json!({
            "name": hook.name,
            "requires": hook.requires,
            "before": hook.before,
            // A last backslash continues onto the empty line that follows, not into the next section.
            "manifest": hook.manifest.trim_end(),
        });
        fill(include_str!("../../../templates/machine/hook.service"), &values)
    };
    File::new(paths::unit(&hook.name), text)
}

/// The unit that mounts `device` on `directory`, and its name.
pub fn mount_unit(volume: &str, device: &str, directory: &str) -> (String, File) {
    let name = mount_name(directory);
    let values = json!({ "volume": volume, "device": device, "directory": directory.replace('%', "%%") });
    let file = File::new(paths::unit(&name), fill(include_str!("../../../templates/machine/volume.mount"), &values));
    (name, file)
}

/// As `mount_unit`, for one of a group's `volumeMounts`.
pub fn users_mount_unit(mount: &VolumeMount, device: &str) -> (String, File) {
    let name = mount_name(&mount.path);
    let options = std::iter::once("defaults").chain(mount.mount_options.iter().map(String::as_str));
    let values = json!({
        "device": device.replace('%', "%%"),
        "directory": mount.path.replace('%', "%%"),
        "filesystem": mount.filesystem,
        "options": options.collect::<Vec<_>>().join(","),
    });
    let file =
        File::new(paths::unit(&name), fill(include_str!("../../../templates/machine/users-volume.mount"), &values));
    (name, file)
}

/// systemd requires a mount's name to spell its path.
pub fn mount_name(directory: &str) -> String {
    let mut name = String::new();
    for (index, byte) in directory.trim_matches('/').bytes().enumerate() {
        match byte {
            b'/' => name.push('-'),
            b'.' if index > 0 => name.push('.'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b':' | b'_' => name.push(byte.into()),
            _ => name.push_str(&format!("\\x{byte:02x}")),
        }
    }
    name + ".mount"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample_hook(raw: bool) -> Hook {
        Hook {
            name: "tune.service".into(),
            before: vec!["kubelet.service".into()],
            requires: vec!["containerd.service".into()],
            manifest: "Type=oneshot\nExecStart=/bin/echo {{ agent }} {% if %} <&>\n".into(),
            raw,
            origin: Default::default(),
        }
    }

    #[test]
    fn a_hook_becomes_a_unit_and_is_never_run_as_a_template() {
        let file = hook(&sample_hook(false));
        assert_eq!(file.path, "/etc/systemd/system/tune.service");
        assert_eq!(
            file.text(),
            "[Unit]\nDescription=Hook tune.service\nRequires=containerd.service\nBefore=kubelet.service\n\n\
             [Service]\nType=oneshot\nExecStart=/bin/echo {{ agent }} {% if %} <&>\n\n\
             [Install]\nWantedBy=multi-user.target\n"
        );
    }

    #[test]
    fn a_raw_hook_is_the_whole_unit() {
        assert_eq!(hook(&sample_hook(true)).text(), sample_hook(true).manifest);
    }

    #[test]
    fn a_mount_is_named_as_systemd_escapes_its_path() {
        assert_eq!(mount_unit("vol-1", "/dev/xvdu", "/var/lib/etcd-events").0, r"var-lib-etcd\x2devents.mount");
        let (name, file) = mount_unit("vol-1", "/dev/xvdu", "/.data/100% a.b/");
        assert_eq!(name, r"\x2edata-100\x25\x20a.b.mount");
        assert!(file.text().contains("Where=/.data/100%% a.b/\n"));
    }
}
