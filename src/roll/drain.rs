//! The next step of one node's drain. Whoever drains a node asks this, and acts through `kube::drain`.

use std::collections::{BTreeMap, BTreeSet};

use super::world::{Node, Pod};

#[derive(Debug, Default)]
pub struct Drain {
    first_pods: Option<BTreeSet<String>>,
    /// Why the API refused to evict a pod, by the pod's uid.
    refusals: BTreeMap<String, String>,
}

/// A drain that is not over.
pub struct Pending {
    /// `None` while there is only waiting to do.
    pub step: Option<DrainStep>,
    pub obstacle: String,
}

pub enum DrainStep {
    Cordon,
    Evict(Vec<Pod>),
}

impl Drain {
    /// `None` when the node is drained.
    pub fn next(&mut self, name: &str, node: &Node) -> Option<Pending> {
        let Some(pods) = node.pods.as_ref().filter(|_| node.cordoned) else {
            return Some(Pending { step: Some(DrainStep::Cordon), obstacle: format!("{name} is not cordoned yet") });
        };
        let first = self.first_pods.get_or_insert_with(|| pods.iter().map(|pod| pod.uid.clone()).collect());
        let left: Vec<&Pod> = pods
            .iter()
            // A pod that tolerates the cordon may come back for ever.
            .filter(|pod| !pod.tolerates_cordon || first.contains(&pod.uid))
            // A dead kubelet never confirms that a pod has stopped.
            .filter(|pod| node.ready || !pod.terminating)
            .collect();
        let running: Vec<Pod> = left.iter().filter(|pod| !pod.terminating).map(|&pod| pod.clone()).collect();
        let step = (!running.is_empty()).then_some(DrainStep::Evict(running));
        (!left.is_empty()).then(|| Pending { step, obstacle: self.describe(&left) })
    }

    pub fn record_refusal(&mut self, pod_uid: &str, cause: String) {
        self.refusals.insert(pod_uid.to_owned(), cause);
    }

    /// Names the pods that hold up a drain, those whose eviction was refused first.
    fn describe(&self, pods: &[&Pod]) -> String {
        const SHOWN: usize = 3;
        let mut states: Vec<(bool, String)> = pods
            .iter()
            .map(|pod| match self.refusals.get(&pod.uid) {
                _ if pod.terminating => (true, format!("pod {pod} is stopping")),
                Some(cause) => (false, format!("pod {pod} cannot be evicted: {cause}")),
                None => (true, format!("pod {pod} is to be evicted")),
            })
            .collect();
        states.sort();
        let mut parts: Vec<String> = states.into_iter().take(SHOWN).map(|(_, state)| state).collect();
        if pods.len() > SHOWN {
            parts.push(format!("and {} more", pods.len() - SHOWN));
        }
        parts.join("; ")
    }
}
