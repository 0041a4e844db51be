//! The Cluster's ranges, subnets and ingress.

use crate::catalog;
use crate::schema::prelude::*;

const SOURCES: Shape = List(&Formatted(&SOURCE));
const NO_IPV6: &str = "remove it; clusters on AWS are IPv4";
const SUBNETS_DECIDE: &str = "each group's `subnets` decide where it runs";

pub const CLUSTER: &[Field] = &[
    field("podCIDR", Formatted(&RANGES), "Default: the upper half of `nonMasqueradeCIDR`, or 100.96.0.0/11."),
    field("serviceClusterIPRange", Formatted(&RANGES), "Default: the first eighth of `nonMasqueradeCIDR`, or 100.64.0.0/13."),
    field("nonMasqueradeCIDR", Formatted(&RANGE), "With kubenet, traffic from pods to this range keeps its source address. Other plugins have their own setting."),
    field("clusterDNSDomain", Formatted(&DNS_NAME), "Default: cluster.local."),
    renamed("kubeAPIServer.serviceClusterIPRange", "serviceClusterIPRange"),
    renamed("kubeControllerManager.clusterCIDR", "podCIDR"),
    field("networking", Object(&[catalog::IN_NETWORKING, PLUGINS]), "One plugin. Default: `kubenet`."),
    field("podNetworkAccess", Choice(&["Direct", "Gateway"]), "How API servers reach pods. Default: Direct."),
    field("networkCIDR", Formatted(&IPV4_RANGE), "The VPC's range, such as 172.20.0.0/16.").aws().required(),
    field("additionalNetworkCIDRs", List(&Formatted(&IPV4_RANGE)), "More ranges of the VPC.").aws(),
    field("networkID", Formatted(&VPC_ID), "An existing VPC to build in.").aws(),
    field("subnets", List(&Object(&[SUBNET])), "A list of `{name, type, zone, cidr}`.").aws().required(),
    field("kubernetesApiAccess", SOURCES, "The CIDRs and prefix lists that may reach the API.").aws(),
    renamed("kubernetesAPIAccess", "kubernetesApiAccess"),
    field("sshAccess", SOURCES, "The sources that may reach the Bastions or, without any, the machines by SSH.").aws(),
    field("nodePortAccess", SOURCES, "The sources that may reach NodePort Services.").aws(),
    field("masterPublicName", Formatted(&DNS_NAME), "A name for the API, which its certificate covers. With `dnsZone`, default: api.<cluster>.").aws(),
    field("dnsZone", Formatted(&WORD), "The name or id of an existing Route 53 zone in which to publish that name. If a public and a private hosted zone share the name, the one that matches the load balancer is used.").aws(),
    field("api", Object(&[&[
        field("loadBalancer", Object(&[LOAD_BALANCER]), "Network load balancers in front of the API servers."),
        field("dns", EMPTY, "The API's name points at a load balancer, not at the Masters."),
    ]]), "").aws(),
    field("topology", Object(&[TOPOLOGY]), "").aws(),
    only("DisableSubnetTags", &["false"], "cloud-controller-manager finds subnets by their tags"),
];

const PLUGINS: &[Field] = &[
    field("kubenet", EMPTY, "Built in: a bridge on each node, and routes between them."),
    field("cni", Object(&[&[only("usesSecondaryIP", &["false"], "kubelets are given their node's address")]]), "No pod network: you install one."),
    field("kindnet", Object(&[NOT_INSTALLED]), "Opens its ports. Needs its manifests in `addons`.").others(IN_MANIFESTS),
    field("kopeio", Object(&[NOT_INSTALLED]), "Opens its ports. Needs its manifests in `addons`.").others(IN_MANIFESTS),
    unsupported("canal", OTHER_PLUGIN),
    unsupported("classic", OTHER_PLUGIN),
    unsupported("external", OTHER_PLUGIN),
    unsupported("kuberouter", OTHER_PLUGIN),
    unsupported("lyftvpc", OTHER_PLUGIN),
    unsupported("romana", OTHER_PLUGIN),
    unsupported("weave", OTHER_PLUGIN),
];

const NOT_INSTALLED: &[Field] = &[only("managed", &["false"], "keelson does not install this plugin")];
const IN_MANIFESTS: &str = "set it in the plugin's manifests in `addons`";
const OTHER_PLUGIN: &str = "write `cni: {}` and bring the plugin's manifests in `addons`";

