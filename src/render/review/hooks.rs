//! Whether systemd can run a hook, and will again after a reboot.

use super::verdicts::Verdicts;
use crate::model::{Group, Hook};

pub fn check(group: &Group, verdicts: &Verdicts) {
    for hook in &group.hooks {
        let text = hook.manifest.replace("\r\n", "\n").replace("\\\n", " ");
        let lines: Vec<&str> =
            text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(['#', ';'])).collect();
        let has = |keys: &[&str]| lines.iter().filter_map(|line| key_of(line)).any(|key| keys.contains(&key));
        let name = &hook.name;
        let is_in_section = !hook.raw || lines.contains(&"[Service]");
        if name.ends_with(".service") && !(is_in_section && has(&["ExecStart", "ExecStop"]) || has(&["SuccessAction"]))
        {
            let (lack, start) =
                if is_in_section { ("`ExecStart=` line", "") } else { ("`[Service]` section", "[Service], ") };
            let message = format!("the hook `{name}` has no {lack}: a hook is a systemd unit's lines, not a script");
            let fix = format!(
                "bring a script in `fileAssets` with `mode: \"0755\"`, and write {start}Type=oneshot and ExecStart=PATH"
            );
            verdicts.error(name, &hook.origin, message, &fix);
            continue;
        }
        if let Some(position) = lines.iter().position(|line| !line.starts_with('[') && key_of(line).is_none()) {
            let message = format!(
                "systemd would skip a line of the hook `{name}`: its line {} is no `Key=value`",
                number_of(&text, lines[position])
            );
            verdicts.warning(name, &hook.origin, message, "end the line before it with `\\`, or put it in a script");
        }
        if hook.raw && !has(&["WantedBy", "RequiredBy", "UpheldBy"]) && !is_started_by_another(hook, group) {
            let message = format!("the hook `{name}` runs when it is installed, and not again after a reboot");
            verdicts.warning(name, &hook.origin, message, "add `[Install]` with `WantedBy=multi-user.target`");
        }
    }
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once('=')?.0.trim_end();
    key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-').then_some(key)
}

/// The line itself may hold a secret.
fn number_of(text: &str, line: &str) -> usize {
    text.lines().position(|other| other.trim() == line).unwrap_or_default() + 1
}

/// A timer, socket or path starts the service of its name, and any unit may name another.
fn is_started_by_another(hook: &Hook, group: &Group) -> bool {
    let stem = |name: &str| name.rsplit_once('.').map(|(stem, _)| stem.to_owned());
    let starts = |other: &Hook| {
        let is_trigger = [".timer", ".socket", ".path", ".automount"].iter().any(|end| other.name.ends_with(end));
        is_trigger && stem(&other.name) == stem(&hook.name)
            || other.requires.contains(&hook.name)
            || other.manifest.contains(&hook.name)
    };
    hook.name.contains("@.") || group.hooks.iter().any(|other| other.name != hook.name && starts(other))
}
