//! Which program a group runs, and how well the tables know it.

use std::fmt;

use crate::diagnostics::Severity;
use crate::facts::{self, Table};
use crate::model::{Cluster, Version};
use crate::render::check::Program;
use crate::render::versions;

pub struct Release {
    pub program: String,
    pub version: Version,
    pub table: &'static Table,
    /// The minor version in the table that is nearest to `version`.
    pub minor: u32,
    /// The program may be another than its version says.
    pub is_custom: bool,
    is_newer: bool,
}

impl Release {
    pub fn of(program: &Program, cluster: &Cluster) -> Self {
        let etcd = versions::etcd_version_of_pod(cluster, program.title());
        let (table, version, usual_image): (&Table, _, _) = match etcd {
            Some(version) => (&facts::ETCD, version, versions::etcd_image(cluster, version)),
            None => (&facts::KUBERNETES, cluster.version, versions::kubernetes_image(cluster, &program.name)),
        };
        let proxy_image = cluster.kube_proxy.image.as_deref().filter(|_| program.name == "kube-proxy");
        let image = program.container["image"].as_str().or(proxy_image);
        let emulates = program.flag("emulated-version").is_some_and(|it| !it.ends_with(&version.minor.to_string()));
        let asked: Vec<Version> = table.releases().filter_map(|release| release.parse().ok()).collect();
        let nearest = asked.iter().rfind(|it| version.at_least(it.major, it.minor)).unwrap_or(&asked[0]);
        Self {
            program: program.name.clone(),
            version,
            table,
            minor: nearest.minor,
            is_custom: emulates || image.is_some_and(|image| image != usual_image),
            // etcd adds flags in patch releases too.
            is_newer: version.at_least(nearest.major, nearest.minor + 1) || (etcd.is_some() && version > *nearest),
        }
    }

    pub fn fact(&self, section: &str, name: &str) -> Option<&'static str> {
        self.table.fact(section, self.minor, name)
    }

    pub fn names(&self, section: &str) -> impl Iterator<Item = &'static str> {
        self.table.names(section, self.minor)
    }

    /// Of a name that the table lacks.
    pub fn severity_of_names(&self) -> Severity {
        if self.is_custom || self.is_newer { Severity::Warning } else { Severity::Error }
    }

    /// Of a wrong value. By its source, etcd 3.6 parses the flags that it has kept as 3.5 does.
    pub fn severity_of_values(&self) -> Severity {
        let is_read = self.program == "etcd" && !self.is_custom && !self.version.at_least(3, 7);
        if is_read { Severity::Error } else { self.severity_of_names() }
    }

    /// Why a finding is only a warning.
    pub fn doubt(&self) -> String {
        match (self.is_custom, self.is_newer) {
            (true, _) => ", though yours may differ".into(),
            (_, true) => format!(", though keelson does not know {}", self.version),
            _ => String::new(),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}.{}", self.program, self.version.major, self.minor)
    }
}
