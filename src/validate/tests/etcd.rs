use super::*;
use crate::backup::{Head, Taken};
use crate::config::Seat;

const MINUTE: Duration = Duration::from_mins(1);

fn member(snapshot: &mut Snapshot) -> &mut MemberHealth {
    &mut report(snapshot).members[0]
}

fn seats(names: &[&str]) -> Option<Vec<Seat>> {
    Some(names.iter().map(|&name| Seat { id: "1".into(), name: name.into(), learner: false }).collect())
}

fn said(snapshot: &Snapshot) -> Vec<String> {
    let verdict = judge(snapshot);
    let warnings = verdict.warnings.iter().map(|warning| format!("warning: {warning}"));
    verdict.failures.iter().map(|failure| format!("{:?}: {}", failure.check, failure.message)).chain(warnings).collect()
}

#[track_caller]
fn assert_says(snapshot: &Snapshot, parts: &[&str]) {
    let said = said(snapshot);
    assert!(said.len() == 1 && parts.iter().all(|part| said[0].contains(part)), "{said:#?}");
}

#[test]
fn a_member_without_data_is_sent_to_the_roll_with_a_quorum_and_to_a_restore_without() {
    let mut snapshot = healthy();
    (member(&mut snapshot).healthy, member(&mut snapshot).detail.awaits_data) = (false, true);
    assert_says(&snapshot, &["Etcd: ", "no quorum", "keelson restore cluster"]);
    member(&mut snapshot).detail.roster = seats(&["a"]);
    assert_says(&snapshot, &["has lost its data", "keelson rolling-update"]);
    member(&mut snapshot).detail.roster = seats(&[]);
    assert_says(&snapshot, &["has yet to join", "keelson rolling-update"]);
}

#[test]
fn a_full_database_is_named_once_with_its_fix_and_holds_up_no_roll() {
    for is_released_agent in [false, true] {
        let mut snapshot = healthy();
        let own = member(&mut snapshot);
        (own.healthy, own.detail.full) = (!is_released_agent, !is_released_agent);
        own.error = is_released_agent.then(|| "ALARM NOSPACE".into());
        assert_says(&snapshot, &["EtcdSpace: the database of etcd main is full", "quota-backend-bytes"]);
        assert!(!judge(&snapshot).failures[0].check.holds_up_a_roll());
    }
}

#[test]
fn a_name_must_lead_to_the_members_machine() {
    let mut snapshot = healthy();
    for (address, is_right) in [(Some("10.0.0.1"), true), (Some("10.0.0.9"), false), (None, false)] {
        let names = address.map(|address| ("a.etcd.test".to_owned(), address.parse().unwrap()));
        snapshot.etcd.names = Some(names.into_iter().collect());
        match is_right {
            true => assert_eq!(said(&snapshot), [""; 0]),
            false => assert_says(&snapshot, &["Etcd: ", "does not give a.etcd.test as 10.0.0.1"]),
        }
    }
}

#[test]
fn a_seat_that_the_spec_lacks_is_a_warning() {
    let mut snapshot = healthy();
    member(&mut snapshot).detail.roster = seats(&["a", "b"]);
    assert_says(&snapshot, &["warning: etcd member b of main is not in the spec"]);
}

fn backed_up(snapshot_age: Duration, changes_age: Duration) -> Snapshot {
    let newest = Some(Taken::new(now() - snapshot_age, 5, "line", None));
    let (holder, etcd_id, line) = ("i-m".into(), "1".into(), "line".into());
    let head = Head { holder, etcd_id, line, revision: 9, time: now() - changes_age, newest };
    let mut snapshot = healthy();
    snapshot.etcd.backups = vec![BackupFacts { cluster: EtcdKind::Main, interval: 15 * MINUTE, head: Ok(Some(head)) }];
    snapshot
}

#[test]
fn a_late_backup_is_a_warning_with_its_cause() {
    let timely = backed_up(20 * MINUTE, MINUTE);
    assert_eq!((said(&timely), judge(&timely).backups[0].age_seconds), (vec![], Some(1200)));
    assert_says(&backed_up(20 * MINUTE, 5 * MINUTE), &["warning: ", "none of its changes saved for 5m"]);

    let mut late = backed_up(90 * MINUTE, MINUTE);
    member(&mut late).detail.backup_failure = Some("AccessDenied".into());
    assert_says(&late, &["warning: ", "the newest is 1h 30m old; i-m says: AccessDenied"]);
    report(&mut late).keeps_etcd = false;
    late.etcd.backups[0].head = Ok(None);
    assert_says(&late, &["warning: etcd main has no backup yet; the Masters run the agent of keelson 0.1"]);
}
