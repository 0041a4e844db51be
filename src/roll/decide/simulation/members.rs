//! Members that join, are repaired and leave.

use fastrand::Rng;

use super::cloud::{Cloud, NEVER};
use super::effects::Violation;
use super::run::{End, Faults, Run};
use crate::model::Role;
use crate::roll::decide::Action;
use crate::roll::world::{Method, World};

/// One letter for each Master group: it `s`tays, `j`oins, `d`eparts, has lost its `c`ontents or its `v`olume, has
/// `b`roken data, or is `x`, dead and departing.
const CHANGES: [&str; 13] =
    ["sjj", "sssjj", "sdd", "sssdd", "ssdj", "dj", "ssc", "svs", "sscvs", "ssxj", "sdddd", "sbs", "sbsjj"];

fn changing(seed: u64, faults: Faults) -> Run {
    let change = CHANGES[seed as usize % CHANGES.len()];
    let mut cloud = Cloud::new(Rng::with_seed(seed), Some(change.len()));
    (cloud.agents_report, cloud.workers_held) = (true, false);
    for machine in &mut cloud.machines {
        let role = cloud.groups[machine.group].role;
        let letter = change.chars().nth(machine.group).unwrap_or('s');
        let follows = role.serves_api() && change.contains(['j', 'd', 'x']) && letter == 's';
        (machine.outdated, machine.old_version) = (follows || "dx".contains(letter), false);
        machine.method =
            if follows && !seed.is_multiple_of(5) { Method::InPlace { drains: false } } else { Method::Replace };
        machine.lost_power_at = if letter == 'x' { 0 } else { NEVER };
        let member = &mut cloud.groups[machine.group].member;
        member.seat = member.seat.filter(|_| letter != 'j');
        (member.has_data, member.has_volume, member.departs) =
            (!"jcvb".contains(letter), letter != 'v', "dx".contains(letter));
        member.is_damaged = letter == 'b';
        machine.node = machine.node.take().filter(|_| member.has_data);
    }
    cloud.advance(20);
    Run::of(cloud, seed, faults)
}

#[track_caller]
fn assert_changed(run: &Run, case: &str) {
    let cloud = &run.cloud;
    for group in cloud.masters() {
        let member = &cloud.groups[group].member;
        let found = (
            member.votes(),
            member.has_data && member.has_volume,
            member.is_removed,
            cloud.of(group).any(|(_, it)| it.is_live()),
        );
        match member.departs {
            true => assert!(matches!(found, (false, _, true, false)), "{case}: {group} is {found:?}"),
            false => assert_eq!(found, (true, true, false, true), "{case}: {group}"),
        }
    }
    assert!(cloud.member_order.is_none(), "{case}");
}

#[test]
fn a_change_that_is_killed_after_any_action_resumes() {
    for seed in 0..2 * CHANGES.len() as u64 {
        let mut whole = changing(seed, Faults::default());
        assert_eq!(whole.finish(), End::Done, "seed {seed}");
        assert_changed(&whole, &format!("seed {seed}"));
        for step in 1..=whole.actions.len() {
            let case = format!("seed {seed}, killed after action {step}");
            let mut run = changing(seed, Faults { kill_after: Some(step), ..Faults::default() });
            assert_eq!(run.finish(), End::Done, "{case}: {:?}", run.actions);
            assert_changed(&run, &case);
        }
    }
}

#[test]
fn faulty_changes_never_lose_the_quorum_or_the_only_copy() {
    let mut finished = 0;
    for seed in 0..1100 {
        let mut run = changing(seed, Faults { power_loss: 8, ..Faults::ALL });
        match run.finish() {
            End::Done if run.lasting_fault => {}
            End::Done => {
                assert_changed(&run, &format!("seed {seed}"));
                finished += 1;
            }
            End::Stopped(cause) => {
                assert!(run.lasting_fault, "seed {seed} stopped, though every fault cleared: {cause}")
            }
            End::Broke(violation) => panic!("seed {seed}: {violation:?} after {:?}", run.actions),
        }
    }
    assert!((400..1000).contains(&finished), "{finished} had no lasting fault, which tests too little");
}

