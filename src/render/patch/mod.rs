//! Applying JSON, merge and strategic patches.

mod schema;
mod strategic;

use json_patch::PatchOperation;
use serde_json::Value;

use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{Patch, PatchKind, PatchTarget};
use crate::placeholder;

/// As JSON. Each `copy` can double an object, and each patch reads all of it.
const LARGEST: usize = 256 << 10;
const IDENTITY: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];

/// Applies the patches for `target`, in their order, to an object that belongs to no node.
pub fn apply(patches: &[Patch], target: PatchTarget, document: &mut Value) -> Result<(), Diagnostics> {
    patches.iter().filter(|patch| patch.target == target).try_for_each(|patch| {
        if placeholder::occurs_in(&patch.body) {
            let message = format!("{} is one object for all nodes, so it has no node's address", target.name());
            return Err(Diagnostics::from_error(&patch.origin, message, "use a variable from the field status.hostIP"));
        }
        apply_one(patch, document)
    })
}

/// Applies one patch, and checks that the result is still a valid form of the same object.
pub(super) fn apply_one(patch: &Patch, document: &mut Value) -> Result<(), Diagnostics> {
    let identity = |document: &Value| IDENTITY.map(|pointer| document.pointer(pointer).cloned());
    let before = identity(document);
    change(patch, document)?;
    if document.to_string().len() > LARGEST {
        return Err(too_large(&patch.origin));
    }
    let target = patch.target.name();
    if identity(document) != before {
        let message = format!("this patch changes the apiVersion, kind, name or namespace of {target}");
        return Err(Diagnostics::from_error(&patch.origin, message, "leave those as they are"));
    }
    schema::conform(patch.target, document).map_err(|cause| {
        let fix = "check the field's spelling, indentation and type; quote a number that stands for text";
        Diagnostics::from_error(&patch.origin, format!("this patch makes {target} invalid: {cause}"), fix)
    })
}

/// Applies one patch, whatever comes of it.
pub(super) fn change(patch: &Patch, document: &mut Value) -> Result<(), Diagnostics> {
    match patch.kind {
        PatchKind::Merge => json_patch::merge(document, &patch.body),
        PatchKind::Json => run_operations(patch, document)?,
        PatchKind::Strategic => {
            *document = strategic::merge(document.take(), &patch.body).map_err(|cause| {
                let message = format!("this strategic patch of {} fails: {cause}", patch.target.name());
                Diagnostics::from_error(&patch.origin, message, "write it as `kubectl patch --type strategic` takes it")
            })?;
        }
    }
    Ok(())
}

fn run_operations(patch: &Patch, document: &mut Value) -> Result<(), Diagnostics> {
    const SHAPE: &str = "write a list of {op, path, value}, with op one of add, remove, replace, move, copy and test";
    let Some(operations) = patch.body.as_array() else {
        return Err(Diagnostics::from_error(&patch.origin, "a JSON patch must be a list", SHAPE));
    };
    for (index, written) in operations.iter().enumerate() {
        let origin = patch.operation_origins.get(index).unwrap_or(&patch.origin);
        let operation: PatchOperation = serde_json::from_value(written.clone()).map_err(|cause| {
            Diagnostics::from_error(origin, format!("this is not a JSON patch operation: {cause}"), SHAPE)
        })?;
        json_patch::patch_unsafe(document, &[operation]).map_err(|error| {
            let verb = written["op"].as_str().unwrap_or_default();
            Diagnostics::from_error(
                origin,
                format!("`{verb}` at {} fails on {}: {}", error.path, patch.target.name(), error.kind),
                "compare the operation with the file that `keelson render` gives without this patch",
            )
        })?;
        if written["op"] == "copy" && document.to_string().len() > LARGEST {
            return Err(too_large(origin));
        }
    }
    Ok(())
}

fn too_large(origin: &Origin) -> Diagnostics {
    let message = format!("this patch takes its object past the limit of {} KiB", LARGEST >> 10);
    Diagnostics::from_error(origin, message, "add less")
}

/// The last operation of a JSON patch that mentions `text`; otherwise the patch itself.
pub(super) fn origin_of(patch: &Patch, text: &str) -> Origin {
    let operation =
        patch.body.as_array().and_then(|list| list.iter().rposition(|entry| entry.to_string().contains(text)));
    operation.and_then(|index| patch.operation_origins.get(index)).unwrap_or(&patch.origin).clone()
}
