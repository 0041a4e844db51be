//! What the review refuses and what it lets pass. The lab's `accepts` holds it against the real programs.

use crate::rendered::*;
use crate::support::{Keelson, Output, case_text, edited};

fn check(spec: &str, arguments: &str) -> Output {
    let keelson = Keelson::new();
    keelson.write("spec.yaml", spec);
    keelson.sh(&format!("check -f spec.yaml {arguments}"))
}

/// Each must give one error, at the settings' line, with the words.
fn assert_one_error_each(cases: &[(&str, &str)]) {
    for (settings, words) in cases {
        let output = check(&hosts(settings), "").exits(1).says("error: spec.yaml:8: ").says(words);
        assert_eq!(output.stderr.matches("error: ").count(), 1, "{output}");
    }
}

fn with_file(flag: &str, content: &str) -> String {
    let content: String = content.lines().map(|line| format!("      {line}\n")).collect();
    hosts(&format!(
        "kubeAPIServer: {{extraArgs: {{{flag}: /srv/a}}}}\nfileAssets:\n  - path: /srv/a\n    content: |\n{content}"
    ))
}

#[test]
fn names_and_values_are_held_against_the_program() {
    assert_one_error_each(&[
        ("kubeAPIServer: {extraArgs: {max-request-inflight: 9}}", "did you mean `max-requests-inflight`?"),
        ("kubeAPIServer: {extraArgs: {event-ttl: 2d}}", "the largest unit is h"),
        ("kubeAPIServer: {tlsMinVersion: '1.2'}", "VersionTLS12"),
        ("kubeAPIServer: {runtimeConfig: {batch/v2alpha1: 'true'}}", "has no API version `batch/v2alpha1`"),
        ("kubeAPIServer: {featureGates: {SidecarContainers: false}}", "locked to true"),
        ("kubeAPIServer: {featureGates: {ValidatingAdmissionPolicy: true}}", "since 1.32"),
        ("kubeAPIServer: {disableAdmissionPlugins: [NodeRestriction]}", "remove it from one"),
        ("kubeControllerManager: {controllers: ['*', -ttl-controler]}", "did you mean `ttl-controller`?"),
        ("kubeControllerManager: {leaderElection: {leaderElectLeaseDuration: 5s}}", "to renew a lease of 5 s"),
        ("kubeScheduler: {extraArgs: {profiling: 'no'}}", "write true or false"),
        (
            "kubeScheduler: {config: {profiles: [{pluginConfig: [{name: InterPodAffinity, args: {weight: 1}}]}]}}",
            "unknown field",
        ),
        ("kubeScheduler: {config: {leaderElection: {leaseDurration: 20s}}}", "did you mean `leaseDuration`?"),
        ("kubelet: {config: {evictionHard: {memory.availble: 1Gi}}}", "cannot have `memory.availble`"),
        ("kubelet: {config: {kubeReserved: {memory: 1GB}}}", "write a quantity"),
        ("kubelet: {config: {maxPod: 5}}", "did you mean `maxPods`?"),
        (
            "kubelet: {imageGCHighThresholdPercent: 70, extraArgs: {image-gc-low-threshold: 75}}",
            "--image-gc-low-threshold",
        ),
        ("kubelet: {cpuCFSQuotaPeriod: 50ms}", "needs the feature gate CustomCPUCFSQuotaPeriod"),
        ("kubeProxy: {config: {iptables: {minSyncPeriod: 1m}}}", "above `syncPeriod`"),
        (
            "kubelet: {config: {logging: {options: {json: {splitStream: true}}}}}",
            "needs the feature gate LoggingAlphaOptions",
        ),
        ("kubeProxy: {logLevel: 2, extraArgs: {logging-format: xml}}", "text, json"),
        ("etcdClusters: [{name: main, extraArgs: {quota-backend-bytes: 8Gi}}]", "without a unit"),
        ("etcdClusters: [{name: main, env: [{name: ETCD_LOG_LEVEL, value: loud}]}]", "cannot be `loud`"),
        ("etcdClusters: [{name: main, version: 3.5.21, extraArgs: {max-wal: 5}}]", "did you mean `max-wals`?"),
        ("patches: [{target: kubeletconfiguration, patch: {hairpinMode: loop}}]", "hairpin-veth"),
    ]);
}

