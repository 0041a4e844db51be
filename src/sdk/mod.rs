//! The AWS SDK, set up one way for the store and for the cloud.

pub mod error;

use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, SdkConfig};
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::FinalizerInterceptorContextRef;
use aws_smithy_runtime_api::client::orchestrator::Metadata;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::ConfigBag;
use tokio::sync::OnceCell;

/// The SDK's usual chain of settings, loaded once, with retries for throttling and a bound on every attempt.
pub async fn config() -> &'static SdkConfig {
    static CONFIG: OnceCell<SdkConfig> = OnceCell::const_new();
    let retries = RetryConfig::standard()
        .with_max_attempts(10)
        .with_initial_backoff(Duration::from_millis(200))
        .with_max_backoff(Duration::from_secs(10));
    let loader = aws_config::defaults(BehaviorVersion::latest()).retry_config(retries);
    CONFIG.get_or_init(|| Box::pin(loader.timeout_config(timeouts(Duration::from_secs(60))).load())).await
}

/// For a command's first call: an endpoint that does not answer at all is not worth minutes of retries.
pub fn fail_fast(config: &SdkConfig) -> SdkConfig {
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
