//! Secure defaults, anonymous access, the API tier, the gateway, and files that flags name.

use serde_json::json;

use crate::rendered::*;
use crate::support::edited;

const AUTHENTICATION: &str = "/etc/kubernetes/authentication.yaml";

#[test]
fn defaults_are_secure_and_weakening_them_draws_a_warning() {
    let rendered = render(&hosts(""), &[]);
    let api = rendered.pod("cp-1", "kube-apiserver");
    assert_eq!(api.flag("authorization-mode"), ["Node,RBAC"]);
    assert_eq!(api.flag("enable-admission-plugins"), ["NodeRestriction"]);
    assert_eq!(api.flag("kubelet-certificate-authority"), ["/etc/kubernetes/pki/ca.crt"]);
    let etcd = rendered.pod("cp-1", "etcd");
    assert_eq!([etcd.flag("client-cert-auth"), etcd.flag("peer-client-cert-auth")], [["true"], ["true"]]);
    let kubelet = rendered.yaml("worker-1", "/var/lib/kubelet/config.yaml");
    assert_eq!(kubelet["authentication"]["anonymous"]["enabled"], false);
    assert_eq!(kubelet["authorization"]["mode"], "Webhook");
    assert!(!rendered.output.stderr.contains("warning"), "{}", rendered.output);

    let weakened = "kubeAPIServer: {extraArgs: {enable-admission-plugins: PodSecurity, authorization-mode: RBAC}}";
    render(&hosts(weakened), &[]).output.says("lacks NodeRestriction").says("lacks Node,");
    render(&hosts("kubeAPIServer: {extraArgs: {authorization-mode: {remove: true}}}"), &[])
        .output
        .says("do everything");
}

#[test]
fn anonymous_access_is_narrowed_to_the_health_paths() {
    let patch = [(
        "kube-apiserver+json.yaml",
        "- {op: add, path: /spec/containers/0/command/-, value: --anonymous-auth=false}",
    )];
    for rendered in [render(&hosts("kubeAPIServer: {anonymousAuth: false}"), &[]), render(&hosts(""), &patch)] {
        let api = rendered.pod("api-1", "kube-apiserver");
        assert!(api.flag("anonymous-auth").is_empty());
        assert_eq!(api.flag("authentication-config"), [AUTHENTICATION]);
        let paths = json!([{"path": "/healthz"}, {"path": "/livez"}, {"path": "/readyz"}]);
        assert_eq!(rendered.yaml("api-1", AUTHENTICATION)["anonymous"], json!({"enabled": true, "conditions": paths}));
    }
}

#[test]
fn oidc_flags_move_into_the_file_that_excludes_them() {
    let settings = "kubeAPIServer:
  anonymousAuth: false
  oidcIssuerURL: https://id.example.test
  oidcClientID: kubectl
  oidcGroupsClaim: groups
  oidcRequiredClaim: [hd=example.test]
  oidcCAFile: /srv/oidc.pem
fileAssets: [{name: oidc, path: /srv/oidc.pem, content: the authority}]";
    let rendered = render(&hosts(settings), &[]);
    assert!(!rendered.pod("cp-1", "kube-apiserver").arguments().iter().any(|flag| flag.starts_with("--oidc")));
    let expected = json!([{
        "issuer": {"url": "https://id.example.test", "audiences": ["kubectl"], "certificateAuthority": "the authority"},
        "claimMappings": {
            "username": {"claim": "sub", "prefix": "https://id.example.test#"},
            "groups": {"claim": "groups", "prefix": ""},
        },
        "claimValidationRules": [{"claim": "hd", "requiredValue": "example.test"}],
    }]);
    assert_eq!(rendered.yaml("cp-1", AUTHENTICATION)["jwt"], expected);
}

#[test]
fn anonymous_access_stays_on_where_the_probes_would_fail() {
    let old = edited(&hosts("kubeAPIServer: {anonymousAuth: false}"), "1.34.3", "1.31.4");
    refusal(&old, &[]).says("spec.yaml:8: ").says("probes").says("1.32 or later");
    let own_file = hosts("kubeAPIServer: {anonymousAuth: false, authenticationConfigFile: /srv/auth.yaml}");
    refusal(&own_file, &[]).says("anonymous.conditions");

    let with_asset = |anonymous: &str| {
        let file = format!(
            "{{apiVersion: apiserver.config.k8s.io/v1, kind: AuthenticationConfiguration, anonymous: {anonymous}}}"
        );
        let asset = format!("fileAssets: [{{name: auth, path: /srv/auth.yaml, content: '{file}'}}]");
        hosts(&format!("{asset}\nkubeAPIServer: {{authenticationConfigFile: /srv/auth.yaml}}"))
    };
    render(&with_asset("{enabled: true, conditions: [{path: /livez}, {path: /readyz}]}"), &[]);
    for closed in ["{enabled: false}", "{enabled: true, conditions: [{path: /livez}]}"] {
        refusal(&with_asset(closed), &[]).says("spec.yaml:8: ").says("would fail kube-apiserver's probes");
    }
    let both = hosts("kubeAPIServer: {oidcClientID: kubectl, authenticationConfigFile: /srv/auth.yaml}");
    refusal(&both, &[]).says("spec.yaml:8: ").says("--authentication-config exclude each other");
}