#[test]
fn a_rule_holds_only_for_the_versions_that_apply_it() {
    for (settings, refusing, taking) in [
        ("kubeProxy: {config: {portRange: high}}", "1.30.3", "1.31.4"),
        ("kubeAPIServer: {extraArgs: {goaway-chance: 0.5}}", "1.31.4", "1.30.3"),
    ] {
        check(&hosts(settings), &format!("--kubernetes-version {refusing}")).exits(1).says("cannot be");
        check(&hosts(settings), &format!("--kubernetes-version {taking}")).succeeds();
    }
}

#[test]
fn some_files_need_no_kind() {
    for spec in [
        with_file("audit-policy-file", "{apiVersion: audit.k8s.io/v1, rules: [{level: Metadata}]}"),
        with_file("tracing-config-file", "{apiVersion: apiserver.config.k8s.io/v1beta1, samplingRatePerMillion: 1}"),
    ] {
        assert_eq!(check(&spec, "").succeeds().stderr, "");
    }
}

#[test]
fn whatever_the_program_takes_passes_without_a_word() {
    for settings in [
        "kubeAPIServer: {extraArgs: {profiling: False, event_ttl: 1.5h, max-requests-inflight: '0x100', kubelet-port: 10250}}",
        "kubeAPIServer: {extraArgs: {feature-gates: 'kube:SidecarContainers=true', runtime-config: 'api/all=true,batch/v1'}}",
        "kubeControllerManager: {controllers: ['*', bootstrapsigner, -ttl]}",
        "kubelet: {cpuCFSQuotaPeriod: 50ms, extraArgs: {feature-gates: CustomCPUCFSQuotaPeriod=true}}",
        "kubelet: {config: {imageGCLowThresholdPercent: 90}, extraArgs: {image-gc-high-threshold: 95, seccomp-default: true}}",
        "kubeProxy: {config: {logging: {options: {json: {splitStream: true}}}}}",
        "kubelet: {cpuManagerPolicy: static, systemReserved: {cpu: 100m}}",
        "etcdClusters: [{name: main, extraArgs: {max-learners: 2, compaction-batch-limit: 500}}]",
    ] {
        assert_eq!(check(&hosts(settings), "").succeeds().stderr, "", "{settings}");
    }
}

#[test]
fn an_error_is_at_the_line_of_the_item_or_the_nested_field() {
    let settings = "kubeAPIServer:
  disableAdmissionPlugins:
    - Priority
    - PodPreset
  featureGates:
    WatchList: true
    NoSuchGate: true
kubelet:
  config:
    logging:
      verbosity: 2
      format: xml";
    let output = check(&hosts(settings), "").exits(1);
    output
        .says(":11: `PodPreset` is dropped")
        .says(":14: kube-apiserver 1.34 has no")
        .says(":19: kubelet's `logging.format`");
}

#[test]
fn a_field_that_the_program_would_skip_is_a_warning() {
    let output = check(&hosts("kubelet: {config: {authentication: {webhook: {cacheTtl: 1m}}}}"), "").succeeds();
    output.says("which would skip it").says("did you mean `cacheTTL`?");
}

#[test]
fn the_api_servers_files_are_read() {
    let audit = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n  - level: Metadata";
    assert_eq!(check(&with_file("audit-policy-file", audit), "").succeeds().stderr, "");
    for (from, to, words) in [
        ("/v1", "/v1beta1", ":12: `apiVersion` in /srv/a cannot be `audit.k8s.io/v1beta1`"),
        ("Policy", "AuditPolicy", ":13: `kind` in /srv/a"),
        ("Metadata", "All", ":15: `rules.level` in /srv/a cannot be `All`"),
        ("level", "levle", "`rules.level` in /srv/a is missing"),
        ("rules:", "rules: [", "is unreadable"),
    ] {
        check(&with_file("audit-policy-file", &edited(audit, from, to)), "").exits(1).says(words);
    }
    let keys = "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\n\
                resources: [{resources: [secrets], providers: [{aescbc: {keys: [{name: a, secret: c2hvcnQ=}]}}]}]";
    let output = check(&with_file("encryption-provider-config", keys), "").exits(1).says("16, 24 or 32 bytes");
    assert!(!output.stderr.contains("c2hvcnQ"));
    let spec =
        with_file("authentication-config", "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthenticationConfiguration");
    check(&spec, "").succeeds();
    check(&spec, "--kubernetes-version 1.33.4").exits(1).says("apiserver.config.k8s.io/v1beta1");
}

