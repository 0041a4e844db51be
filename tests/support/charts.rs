use serde_json::json;

use super::server::Server;
use super::{Keelson, Output, project};

/// The absolute path of the tests' own chart.
pub fn greeter() -> String {
    project("testdata/charts/greeter").display().to_string()
}

/// A Helm repository and OCI registry on loopback, which `keelson` trusts.
pub struct Repository {
    server: Server,
    pub keelson: Keelson,
}

impl Repository {
    pub fn start(keelson: &Keelson) -> Self {
        let folder = keelson.path("repository").display().to_string();
        std::fs::create_dir(&folder).unwrap();
        let server = Server::start("tests/support/chart_repository.py", &[&folder]);
        Self { server, keelson: keelson.env("SSL_CERT_FILE", &format!("{folder}/server.crt")) }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn requests(&self) -> u64 {
        self.server.ask(json!({})).as_u64().unwrap()
    }

    /// Publishes `greeter`. Another `app_version` makes other content.
    pub fn publish(&self, version: &str, app_version: &str) {
        let mut helm = self.keelson.program("helm");
        helm.args(["package", &greeter(), "-d", "repository", "--version", version, "--app-version", app_version]);
        Output::of(helm).succeeds();
    }
}
