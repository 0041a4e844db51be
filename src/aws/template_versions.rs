//! A launch template's versions, of which a plan sees only the default.

use anyhow::{Context, Result, bail};
use aws_sdk_ec2::types::LaunchTemplateErrorCode;

use super::clients::Clients;
use super::resources::read_template_version;
use crate::plan::TemplateVersion;

/// The most that EC2 lists or deletes in one request.
const AT_ONCE: u8 = 200;

pub async fn list(aws: &Clients, template: &str) -> Result<Vec<TemplateVersion>> {
    let request = aws.ec2.describe_launch_template_versions().launch_template_id(template).max_results(AT_ONCE.into());
    let versions = all!(request, "launch template versions")?;
    Ok(versions
        .iter()
        .map(|one| TemplateVersion { template: template.into(), shape: read_template_version(one) })
        .collect())
}

/// A version that is already gone counts as deleted.
pub async fn delete(aws: &Clients, template: &str, numbers: &[i64]) -> Result<()> {
    for numbers in numbers.chunks(AT_ONCE.into()) {
        let request = aws.ec2.delete_launch_template_versions().launch_template_id(template);
        let answer = repeat!(request.set_versions(Some(numbers.iter().map(i64::to_string).collect())))
            .with_context(|| format!("cannot delete old versions of launch template {template}"))?;
        let mut errors =
            answer.unsuccessfully_deleted_launch_template_versions().iter().filter_map(|one| one.response_error());
        let gone = LaunchTemplateErrorCode::LaunchTemplateVersionDoesNotExist;
        if let Some(error) = errors.find(|error| error.code() != Some(&gone)) {
            bail!(
                "cannot delete an old version of launch template {template}: {}",
                error.message().unwrap_or_default()
            );
        }
    }
    Ok(())
}
