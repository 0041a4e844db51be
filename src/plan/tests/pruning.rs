//! Machines that launch while an update runs, which moto cannot show.

use super::resource::LaunchTemplate;
use super::*;

/// The cluster without its machines, and each template's versions up to `default`.
fn at_version(default: i64) -> (Inventory, Vec<TemplateVersion>) {
    let (mut found, mut versions) = (built(FOUR_ROLES).0, Vec::new());
    for found in &mut found {
        if let Resource::LaunchTemplate(template) = &mut found.resource {
            template.version = default;
            let shapes = (1..=default).map(|version| LaunchTemplate { version, ..*template.clone() });
            versions.extend(shapes.map(|shape| TemplateVersion { template: found.id.clone(), shape }));
        }
    }
    (Inventory::new(found, Vec::new()), versions)
}

#[test]
fn nothing_is_pruned_while_a_group_has_a_member_that_ec2_does_not_list_yet() {
    let (found, machines) = built(FOUR_ROLES);
    for (listed, expected) in [(&machines[..], true), (&machines[1..], false)] {
        let inventory = &Inventory::new(found.clone(), listed.to_vec());
        let pruning = Pruning { retention: &Retention::default(), inventory, changes: &[] };
        assert_eq!(pruning.knows_every_machine(), expected);
    }
}

#[test]
fn the_version_that_an_update_replaces_stays_until_the_next_has_seen_the_machines() {
    let (inventory, versions) = at_version(2);
    let plan = try_plan(&with("kubelet: {maxPods: 50}"), inventory.clone()).unwrap();
    let mut retention = Retention::default();
    let decision = Pruning { retention: &retention, inventory: &inventory, changes: &plan.changes }.decide(&versions);
    assert_eq!(decision.unused_versions.iter().map(|version| version.shape.version).collect_vec(), [1; 6]);
    assert!(decision.in_use.contains(inventory.launched_config("workers").unwrap()));

    retention.held = Some(decision.held);
    let (inventory, versions) = at_version(3);
    let next = Pruning { retention: &retention, inventory: &inventory, changes: &[] };
    assert!(next.is_due());
    assert_eq!(next.decide(&versions).unused_versions.len(), 2 * 6);
}
