//! Logging in to ECR.

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::clients::ecr;
use crate::sdk::error::Call;

/// A user and a password, good for 12 hours in every registry of the region that the caller may read.
pub async fn login(region: &str) -> Result<(String, String)> {
    let answer = ecr(region).await.get_authorization_token().send().await.call("log in to ECR")?;
    let token = answer.authorization_data().iter().find_map(|data| data.authorization_token());
    let token = String::from_utf8(BASE64_STANDARD.decode(token.context("ECR's response has no token")?)?)?;
    let (user, password) = token.split_once(':').context("ECR's token has no password")?;
    Ok((user.into(), password.into()))
}
