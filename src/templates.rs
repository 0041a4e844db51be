//! Text from the templates that are compiled in. Values are inserted as they are and never run as templates.

use std::sync::LazyLock;

use serde::Serialize;
use tera::{Context, Kwargs, State, Tera, Value};

static ENGINE: LazyLock<Tera> = LazyLock::new(|| {
    let mut tera = Tera::default();
    tera.register_filter("json_encode", |value: Value, _: Kwargs, _: &State| {
        serde_json::to_string(&value).map_err(tera::Error::message)
    });
    tera
});

/// Fills in a template from `templates/`. The caller quotes each value for the language of the text.
///
/// # Panics
/// If the template is broken or names a value that is missing: a fault of the program that no input can cause.
pub fn fill(template: &str, values: &impl Serialize) -> String {
    let filled = Context::from_serialize(values).and_then(|values| ENGINE.render_str(template, &values, false));
    filled.unwrap_or_else(|error| panic!("a built-in template is broken: {error}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::fill;

    #[test]
    fn each_use_of_a_template_gets_its_own_values_as_they_are() {
        for text in ["<&>", "{{ text }}"] {
            assert_eq!(fill("{{ text }}.html", &json!({"text": text})), format!("{text}.html"));
            assert_eq!(fill("[{{ text }}]", &json!({"text": text})), format!("[{text}]"));
        }
    }
}