#[test]
fn members_join_before_others_follow_and_leave_after() {
    let mut run = changing(4 + CHANGES.len() as u64, Faults::default());
    assert_eq!(run.finish(), End::Done);
    let steps = run.actions.iter().filter_map(|action| match action {
        Action::BackUp => Some("back up".to_owned()),
        Action::OrderMember { task, .. } => Some(task.to_string()),
        Action::Terminate { shrink: false, .. } | Action::Finish(_) => Some("follow".into()),
        Action::RemoveGroup(_) => Some("remove".into()),
        _ => None,
    });
    let steps: Vec<_> = itertools::Itertools::dedup(steps).collect();
    assert_eq!(steps, ["back up", "join etcd", "follow", "leave etcd", "remove"]);
}

#[test]
fn without_a_quorum_nothing_is_ordered_and_the_roll_names_the_restore() {
    let mut run = changing(6, Faults::default());
    run.cloud.groups[1].member.has_data = false;
    run.cloud.advance(20);
    assert!(matches!(run.finish(), End::Stopped(cause) if cause.contains("keelson restore cluster")));
    assert_eq!(run.actions, []);
}

#[test]
fn damaged_data_without_a_quorum_stops_the_roll_at_once() {
    let mut run = changing(11, Faults::default());
    (run.cloud.groups[2].member.has_data, run.cloud.groups[2].member.is_damaged) = (false, true);
    run.cloud.advance(20);
    let began = run.cloud.now;
    assert!(matches!(run.finish(), End::Stopped(cause) if cause.contains("failed to open database")));
    assert!(run.actions.is_empty() && run.cloud.now < began + 5, "{:?} at {}", run.actions, run.cloud.now);
}

#[test]
fn a_master_that_is_cut_off_is_blamed_alone_and_the_advice_can_be_followed() {
    for seed in 0..12 {
        let mut run = Run::of(Cloud::new(Rng::with_seed(seed), Some(3)), seed, Faults::default());
        run.cloud.workers_held = false;
        for (index, machine) in run.cloud.machines.iter_mut().enumerate() {
            (machine.outdated, machine.cut_off) = (index == 0, index == 1);
        }
        run.cloud.advance(3);
        let End::Stopped(refusal) = run.finish() else { panic!("seed {seed}: {:?}", run.actions) };
        let blamed: Vec<_> = refusal.lines().filter(|line| line.contains("etcd member")).collect();
        assert_eq!(
            blamed,
            ["  master-1 (i-1): etcd member 1 of main is down: it is cut off from the members that have the quorum"]
        );
        assert!(refusal.contains("`--force --instance-group master-1`"), "{refusal}");
        run.cloud.machines[1].outdated = true;
        let mut again = Run::of(run.cloud, seed, Faults::default());
        assert_eq!(again.finish(), End::Done, "seed {seed}");
    }
}

#[test]
fn without_the_guard_on_leaving_the_simulation_fails() {
    let all_is_well = |world: &mut World| {
        let Some(model) = world.reports.iter().max_by_key(|report| report.stamp).cloned() else { return };
        for (report, is_master) in world.reports.iter_mut().zip(world.groups.iter().map(|it| it.role == Role::Master)) {
            report.stamp = if is_master { model.stamp } else { report.stamp };
            report.members.iter_mut().for_each(|member| (member.failure, member.unreachable_peers) = (None, vec![]));
        }
        world.problems.clear();
        world.groups.iter_mut().flat_map(|group| &mut group.machines).for_each(|machine| machine.unready = None);
    };
    let mut run = changing(3, Faults::default());
    run.cloud.machines.iter_mut().take(3).for_each(|machine| machine.outdated = false);
    run.cloud.machines.iter_mut().skip(5).for_each(|machine| machine.outdated = false);
    run.cloud.machines[1].lost_power_at = 0;
    run.distort = all_is_well;
    assert_eq!(run.finish(), End::Broke(Violation::LostQuorum));
}
