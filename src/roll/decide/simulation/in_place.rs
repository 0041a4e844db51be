//! Single behaviours of a change in place, each over many cluster shapes.

use super::agent::BAD_FLAG;
use super::assert_tidy;
use super::cloud::{Cloud, index};
use super::effects::Violation;
use super::run::{End, Faults, Run};
use crate::model::Role;
use crate::roll::decide::Action;
use crate::roll::world::Method;

/// Clusters with three Masters and some workers, whose every machine but a Bastion is to be changed in place.
fn runs(drains: bool) -> impl Iterator<Item = Run> {
    let fits =
        |cloud: &Cloud| cloud.masters().len() == 3 && !cloud.cloud_only && cloud.groups[workers(cloud)].size >= 3;
    let all = (0..).map(|seed| Run::new(seed, Faults::default()));
    all.filter(move |run| !run.cloud.workers_held && fits(&run.cloud)).take(12).map(move |mut run| {
        for machine in &mut run.cloud.machines {
            machine.outdated = run.cloud.groups[machine.group].role != Role::Bastion;
            machine.method = Method::InPlace { drains };
        }
        run
    })
}

fn workers(cloud: &Cloud) -> usize {
    cloud.groups.len() - 2
}

fn switches(run: &Run, group: usize) -> usize {
    run.cloud.of(group).map(|(_, machine)| machine.agent.switches).sum()
}

#[test]
fn nothing_is_launched_or_drained_and_the_order_is_a_replacements() {
    for mut run in runs(false) {
        let (machines, leader) = (run.cloud.machines.len(), run.cloud.leader);
        assert_eq!(run.finish(), End::Done);
        assert_tidy(&run, "in place");
        assert_eq!(run.cloud.machines.len(), machines);
        let mut groups = Vec::new();
        for action in &run.actions {
            match action {
                Action::Finish(id) => groups.push(run.cloud.machines[index(id)].group),
                Action::BackUp | Action::Order { .. } | Action::Unmark(_) => {}
                other => panic!("{other:?}"),
            }
        }
        assert!(groups.iter().map(|&group| run.cloud.groups[group].role).is_sorted());
        assert_eq!(groups[2], leader);
    }
}

#[test]
fn a_bad_change_touches_one_machine_and_is_told_in_the_programs_words() {
    for (drains, of_masters) in itertools::iproduct!([false, true], [false, true]) {
        for mut run in runs(drains) {
            let bad = if of_masters { run.cloud.masters() } else { workers(&run.cloud)..workers(&run.cloud) + 1 };
            bad.clone().for_each(|group| run.cloud.groups[group].bad_config = true);
            let end = run.finish();
            assert!(matches!(&end, End::Stopped(cause) if cause.contains(BAD_FLAG)), "{end:?}");
            assert_eq!(bad.map(|group| switches(&run, group)).sum::<usize>(), 1);
            assert!(run.cloud.machines.iter().all(|machine| run.cloud.works(machine)));
        }
    }
}

#[test]
fn a_new_machine_that_has_failed_for_good_stops_the_roll_at_once() {
    for (mut run, of_masters) in runs(false).zip([false, true].into_iter().cycle()) {
        let bad = if of_masters { run.cloud.masters() } else { workers(&run.cloud)..workers(&run.cloud) + 1 };
        run.cloud.agents_report = true;
        for machine in &mut run.cloud.machines {
            (machine.outdated, machine.method) = (bad.contains(&machine.group), Method::Replace);
        }
        bad.for_each(|group| run.cloud.groups[group].bad_config = true);
        let end = run.finish();
        assert!(matches!(&end, End::Stopped(cause) if cause.contains(BAD_FLAG)), "{end:?}");
        assert!(run.cloud.now < run.options.validation_timeout.as_secs() / 2, "it took {} s", run.cloud.now);
    }
}

#[test]
fn a_dead_machine_is_replaced_and_a_healthy_one_that_takes_no_order_is_not() {
    for (mut run, is_dead) in runs(false).zip([false, true].into_iter().cycle()) {
        let (victim, _) = run.cloud.of(workers(&run.cloud)).next().unwrap();
        run.cloud.machines[victim].agent.is_deaf = true;
        if is_dead {
            run.cloud.machines[victim].lost_power_at = 0;
            assert_eq!(run.finish(), End::Done);
        } else {
            assert!(matches!(run.finish(), End::Stopped(cause) if cause.contains("has not taken up its order")));
        }
        assert_eq!(run.cloud.machines[victim].is_live(), !is_dead);
    }
}

#[test]
fn without_the_quorum_guard_a_switch_fails_the_simulation() {
    let breaks = |mut run: Run| {
        // With validation waived, only the guard stands in the way.
        (run.cloud.machines[0].lost_power_at, run.cloud.machines[0].outdated) = (0, false);
        run.cloud.cloud_only = true;
        run.options.fail_on_validate_error = false;
        run
    };
    for (guarded, mut unguarded) in runs(false).map(breaks).zip(runs(false).map(breaks)) {
        assert!(matches!({ guarded }.finish(), End::Stopped(cause) if cause.contains("refusing to change")));
        unguarded.distort = |world| world.groups.iter_mut().for_each(|group| group.members.clear());
        assert_eq!(unguarded.finish(), End::Broke(Violation::LostQuorum));
    }
}
