//! Text from the templates that are compiled in. Values are inserted as they are and never run as templates.

use std::cell::RefCell;
use std::error::Error;

use serde::Serialize;
use tera::{Context, Tera};

thread_local! {
    /// The templates used so far, each named by its own text. Parsing one costs far more than filling it in.
    static PARSED: RefCell<Tera> = RefCell::new({
        let mut tera = Tera::default();
        tera.autoescape_on(Vec::new());
        tera
    });
}

/// Fills in a template from `templates/`. The caller quotes each value for the language of the text.
///
/// # Panics
/// If the template is broken or names a value that is missing: a fault of the program that no input can cause.
pub fn fill(template: &str, values: &impl Serialize) -> String {
    let filled = PARSED.with_borrow_mut(|tera| {
        if !tera.get_template_names().any(|name| name == template) {
            tera.add_raw_template(template, template)?;
        }
        tera.render(template, &Context::from_serialize(values)?)
    });
    filled.unwrap_or_else(|error| panic!("a built-in template is broken: {error}: {:?}", error.source()))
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
