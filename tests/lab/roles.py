"""Calls the lab's AWS with the rights of a machine's instance role."""

import json
from collections.abc import Callable
from typing import Any

import boto3
from botocore.exceptions import ClientError

from lab import places
from lab.aws.instances import InstanceMachine
from lab.steps import expect_equal

FETCH_CREDENTIALS = f"""
token=$(curl -fsS -X PUT -H 'x-aws-ec2-metadata-token-ttl-seconds: 60' {places.METADATA_URL}/latest/api/token)
get() {{ curl -fsS -H "x-aws-ec2-metadata-token: $token" {places.METADATA_URL}/latest/meta-data/iam/"$1"; }}
get "security-credentials/$(get security-credentials/)"
"""


def session(machine: InstanceMachine) -> Any:
    keys = json.loads(machine.run("sh", "-ec", FETCH_CREDENTIALS).stdout)
    return boto3.Session(keys["AccessKeyId"], keys["SecretAccessKey"], keys["Token"], places.REGION)


def permitted(call: Callable[..., object], keys: list[str]) -> list[str]:
    """The keys of the store for which an S3 call succeeds. It may fail for no other reason than a missing right."""
    found = []
    for key in keys:
        try:
            call(Bucket=places.BUCKET, Key=key)
            found.append(key)
        except ClientError as error:
            expect_equal(f"the answer for {key}", error.response["Error"]["Code"], "AccessDenied")
    return found
