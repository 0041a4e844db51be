//! The decisions about an etcd volume, apart from the calls that gather their facts.

use anyhow::{Result, bail};

use crate::fleet::MemberVolume;

#[derive(Debug, PartialEq, Eq)]
pub enum Claim {
    Attach,
    Held { device: String },
    Wait(String),
}

/// A volume is never taken from another machine: that one may still be writing to it.
pub fn claim(candidates: &[MemberVolume], instance: &str, zone: &str) -> Result<Claim> {
    let volume = match candidates {
        [] => {
            let fix = "run `keelson rolling-update cluster --yes` or, if etcd has no quorum, `keelson restore cluster`";
            return Ok(Claim::Wait(format!("it is lost; {fix}")));
        }
        [volume] => volume,
        several => {
            let ids: Vec<&str> = several.iter().map(|volume| volume.id.as_str()).collect();
            bail!("{} all carry the member's tags; leave them only on the one with its data", ids.join(" and "));
        }
    };
    let id = &volume.id;
    if volume.zone != zone {
        bail!("{id} is in {} and this machine in {zone}; put the group back in the volume's zone", volume.zone);
    }
    Ok(match &volume.attachment {
        Some(held) if volume.is_held_by(instance) => Claim::Held { device: held.device.clone() },
        Some(held) => Claim::Wait(format!("{id} is still attached to {}", held.instance)),
        None if volume.state == "available" => Claim::Attach,
        None => Claim::Wait(format!("{id} is {}", volume.state)),
    })
}

#[derive(Debug, PartialEq, Eq)]
pub enum Contents {
    /// No signature. A new encrypted volume reads as noise, so zeros cannot be the test.
    Blank,
    Ext4,
    Other(String),
}

/// Reads the result of `blkid --probe --output export`.
pub fn contents(status: Option<i32>, printed: &str) -> Result<Contents> {
    let value = |key: &str| printed.lines().find_map(|line| line.strip_prefix(key));
    Ok(match (status, value("TYPE=").or(value("PTTYPE="))) {
        (Some(2), None) => Contents::Blank,
        (Some(0), Some("ext4")) => Contents::Ext4,
        (Some(0), Some(other)) => Contents::Other(other.into()),
        _ => bail!("blkid cannot tell what the volume holds (exit status {status:?})"),
    })
}

/// A volume that had data and looks blank has lost its superblock, and may hold the only copy.
pub fn must_format(contents: &Contents, had_data: bool) -> Result<bool> {
    match contents {
        Contents::Blank if had_data => bail!("its file system is gone"),
        Contents::Blank => Ok(true),
        Contents::Ext4 => Ok(false),
        Contents::Other(kind) => bail!("the volume holds {kind} data and not ext4, so keelson leaves it as it is"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::Attachment;

    fn volume(state: &str, holder: Option<(&str, bool)>) -> MemberVolume {
        let attachment = holder.map(|(instance, leaving)| Attachment {
            instance: instance.into(),
            device: "/dev/xvdu".into(),
            leaving,
        });
        let (id, cluster, member, zone) = ("vol-1".into(), "main".into(), "a".into(), "a".into());
        MemberVolume { id, cluster, member, zone, state: state.into(), created: Default::default(), attachment }
    }

    #[test]
    fn a_volume_is_attached_only_when_it_is_available() {
        let decide = |state, holder| claim(&[volume(state, holder)], "i-new", "a").unwrap();
        assert_eq!(decide("available", None), Claim::Attach);
        assert_eq!(decide("creating", None), Claim::Wait("vol-1 is creating".into()));
        assert_eq!(decide("in-use", Some(("i-old", false))), Claim::Wait("vol-1 is still attached to i-old".into()));
        assert!(matches!(decide("in-use", Some(("i-new", true))), Claim::Wait(_)));
        assert_eq!(decide("in-use", Some(("i-new", false))), Claim::Held { device: "/dev/xvdu".into() });
        assert!(matches!(claim(&[], "i-new", "a").unwrap(), Claim::Wait(_)));
    }

    #[test]
    fn another_zone_or_a_second_volume_is_refused() {
        let free = volume("available", None);
        let error = claim(std::slice::from_ref(&free), "i-new", "b").unwrap_err();
        assert!(error.to_string().starts_with("vol-1 is in a and this machine in b"), "{error}");
        let error = claim(&[free.clone(), MemberVolume { id: "vol-2".into(), ..free }], "i-new", "a").unwrap_err();
        assert!(error.to_string().starts_with("vol-1 and vol-2"), "{error}");
    }

    #[test]
    fn only_a_clean_nothing_from_blkid_is_blank() {
        assert_eq!(contents(Some(2), "").unwrap(), Contents::Blank);
        assert_eq!(contents(Some(0), "DEVNAME=/dev/xvdu\nTYPE=ext4\n").unwrap(), Contents::Ext4);
        assert_eq!(contents(Some(0), "PTTYPE=gpt\n").unwrap(), Contents::Other("gpt".into()));
        for status in [Some(0), Some(4), Some(8), None] {
            assert!(contents(status, "").is_err(), "{status:?}");
        }
    }

    #[test]
    fn only_a_blank_volume_that_never_had_data_is_formatted() {
        assert!(must_format(&Contents::Blank, false).unwrap());
        assert!(must_format(&Contents::Blank, true).is_err());
        for had_data in [false, true] {
            assert!(!must_format(&Contents::Ext4, had_data).unwrap());
            assert!(must_format(&Contents::Other("xfs".into()), had_data).is_err());
        }
    }
}
