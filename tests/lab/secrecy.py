"""Checks that a machine neither holds an authority's key nor can fetch one."""

import re

import boto3
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from lab import places, roles, specs
from lab.aws.instances import InstanceMachine
from lab.steps import expect, expect_equal, say

AUTHORITIES = ("ca.crt", "etcd/ca.crt", "front-proxy-ca.crt")
PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----"


def expect_no_authority_key(machine: InstanceMachine, master: InstanceMachine) -> None:
    """The same search and the same requests must succeed on the Master, or they would show nothing."""
    expect(_authorities_held(master, master), "the search finds no authority's key even on a Master")
    expect_equal(f"authorities whose key is on {machine.name}", _authorities_held(machine, master), [])
    listing = boto3.client("s3").list_objects_v2(Bucket=places.BUCKET, Prefix=f"{specs.CLUSTER}/pki/")
    keys = [entry["Key"] for entry in listing["Contents"]]
    expect_equal("keys that a Master can read", _readable(master, keys), keys)
    expect_equal(f"keys that {machine.name} can read", _readable(machine, keys), [])
    say(f"{machine.name} holds no authority's key, and the store refuses it one")


def _authorities_held(machine: InstanceMachine, master: InstanceMachine) -> list[str]:
    search = ["grep", "-rIh", "-D", "skip", "-A60", "--exclude-dir=containerd", "-e", "-BEGIN .*PRIVATE KEY-"]
    text = machine.run(*search, "/etc", "/var/lib", "/run", "/root", "/tmp", check=False).stdout.replace("\\n", "\n")
    held = [load_pem_private_key(pem.encode(), None).public_key() for pem in re.findall(PRIVATE_KEY, text, re.DOTALL)]
    certificates = {name: master.path(f"/etc/kubernetes/pki/{name}").read_bytes() for name in AUTHORITIES}
    return [name for name, pem in certificates.items() if x509.load_pem_x509_certificate(pem).public_key() in held]


def _readable(machine: InstanceMachine, keys: list[str]) -> list[str]:
    return roles.permitted(roles.session(machine).client("s3").get_object, keys)
