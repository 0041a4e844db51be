//! No flag, variable, volume or patch gets round a guard, and no value that is now refused strands a cluster.

use crate::support::{Keelson, Output, case_text, edited};
use crate::with_spec;

const OLD_KEY: &str = "{aescbc: {keys: [{name: old, secret: MDEyMzQ1Njc4OWFiY2RlZg==}]}}";
const NEW_KEY: &str = "{aescbc: {keys: [{name: new, secret: ZmVkY2JhOTg3NjU0MzIxMA==}]}}";

fn spec(lines: &str) -> String {
    let case = edited(&case_text("bare-metal.yaml"), "  kubeAPIServer:\n    bindToNodeAddress: true\n", "");
    edited(&case, "  exposeMetrics:", &format!("  {lines}\n  exposeMetrics:"))
}

fn built(lines: &str) -> Keelson {
    let keelson = with_spec(spec(lines)).env("KEELSON_CLUSTER", "rack.example.test");
    keelson.sh("create -f c.yaml").succeeds();
    keelson.sh("export node cp-1").succeeds();
    keelson
}

fn replace(keelson: &Keelson, lines: &str) -> Output {
    keelson.write("new.yaml", spec(lines));
    keelson.sh("replace -f new.yaml")
}

fn encryption(providers: &str) -> String {
    let file = format!(
        "{{apiVersion: apiserver.config.k8s.io/v1, kind: EncryptionConfiguration, \
         resources: [{{resources: [secrets], providers: [{providers}]}}]}}"
    );
    format!(
        "kubeAPIServer: {{extraArgs: {{encryption-provider-config: /srv/keys}}}}\n  fileAssets: [{{path: /srv/keys, content: '{file}'}}]"
    )
}

#[test]
fn what_data_and_network_hang_on_cannot_change_by_any_way() {
    let keelson = built("");
    let etcd = |fields: &str| format!("etcdClusters: [{{name: main, {fields}}}]");
    let patch = |target: &str, flag: &str| {
        format!(
            "patches: [{{target: {target}, type: json, patch: [{{op: add, path: /spec/containers/0/command/-, value: '{flag}'}}]}}]"
        )
    };
    let image = |name: &str, image: &str| {
        format!("patches: [{{target: {name}, patch: {{spec: {{containers: [{{name: {name}, image: '{image}'}}]}}}}}}]")
    };
    for (lines, words) in [
        (
            etcd("extraArgs: {data-dir: /var/lib/etcd/new}"),
            "--data-dir cannot change from /var/lib/etcd to /var/lib/etcd/new",
        ),
        (etcd("extraArgs: {wal_dir: /var/lib/etcd/wal}"), "--wal-dir cannot change"),
        (etcd("extraVolumes: [{name: etcd-data, hostPath: /srv/etcd, mountPath: /var/lib/etcd}]"), "to /srv/etcd"),
        (etcd("extraArgs: {force-new-cluster: True}"), "--force-new-cluster cannot be set"),
        (etcd("env: [{name: ETCD_FORCE_NEW_CLUSTER, value: '1'}]"), "--force-new-cluster cannot be set"),
        (etcd("extraArgs: {listen-peer-urls: 'https://$NODE_IP_ADDRESS:2390'}"), "the other members know it by that"),
        (patch("etcd", "--force-new-cluster"), "--force-new-cluster cannot be set"),
        (patch("kube-apiserver", "--etcd-prefix=/new"), "--etcd-prefix cannot change from /registry to /new"),
        (image("etcd", "etcd:3.4.30"), "the version in etcd's image cannot change from 3."),
        (image("kube-apiserver", "api:v1.30.0"), "the version in kube-apiserver's image cannot change from 1.3"),
        ("kubeScheduler: {image: 'scheduler:v1.30.0'}".into(), "to 1.30: only a change of the spec's own version"),
        ("kubeAPIServer: {extraArgs: {service-cluster-ip-range: 10.0.0.0/16}}".into(), "range cannot change"),
        ("kubeControllerManager: {extraArgs: {cluster-cidr: 10.0.0.0/16}}".into(), "--cluster-cidr cannot change"),
        ("kubelet: {extraArgs: {cluster-domain: shop.local}}".into(), "domain cannot change from cluster.local"),
        ("kubelet: {config: {clusterDomain: shop.local}}".into(), "domain cannot change from cluster.local"),
    ] {
        let waived = "unchecked: [force-new-cluster, service-cluster-ip-range, cluster-cidr]";
        replace(&keelson, &format!("{lines}\n  {waived}")).exits(1).says("error: new.yaml:10: ").says(words);
    }
    replace(&keelson, &image("kube-apiserver", "fork:1.2.0")).succeeds();
    replace(&keelson, "kubeAPIServer: {extraArgs: {etcd-prefix: /registry/}}").succeeds();
    replace(&keelson, &etcd("extraArgs: {data-dir: /var/lib/etcd/, force-new-cluster: false}")).succeeds();
}

#[test]
fn a_key_that_has_written_secrets_must_stay_until_another_writes() {
    let own = built("encryptionConfig: true");
    let lines = format!("encryptionConfig: true\n  {}", encryption(&format!("{NEW_KEY}, {{identity: {{}}}}")));
    replace(&own, &lines).exits(1).says("written with keelson's key");

    let keelson = built("");
    replace(&keelson, &encryption(OLD_KEY)).exits(1).says("`identity: {}`");
    replace(&keelson, &encryption(&format!("{OLD_KEY}, {{identity: {{}}}}"))).succeeds();
    keelson.sh("export node cp-1").succeeds();
    for lines in [encryption(NEW_KEY), encryption(&NEW_KEY.replace("new", "old")), String::new()] {
        let output = replace(&keelson, &lines).exits(1).says("written with the aescbc key `old`");
        assert!(!output.stderr.contains("MDEyMzQ1"));
    }
    replace(&keelson, &encryption(&format!("{NEW_KEY}, {OLD_KEY}"))).succeeds();
    keelson.sh("export node cp-1").succeeds();
    replace(&keelson, &encryption(NEW_KEY)).succeeds();
    assert!(!keelson.read("state/rack.example.test/bundles.json").contains("ZmVkY2Jh"));
}

#[test]
fn a_stored_value_that_is_now_refused_is_only_a_warning_there() {
    const FLAG: &str = "kubeScheduler: {extraArgs: {leader-elekt: 'true'}}";
    let keelson = built(&format!("{FLAG}\n  unchecked: [leader-elekt]"));
    // As an earlier keelson would have stored it.
    let path = "state/rack.example.test/cluster.json";
    keelson.write(path, edited(&keelson.read(path), "  unchecked:\\n  - leader-elekt\\n", ""));

    keelson.sh("get clusters -o yaml").succeeds().prints("leader-elekt");
    keelson.sh("export node cp-2").succeeds().says("has no flag --leader-elekt");
    replace(&keelson, &format!("{FLAG}\n  packages: [jq]")).succeeds().says("warning: new.yaml:10: kube-scheduler");
    replace(&keelson, &FLAG.replace("elekt", "elext")).exits(1).says("has no flag --leader-elext");
    replace(&keelson, "").succeeds();
    replace(&keelson, FLAG).exits(1);
    keelson.sh("rollback cluster --yes").succeeds().says("has no flag --leader-elekt");
    keelson.sh("delete cluster --yes").succeeds();
}