const SUBNET: &[Field] = &[
    field("name", Formatted(&WORD), "What groups call it.").required(),
    field("type", Choice(&["Public", "Private", "Utility"]), "Public, Private, or Utility for load balancers, NAT gateways and Bastions.").required(),
    field("zone", Formatted(&ZONE), "An availability zone. An existing subnet may leave it out, and `update` asks AWS."),
    field("cidr", Formatted(&IPV4_RANGE), "Its range. An existing subnet needs none."),
    field("id", Formatted(&SUBNET_ID), "An existing subnet, whose routes keelson leaves alone."),
    field("egress", Formatted(&EGRESS), "The target of a private subnet's default route. Default: a new NAT gateway in the zone."),
    field("additionalRoutes", List(&Object(&[&[
        field("cidr", Formatted(&IPV4_RANGE), "The destination.").required(),
        field("target", Formatted(&ROUTE_TARGET), "A pcx-, tgw-, nat-, igw- or i- id.").required(),
    ]])), "More routes for a subnet that keelson makes."),
    no_effect("region", "the zone gives the region"),
    unsupported("publicIP", "give the address's eipalloc- id as `egress`"),
    unsupported("ipv6CIDR", NO_IPV6),
];

const LOAD_BALANCER: &[Field] = &[
    field("type", Choice(&["Public", "Internal"]), "Public adds an internet-facing load balancer. Default: Public if any subnet is not private."),
    field("class", Choice(&["Network", "Classic"]), "Always Network: Classic gets a note."),
    field("includeMasters", Bool, "Keeps the Masters behind the public load balancer when there is an APIServer group."),
    field("additionalSecurityGroups", SECURITY_GROUPS, "More security groups."),
    field("securityGroupOverride", Formatted(&SECURITY_GROUP), "An existing security group in place of keelson's."),
    only("crossZoneLoadBalancing", &["true"], "a zone without an API server would otherwise drop requests"),
    only("useForInternalApi", &["true"], "machines always use the internal load balancer"),
    renamed("useForInternalAPI", "useForInternalApi"),
    unsupported("idleTimeoutSeconds", "remove it; it is for Classic load balancers"),
    unsupported("sslCertificate", "remove it; TLS ends at the API server, so that client certificates work"),
    unsupported("sslPolicy", "set `kubeAPIServer.tlsMinVersion` and `tlsCipherSuites`"),
    field("subnets", List(&Object(&[&[
        field("name", Formatted(&WORD), "One of the cluster's subnets.").required(),
        field("allocationId", Formatted(&ELASTIC_IP), "A public load balancer's address there."),
        renamed("allocationID", "allocationId"),
        field("privateIPv4Address", Formatted(&ADDRESS), "An internal load balancer's address there."),
    ]])), "At most one for each zone. Default: one in each zone."),
    field("accessLog", Object(&[&[
        field("bucket", Formatted(&DNS_NAME), "An S3 bucket whose policy lets load balancers write.").required(),
        field("bucketPrefix", Formatted(&WORD), "Default: none."),
        no_effect("interval", "it is for Classic load balancers"),
    ]]), "AWS's access logs.").optional(),
];

const TOPOLOGY: &[Field] = &[
    no_effect("masters", SUBNETS_DECIDE),
    no_effect("controlPlane", SUBNETS_DECIDE),
    no_effect("nodes", SUBNETS_DECIDE),
    field("dns", Object(&[&[
        field("type", Choice(&["Public", "Private", "None"]), "None publishes no name for the API. Public and Private have no effect, since `dnsZone` chooses the zone."),
    ]]), ""),
    field("bastion", Object(&[&[
        field("loadBalancer", Object(&[&[
            field("additionalSecurityGroups", SECURITY_GROUPS, "Go on the Bastions, and on their load balancer if they have one."),
            field("type", Choice(&["Public", "Internal"]), "Default: Public."),
        ]]), ""),
        field("bastionPublicName", Formatted(&DNS_NAME), "A name in `dnsZone`, for a load balancer in front of the Bastions."),
        no_effect("idleTimeoutSeconds", "it is for Classic load balancers"),
    ]]), ""),
];
