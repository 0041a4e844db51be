//! NAT gateways and their addresses.

use std::time::Duration;

use anyhow::{Result, bail};
use aws_sdk_ec2::types::{self, DomainType, NatGatewayState, ResourceType};

use super::ec2::{filter, owned, tagged};
use super::managed::{Managed, new_id, text};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::{ElasticIp, NatGateway};
use crate::plan::{Found, Link};
use crate::sdk::error::Call;
use crate::wait::{Seen, Wait};

impl Managed for ElasticIp {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let listed = observer.aws.ec2.describe_addresses().filters(owned(observer)).send().await;
        let claim = |address: &types::Address| observer.claim(address.allocation_id(), tag_map!(address.tags()), Self);
        Ok(listed.call("list elastic IPs")?.addresses().iter().filter_map(claim).collect())
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.ec2.allocate_address().domain(DomainType::Vpc);
        let made = once!(request.tag_specifications(tagged(ResourceType::ElasticIp, step)))?;
        Ok((new_id(made.allocation_id())?, Self))
    }

    async fn delete(&self, id: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.ec2.release_address().allocation_id(id), Release)
    }
}

impl Managed for NatGateway {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let claim = |gateway: &types::NatGateway| {
            let available = match gateway.state()? {
                NatGatewayState::Available => true,
                NatGatewayState::Pending => false,
                _ => return None,
            };
            let address = gateway.nat_gateway_addresses().iter().find_map(|address| address.allocation_id());
            let shape = Self { subnet: Link::id(gateway.subnet_id()?), address: Link::Id(text(address)), available };
            observer.claim(gateway.nat_gateway_id(), tag_map!(gateway.tags()), shape)
        };
        let gateways = all!(observer.aws.ec2.describe_nat_gateways().filter(owned(observer)), "NAT gateways")?;
        Ok(gateways.iter().filter_map(claim).collect())
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.ec2.create_nat_gateway().client_token(step.token());
        let request = request.subnet_id(step.id(&self.subnet)?).allocation_id(step.id(&self.address)?);
        let made = once!(request.tag_specifications(tagged(ResourceType::Natgateway, step)))?;
        let id = new_id(made.nat_gateway().and_then(types::NatGateway::nat_gateway_id))?;
        Ok((id, Self { available: false, ..self.clone() }))
    }

    async fn update(&self, _: &Self, id: &str, step: &Step<'_>) -> Result<()> {
        let look = async || match describe(id, step).await? {
            Some(gateway) if gateway.state() == Some(&NatGatewayState::Available) => Ok(Seen::Ready(())),
            Some(gateway) if gateway.state() == Some(&NatGatewayState::Failed) => {
                bail!("its state is `failed`: {}", text(gateway.failure_message()))
            }
            _ => Ok(Seen::Pending("its state is `pending`".into())),
        };
        wait(step).until(look).await
    }

    async fn delete(&self, id: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.ec2.delete_nat_gateway().nat_gateway_id(id))?;
        let look = async || match describe(id, step).await?.and_then(|gateway| gateway.state) {
            None | Some(NatGatewayState::Deleted | NatGatewayState::Failed) => Ok(Seen::Ready(())),
            Some(_) => Ok(Seen::Pending("its state is `deleting`".into())),
        };
        wait(step).until(look).await
    }
}

fn wait(step: &Step<'_>) -> Wait {
    Wait::new(step.key.to_string(), Duration::from_secs(600)).every(Duration::from_secs(5))
}

async fn describe(id: &str, step: &Step<'_>) -> Result<Option<types::NatGateway>> {
    Ok(all!(step.reader.ec2.describe_nat_gateways().filter(filter("nat-gateway-id", [id])), "NAT gateways")?.pop())
}
