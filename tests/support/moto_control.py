"""Serves moto on a free loopback port, and makes the boto3 calls that a Rust test writes to standard input."""

import json
import logging
import runpy
import sys
import urllib.request
from functools import cache
from pathlib import Path

import boto3
import jmespath
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from moto.server import ThreadedMotoServer

repairs = runpy.run_path(str(Path(__file__).parents[2] / "scripts/moto_server.py"))
repairs["repair_compute"]()
repairs["look_up_tags_by_id"]()
repairs["serve_in_turns"]()
logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
URL = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
credentials = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}


@cache
def client(service):
    config = Config(retries={"max_attempts": 0})
    return boto3.client(service, "us-east-1", endpoint_url=URL, config=config, **credentials)


def call(service, method, parameters, query):
    if client(service).can_paginate(method):
        result = client(service).get_paginator(method).paginate(**parameters).build_full_result()
    else:
        result = getattr(client(service), method)(**parameters)
        result.pop("ResponseMetadata")
    return jmespath.search(query, result)


def enforce_iam():
    repairs["repair_iam_checks"]()
    iam = client("iam")
    everything = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    iam.create_user(UserName="administrator")
    iam.put_user_policy(UserName="administrator", PolicyName="everything", PolicyDocument=json.dumps(everything))
    key = iam.create_access_key(UserName="administrator")["AccessKey"]
    credentials.update(aws_access_key_id=key["AccessKeyId"], aws_secret_access_key=key["SecretAccessKey"])
    client.cache_clear()
    request = urllib.request.Request(f"{URL}/moto-api/reset-auth", b"0", {"Content-Type": "text/plain"})
    urllib.request.urlopen(request).close()


def as_text(value):
    return value.read().decode(errors="replace") if hasattr(value, "read") else str(value)


print(json.dumps(URL), flush=True)
for line in sys.stdin:
    question = json.loads(line)
    try:
        answer = {"result": enforce_iam() if "enforce" in question else call(**question)}
    except (BotoCoreError, ClientError) as error:
        answer = {"error": str(error)}
    print(json.dumps(answer, default=as_text), flush=True)
