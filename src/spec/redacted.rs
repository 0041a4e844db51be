//! A stored spec as a preview may show it.

use crate::diagnostics::Diagnostics;
use crate::words::hidden;
use crate::yaml::{self, Node};

/// Each list, and the field of its items that may hold credentials.
const CONTENTS: [(&str, &str); 5] = [
    ("spec.fileAssets", "content"),
    ("spec.additionalUserData", "content"),
    ("spec.addons", "manifest"),
    ("spec.addons", "chart.archive"),
    ("spec.addons", "values"),
];

/// What is hidden keeps just enough of its hash to show a change.
pub fn redacted(text: &str) -> Result<String, Diagnostics> {
    let mut documents = yaml::documents("the stored spec", text)?;
    for document in &mut documents {
        for (list, field) in CONTENTS {
            let items = document.get_mut(list).into_iter().flat_map(Node::items_mut);
            items.filter_map(|item| item.get_mut(field)).for_each(hide);
        }
        document.get_mut("spec.nodeTerminationHandler.webhookURL").into_iter().for_each(hide);
    }
    Ok(yaml::stream(&documents))
}

fn hide(content: &mut Node) {
    *content = Node::string(&content.origin, hidden(&content.to_json_as_typed().to_string()));
}
