//! The queue in which AWS announces that it will take a machine, for the add-on that drains it.

use serde_json::json;

use super::Builder;
use super::roles::document;
use crate::model::Role;
use crate::plan::Kind;
use crate::plan::names::{INTERRUPTIONS, partition};
use crate::plan::resource::{EventRule, LifecycleHook, Queue};

/// How long a machine that its group takes away waits for its drain, and so how long a message is worth keeping.
const DRAIN_SECONDS: i32 = 300;

impl Builder<'_> {
    pub(super) fn interruptions(&mut self) {
        let inputs = self.inputs;
        let events: Vec<_> = inputs.addons.iter().flat_map(|addon| (addon.addon.events)(addon)).collect();
        if events.is_empty() {
            return;
        }
        let (name, region, account) = (inputs.identity.queue_name(), &inputs.aws.region, &inputs.shared.account);
        let arn = format!("arn:{}:sqs:{region}:{account}:{name}", partition(region));
        let rules =
            format!("arn:{}:events:{region}:{account}:rule/{}*", partition(region), inputs.identity.rule_prefix());
        let from_own_rules = json!({
            "Effect": "Allow",
            "Principal": {"Service": "events.amazonaws.com"},
            "Action": "sqs:SendMessage",
            "Resource": arn,
            "Condition": {"ArnLike": {"aws:SourceArn": rules}},
        });
        let queue = Queue { name, policy: document(vec![from_own_rules]), retention_seconds: DRAIN_SECONDS };
        let queue = self.add(INTERRUPTIONS, queue);
        for (event, mut pattern) in events {
            pattern.sort_all_objects();
            let name = inputs.identity.rule_prefix() + event;
            self.add(
                event,
                EventRule { name, pattern, enabled: true, target: Some(arn.clone()), queue: Some(queue.clone()) },
            );
        }
        // Masters and API servers leave in their own order, which a drain would only delay.
        for group in inputs.cluster.groups_of(Role::Node) {
            let hook =
                LifecycleHook { group: Kind::AutoScalingGroup.link(&group.name), timeout_seconds: DRAIN_SECONDS };
            self.add(&group.name, hook);
        }
    }
}
