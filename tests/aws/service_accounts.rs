//! The published keys, the IAM OIDC provider and the roles that trust it.

use serde_json::{Value, json};

use crate::support::{Keelson, Moto, edited};
use crate::{Cluster, SMALL, addon_objects, one, policy_of, text, with};

const ISSUER: &str = "discovery.s3.us-east-1.amazonaws.com/prod";
pub const DISCOVERY: &str =
    "serviceAccountIssuerDiscovery: {discoveryStore: 's3://discovery/prod', enableAWSOIDCProvider: true}";
const READER: &str = "{name: reader, namespace: shop, aws: {inlinePolicy: [{Effect: Allow, Action: 's3:GetObject', \
                      Resource: '*'}]}}";

fn account() -> Moto {
    let moto = Moto::start();
    moto.call("s3", "create_bucket", json!({"Bucket": "discovery"}));
    moto
}

fn with_iam(iam: &str) -> String {
    with(SMALL, &format!("{DISCOVERY}\niam: {{{iam}}}"))
}

fn role(moto: &Moto, start: &str) -> Option<Value> {
    moto.list("iam", "list_roles", &format!("Roles[?starts_with(RoleName, '{start}')]")).pop()
}

fn providers(moto: &Moto) -> Vec<Value> {
    moto.list("iam", "list_open_id_connect_providers", "OpenIDConnectProviderList[].Arn")
}

#[test]
fn each_role_trusts_one_service_account_of_the_published_issuer() {
    let moto = account();
    let others = "{name: builder, namespace: 'ci-*'}";
    let cluster =
        Cluster::stored(&moto, &with_iam(&format!("serviceAccountExternalPermissions: [{READER}, {others}]")));
    cluster.apply();
    let read = |key: &str| serde_json::from_str::<Value>(&moto.object("discovery", key).unwrap()).unwrap();
    let configuration = read("prod/.well-known/openid-configuration");
    assert_eq!(configuration["issuer"], format!("https://{ISSUER}"));
    assert_eq!(configuration["jwks_uri"], format!("https://{ISSUER}/openid/v1/jwks"));
    let keys = read("prod/openid/v1/jwks");
    assert_eq!(keys["keys"].as_array().unwrap().len(), 1);
    assert_eq!(keys["keys"][0].get("d"), None, "a private key is published");
    let acl = moto.call("s3", "get_object_acl", json!({"Bucket": "discovery", "Key": "prod/openid/v1/jwks"}));
    assert!(acl.to_string().contains("AllUsers"), "{acl}");

    let provider = format!("arn:aws:iam::123456789012:oidc-provider/{ISSUER}");
    assert_eq!(providers(&moto), [json!(provider)]);
    for (name, test, subject) in
        [("reader.", "StringEquals", "shop:reader"), ("builder.", "StringLike", "ci-*:builder")]
    {
        let trust = json!([{
            "Effect": "Allow",
            "Action": "sts:AssumeRoleWithWebIdentity",
            "Principal": {"Federated": provider},
            "Condition": {test: {format!("{ISSUER}:sub"): format!("system:serviceaccount:{subject}")}},
        }]);
        assert_eq!(role(&moto, name).unwrap()["AssumeRolePolicyDocument"]["Statement"], trust);
    }
    assert!(policy_of(&moto, "reader.").contains("s3:GetObject"));

    moto.call("s3", "delete_object", json!({"Bucket": "discovery", "Key": "prod/openid/v1/jwks"}));
    cluster.replace(&with_iam(&format!("serviceAccountExternalPermissions: [{READER}]"))).apply();
    assert_eq!((role(&moto, "builder."), read("prod/openid/v1/jwks")), (None, keys));

    cluster.0.sh("delete cluster --yes").succeeds();
    assert_eq!((role(&moto, "reader."), providers(&moto)), (None, vec![]));
    assert_eq!(moto.call("s3", "list_objects_v2", json!({"Bucket": "discovery"})).get("Contents"), None);
}

#[test]
fn a_second_cluster_cannot_publish_over_the_first() {
    let (moto, spec) = (account(), with_iam(""));
    Cluster::stored(&moto, &spec).apply();
    let keys = moto.object("discovery", "prod/openid/v1/jwks");
    let second = Cluster::create(&Keelson::on(&moto), "other.example.test", &spec);
    second.0.sh("update cluster --yes").exits(1).says("another cluster's keys");
    second.0.sh("delete cluster --yes").succeeds();
    assert_eq!((moto.object("discovery", "prod/openid/v1/jwks"), providers(&moto).len()), (keys, 1));
}

#[test]
fn built_in_add_ons_take_their_rights_from_the_masters() {
    let moto = account();
    let cluster = Cluster::stored(&moto, &with_iam(""));
    cluster.apply();
    assert!(policy_of(&moto, "master").contains("ec2:CreateSnapshot"));
    cluster.replace(&with_iam("useServiceAccountExternalPermissions: true")).apply();
    for (action, addon, workload, account) in [
        ("ec2:CreateSnapshot", "aws-ebs-csi-driver", "Deployment ebs-csi-controller", "ebs-csi-controller"),
        (
            "CreateLoadBalancer",
            "aws-cloud-controller-manager",
            "DaemonSet aws-cloud-controller-manager",
            "cloud-controller",
        ),
    ] {
        assert!(!policy_of(&moto, "master").contains(action) && policy_of(&moto, account).contains(action), "{action}");
        let ((kind, name), objects) = (workload.split_once(' ').unwrap(), addon_objects(&moto, addon));
        let env = &one(&objects, kind, name)["spec"]["template"]["spec"]["containers"][0]["env"];
        let arn = json!({"name": "AWS_ROLE_ARN", "value": text(&role(&moto, account).unwrap()["Arn"])});
        assert!(env.as_array().unwrap().contains(&arn), "{env}");
    }
}

#[test]
fn an_issuer_that_stops_signing_is_still_accepted_and_trusted() {
    let moto = account();
    let cluster = Cluster::stored(&moto, SMALL);
    cluster.apply();
    let issuers = || {
        cluster.0.write("stored.yaml", cluster.0.sh("get clusters --with-groups -o yaml").succeeds().stdout);
        cluster.0.sh("render -f stored.yaml --out out").succeeds();
        let files = cluster.0.tree("out");
        let manifest = files.iter().find(|(path, _)| path.ends_with("kube-apiserver.yaml")).unwrap().1;
        let flags = manifest.lines().filter_map(|line| line.split_once("--service-account-issuer=https://"));
        flags.map(|(_, issuer)| issuer.to_owned()).collect::<Vec<_>>()
    };
    let [default] = &issuers()[..] else { panic!("one issuer at first") };

    let first = with_iam(&format!("serviceAccountExternalPermissions: [{READER}]"));
    cluster.replace(&first).apply();
    assert_eq!(issuers(), [ISSUER, default]);
    let second = edited(&first, "discovery/prod", "discovery/next");
    cluster.replace(&second).apply();
    cluster.replace(&second).apply();
    let next = ISSUER.replace("prod", "next");
    assert_eq!(issuers(), [&next, ISSUER, default]);
    let trusted = || role(&moto, "reader.").unwrap()["AssumeRolePolicyDocument"]["Statement"].as_array().unwrap().len();
    assert_eq!((providers(&moto).len(), trusted()), (2, 2));

    cluster.0.write("last.yaml", with(&second, "kubeAPIServer: {additionalServiceAccountIssuers: []}"));
    cluster.0.sh("replace -f last.yaml").succeeds().says("are no longer accepted");
    cluster.apply();
    assert_eq!((issuers(), providers(&moto).len(), trusted()), (vec![next], 1, 1));
}
