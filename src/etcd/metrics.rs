//! What only a member's metrics tell.

use anyhow::Result;

use super::client::Client;

pub struct Metrics(String);

impl Client {
    pub async fn metrics(&self) -> Result<Metrics> {
        Ok(Metrics(self.get("metrics").await?.error_for_status()?.text().await?))
    }
}

impl Metrics {
    /// The calls that the member has begun and not answered, watches aside.
    pub fn calls_in_flight(&self) -> u64 {
        self.unanswered(r#"grpc_type="unary""#)
    }

    pub fn is_sending_a_snapshot(&self) -> bool {
        self.unanswered(r#"grpc_method="Snapshot""#) > 0
    }

    /// In bytes.
    pub fn quota(&self) -> u64 {
        self.total("etcd_server_quota_backend_bytes ", "")
    }

    /// etcd notices within 5 s that a peer has gone silent.
    pub fn has_lost(&self, peer_id: &str) -> bool {
        let Ok(id) = peer_id.parse::<u64>() else { return false };
        let end = format!(r#"Remote="{id:x}"}} 0"#);
        self.0.lines().any(|line| line.starts_with("etcd_network_active_peers{") && line.ends_with(&end))
    }

    fn unanswered(&self, label: &str) -> u64 {
        self.total("grpc_server_started_total{", label).saturating_sub(self.total("grpc_server_handled_total{", label))
    }

    fn total(&self, name: &str, label: &str) -> u64 {
        let series = self.0.lines().filter(|line| line.starts_with(name) && line.contains(label));
        series.filter_map(|line| line.rsplit_once(' ')?.1.parse::<f64>().ok()).sum::<f64>() as u64
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_peer_is_lost_once_its_stream_is_inactive() {
        let text = r#"etcd_network_active_peers{Local="1",Remote="ff"} 0
etcd_network_active_peers{Local="1",Remote="10"} 1
"#;
        assert_eq!(["255", "16", "17"].map(|id| super::Metrics(text.into()).has_lost(id)), [true, false, false]);
    }

    #[test]
    fn calls_in_flight_are_those_begun_and_not_answered_but_for_watches() {
        let text = r#"# TYPE grpc_server_handled_total counter
etcd_server_quota_backend_bytes 2.147483648e+09
grpc_server_handled_total{grpc_code="OK",grpc_method="Txn",grpc_type="unary"} 1.2e+06
grpc_server_handled_total{grpc_code="Unavailable",grpc_method="Txn",grpc_type="unary"} 3
grpc_server_started_total{grpc_method="Snapshot",grpc_type="server_stream"} 1
grpc_server_started_total{grpc_method="Txn",grpc_type="unary"} 1.200005e+06
grpc_server_started_total{grpc_method="Watch",grpc_type="bidi_stream"} 70
"#;
        let metrics = super::Metrics(text.into());
        assert_eq!((metrics.calls_in_flight(), metrics.quota(), metrics.is_sending_a_snapshot()), (2, 2 << 30, true));
    }
}
