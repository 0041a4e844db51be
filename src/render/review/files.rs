//! Whether each file that a program names is on its machine, and none of keelson's is written over.

use super::settings::Setting;
use super::verdicts::Verdicts;
use crate::diagnostics::Severity;
use crate::layout::{self, paths};
use crate::model::{FileAsset, Group};
use crate::pki;
use crate::render::check::Program;
use crate::render::context::Context;

/// How the flags end that name a file to read.
const READ: [&str; 4] = ["file", "config", "-certificate", "-key"];
const INSTALLED: [&str; 7] = [
    layout::AGENT_BINARY,
    paths::ENVIRONMENT,
    paths::GROUP_CONFIG,
    paths::KUBELET_CLOUD_ENV,
    paths::MACHINE,
    paths::RESOLVER,
    "/usr/local/bin/kubelet",
];

pub fn check_assets(&Context { cluster, group }: &Context, verdicts: &Verdicts) {
    if group.file_assets.is_empty() {
        return;
    }
    let keys = pki::paths(cluster, group);
    for asset in &group.file_assets {
        let path = &*asset.path;
        if keys.contains(&path) || INSTALLED.contains(&path) {
            let message = format!("this asset would take the place of keelson's own {path}");
            verdicts.error(path, &asset.origin, message, "give it another path, and name that in a flag or a field");
        }
    }
}

pub fn check_flags(context: &Context, program: &Program, flags: &Setting) {
    let named = flags.members().into_iter().filter(|flag| READ.iter().any(|end| flag.key.ends_with(end)));
    for flag in named.filter(|flag| flag.key != "lock-file").flat_map(|flag| flags.each(flag.key)) {
        let is_read = program.name == "kube-apiserver" && flag.name != "cloud-config";
        if is_read && flag.is_set() && flag.value.is_string() && !flag.text().starts_with('/') {
            flag.refuse_value("the absolute path of a file");
        }
        check_named(context, program, &flag);
    }
}

pub fn check_named(&Context { cluster, group }: &Context, program: &Program, setting: &Setting) {
    // The checker refuses a path that is not mounted.
    let path = program.host_path(setting.text()).filter(|path| path.starts_with('/'));
    let Some(path) = path.filter(|_| setting.written_at().is_some()) else { return };
    let has = |group: &Group| {
        group.file_assets.iter().any(|asset| asset.path == path) || pki::paths(cluster, group).contains(&&*path)
    };
    if has(group) {
        return;
    }
    let role = group.role;
    if let Some(other) = cluster.groups.iter().find(|other| has(other)) {
        let lacking =
            if other.role == role { format!("the group `{}`", group.name) } else { format!("{role} machines") };
        let fix = format!("bring it to them in the Cluster's `fileAssets`, with {role} among its `roles`");
        setting.report(
            Severity::Error,
            format_args!("names {path}, which `{}` gets and {lacking} never do", other.name),
            &fix,
        );
    }
}

/// The group's file asset that a program finds at `path`.
pub fn asset_at<'a>(group: &'a Group, program: &Program, path: &str) -> Option<&'a FileAsset> {
    let path = program.host_path(path)?;
    group.file_assets.iter().find(|asset| asset.path == path)
}
