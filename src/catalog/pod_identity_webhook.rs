//! Amazon's pod identity webhook, which gives pods the token for their service account's IAM role.

use serde_json::{Map, Value, json};

use super::descriptor::{BuiltIn, ENABLED, Source};
use super::{Context, cert_manager};
use crate::layout::addons::AWS_AUDIENCE;
use crate::schema::prelude::*;

pub const ADDON: BuiltIn = BuiltIn {
    name: "pod-identity-webhook",
    field: field("podIdentityWebhook", Object(&[FIELDS]), "Gives pods the token for their IAM role.").aws().optional(),
    needs: &[cert_manager::ADDON.name],
    source: Source::Template(include_str!("../../templates/addons/pod-identity-webhook.yaml")),
    values,
    ..BuiltIn::PLAIN
};

const FIELDS: &[Field] = &[ENABLED, field("replicas", Number(1, 100), "Default: 2.")];

fn values(context: &Context) -> Value {
    let roles = context.cluster.aws().into_iter().flat_map(|aws| &aws.iam.service_accounts).map(|role| {
        let arn = context.identity.service_account_role_arn(context.region(), &role.namespace, &role.name);
        let entry = json!({"RoleARN": arn, "Audience": AWS_AUDIENCE, "UseRegionalSTS": true});
        (format!("{}/{}", role.namespace, role.name), entry)
    });
    json!({
        "replicas": context.settings.parsed_at::<u32>("replicas").unwrap_or(2),
        "region": context.region(),
        "audience": AWS_AUDIENCE,
        "roles": Value::from(roles.collect::<Map<_, _>>()).to_string(),
    })
}
