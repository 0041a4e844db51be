//! Walks the field tables, and shows that each honoured field changes what keelson does.
//!
//! The tables and the model are joined only by path strings, so nothing else notices a field that no code reads. A new
//! field needs nothing here if its type gives it values that work; otherwise it needs a row in `samples::FILE`.

mod outcome;
mod samples;
mod walk;

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use self::outcome::Outcome;
use self::samples::Leaf;

#[test]
fn every_honoured_field_changes_a_file_the_plan_or_a_roll() {
    let leaves = walk::honoured_fields();
    let mut baselines = HashMap::new();
    let mut failures = Vec::new();
    for leaf in &leaves {
        let problem = match (has_effect(leaf, &mut baselines), samples::changes_nothing(&leaf.name)) {
            (Ok(true), false) | (Ok(false), true) => continue,
            (Ok(false), false) => "it changes nothing; read it in `spec::build`, or give it a precondition".to_owned(),
            (Ok(true), true) => "it has an effect; take it out of `changesNothing`".to_owned(),
            (Err(error), _) => format!("{error:#}"),
        };
        failures.push(format!("{}: {problem}", leaf.name));
    }
    let unused = samples::rows().filter(|row| !leaves.iter().any(|leaf| samples::covers(row, &leaf.name)));
    failures.extend(unused.map(|row| format!("{row}: this row names no honoured field")));
    println!("tried {} fields", leaves.len());
    assert!(failures.is_empty(), "see {}:\n{}", samples::FILE, failures.join("\n"));
}

/// Whether two specs that differ in this field alone have different outcomes. `baselines` is a cache, by spec.
fn has_effect(leaf: &Leaf, baselines: &mut HashMap<String, Rc<Outcome>>) -> Result<bool> {
    ensure!(!leaf.values.is_empty(), "it has no sample value");
    let baseline = samples::baseline(leaf);
    let text = as_text(&baseline);
    let mut refusals = Vec::new();
    let mut load =
        |text: &str| Outcome::of(text).map(Rc::new).map_err(|error| refusals.push(format!("{error:#}"))).ok();
    let mut first = baselines.get(&text).cloned().or_else(|| load(&text));
    baselines.extend(first.clone().map(|outcome| (text.clone(), outcome)));

    let mut was_compared = false;
    for value in &leaf.values {
        let mut documents = baseline.clone();
        *samples::slot(&mut documents, &leaf.pointer) = value.clone();
        let Some(outcome) = (documents != baseline).then(|| load(&as_text(&documents))).flatten() else { continue };
        match &first {
            Some(first) if first.differs_from(&outcome)? => return Ok(true),
            Some(_) => was_compared = true,
            None => first = Some(outcome),
        }
    }
    if !was_compared {
        bail!("its sample values are refused:\n{}", refusals.join("\n"));
    }
    Ok(false)
}

fn as_text(documents: &Value) -> String {
    Value::from_iter(documents.as_object().unwrap().values().cloned()).to_string()
}
