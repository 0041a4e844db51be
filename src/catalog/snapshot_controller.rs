//! The CSI snapshot controller, and the kinds of object that it serves.

use serde_json::json;

use super::descriptor::{BuiltIn, ENABLED, Source};
use crate::schema::prelude::*;

pub const VERSION: &str = "v8.5.0";

pub const ADDON: BuiltIn = BuiltIn {
    name: "snapshot-controller",
    field: field("snapshotController", Object(&[FIELDS]), "Snapshots of persistent volumes.").optional(),
    source: Source::Template(include_str!("../../templates/addons/snapshot-controller.yaml")),
    values: |context| {
        json!({
            "image": context.cluster.assets.image("sig-storage/snapshot-controller", VERSION),
            "default_class": context.settings.is_true("installDefaultClass"),
        })
    },
    ..BuiltIn::PLAIN
};

const FIELDS: &[Field] =
    &[ENABLED, field("installDefaultClass", Bool, "Adds a default class for the EBS driver.").aws()];
