//! `rotate cluster`: a phase is stored, a roll takes it to the machines, and `rotate::next_step` says when it is over.

mod observe;
mod stand_ins;

use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;
use tokio::time::{Instant, sleep};

pub use self::observe::Observation;
use self::stand_ins::StandIns;
use super::discovery::Publication;
use super::roll::{Event, Output, Roll};
use super::{Running, observer};
use crate::kube::Client;
use crate::pki::{Authorities, Kind, Phase, Rotation};
use crate::plan::Built;
use crate::roll::{Options, Plan, Selection};
use crate::rotate::{self, Impact, Memory, Step};
use crate::ui::Ui;
use crate::wait::Wait;
use crate::words::counted;

const PAUSE: Duration = Duration::from_secs(2);
/// For a request that an API server's restart has cut off.
const API_TIME: Duration = Duration::from_mins(1);

pub struct Rotator<'a> {
    pub running: &'a Running,
    pub options: Options,
    /// Stop before the old keys are dropped.
    pub keeps_old: bool,
    /// Go on although something will break.
    pub force: bool,
    pub output: Output,
    pub ui: &'a Ui,
}

impl Rotator<'_> {
    /// Takes the rotation in `authorities` as far as it may go. `false` if it keeps the old keys. The caller holds the
    /// lock.
    pub async fn run(&self, mut authorities: Authorities) -> Result<bool> {
        let state = &self.running.state;
        let stand_ins = StandIns::find(self.running).await?;
        let phases = async {
            stand_ins.enlist().await?;
            state.put_authorities(&authorities).await?;
            while let Some(rotation) = authorities.rotation.clone() {
                self.output.tell(self.ui, Event::Phase, title(&rotation));
                self.publish(&authorities).await?;
                Box::pin(self.settle(&mut authorities)).await?;
                if rotation.phase == Phase::Sign && self.keeps_old {
                    return Ok(false);
                }
                Box::pin(self.conclude(&authorities)).await?;
                authorities.advance(Timestamp::now());
                state.put_authorities(&authorities).await?;
            }
            Ok(true)
        };
        // After a failure they stay, since the tier's machine may be in the middle of its change.
        let is_finished: bool = state.with_attention(phases).await?;
        stand_ins.dismiss().await.map(|()| is_finished)
    }

    /// Before any API server signs with a key, those outside the cluster must know it.
    async fn publish(&self, authorities: &Authorities) -> Result<()> {
        let issuer = Built::of(&self.running.cluster).issuers.into_iter().next().unwrap_or_default();
        match Box::pin(Publication::plan(&self.running.cluster, &issuer, Some(authorities))).await? {
            Some(publication) => publication.write(authorities, self.ui).await,
            None => Ok(()),
        }
    }

    /// Returns when every machine has finished the phase.
    async fn settle(&self, authorities: &mut Authorities) -> Result<()> {
        let (mut memory, mut awaited, mut progress) = (Memory::default(), String::new(), Instant::now());
        while let Some(rotation) = &authorities.rotation {
            let seen = Box::pin(Observation::of(self.running)).await?;
            match rotate::next_step(authorities, rotation, &seen.machines(), &mut memory, Timestamp::now())? {
                Step::Change(ids, rekey) => {
                    self.roll(&Plan::rekeying(&seen.survey, &ids, rekey)).await?;
                    progress = Instant::now();
                }
                Step::Wait(obstacle) if progress.elapsed() > self.options.validation_timeout => bail!(
                    "gave up after {} waiting for {obstacle}\n  fix: see to that, and run the command again",
                    humantime::format_duration(self.options.validation_timeout)
                ),
                Step::Wait(obstacle) => {
                    if obstacle != awaited {
                        self.output.tell(self.ui, Event::Wait, &format!("waiting for {obstacle}"));
                    }
                    awaited = obstacle;
                    sleep(PAUSE).await;
                }
                Step::Settle => {
                    authorities.rotation.iter_mut().for_each(|rotation| rotation.settled = Some(Timestamp::now()));
                    self.running.state.put_authorities(authorities).await?;
                    progress = Instant::now();
                }
                Step::Advance => break,
                Step::Stop(cause) => bail!(cause),
            }
        }
        Ok(())
    }

    async fn roll(&self, plan: &Plan) -> Result<()> {
        let Self { running: Running { state, cluster, id, .. }, output, ui, .. } = *self;
        let (site, options, selection) = (self.running.site(), self.options.clone(), &Selection::default());
        Box::pin(Roll { site, state, cluster, cluster_id: id, options, selection, output, ui }.run(plan))
            .await
            .map(drop)
    }

    /// What the API must have seen to before the next phase.
    async fn conclude(&self, authorities: &Authorities) -> Result<()> {
        let Running { state, cluster, .. } = self.running;
        let Some(rotation) = &authorities.rotation else { return Ok(()) };
        let (client, _) = observer::connect(state, cluster).await?;
        if rotation.phase == Phase::Drop {
            return Wait::new("the API", API_TIME).retry(|| client.forget_authorities(authorities)).await;
        }
        let impact = Wait::new("the API", API_TIME).retry(|| impact(&client, authorities, rotation)).await?;
        match impact.objection(authorities, rotation) {
            Some(objection) if self.force => self.output.tell(self.ui, Event::Warning, &objection),
            Some(objection) => bail!("{objection}; then run the command again, or pass --force"),
            None => {}
        }
        if rotation.phase == Phase::Sign && rotation.kinds.contains(&Kind::Encryption) && cluster.encrypt_secrets {
            let count = client.rewrite_secrets().await?;
            self.output.tell(self.ui, Event::Phase, &format!("wrote {} again", counted(count, "Secret")));
        }
        Ok(())
    }
}

/// For the preview.
pub async fn foreseen_impact(running: &Running, authorities: &Authorities, rotation: &Rotation) -> Result<Impact> {
    impact(&observer::connect(&running.state, &running.cluster).await?.0, authorities, rotation).await
}

async fn impact(client: &Client, authorities: &Authorities, rotation: &Rotation) -> Result<Impact> {
    let (pods, secrets) = tokio::try_join!(client.list("/api/v1/pods", None), client.token_secrets())?;
    Impact::of(authorities, rotation, &pods, &secrets)
}

pub fn title(rotation: &Rotation) -> &'static str {
    match (rotation.phase, rotation.goes_back) {
        (Phase::Trust, _) => "trust: every machine learns the new keys",
        (Phase::Sign, false) => "sign: every machine uses the new keys",
        (Phase::Drop, false) => "drop: every machine forgets the old keys",
        (Phase::Sign, true) => "sign: every machine uses the old keys again",
        (Phase::Drop, true) => "drop: every machine forgets the new keys",
    }
}
