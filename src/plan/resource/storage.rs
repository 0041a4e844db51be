use std::fmt;

use super::{Shape, signed};
use crate::model;
use crate::plan::fields::Fields;

/// An EBS volume's settings, with AWS's defaults spelt out so that they compare with what AWS reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disk {
    pub size_gib: i32,
    pub kind: String,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    pub encrypted: bool,
    pub kms_key: Option<String>,
}

impl Disk {
    /// Keeps only the settings that the volume's type has.
    pub fn normalised(self) -> Self {
        let (iops, throughput) = match self.kind.as_str() {
            "gp3" => (self.iops.or(Some(3000)), self.throughput.or(Some(125))),
            "io1" | "io2" => (self.iops, None),
            _ => (None, None),
        };
        Self { iops, throughput, ..self }
    }
}

impl From<&model::Volume> for Disk {
    fn from(volume: &model::Volume) -> Self {
        Self {
            size_gib: signed(volume.size_gib),
            kind: volume.kind.clone(),
            iops: volume.iops.map(signed),
            throughput: volume.throughput.map(signed),
            encrypted: true,
            kms_key: volume.kms_key.clone(),
        }
        .normalised()
    }
}

impl fmt::Display for Disk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} GiB {}", self.size_gib, self.kind)?;
        if let Some(iops) = self.iops {
            write!(f, ", {iops} IOPS")?;
        }
        if let Some(throughput) = self.throughput {
            write!(f, ", {throughput} MiB/s")?;
        }
        match (self.encrypted, &self.kms_key) {
            (false, _) => write!(f, ", not encrypted"),
            (true, None) => write!(f, ", encrypted"),
            (true, Some(key)) => write!(f, ", encrypted with {key}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub zone: String,
    pub disk: Disk,
    pub attached: bool,
}

impl Shape for Volume {
    fn describe(&self, fields: &mut Fields) {
        fields.text("zone", &self.zone).fixed("a volume cannot leave its zone, so the etcd member would lose its data");
        fields.text("size", format_args!("{} GiB", self.disk.size_gib));
        fields.text("type", &self.disk.kind);
        fields.optional("IOPS", self.disk.iops);
        fields.optional("throughput", self.disk.throughput);
        // AWS reports a key by its ARN, however it was named.
        fields.text("encrypted with", self.disk.kms_key.as_deref().unwrap_or("the account's key")).creation_only();
    }
}