#[test]
fn what_keelson_cannot_know_is_a_warning() {
    let flags = "extraArgs: {brand-new: x, kube-api-qps: many}";
    for (spec, doubt) in [
        (edited(&hosts(&format!("kubeScheduler: {{{flags}}}")), "1.34.3", "1.35.0"), "keelson does not know 1.35.0"),
        (hosts(&format!("kubeScheduler: {{{flags}, image: example.test/fork:1}}")), "yours may differ"),
    ] {
        assert_eq!(check(&spec, "").succeeds().stderr.matches(doubt).count(), 2);
    }
}

#[test]
fn one_name_can_be_waived() {
    let spec = hosts("kubeScheduler: {extraArgs: {first: x, second: x}}\nunchecked: [--first, third]");
    let output = check(&spec, "").exits(1).says("list `second` in").says("`third` in `unchecked` has no effect");
    assert!(!output.stderr.contains("--first"));
    assert_eq!(render(&edited(&spec, "third", "second"), &[]).pod("cp-1", "kube-scheduler").flag("first"), ["x"]);
}

#[test]
fn the_next_version_lists_all_that_an_upgrade_would_break() {
    let settings = "kubeAPIServer: {enableAdmissionPlugins: [PersistentVolumeLabel]}
kubeControllerManager: {extraArgs: {volume-host-cidr-denylist: 192.0.2.0/24}}
kubelet: {featureGates: {InTreePluginAWSUnregister: true, AppArmor: false}}";
    let spec = edited(&hosts(settings), "1.34.3", "1.30.3");
    check(&spec, "").succeeds();
    let output = check(&spec, "--kubernetes-version 1.31.4").exits(1).says("`AppArmor` is locked");
    assert_eq!(output.stderr.matches("since 1.31").count(), 3, "{output}");
}

#[test]
fn a_cluster_that_cannot_work_is_refused() {
    assert_one_error_each(&[
        ("podCIDR: 10.0.0.0/22", "for 4 nodes, and the groups have 5"),
        ("externalEtcd: {endpoints: ['https://100.64.0.9:2379']}", "is inside the Service range"),
        ("kubeAPIServer: {memoryLimit: 2m}", "2Mi or 2Gi"),
        ("kubeScheduler: {cpuRequest: 500}", "write 500m"),
        ("kubeDNS: {memoryLimit: 170}", "170Mi"),
        ("kubeProxy: {resources: {requests: {cpu: 100}}}", "write 100m"),
        ("kubeControllerManager: {controllers: ['*', -nodeipam]}", "gives no node a range"),
        ("fileAssets: [{path: /etc/kubernetes/pki/sa.key, content: x}]", "keelson's own /etc/kubernetes/pki/sa.key"),
        ("hooks: [{name: a, manifest: \"#!/bin/sh\\nX=1\\necho $X\"}]", "not a script"),
        (
            "kubeAPIServer: {tokenAuthFile: /srv/a}\nfileAssets: [{path: /srv/a, content: x, roles: [Master]}]",
            "APIServer machines never",
        ),
        (
            "kubeAPIServer: {oidcCAFile: /etc/kubernetes/pki/ca.key, oidcClientID: a, oidcIssuerURL: 'https://a'}",
            "never do",
        ),
    ]);
    let endpoint = edited(&hosts(""), "api.example.test", "100.64.0.9");
    check(&endpoint, "").exits(1).says("spec.yaml:7: the address 100.64.0.9 of `controlPlaneEndpoint`");
    let aws = edited(&case_text("small.yaml"), "maxSize: 2", "maxSize: 9000");
    check(&aws, "").exits(1).says("for 8192 nodes, and the groups' `maxSize` add up to 9001");
}

#[test]
fn a_hook_that_a_timer_starts_needs_no_install_section() {
    let service = r#"{name: a.service, useRawManifest: true, manifest: "[Service]\nExecStart=/bin/echo \\\n  more"}"#;
    let timer =
        r#"{name: a.timer, useRawManifest: true, manifest: "[Timer]\nOnBootSec=1\n[Install]\nWantedBy=timers.target"}"#;
    check(&hosts(&format!("hooks: [{service}]")), "").succeeds().says("not again after a reboot");
    assert_eq!(check(&hosts(&format!("hooks: [{service}, {timer}]")), "").succeeds().stderr, "");
}
