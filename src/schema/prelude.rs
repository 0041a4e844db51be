//! What every table is written with.

pub use super::Shape::*;
pub use super::formats::*;
pub use super::*;

pub const COUNT: Shape = Number(0, i32::MAX as u32);
pub const PORT: Shape = Number(1, 65535);
pub const TEXTS: Shape = List(&Text);
pub const FILE: Shape = Formatted(&PATH);
pub const TIME: Shape = Formatted(&DURATION);
pub const GATES: Shape = Map(&WORD, &Bool);
pub const EMPTY: Shape = Object(&[]);
pub const SECURITY_GROUPS: Shape = List(&Formatted(&SECURITY_GROUP));
pub const TAGS: Shape = Map(&TAG_KEY, &Formatted(&TAG_VALUE));
pub const AMOUNT_OF: Shape = Formatted(&QUANTITY);
pub const ANNOTATIONS: Shape = Map(&LABEL_KEY, &Text);
pub const QUANTITIES: Shape = Map(&LABEL_KEY, &Formatted(&QUANTITY));
pub const VOLUME_TYPE: Shape = Choice(&["gp3", "gp2", "io1", "io2", "st1", "sc1", "standard"]);
pub const VOLUME_SIZE: Shape = Number(1, 65536);

pub const AS_ADDON: &str = "install it through `addons`";
pub const SET_BY_KEELSON: &str = "remove it; keelson sets this to match its own files";
pub const REMOVED_UPSTREAM: &str = "remove it; no supported Kubernetes version has it";
pub const ENCRYPTED: &str = "keelson encrypts every volume";

/// The head of every document.
pub const TYPE: &[Field] = &[field("apiVersion", Text, ""), field("kind", Text, "")];

pub const LEADER_ELECTION: Field = field(
    "leaderElection",
    Object(&[&[
        flag("leaderElect", Bool, "leader-elect"),
        flag("leaderElectLeaseDuration", TIME, "leader-elect-lease-duration"),
        flag("leaderElectRenewDeadlineDuration", TIME, "leader-elect-renew-deadline"),
        flag("leaderElectRetryPeriod", TIME, "leader-elect-retry-period"),
        flag("leaderElectResourceLock", Text, "leader-elect-resource-lock"),
        flag("leaderElectResourceName", Text, "leader-elect-resource-name"),
        flag("leaderElectResourceNamespace", Text, "leader-elect-resource-namespace"),
    ]]),
    "",
);
