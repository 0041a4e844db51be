use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

fn sample<'a>(store: &'a str, extra: &'a [UserDataPart]) -> UserData<'a> {
    UserData {
        store,
        cluster: "prod.example.test",
        region: "us-east-1",
        role: Role::ApiServer,
        agent_hash: "aa11",
        config_hash: "cc22",
        proxy: None,
        extra,
    }
}

fn part(name: &str, content: &str) -> UserDataPart {
    UserDataPart { name: name.into(), content_type: "text/x-shellscript".into(), content: content.into() }
}

/// What a program prints for `input`; it must succeed.
fn pipe(program: &str, args: &[&str], input: &str) -> String {
    let mut child = (Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
        .unwrap_or_else(|error| panic!("this test needs {program}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}");
    printed
}

#[test]
fn the_script_passes_shellcheck() {
    let script = user_data(&sample("s3://bucket/teams/a", &[])).unwrap();
    assert_eq!(pipe("shellcheck", &["-"], &script), "");
}

#[test]
fn the_script_names_the_roles_own_folder_in_the_store() {
    let store = "s3://bucket/teams/a";
    let script = user_data(&sample(store, &[])).unwrap();
    let assignments =
        script.lines().skip_while(|line| !line.starts_with("region=")).take_while(|line| !line.is_empty());
    let program = format!("{}\nprintf '%s\\n' \"$bucket\" \"$config_key\"", assignments.format("\n"));
    let key = "teams/a/prod.example.test/config/apiserver/cc22.json";
    assert_eq!(pipe("sh", &[], &program), format!("bucket\n{key}\n"));
    assert!(script.contains(&format!(" --store {store}\n")));
}

#[test]
fn the_script_signs_as_the_sdk_does() {
    use aws_sigv4::http_request::{PayloadChecksumKind, SignableBody, SignableRequest, SigningSettings, sign};

    let script = user_data(&sample("s3://bucket", &[])).unwrap();
    let (functions, _) = script.split_once("(umask").unwrap();
    for seed in 0..4 {
        let (secret, token) = (format!("{seed}/+{}", "s".repeat(37)), "IQoJ//b3+Jp==");
        let identity =
            aws_credential_types::Credentials::new("ASIA1", &secret, Some(token.into()), None, "test").into();
        let mut settings = SigningSettings::default();
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        let params = aws_sigv4::sign::v4::SigningParams::builder().identity(&identity).settings(settings);
        let params = params.region("eu-west-1").name("s3").time(std::time::UNIX_EPOCH).build().unwrap().into();
        let url = "https://s3.test:9000/bucket/agent/aa11";
        let request = SignableRequest::new("GET", url, std::iter::empty(), SignableBody::Bytes(&[])).unwrap();
        let signature = format!("Signature={}\n", sign(request, &params).unwrap().signature());

        let credentials = json!({ "AccessKeyId": "ASIA1", "SecretAccessKey": secret, "Token": token });
        let call = "sign s3.test:9000 /bucket/agent/aa11 eu-west-1 19700101T000000Z";
        for shell in ["sh", "bash"] {
            let headers = pipe(shell, &[], &format!("{functions}\ncredentials='{credentials:#}'\n{call}"));
            assert!(headers.ends_with(&signature), "{shell}: {headers}");
        }
    }
}

#[test]
fn shell_syntax_in_a_store_is_refused() {
    assert!(user_data(&sample("s3://bucket/it's $HOME", &[])).is_err());
}

#[test]
fn a_local_store_leaves_no_path_in_the_script() {
    let script = user_data(&sample("file:///home/operator/state", &[])).unwrap();
    assert!(script.contains("bucket=''\n") && !script.contains("operator"));
}

#[test]
fn a_mime_reader_finds_each_part_unchanged() {
    let extra = [part("a\"\nX-Header: 1.sh", "echo one\n--\n"), part("b.sh", &"echo 'grüße'\n".repeat(9))];
    let archive = user_data(&sample("s3://bucket", &extra)).unwrap();
    let reader = "import email, json, sys\n\
        parts = email.message_from_file(sys.stdin).get_payload()\n\
        print(json.dumps([[p.get_filename(), p.get_payload(decode=True).decode()] for p in parts]))";
    let parts: Vec<(String, String)> = serde_json::from_str(&pipe("python3", &["-c", reader], &archive)).unwrap();
    let script = user_data(&sample("s3://bucket", &[])).unwrap();
    let expected = [("keelson.sh", &script), ("a__X-Header:_1.sh", &extra[0].content), ("b.sh", &extra[1].content)];
    assert_eq!(parts, expected.map(|(name, content)| (name.to_string(), content.clone())));
}

#[test]
fn more_than_ec2_takes_is_refused() {
    assert!(user_data(&sample("s3://bucket", &[part("a.sh", &"#".repeat(11_000))])).is_ok());
    let error = user_data(&sample("s3://bucket", &[part("a.sh", &"#".repeat(LIMIT))])).unwrap_err();
    assert!(error.to_string().contains("shorten additionalUserData"), "{error}");
}
