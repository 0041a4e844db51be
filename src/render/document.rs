//! A rendered file as data, with the node's name and address still open.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diagnostics::{Origin, Origins};
use crate::model::Node;
use crate::placeholder;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    pub body: Value,
    /// A JSON pointer to the string that the node's name completes. No text of the user's can be mistaken for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name_slot: Option<String>,
    #[serde(skip)]
    pub origins: Origins,
    /// To blame for a fault that no single setting explains.
    #[serde(skip)]
    pub last_patch: Option<Origin>,
}

impl Document {
    pub fn new(path: impl Into<String>, body: Value) -> Self {
        Self { path: path.into(), body, name_slot: None, origins: Origins::new(), last_patch: None }
    }

    pub fn filled_in(&self, node: &Node) -> Value {
        let mut body = self.body.clone();
        placeholder::substitute_all(&mut body, node.address);
        if let Some(Value::String(text)) = self.name_slot.as_ref().and_then(|slot| body.pointer_mut(slot)) {
            text.push_str(&node.name);
        }
        body
    }
}
