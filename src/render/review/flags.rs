//! A command line, parsed as its program parses it.

use serde_json::{Map, Value, json};

use super::go;
use super::release::Release;
use super::settings::{Setting, Settings, Source};
use super::verdicts::Verdicts;
use crate::diagnostics::Origins;
use crate::quantity;
use crate::render::check::Program;
use crate::render::flags::boolean;
use crate::render::template::NodeTemplate;
use crate::render::{dropped, kube_proxy};

/// The checker says what is wrong with these.
const LISTENERS: [&str; 8] = [
    "address",
    "advertise-address",
    "bind-address",
    "healthz-bind-address",
    "healthz-port",
    "port",
    "read-only-port",
    "secure-port",
];
/// With these a program does one thing and exits.
const ONE_OFFS: [&str; 3] = ["help", "version", "write-config-to"];
/// Beside the experimental flags of 3.5, which lose their prefix.
const NEW_IN_ETCD_3_6: [&str; 4] = ["feature-gates", "log-format", "max-learners", "warning-unary-request-duration"];

/// Leaves out each flag that it reports.
pub fn read<'a>(
    program: &Program,
    template: &NodeTemplate,
    release: &'a Release,
    verdicts: &'a Verdicts<'a>,
) -> Settings<'a> {
    let (flags, origins) = match &*program.name {
        "kube-proxy" => kube_proxy::flags(verdicts.cluster),
        _ => (program.flags.clone(), template.origins_of(&program.path)),
    };
    let mut settings = Settings { release, verdicts, values: json!({}), origins, source: Source::Flags };
    let section = format!("{} flags", program.name);
    let variables = program.etcd_variables().filter(|(_, flag, _)| release.fact(&section, flag).is_some());
    let mut values = Map::new();
    for (name, text) in variables
        .map(|variable| from_variable(variable, &mut settings.origins))
        .collect::<Vec<_>>()
        .iter()
        .chain(&flags)
    {
        let given = Value::from(&**text);
        let flag = Setting { value: &given, ..settings.root().get(name) };
        let Some(kind) = kind_of(&flag, &section) else { continue };
        match (parse(kind, name, text), values.get_mut(name)) {
            (Ok(Value::Array(more)), Some(Value::Array(items))) => items.extend(more),
            (Ok(Value::Object(more)), Some(Value::Object(entries))) => entries.extend(more),
            (Ok(value), _) => drop(values.insert(name.clone(), value)),
            (Err(_), _) if LISTENERS.contains(&&**name) => {}
            (Err(wanted), _) => flag.refuse_value(wanted),
        }
    }
    settings.values = values.into();
    for flag in ONE_OFFS.iter().flat_map(|name| settings.root().each(name)) {
        if flag.is_set() && *flag.value != false && boolean(flag.text()) != Some(false) {
            flag.refuse("makes it exit at once", "remove it");
        }
    }
    settings
}

fn from_variable((variable, flag, value): (&str, String, &str), origins: &mut Origins) -> (String, String) {
    origins.extend(origins.get(&format!("env {variable}")).map(|origin| (flag.clone(), origin.clone())));
    (flag, value.into())
}

fn kind_of(flag: &Setting, section: &str) -> Option<&'static str> {
    let (release, name) = (flag.all.release, &*flag.name);
    if let Some((minor, fix)) = dropped::advice(&release.program, "flag", name)
        && (release.minor + 1..=release.version.minor).contains(&minor)
        && !release.is_custom
    {
        let since = format!("{}.{minor}", release.version.major);
        let message = format!("--{name} is dropped: {} has not had this flag since {since}", release.program);
        flag.all.verdicts.error(name, flag.origin(), message, fix);
        return None;
    }
    let is_etcd_3_6 = release.program == "etcd" && release.version.at_least(3, 6);
    let graduated = || release.fact(section, &format!("experimental-{name}")).filter(|_| is_etcd_3_6);
    let kind = release.fact(section, name).or_else(graduated);
    if kind.is_none() && !(is_etcd_3_6 && NEW_IN_ETCD_3_6.contains(&name)) {
        flag.check_name("flag", name, &[section]);
    }
    kind
}

