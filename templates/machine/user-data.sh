#!/bin/sh
# Fetches keelson's agent and this group's configuration from the state bucket, checks both, and starts the bootstrap.
set -eu
umask 077

region={{ region }}
bucket={{ bucket }}
agent_key={{ agent_key }}
agent_hash={{ agent_hash }}
config_key={{ config_key }}
config_hash={{ config_hash }}
{%- for variable in proxy %}
export {{ variable }}
{%- endfor %}

if [ -z "$bucket" ]; then
  echo "keelson: a machine cannot boot from a file:// state store; keep the cluster in an s3:// store" >&2
  exit 1
fi

metadata=${AWS_EC2_METADATA_SERVICE_ENDPOINT:-http://169.254.169.254}
metadata=${metadata%/}/latest

# Tokens and keys reach curl on its standard input, where other processes cannot see them.
ask() {
  echo "X-aws-ec2-metadata-token: $token" | curl -fsS --noproxy '*' --max-time 5 -H @- "$metadata/meta-data/$1"
}

field() {
  printf '%s\n' "$credentials" | sed -n 's/.*"'"$1"'" *: *"\([^"]*\)".*/\1/p'
}

digest() {
  sha256sum | cut -c 1-64
}

has_hash() {
  [ -f "$1" ] && [ "$(digest <"$1")" = "$2" ]
}

# bytes HEX MASK
bytes() {
  for byte in $(printf %s "$1" | sed 's/../& /g'); do
    byte=$((0x$byte ^ $2))
    printf %b "\\0$((byte / 64))$((byte / 8 % 8))$((byte % 8))"
  done
}

# hmac HEX_KEY TEXT
hmac() {
  block=$(printf %-128s "$1" | tr ' ' 0)
  inner=$({ bytes "$block" 54 && printf %s "$2"; } | digest)
  { bytes "$block" 92 && bytes "$inner" 0; } | digest
}

# sign HOST PATH REGION TIME prints the headers of a GET. Ubuntu 22.04's curl cannot sign a session token itself.
sign() {
  scope=${4%T*}/$3/s3/aws4_request
  names='host;x-amz-content-sha256;x-amz-date;x-amz-security-token'
  body=$(digest </dev/null)
  headers=$(printf 'host:%s\nx-amz-content-sha256:%s\nx-amz-date:%s\nx-amz-security-token:%s' "$1" "$body" "$4" "$(field Token)")
  request=$(printf 'GET\n%s\n\n%s\n\n%s\n%s' "$2" "$headers" "$names" "$body" | digest)
  key=$(printf AWS4%s "$(field SecretAccessKey)" | od -An -v -tx1 | tr -d ' \n')
  for text in "${4%T*}" "$3" s3 aws4_request "$(printf 'AWS4-HMAC-SHA256\n%s\n%s\n%s' "$4" "$scope" "$request")"; do
    key=$(hmac "$key" "$text")
  done
  printf '%s\nauthorization:AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s\n' \
    "$headers" "$(field AccessKeyId)" "$scope" "$names" "$key"
}

s3_endpoint() {
  endpoint=${AWS_ENDPOINT_URL:-https://s3.$1.$(ask services/domain)}
  echo "${endpoint%/}"
}

download() {
  token=$(curl -fsS --noproxy '*' --max-time 5 -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 300' "$metadata/api/token") || return
  role=$(ask iam/security-credentials/) || return
  credentials=$(ask "iam/security-credentials/$role") || return
  # The bucket may lie in another region than the cluster. S3 names it even when it refuses the request.
  home=$(curl -sS --head --max-time 10 "$(s3_endpoint "$region")/$bucket" | sed -n 's/^x-amz-bucket-region: *\([a-z0-9-]*\).*/\1/p')
  s3=$(s3_endpoint "${home:-$region}")
  sign "${s3##*/}" "/$bucket/$1" "${home:-$region}" "$(date -u +%Y%m%dT%H%M%SZ)" |
    curl -fsS --connect-timeout 10 --speed-limit 1024 --speed-time 30 -H @- -o "$2" "$s3/$bucket/$1"
}

# fetch KEY HASH MODE FILE
fetch() {
  if has_hash "$4" "$2"; then return; fi
  deadline=$(($(date +%s) + 1800))
  until download "$1" "$4.part" && has_hash "$4.part" "$2"; do
    if [ "$(date +%s)" -ge "$deadline" ]; then
      echo "keelson: gave up after 30 minutes on s3://$bucket/$1 with SHA-256 $2" >&2
      exit 1
    fi
    echo "keelson: waiting for s3://$bucket/$1 with SHA-256 $2" >&2
    sleep 2
  done
  chmod "$3" "$4.part"
  mv "$4.part" "$4"
}

(umask 022 && mkdir -p {{ directories }})
fetch "$config_key" "$config_hash" 600 {{ config }}
fetch "$agent_key" "$agent_hash" 755 {{ agent }}

{
  echo "AWS_REGION=$region"
  env | grep -E '^AWS_(ENDPOINT_URL|EC2_METADATA_SERVICE_ENDPOINT)=' || true
{%- for variable in proxy %}
  echo {{ variable }}
{%- endfor %}
} >{{ environment }}

# As a unit, the bootstrap starts over after a failure or a reboot until it has finished once.
umask 022
cat >/etc/systemd/system/keelson-bootstrap.service <<'UNIT'
[Unit]
Description=keelson: make this machine part of its cluster
Wants=network-online.target
After=network-online.target
ConditionPathExists=!{{ finished }}
StartLimitIntervalSec=0

[Service]
Type=oneshot
EnvironmentFile={{ environment }}
ExecStart={{ agent }} node bootstrap --config {{ config }} --store {{ store }}
Restart=on-failure
RestartSec=10
StandardOutput=journal+console

[Install]
WantedBy=multi-user.target
UNIT
sync {{ agent }} {{ config }} {{ environment }} /etc/systemd/system/keelson-bootstrap.service
systemctl enable --quiet keelson-bootstrap.service
exec systemctl start keelson-bootstrap.service
