//! The API servers behind the `kubernetes` Service, as its EndpointSlice lists them.

use std::net::IpAddr;

use serde_json::Value;

pub const SLICES: &str = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices";
pub const NAME: &str = "kubernetes";

pub fn addresses(slice: &Value) -> Vec<IpAddr> {
    let endpoints = slice["endpoints"].as_array().into_iter().flatten();
    endpoints.filter_map(|endpoint| endpoint["addresses"][0].as_str()?.parse().ok()).collect()
}
