//! What the real programs of each minor version accept. `scripts/facts` writes the tables.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

pub const KUBELET: &str = "KubeletConfiguration v1beta1";
pub const KUBE_PROXY: &str = "KubeProxyConfiguration v1alpha1";
pub const SCHEDULER: &str = "KubeSchedulerConfiguration v1";

pub static KUBERNETES: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("../facts/kubernetes.txt")));
pub static ETCD: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("../facts/etcd.txt")));

/// A section is read when it is first needed, since most specs need few.
pub struct Table(BTreeMap<&'static str, (&'static str, OnceLock<Vec<Row>>)>);

struct Row {
    name: &'static str,
    fact: &'static str,
    /// Such as `30,32-34`. Empty for all.
    minors: &'static str,
}

impl Row {
    fn spans(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.minors.split(',').map(|span| {
            let (first, last) = span.split_once('-').unwrap_or((span, span));
            first.parse().unwrap_or(0)..=last.parse().unwrap_or(u32::MAX)
        })
    }

    fn holds_in(&self, minor: u32) -> bool {
        self.spans().any(|span| span.contains(&minor))
    }
}

impl Table {
    fn new(text: &'static str) -> Self {
        let sections = text.split("\n[").skip(1).filter_map(|section| section.split_once("]\n"));
        Self(sections.map(|(title, rows)| (title, (rows, OnceLock::new()))).collect())
    }

    /// By name.
    fn rows(&self, section: &str) -> &[Row] {
        let row = |line: &'static str| {
            let mut cells = line.split('\t');
            let [name, fact, minors] = [(); 3].map(|()| cells.next().unwrap_or_default());
            Row { name, fact, minors }
        };
        let Some((text, rows)) = self.0.get(section) else { return &[] };
        rows.get_or_init(|| text.trim_end().lines().map(row).collect())
    }

    fn named(&self, section: &str, name: &str) -> &[Row] {
        let rows = self.rows(section);
        &rows[rows.partition_point(|row| row.name < name)..rows.partition_point(|row| row.name <= name)]
    }

    /// The versions whose programs were asked, from the oldest.
    pub fn releases(&self) -> impl Iterator<Item = &'static str> {
        self.rows("releases").iter().map(|row| row.name)
    }

    pub fn titles(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub fn fact(&self, section: &str, minor: u32, name: &str) -> Option<&'static str> {
        self.named(section, name).iter().find(|row| row.holds_in(minor)).map(|row| row.fact)
    }

    pub fn names(&self, section: &str, minor: u32) -> impl Iterator<Item = &'static str> {
        self.rows(section).iter().filter(move |row| row.holds_in(minor)).map(|row| row.name)
    }

    #[cfg(test)]
    pub fn all_names(&self, section: &str) -> impl Iterator<Item = &'static str> {
        self.rows(section).iter().map(|row| row.name)
    }

    /// From the first minor version that has the name to the last.
    pub fn lifetime(&self, section: &str, name: &str) -> Option<RangeInclusive<u32>> {
        let spans = self.named(section, name).iter().flat_map(Row::spans);
        spans.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_of_each_section_are_in_the_order_that_a_search_needs() {
        for table in [&KUBERNETES, &ETCD] {
            assert!(table.titles().all(|title| table.rows(title).is_sorted_by_key(|row| row.name)));
        }
    }

    #[test]
    fn the_tables_have_what_the_help_hides() {
        assert_eq!(KUBERNETES.fact("kube-apiserver flags", 34, "kubelet-port"), Some("uint"));
        assert_eq!(KUBERNETES.fact("gates", 34, "SidecarContainers"), Some("stable on locked"));
        assert_eq!(KUBERNETES.fact("controllers", 34, "tokencleaner"), Some("old"));
        assert_eq!(KUBERNETES.lifetime("kube-apiserver flags", "cloud-provider"), Some(30..=32));
        assert_eq!(ETCD.fact("etcd flags", 5, "quota-backend-bytes"), Some("int"));
    }
}
