use anyhow::Result;
use futures::future::try_join_all;

use super::managed::{Managed, new_id};
use super::role::{if_exists, tag_list};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::OidcProvider;
use crate::plan::{Found, Kind, Tags};
use crate::sdk::error::Call;

async fn observe_provider(observer: &Observer<'_>, issuer: &str) -> Result<Option<Found>> {
    let (aws, name) = (observer.aws, OidcProvider::name_of(issuer));
    let arn = OidcProvider::arn(&aws.region, &aws.account, name);
    let answer = aws.iam.get_open_id_connect_provider().open_id_connect_provider_arn(&arn).send().await;
    let Some(provider) = if_exists(answer.call("read an OIDC provider"))? else { return Ok(None) };
    let shape = OidcProvider { url: issuer.into(), audiences: provider.client_id_list().iter().cloned().collect() };
    let found = observer.claim(Some(&arn), tag_map!(provider.tags()), shape);
    if found.is_none() {
        observer.name_is_taken(Kind::OidcProvider.key(name));
    }
    Ok(found)
}

impl Managed for OidcProvider {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let issuers = observer.services.issuers.iter().filter(|issuer| issuer.starts_with("https://"));
        Ok(try_join_all(issuers.map(|issuer| observe_provider(observer, issuer)))
            .await?
            .into_iter()
            .flatten()
            .collect())
    }

    /// IAM checks S3's certificate against its own authorities, so it needs no thumbprint.
    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.iam.create_open_id_connect_provider().url(&self.url).set_tags(tag_list(step.tags)?);
        let made = once!(request.set_client_id_list(Some(self.audiences.iter().cloned().collect())))?;
        Ok((new_id(made.open_id_connect_provider_arn())?, self.clone()))
    }

    async fn update(&self, old: &Self, arn: &str, step: &Step<'_>) -> Result<()> {
        let iam = &step.aws.iam;
        for audience in self.audiences.difference(&old.audiences) {
            repeat!(
                iam.add_client_id_to_open_id_connect_provider().open_id_connect_provider_arn(arn).client_id(audience)
            )?;
        }
        for audience in old.audiences.difference(&self.audiences) {
            let request = iam.remove_client_id_from_open_id_connect_provider().open_id_connect_provider_arn(arn);
            remove!(request.client_id(audience))?;
        }
        Ok(())
    }

    async fn delete(&self, arn: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.iam.delete_open_id_connect_provider().open_id_connect_provider_arn(arn))
    }

    async fn tag(&self, arn: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        let request = step.aws.iam.tag_open_id_connect_provider().open_id_connect_provider_arn(arn);
        repeat!(request.set_tags(tag_list(tags)?)).map(drop)
    }

    async fn untag(&self, arn: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        let request = step.aws.iam.untag_open_id_connect_provider().open_id_connect_provider_arn(arn);
        repeat!(request.set_tag_keys(Some(names))).map(drop)
    }
}