/// Fails with what the program wants.
fn parse(kind: &str, name: &str, text: &str) -> Result<Value, &'static str> {
    let whole = |least: i128, most: i128| {
        go::integer(text).filter(|number| (least..=most).contains(number)).map(|number| json!(number as f64))
    };
    let as_text = |is_valid: bool| is_valid.then(|| json!(text));
    let parts = || text.split(',').map(str::trim).filter(|part| !part.is_empty());
    let pairs =
        |mark: char| parts().map(move |part| part.split_once(mark).map(|(key, value)| (key.trim(), value.trim())));
    match (kind, name) {
        (_, "feature-gates") => {
            // Since 1.31 a control plane's gates may name their component.
            let prefix = if kind == "mapStringBool" { "" } else { "kube:" };
            let gate = |pair: Option<(&str, &str)>| {
                Some((pair?.0.strip_prefix(prefix).unwrap_or(pair?.0).to_owned(), boolean(pair?.1)?))
            };
            pairs('=').map(gate).collect::<Option<_>>().ok_or("pairs such as Name=true, joined by commas")
        }
        (_, "v") => as_text(text.parse::<u32>().is_ok() && !text.starts_with('+')).ok_or("a level such as 2"),
        (_, "vmodule") => as_text(pairs('=').all(|pair| pair.is_some_and(|(_, level)| level.parse::<u32>().is_ok())))
            .ok_or("pairs such as httplog=4, joined by commas"),
        (_, "oidc-required-claim") => as_text(text.contains('=')).ok_or("claim=value"),
        (_, "eviction-hard" | "eviction-soft") => {
            pairs('<').collect::<Option<_>>().ok_or("thresholds such as memory.available<100Mi, joined by commas")
        }
        (_, "node-labels" | "runtime-config" | "kube-reserved" | "system-reserved") => {
            let pair = |(part, pair): (&str, Option<(&str, &str)>)| {
                let (key, value) = pair.unwrap_or((part, ""));
                (key.to_owned(), value.to_owned())
            };
            Ok(parts().zip(pairs('=')).map(pair).collect())
        }
        (_, "allow-metric-labels") => as_text(text.contains('=')).ok_or("metric,label='value,value'"),
        ("mapStringString", _) => pairs('=').collect::<Option<_>>().ok_or("pairs such as key=value, joined by commas"),
        ("colonSeparatedMultimapStringString", _) => {
            as_text(pairs(':').all(|pair| pair.is_some())).ok_or("pairs such as key:value, joined by commas")
        }
        ("bool", _) => boolean(text).map(Value::from).ok_or("true or false"),
        ("int", _) => whole(i64::MIN.into(), i64::MAX.into()).ok_or("a whole number, without a unit"),
        ("int32", _) => whole(i32::MIN.into(), i32::MAX.into()).ok_or("a whole number below 2^31, without a unit"),
        ("uint", _) => whole(0, u64::MAX.into())
            .filter(|_| !text.starts_with(['+', '-']))
            .ok_or("a whole number from 0, without a unit"),
        ("float" | "float32", _) => text.parse::<f64>().map(Value::from).map_err(|_| "a number such as 5 or 0.25"),
        ("duration", _) => as_text(go::duration(text).is_some()).ok_or(super::fields::DURATION),
        ("ip", _) => as_text(text.is_empty() || go::is_address(text)).ok_or("an IP address"),
        ("portRange", _) => as_text(text.is_empty() || go::ports(text).is_some()).ok_or("ports such as 30000-32767"),
        ("quantity", _) => as_text(quantity::parse(text).is_some()).ok_or("a quantity such as 512Ki"),
        ("strings", _) => Ok(text.split(',').filter(|_| !text.is_empty()).map(|it| it.trim_matches('"')).collect()),
        ("stringArray", _) => Ok(json!([text])),
        _ => Ok(json!(text)),
    }
}