#[test]
fn files_of_typed_fields_and_file_assets_are_mounted() {
    let settings = "encryptionConfig: true
kubeAPIServer:
  auditLogPath: /var/log/kubernetes/audit.log
  auditPolicyFile: /srv/audit.yaml
  oidcCAFile: /etc/kubernetes/pki/oidc.pem
  oidcClientID: kubectl
  oidcIssuerURL: https://id.example.test
  extraArgs: {authorization-config: /srv/authorization.yaml}
fileAssets:
  - path: /srv/authorization.yaml
    content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AuthorizationConfiguration
      authorizers: [{type: Node, name: node}, {type: RBAC, name: rbac}]";
    let rendered = render(&hosts(settings), &[]);
    let api = rendered.pod("api-1", "kube-apiserver");
    assert!(api.mount("/var/log/kubernetes").unwrap()["readOnly"].is_null());
    assert_eq!(api.mount("/srv/audit.yaml").unwrap()["readOnly"], true);
    assert!(api.mount("/srv/authorization.yaml").is_some() && api.flag("authorization-mode").is_empty());
    assert!(api.mount("/etc/kubernetes/pki/oidc.pem").is_none(), "its folder is mounted already");
    assert_eq!(api.flag("encryption-provider-config"), ["/etc/kubernetes/pki/encryption.json"]);
    assert!(!rendered.files.keys().any(|path| path.contains("/pki/")));
}

#[test]
fn the_api_tier_names_no_authority_key_and_changes_nothing_on_masters() {
    let spec = hosts("");
    let with_tier = render(&spec, &[]);
    assert_eq!(with_tier.pod("api-1", "kube-apiserver").flag("goaway-chance"), ["0.001"]);
    assert!(!with_tier.files.iter().any(|(path, text)| path.starts_with("api-1/") && text.contains("ca.key")));

    let documents: Vec<&str> = spec.split("---\n").filter(|document| !document.contains("APIServer")).collect();
    let without = render(&documents.join("---\n"), &[]);
    for (path, text) in without.files.iter().filter(|(path, _)| path.starts_with("cp-1/") && !path.contains("/addons/"))
    {
        assert_eq!(&with_tier.files[path], text, "{path}");
    }
}

#[test]
fn behind_a_gateway_the_control_plane_has_no_kube_proxy_and_dials_the_relay() {
    let rendered = render(&hosts("podNetworkAccess: Gateway"), &[]);
    let has_proxy = |node: &str| rendered.files.contains_key(&format!("{node}/var/lib/kube-proxy/config.conf"));
    assert_eq!(["cp-1", "api-1", "worker-1"].map(has_proxy), [false, false, true]);
    let api = rendered.pod("cp-1", "kube-apiserver");
    assert_eq!(api.flag("enable-aggregator-routing"), ["true"]);
    let selector = rendered.yaml("cp-1", api.flag("egress-selector-config-file")[0]);
    let connection =
        json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": "/run/keelson/egress.sock"}}});
    assert_eq!(selector["egressSelections"], json!([{"name": "cluster", "connection": connection}]));
    assert!(api.mount("/run/keelson").is_some());
}

#[test]
fn credentials_in_file_assets_are_hidden_but_a_change_shows() {
    let settings = "kubeAPIServer: {tokenAuthFile: /srv/tokens.csv}
fileAssets:
  - {name: tokens, path: /srv/tokens.csv, roles: [Master, APIServer], content: 'hunter2,admin,1'}
  - {name: key, path: /srv/tls.key, content: '-----BEGIN EC PRIVATE KEY----- hunter2'}
  - {name: motd, path: /etc/motd, content: 'hello $NODE_IP_ADDRESS'}";
    let rendered = render(&hosts(settings), &[]);
    assert!(!rendered.files.values().any(|text| text.contains("hunter2")));
    assert_eq!(rendered.text("cp-1", "/etc/motd"), "hello $NODE_IP_ADDRESS");
    let changed = render(&hosts(&settings.replace("hunter2", "hunter3")), &[]);
    assert_ne!(rendered.text("cp-1", "/srv/tokens.csv"), changed.text("cp-1", "/srv/tokens.csv"));
}

#[test]
fn a_file_that_a_flag_names_as_credentials_is_hidden_on_every_node() {
    let asset = "fileAssets: [{name: tokens, path: /etc/kubernetes/pki/tokens.csv, content: 'hunter2,admin,1'}]";
    for words in ["--token-auth-file=PATH", "--token_auth_file=PATH", "--token-auth-file, PATH"] {
        let words = words.replace("PATH", "/etc/kubernetes/pki/tokens.csv");
        let patch = format!("spec: {{containers: [{{name: kube-apiserver, args: [{words}]}}]}}");
        let rendered = render(&hosts(asset), &[("kube-apiserver.yaml", &patch)]);
        for node in ["cp-1", "api-1", "worker-1"] {
            assert!(rendered.text(node, "/etc/kubernetes/pki/tokens.csv").starts_with("(hidden"), "{node}: {words}");
        }
    }
}
