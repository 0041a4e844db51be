//! An etcd cluster's backups, from keelson's fields or kops's.

use std::time::Duration;

use crate::diagnostics::Diagnostics;
use crate::location::Location;
use crate::model::{Backups, EtcdKind};
use crate::schema::formats::{DAY, RETENTION, long_duration};
use crate::yaml::Node;

const DEFAULT_INTERVAL: Duration = Duration::from_mins(15);
const DEFAULT_DAYS: u32 = 90;

/// How the names of etcd-manager's own variables begin.
pub const MANAGERS: &str = "ETCD_MANAGER_";

/// The retention of hourly and of daily backups, from etcd-manager's variables.
fn managers_retentions(etcd: &Node, found: &mut Diagnostics) -> [Option<Duration>; 2] {
    let mut retentions = [None; 2];
    for variable in etcd.items_at("manager.env") {
        let Some(name) = variable.text_at("name").and_then(|name| name.strip_prefix(MANAGERS)) else { continue };
        let Some(index) = ["HOURLY_BACKUPS_RETENTION", "DAILY_BACKUPS_RETENTION"].iter().position(|it| *it == name)
        else {
            found.note(&variable.origin, format!("`{MANAGERS}{name}` has no effect: there is no etcd-manager"));
            continue;
        };
        // etcd-manager also counts in years.
        let text = variable.text_at("value").unwrap_or_default();
        let years = text.strip_suffix('y').and_then(|years| years.parse::<u32>().ok()?.checked_mul(365));
        let text = years.map_or_else(|| text.into(), |days| format!("{days}d"));
        retentions[index] = long_duration(&text).filter(|_| (RETENTION.accepts)(&text));
        if retentions[index].is_none() {
            found.error(
                &variable.origin,
                format!("this is not {}", RETENTION.name),
                format!("write {}", RETENTION.example),
            );
        }
    }
    retentions
}

pub fn build(kind: EtcdKind, etcd: &Node, on_aws: bool, found: &mut Diagnostics) -> Backups {
    let [hourly_retention, daily_retention] = managers_retentions(etcd, found);
    let time = |path: &str| etcd.text_at(path).and_then(long_duration);
    let mut either = |own: &str, kops: &str, of_kops: Option<Duration>| {
        if let (Some(node), Some((own_time, kops_time))) = (etcd.get(kops), time(own).zip(of_kops))
            && own_time != kops_time
        {
            found.error(&node.origin, format!("`{kops}` and `{own}` say different things"), "keep one of them");
        }
        time(own).or(of_kops)
    };
    let interval = either("backups.interval", "manager.backupInterval", time("manager.backupInterval"));
    let days = etcd.parsed_at::<u32>("manager.backupRetentionDays");
    let retention =
        either("backups.retention", "manager.backupRetentionDays", days.map(|days| days * DAY)).or(daily_retention);

    let store: Option<Location> = etcd.parsed_at("backups.backupStore");
    if let Some((node, store)) = etcd.get("backups.backupStore").zip(store.as_ref()) {
        match (store, on_aws) {
            (Location::File(_), true) => {
                found.error(&node.origin, "backups in a folder would go with their Master", "write s3://BUCKET/PREFIX");
            }
            (Location::S3 { .. }, false) => {
                found.error(&node.origin, "hosts have no role with which to write to S3", "write file:///FOLDER");
            }
            _ => {}
        }
    }
    let is_asked = interval.is_some() || retention.or(hourly_retention).is_some() || store.is_some();
    Backups {
        enabled: etcd.bool_at("backups.enabled").unwrap_or(kind == EtcdKind::Main || is_asked),
        interval: interval.unwrap_or(DEFAULT_INTERVAL),
        retention: retention.unwrap_or(DEFAULT_DAYS * DAY),
        hourly_retention,
        store,
    }
}
