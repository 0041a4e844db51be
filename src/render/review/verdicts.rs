//! The review's findings. Each is about one name, by which the spec's `unchecked` can waive it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::diagnostics::{Diagnostics, Origin, Severity};
use crate::model::Cluster;

pub struct Verdicts<'a> {
    pub cluster: &'a Cluster,
    found: RefCell<Diagnostics>,
    waived: RefCell<BTreeSet<String>>,
}

impl<'a> Verdicts<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, found: RefCell::default(), waived: RefCell::default() }
    }

    pub fn add(&self, severity: Severity, name: &str, origin: &Origin, message: String, fix: &str) {
        if self.cluster.unchecked.contains_key(name) {
            self.waived.borrow_mut().insert(name.into());
        } else {
            let fix = format!("{fix}\n       if you know better, list `{name}` in the Cluster's `unchecked`");
            self.found.borrow_mut().add(severity, origin, message, fix);
        }
    }

    pub fn error(&self, name: &str, origin: &Origin, message: String, fix: &str) {
        self.add(Severity::Error, name, origin, message, fix);
    }

    pub fn warning(&self, name: &str, origin: &Origin, message: String, fix: &str) {
        self.add(Severity::Warning, name, origin, message, fix);
    }

    pub fn is_flooded(&self) -> bool {
        self.found.borrow().is_flooded()
    }

    pub fn finish(self) -> Diagnostics {
        let (mut found, waived) = (self.found.into_inner(), self.waived.into_inner());
        for (name, origin) in self.cluster.unchecked.iter().filter(|(name, _)| !waived.contains(*name)) {
            found.note(origin, format!("`{name}` in `unchecked` has no effect: keelson finds no fault with it"));
        }
        found
    }
}
