use anyhow::{Context, Result};
use aws_sdk_ec2::primitives::Blob;
use aws_sdk_ec2::types::{KeyPairInfo, ResourceType};

use super::ec2::{self, owned, tagged};
use super::managed::{Managed, text};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::KeyPair;
use crate::plan::{Found, Tags};
use crate::sdk::error::Call;

/// Launch templates know a key pair by its name, so that serves as its id.
impl Managed for KeyPair {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let listed = observer.aws.ec2.describe_key_pairs().filters(owned(observer)).send().await;
        let claim = |pair: &KeyPairInfo| {
            let shape = Self { name: text(pair.key_name()), public_key: String::new() };
            observer.claim(pair.key_name(), tag_map!(pair.tags()), shape)
        };
        Ok(listed.call("list key pairs")?.key_pairs().iter().filter_map(claim).collect())
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.ec2.import_key_pair().key_name(&self.name);
        let request = request.public_key_material(Blob::new(self.public_key.trim()));
        once!(request.tag_specifications(tagged(ResourceType::KeyPair, step)))?;
        Ok((self.name.clone(), self.clone()))
    }

    async fn delete(&self, name: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.ec2.delete_key_pair().key_name(name))
    }

    async fn tag(&self, name: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        ec2::tag(&taggable_id(name, step).await?, tags, step).await
    }

    async fn untag(&self, name: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        ec2::untag(&taggable_id(name, step).await?, names, step).await
    }
}

async fn taggable_id(name: &str, step: &Step<'_>) -> Result<String> {
    let listed = repeat!(step.aws.ec2.describe_key_pairs().key_names(name))?;
    listed.key_pairs().iter().find_map(|pair| pair.key_pair_id.clone()).context("it is gone")
}
