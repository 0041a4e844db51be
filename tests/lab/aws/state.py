"""What the lab needs to know of moto's state, as plain values."""

from dataclasses import dataclass
from ipaddress import IPv4Interface, IPv4Network


@dataclass(frozen=True)
class Instance:
    id: str
    group: str
    tags: dict[str, str]
    state: str
    type: str
    zone: str
    interface: IPv4Interface
    user_data: str
    profile: str | None
    hop_limit: int
    security_groups: list[str]
    checks_addresses: bool
    route_table: str
    reaches_internet: bool
    volumes: list[str]
    devices: list[str]
    """The names of the launch template's disks, but for the root."""

    @property
    def address(self) -> str:
        return str(self.interface.ip)

    @property
    def role(self) -> str:
        return self.tags.get("keelson.io/role", "")

    @property
    def hostname(self) -> str:
        return f"ip-{self.address.replace('.', '-')}"


@dataclass(frozen=True)
class Rule:
    """Admits the peers in a range, or the members of a security group."""

    protocol: str
    ports: tuple[int, int] | None
    cidr: str | None
    group: str | None


@dataclass(frozen=True)
class SecurityGroup:
    ingress: list[Rule]
    egress: list[Rule]


@dataclass(frozen=True)
class HealthCheck:
    protocol: str
    port: int | None
    path: str
    interval: float
    timeout: float
    passes: int
    failures: int


@dataclass(frozen=True)
class TargetGroup:
    arn: str
    ports: dict[str, int]
    """By the id of each registered instance."""
    check: HealthCheck
    attributes: dict[str, str]


@dataclass(frozen=True)
class Balancer:
    dns_name: str
    public: bool
    subnet: IPv4Network
    security_groups: list[str]
    listeners: dict[int, TargetGroup]


@dataclass(frozen=True)
class Route:
    table: str
    cidr: str
    instance: str


@dataclass(frozen=True)
class Record:
    private: bool
    values: list[str]
    """Addresses, or one name that this is an alias of."""


@dataclass(frozen=True)
class State:
    instances: dict[str, Instance]
    """Without the terminated ones."""
    security_groups: dict[str, SecurityGroup]
    balancers: list[Balancer]
    routes: list[Route]
    records: dict[str, Record]
