//! Node Problem Detector.

use serde_json::json;

use super::descriptor::{BuiltIn, ENABLED, Source};
use crate::schema::prelude::*;

pub const ADDON: BuiltIn = BuiltIn {
    name: "node-problem-detector",
    field: field("nodeProblemDetector", Object(&[FIELDS]), "Reports faults of a node's kernel and services.")
        .optional(),
    source: Source::Template(include_str!("../../templates/addons/node-problem-detector.yaml")),
    values: |context| {
        json!({
            "image": context.image_or("image", "node-problem-detector/node-problem-detector", "v1.35.2"),
            "resources": context.resources(json!({
                "requests": {"cpu": "20m", "memory": "100Mi"},
                "limits": {"memory": "100Mi"},
            })),
        })
    },
    ..BuiltIn::PLAIN
};

const FIELDS: &[Field] = &[
    ENABLED,
    field("image", Formatted(&IMAGE), "In place of the default image."),
    field("cpuRequest", AMOUNT_OF, "Default: 20m."),
    field("cpuLimit", AMOUNT_OF, "Default: none."),
    field("memoryRequest", AMOUNT_OF, "Default: 100Mi."),
    field("memoryLimit", AMOUNT_OF, "Default: 100Mi."),
];
