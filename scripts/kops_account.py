"""An account on moto that has what a kops spec takes for granted."""

import ipaddress
import json
import re
import urllib.request
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from program import REGION, Program

KOPS_REGION = "us-test-1"
BUCKET = "state"
# Service, method and query for each kind of resource.
CONTENTS = json.loads((Path(__file__).parents[1] / "tests/support/account-contents.json").read_text())


class Account:
    def __init__(self, moto: Program) -> None:
        """Empties moto, but for the store's bucket."""
        self._moto = moto
        urllib.request.urlopen(f"{moto.url}/moto-api/reset", b"", timeout=60).close()
        self.call("s3", "create_bucket", "@", Bucket=BUCKET)

    def call(self, service: str, method: str, query: str, **parameters: object) -> Any:
        answer = self._moto.ask(service=service, method=method, parameters=parameters, query=query)
        if "error" in answer:
            raise RuntimeError(f"{service} {method}: {answer['error']}")
        return answer["result"]

    def contents(self) -> set[str]:
        """Every resource with its settings, and every object in the store."""
        found = {f"{service} {method}": self.call(service, method, query) for service, method, query in CONTENTS}
        found["s3"] = self.call("s3", "list_objects_v2", "Contents[].Key", Bucket=BUCKET)
        return {f"{kind}: {json.dumps(one, sort_keys=True)}" for kind, some in found.items() for one in some or []}

    def machines(self) -> set[str]:
        query = "Reservations[].Instances[] | [?State.Name == 'running'].InstanceId"
        return set(self.call("ec2", "describe_instances", query))


class Surroundings:
    """Makes what one spec names."""

    def __init__(self, account: Account, text: str) -> None:
        self._call = account.call
        self._text = text.replace(KOPS_REGION, REGION)
        self._documents = [document for document in yaml.safe_load_all(self._text) if document]
        self._cluster = next(document["spec"] for document in self._documents if document["kind"] == "Cluster")

    def make(self) -> str:
        """Returns the spec's text with moto's region, image, ids and bucket, and no other change."""
        groups = [document["spec"] for document in self._documents if document["kind"] == "InstanceGroup"]
        image = self._call(
            "ec2", "describe_images", "Images[?Architecture == 'x86_64'] | [0].ImageId", Owners=["amazon"]
        )
        swaps = {group["image"]: image for group in groups if "image" in group}
        subnets = {subnet["id"]: subnet for subnet in self._cluster["subnets"] if "id" in subnet}
        swaps |= {name: self._subnet(subnet["cidr"], subnet.get("zone")) for name, subnet in subnets.items()}
        named = re.findall(r"(?<=[ \"'])(?:(?:vpc|sg|nat|eipalloc|tgw|pl)-|arn:aws-test:)[^\s\"']+", self._text)
        swaps |= {name: self._resource(name) for name in dict.fromkeys(named)}
        for name in dict.fromkeys(re.findall(r"loadBalancerName: (\S+)", self._text)):
            listeners = [{"Protocol": "TCP", "LoadBalancerPort": 80, "InstancePort": 80}]
            zones = [f"{REGION}a"]
            self._call(
                "elb", "create_load_balancer", "@", LoadBalancerName=name, Listeners=listeners, AvailabilityZones=zones
            )
        if zone := self._cluster.get("dnsZone"):
            # kops's own mock lets a zone hold names outside its domain, which Route 53 refuses.
            domain = self._cluster["masterPublicName"].partition(".")[2]
            made = self._call("route53", "create_hosted_zone", "HostedZone.Id", Name=domain, CallerReference=zone)
            swaps[zone] = made.rpartition("/")[2]
        stores = re.findall(r"(?:discovery|backup)Store: [\"']?(memfs://[^\s\"']+)", self._text)
        swaps |= {store: store.replace("memfs://", f"s3://{BUCKET}/elsewhere/") for store in stores}
        if key := self._cluster.get("sshKeyName"):
            self._call("ec2", "create_key_pair", "@", KeyName=key)
        return re.sub(r"[^\s\"']+", lambda word: swaps.get(word[0], word[0]), self._text)

    def _resource(self, name: str) -> Any:
        short = name.split("/")[1] if "/" in name else name
        match name.split(":")[5].partition("/")[0] if name.startswith("arn:") else name.partition("-")[0]:
            case "vpc":
                return self._vpc
            case "sg":
                return self._call(
                    "ec2",
                    "create_security_group",
                    "GroupId",
                    GroupName=f"was-{name}",
                    Description=name,
                    VpcId=self._vpc,
                )
            case "eipalloc":
                return self._address()
            case "nat":
                query = "NatGateway.NatGatewayId"
                return self._call(
                    "ec2", "create_nat_gateway", query, SubnetId=self._spare_subnet, AllocationId=self._address()
                )
            case "tgw":
                return self._call("ec2", "create_transit_gateway", "TransitGateway.TransitGatewayId")
            case "pl":
                query = "PrefixList.PrefixListId"
                return self._call(
                    "ec2", "create_managed_prefix_list", query, PrefixListName=name, MaxEntries=1, AddressFamily="IPv4"
                )
            case "targetgroup":
                query = "TargetGroups[0].TargetGroupArn"
                return self._call(
                    "elbv2", "create_target_group", query, Name=short, Protocol="TCP", Port=80, VpcId=self._vpc
                )
            case "instance-profile":
                self._call("iam", "create_role", "@", RoleName=short, AssumeRolePolicyDocument="{}")
                arn = self._call("iam", "create_instance_profile", "InstanceProfile.Arn", InstanceProfileName=short)
                self._call("iam", "add_role_to_instance_profile", "@", InstanceProfileName=short, RoleName=short)
                return arn
            case "policy":
                statement = {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "*"}
                policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
                return self._call("iam", "create_policy", "Policy.Arn", PolicyName=short, PolicyDocument=policy)
            case "key":
                return self._call("kms", "create_key", "KeyMetadata.Arn")
        raise RuntimeError(f"this check cannot make {name}")

    @cached_property
    def _vpc(self) -> Any:
        vpc = self._call("ec2", "create_vpc", "Vpc.VpcId", CidrBlock=self._cluster["networkCIDR"])
        self._call("ec2", "modify_vpc_attribute", "@", VpcId=vpc, EnableDnsHostnames={"Value": True})
        for cidr in self._cluster.get("additionalNetworkCIDRs", []):
            self._call("ec2", "associate_vpc_cidr_block", "@", VpcId=vpc, CidrBlock=cidr)
        gateway = self._call("ec2", "create_internet_gateway", "InternetGateway.InternetGatewayId")
        self._call("ec2", "attach_internet_gateway", "@", InternetGatewayId=gateway, VpcId=vpc)
        return vpc

    @cached_property
    def _spare_subnet(self) -> Any:
        *_, last = ipaddress.ip_network(self._cluster["networkCIDR"]).subnets(new_prefix=28)
        return self._subnet(str(last))

    def _subnet(self, cidr: str, zone: str | None = None) -> Any:
        zone = zone or f"{REGION}a"
        return self._call(
            "ec2", "create_subnet", "Subnet.SubnetId", VpcId=self._vpc, CidrBlock=cidr, AvailabilityZone=zone
        )

    def _address(self) -> Any:
        return self._call("ec2", "allocate_address", "AllocationId", Domain="vpc")
