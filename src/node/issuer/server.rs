//! A Master's side. It needs the store, STS and EC2, but not the Kubernetes API.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use jiff::Timestamp;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;

use super::caller::Caller;
use super::proof::Sts;
use super::{Application, Grant, PATH, Refusal, SERVER_NAME, signing};
use crate::aws::clients::Clients;
use crate::aws::instances;
use crate::layout::ISSUER_PORT;
use crate::pki::{self, Authorities, Subject};
use crate::state::ClusterState;

const MAX_CONNECTIONS: usize = 256;
const MAX_REQUEST_BYTES: usize = 64 * 1024;
const CONNECTION_LIMIT: Duration = Duration::from_secs(30);

struct Issuer {
    state: ClusterState,
    clients: Clients,
    cluster_id: String,
    authorities: Authorities,
    sts: Sts,
    http: reqwest::Client,
}

pub async fn serve(state: ClusterState, clients: Clients, cluster_id: String) -> Result<()> {
    let authorities = state.authorities().await?;
    let tls = acceptor(&authorities)?;
    let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build()?;
    let sts = Sts::of(&clients.region).await?;
    let issuer = Arc::new(Issuer { state, clients, cluster_id, authorities, sts, http });
    let listener =
        TcpListener::bind((Ipv4Addr::UNSPECIFIED, ISSUER_PORT)).await.context("cannot open the issuer's port")?;
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let place = places.clone().acquire_owned().await?;
        let (stream, _) = listener.accept().await?;
        let conversation = converse(issuer.clone(), tls.clone(), stream);
        tokio::spawn(async move {
            // A connection that just ends is the load balancer's health check.
            let _ = tokio::time::timeout(CONNECTION_LIMIT, conversation).await;
            drop(place);
        });
    }
}

fn acceptor(authorities: &Authorities) -> Result<TlsAcceptor> {
    let subject = Subject::server("keelson-issuer", vec![SERVER_NAME.into()]);
    let own = authorities.issue(&subject, Timestamp::now(), pki::MACHINE_LIFETIME)?;
    let chain = vec![CertificateDer::from_pem_slice(own.cert.as_bytes())?];
    let key = PrivateKeyDer::from_pem_slice(own.key.as_bytes())?;
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_protocol_versions(&[&rustls::version::TLS13])?.with_no_client_auth();
    Ok(Arc::new(config.with_single_cert(chain, key)?).into())
}

async fn converse(issuer: Arc<Issuer>, tls: TlsAcceptor, stream: TcpStream) -> Result<()> {
    let stream = TokioIo::new(tls.accept(stream).await?);
    let service = service_fn(|request| async { Ok::<_, Infallible>(issuer.answer(request).await) });
    Ok(http1::Builder::new().keep_alive(false).serve_connection(stream, service).await?)
}

impl Issuer {
    async fn answer(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let (status, body) = match Box::pin(self.consider(request)).await {
            Ok(grant) => (StatusCode::OK, serde_json::json!(grant).to_string()),
            Err(error) if error.is::<Refusal>() => {
                tracing::warn!("the issuer refused a request: {error}");
                (StatusCode::FORBIDDEN, error.to_string())
            }
            Err(error) => {
                tracing::warn!("the issuer cannot decide: {error:#}");
                (StatusCode::SERVICE_UNAVAILABLE, error.to_string())
            }
        };
        let mut response = Response::new(body.into());
        *response.status_mut() = status;
        response
    }

    async fn consider(&self, request: Request<Incoming>) -> Result<Grant> {
        if request.method() != Method::POST || request.uri().path() != PATH {
            bail!(Refusal(format!("only POST {PATH} is served")));
        }
        let body = Limited::new(request.into_body(), MAX_REQUEST_BYTES).collect().await.ok();
        let Some(Application { requests, proof }) = body.and_then(|body| serde_json::from_slice(&body.to_bytes()).ok())
        else {
            bail!(Refusal("the request cannot be read".into()));
        };
        proof.check(&self.cluster_id, &requests, Timestamp::now())?;
        let caller = Caller::from_arn(&proof.signer(&self.http, &self.sts).await?, &self.clients.account)?;

        let instance = instances::find(&self.clients.ec2, &caller.instance_id).await?;
        let live = self.state.live().await?.context("the store does not list the groups yet")?;
        let (group, node) = caller.place(instance.as_ref(), &live)?;

        let files = signing::grant(&self.authorities, &group.certificates, &node, &requests, Timestamp::now())?;
        tracing::info!("issued {} certificates to {} of group {}", requests.len(), node.name, group.name);
        Ok(Grant { files })
    }
}
