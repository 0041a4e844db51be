use crate::support::{Moto, edited};
use crate::{Cluster, SMALL, launch_data, text, with_max_pods};

fn applied(cluster: &Cluster) -> Vec<u64> {
    let generations = cluster.0.sh("get generations -o json").succeeds().json();
    let applied = generations.as_array().unwrap().iter().filter(|one| one["applied"] == true);
    applied.map(|one| one["generation"].as_u64().unwrap()).collect()
}

fn outdated(cluster: &Cluster) -> usize {
    let instances = cluster.0.sh("get instances -o json").succeeds().json();
    instances.as_array().unwrap().iter().filter(|instance| instance["needsUpdate"] == true).count()
}

#[test]
fn machines_that_never_got_a_change_are_current_after_its_rollback() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, SMALL);
    assert_eq!(applied(&cluster), [0; 0]);
    cluster.apply();
    let user_data = || text(&launch_data(&moto, "workers")["UserData"]);
    let good = user_data();
    cluster.replace(&with_max_pods(50)).apply();
    assert_ne!(outdated(&cluster), 0);

    cluster.0.sh("rollback cluster --yes").succeeds().says("keelson update cluster");
    assert_eq!(applied(&cluster), [2]);
    cluster.apply();
    assert_eq!((applied(&cluster), outdated(&cluster), user_data()), (vec![3], 0, good));
}

#[test]
fn an_upgrade_can_be_rolled_back_until_a_machine_runs_it() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, &edited(SMALL, "1.34.3", "1.33.4"));
    cluster.apply();
    cluster.replace(SMALL).apply();
    cluster.0.sh("rollback cluster --yes").succeeds();
    cluster.apply();
    cluster.0.sh("rollback cluster --to 2 --yes").succeeds();
    cluster.apply();
    cluster.roll();
    for line in ["rollback cluster", "rollback cluster --yes"] {
        cluster.0.sh(line).exits(1).says("cannot downgrade Kubernetes to 1.33.4").says("(generation 3)");
    }
    cluster.0.sh("update cluster --exit-code").succeeds();
}

#[test]
fn the_applied_generation_is_kept_however_old() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, SMALL);
    cluster.apply();
    for count in 50..62 {
        cluster.replace(&with_max_pods(count));
    }
    assert_eq!(applied(&cluster), [1]);
    cluster.0.sh("rollback cluster --to 1 --yes").succeeds();
    cluster.0.sh("update cluster --yes --exit-code").succeeds();
    assert_eq!(applied(&cluster), [14]);
}
