"""Repairs for moto, and its server with the one that every user needs.

Takes moto_server's arguments, such as `-H 127.0.0.1 -p 5000`.

moto 5.2.7 decodes the user data of a launch template's first version only, and answers HTTP 500 when an
Auto Scaling group launches from a later one.
"""

import io
from typing import Any

import flask
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.ec2.utils import parse_user_data
from moto.iam.access_control import IAMPolicyStatement, IAMRequestBase
from moto.server import main
from werkzeug.wsgi import get_input_stream


def decode_user_data_of_every_version() -> None:
    original = LaunchTemplate.create_version

    def create_version(template: LaunchTemplate, data: dict[str, Any], description: str) -> Any:
        if isinstance(data.get("UserData"), str):
            data["UserData"] = parse_user_data(data["UserData"])
        return original(template, data, description)

    LaunchTemplate.create_version = create_version


def keep_body(environ: dict[str, Any]) -> bytes:
    """Reads a WSGI request's body, and leaves it for moto and for `repair_iam_checks`."""
    body = get_input_stream(environ).read()
    environ["wsgi.input"], environ["sent.body"] = io.BytesIO(body), body
    return body


def repair_iam_checks() -> None:
    """Every request must pass through `keep_body` from now on."""
    check, rebuild = IAMPolicyStatement._check_element_matches, IAMRequestBase._create_aws_request

    def matches(statement: Any, element: str, value: str) -> bool:
        """Outside S3 and IAM moto does not work out the resource, and would deny every grant that names one."""
        return (element == "Resource" and value == "*") or bool(check(statement, element, value))

    def as_it_was_sent(request: Any) -> Any:
        """moto would check the signature against a decoded URL, and take a query for the body."""
        rebuilt = rebuild(request)
        rebuilt.url, rebuilt.data = flask.request.environ["RAW_URI"], flask.request.environ["sent.body"]
        return rebuilt

    IAMPolicyStatement._check_element_matches = matches
    IAMRequestBase._create_aws_request = as_it_was_sent


if __name__ == "__main__":
    decode_user_data_of_every_version()
    main()
