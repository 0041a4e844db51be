//! Where a gateway may connect.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;

use crate::node::cluster::directory::Entry;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Forbidden {
    #[error("it is a loopback, link-local, metadata or other special address")]
    Special,
    #[error("on the cluster's machines only the kubelet can be reached")]
    NotTheKubelet,
    #[error("it is not a pod, a Service or a kubelet of this cluster")]
    Outside,
}

/// `ranges` are those of pods and Services. Special addresses are refused even if a range or a machine has them,
/// and a machine is not opened up by lying in a range, as it does when pods take their addresses from the VPC.
pub fn check(destination: SocketAddr, ranges: &[IpNet], machines: &[Entry]) -> Result<(), Forbidden> {
    let address = destination.ip().to_canonical();
    if is_special(address) {
        return Err(Forbidden::Special);
    }
    if machines.iter().any(|machine| machine.kubelet == SocketAddr::new(address, destination.port())) {
        return Ok(());
    }
    if machines.iter().any(|machine| machine.address() == address) {
        return Err(Forbidden::NotTheKubelet);
    }
    if ranges.iter().any(|range| range.contains(&address)) { Ok(()) } else { Err(Forbidden::Outside) }
}

fn is_special(address: IpAddr) -> bool {
    let of_family = match address {
        IpAddr::V4(v4) => v4.is_link_local() || v4.is_broadcast() || v4.octets()[0] == 0,
        // EC2 has its metadata, DNS and time services in fd00:ec2::/32.
        IpAddr::V6(v6) => v6.is_unicast_link_local() || v6.segments()[..2] == [0xfd00, 0xec2],
    };
    of_family || address.is_loopback() || address.is_unspecified() || address.is_multicast()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Role;
    use crate::node::cluster::directory::machine;

    fn verdict(destination: &str, ranges: &[&str]) -> Result<(), Forbidden> {
        let machines = [machine("worker", Role::Node, "192.0.2.1", &[]), machine("liar", Role::Node, "127.0.0.1", &[])];
        let ranges: Vec<IpNet> = ranges.iter().map(|range| range.parse().unwrap()).collect();
        check(destination.parse().unwrap(), &ranges, &machines)
    }

    const RANGES: [&str; 3] = ["100.96.0.0/11", "100.64.0.0/13", "fd00:1::/48"];
    const EVERYTHING: [&str; 2] = ["0.0.0.0/0", "::/0"];

    #[test]
    fn pods_services_and_kubelets_are_reached() {
        for destination in
            ["100.96.0.0:1", "100.127.255.255:443", "100.64.0.10:53", "[fd00:1::5]:80", "192.0.2.1:10250"]
        {
            assert_eq!(verdict(destination, &RANGES), Ok(()), "{destination}");
        }
    }

    #[test]
    fn nothing_else_is() {
        for destination in
            ["100.95.255.255:443", "100.128.0.0:443", "192.0.2.2:10250", "[fd00:2::5]:80", "[::100.96.0.1]:80"]
        {
            assert_eq!(verdict(destination, &RANGES), Err(Forbidden::Outside), "{destination}");
        }
        for destination in ["192.0.2.1:22", "192.0.2.1:2379", "[::ffff:192.0.2.1]:22"] {
            assert_eq!(verdict(destination, &EVERYTHING), Err(Forbidden::NotTheKubelet), "{destination}");
        }
    }

    #[test]
    fn no_range_or_machine_opens_a_special_address() {
        let v4 = ["127.0.0.1", "127.9.9.9", "169.254.169.254", "0.0.0.0", "0.1.2.3", "224.0.0.1", "255.255.255.255"];
        let v6 = ["::1", "::", "fe80::1", "ff02::1", "fd00:ec2::254"];
        let mapped = v4.map(|address| format!("[::ffff:{address}]"));
        for host in v4.map(String::from).into_iter().chain(mapped).chain(v6.map(|address| format!("[{address}]"))) {
            assert_eq!(verdict(&format!("{host}:10250"), &EVERYTHING), Err(Forbidden::Special), "{host}");
        }
    }
}
