//! The SDK's clients, set up one way.

use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::FinalizerInterceptorContextRef;
use aws_smithy_runtime_api::client::orchestrator::Metadata;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::ConfigBag;
use tokio::sync::OnceCell;

use super::error::Call;

#[derive(Clone)]
pub struct Clients {
    pub region: String,
    pub account: String,
    pub ec2: aws_sdk_ec2::Client,
    pub autoscaling: aws_sdk_autoscaling::Client,
    pub elb: aws_sdk_elasticloadbalancingv2::Client,
    pub classic_elb: aws_sdk_elasticloadbalancing::Client,
    pub iam: aws_sdk_iam::Client,
    pub route53: aws_sdk_route53::Client,
    pub ssm: aws_sdk_ssm::Client,
}

impl Clients {
    /// Asks who the caller is, so that absent credentials or a dead endpoint fail here, within seconds.
    pub async fn new(region: &str) -> Result<Self> {
        let config = sdk_config().await.to_builder().region(Region::new(region.to_owned())).build();
        macro_rules! client {
            ($sdk:ident, $config:expr) => {
                $sdk::Client::from_conf($sdk::config::Builder::from($config).interceptor(LogCalls).build())
            };
        }
        let ask = async |config: &SdkConfig| client!(aws_sdk_sts, config).get_caller_identity().send().await;
        let caller = match ask(&impatient(&config)).await {
            Err(SdkError::ServiceError(_)) => ask(&config).await,
            answer => answer,
        }
        .call("reach AWS")?;
        Ok(Self {
            region: region.to_owned(),
            account: caller.account().context("STS named no account")?.to_owned(),
            ec2: client!(aws_sdk_ec2, &config),
            autoscaling: client!(aws_sdk_autoscaling, &config),
            elb: client!(aws_sdk_elasticloadbalancingv2, &config),
            classic_elb: client!(aws_sdk_elasticloadbalancing, &config),
            iam: client!(aws_sdk_iam, &config),
            route53: client!(aws_sdk_route53, &config),
            ssm: client!(aws_sdk_ssm, &config),
        })
    }
}

/// The SDK's usual chain of settings, loaded once, with patience for throttling and a bound on every attempt.
pub async fn sdk_config() -> &'static SdkConfig {
    static CONFIG: OnceCell<SdkConfig> = OnceCell::const_new();
    let retries = RetryConfig::standard()
        .with_max_attempts(10)
        .with_initial_backoff(Duration::from_millis(200))
        .with_max_backoff(Duration::from_secs(10));
    let loader = aws_config::defaults(BehaviorVersion::latest()).retry_config(retries);
    CONFIG.get_or_init(|| Box::pin(loader.timeout_config(timeouts(Duration::from_secs(60))).load())).await
}

/// For a command's first call: an endpoint that does not answer at all is not worth minutes of retries.
pub fn impatient(config: &SdkConfig) -> SdkConfig {
    let retries = RetryConfig::standard().with_max_attempts(3).with_initial_backoff(Duration::from_millis(100));
    let limits = timeouts(Duration::from_secs(10)).to_builder().read_timeout(Duration::from_secs(4)).build();
    config.to_builder().retry_config(retries).timeout_config(limits).build()
}

pub fn timeouts(attempt: Duration) -> TimeoutConfig {
    TimeoutConfig::builder().connect_timeout(Duration::from_secs(3)).operation_attempt_timeout(attempt).build()
}

/// Logs each attempt's name and status for `-v`, and nothing of what it carried.
#[derive(Debug)]
pub struct LogCalls;

impl Intercept for LogCalls {
    fn name(&self) -> &'static str {
        "LogCalls"
    }

    fn read_after_attempt(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        settings: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        if let Some(call) = settings.load::<Metadata>() {
            let status = context.response().map_or("no answer".into(), |response| response.status().to_string());
            tracing::debug!("aws: {} {}: {status}", call.service(), call.name());
        }
        Ok(())
    }
}
