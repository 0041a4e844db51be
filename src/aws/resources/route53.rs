//! Reading and changing the records of any zone.

use anyhow::Result;
use aws_sdk_route53::types::{self, ChangeAction, ChangeBatch, ResourceRecordSet};

use crate::aws::clients::Clients;

const CHANGES_PER_REQUEST: usize = 100;

pub fn bare(name: &str) -> String {
    name.trim_end_matches('.').to_lowercase()
}

/// A zone's records, or those of one name.
pub async fn records(aws: &Clients, zone: &str, name: Option<&str>) -> Result<Vec<ResourceRecordSet>> {
    records_or_answer(aws, zone, name, &[]).await
}

/// `answers` are error codes that are not waited out.
pub async fn records_or_answer(
    aws: &Clients,
    zone: &str,
    name: Option<&str>,
    answers: &[&str],
) -> Result<Vec<ResourceRecordSet>> {
    let is_wanted = |other: &str| name.is_none_or(|name| bare(name) == bare(other));
    let first = aws.route53.list_resource_record_sets().hosted_zone_id(zone);
    let (mut request, mut records) = (first.clone().set_start_record_name(name.map(Into::into)), Vec::new());
    loop {
        let page = send!(request, Repeat, answers)?;
        records.extend(page.resource_record_sets.into_iter().filter(|record| is_wanted(record.name())));
        let Some(next) = page.next_record_name.filter(|next| page.is_truncated && is_wanted(next)) else {
            return Ok(records);
        };
        request = first.clone().start_record_name(next).set_start_record_type(page.next_record_type);
        request = request.set_start_record_identifier(page.next_record_identifier);
    }
}

pub async fn change(aws: &Clients, zone: &str, action: ChangeAction, records: &[ResourceRecordSet]) -> Result<()> {
    for batch in records.chunks(CHANGES_PER_REQUEST) {
        let one = |record: &ResourceRecordSet| {
            types::Change::builder().action(action.clone()).resource_record_set(record.clone()).build()
        };
        let batch =
            ChangeBatch::builder().set_changes(Some(batch.iter().map(one).collect::<Result<_, _>>()?)).build()?;
        let request = aws.route53.change_resource_record_sets().hosted_zone_id(zone).change_batch(batch);
        match action {
            // Deleting a record that is gone is an invalid batch.
            ChangeAction::Delete => repeat!(request, "InvalidChangeBatch", "NoSuchHostedZone")?,
            _ => drop(repeat!(request)?),
        }
    }
    Ok(())
}
