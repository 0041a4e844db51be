use serde_json::{Value, json};

use super::server::Server;

/// A moto of the test's own, read and changed through boto3, which shares no code with keelson.
pub struct Moto(Server);

impl Moto {
    pub fn start() -> Self {
        Self(Server::start("tests/support/moto_control.py", &[]))
    }

    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// A boto3 call in us-east-1, such as `call("ec2", "describe_vpcs", json!({}))`, with all of its pages.
    /// A streamed body comes as text.
    #[track_caller]
    pub fn call(&self, service: &str, method: &str, parameters: Value) -> Value {
        self.query(service, method, parameters, "@")
    }

    /// What a JMESPath query finds in a call that takes no parameters.
    #[track_caller]
    pub fn list(&self, service: &str, method: &str, query: &str) -> Vec<Value> {
        self.query(service, method, json!({}), query).as_array().cloned().unwrap_or_default()
    }

    /// The text of an object, if it exists.
    pub fn object(&self, bucket: &str, key: &str) -> Option<String> {
        let parameters = json!({"Bucket": bucket, "Key": key});
        let question = json!({"service": "s3", "method": "get_object", "parameters": parameters, "query": "Body"});
        self.0.ask(question)["result"].as_str().map(str::to_owned)
    }

    #[track_caller]
    fn query(&self, service: &str, method: &str, parameters: Value, query: &str) -> Value {
        let mut answer =
            self.0.ask(json!({"service": service, "method": method, "parameters": parameters, "query": query}));
        assert!(answer["error"].is_null(), "{service} {method}: {answer}");
        answer["result"].take()
    }

    /// From now on moto checks signatures and IAM policies. `call` goes on as an administrator.
    pub fn enforce_iam(&self) {
        self.0.ask(json!({"enforce": true}));
    }
}
