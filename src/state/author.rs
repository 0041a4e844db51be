//! Who runs this command, as far as the operator's machine says.

pub fn user() -> String {
    std::env::var("USER").or_else(|_| std::env::var("LOGNAME")).unwrap_or_else(|_| "somebody".into())
}

pub fn host() -> String {
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").or_else(|_| std::env::var("HOSTNAME"));
    host.map_or_else(|_| "an unknown host".into(), |host| host.trim().to_owned())
}

/// `USER@HOST`, fit for one cell of a table.
pub fn signature() -> String {
    format!("{}@{}", user(), host()).replace(char::is_control, " ")
}
