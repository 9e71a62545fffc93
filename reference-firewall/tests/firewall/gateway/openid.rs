//! Clients that come over TLS, or with a token from an OpenID provider.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ed25519_dalek::{Signer, SigningKey};
use firewall_base::clock::Time;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::client::{
    Edge, LAST_WITH_SESSIONS, STATELESS, flags, initialize, site_of, site_with, token, tool_call,
};
use crate::fixture::{Deployment, NO_HURRY, Site, eventually, was_carried_out};
use crate::web::{Web, get, reply};

const RESOURCE: &str = "https://mcp.corp.test/mcp";
const NORTH_ONLY: &str = "default: DENY\nrules: [{id: a, when: {tenant: north}, decision: ALLOW}]";

/// Its keys are named by their seeds.
struct Issuer {
    web: Web,
    published: Arc<Mutex<u8>>,
}

fn key(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

fn signed(header: Value, claims: &Value, seed: u8) -> String {
    let text = [&header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{text}.{}", BASE64.encode(key(seed).sign(text.as_bytes()).to_bytes()))
}

impl Issuer {
    fn new() -> Self {
        let published = Arc::new(Mutex::new(1));
        let seed = published.clone();
        let web = Web::new(move |asked| {
            let (own, seed) = (asked.origin(), *seed.lock().unwrap());
            let x = BASE64.encode(key(seed).verifying_key());
            let keys = json!([{"kty": "new"}, {"kty": "OKP", "crv": "Ed25519", "kid": seed.to_string(), "x": x}]);
            reply("200 OK", json!({"issuer": own, "jwks_uri": format!("{own}/keys"), "keys": keys}))
        });
        Self { web, published }
    }

    fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({
            "iss": self.web.origin, "aud": [RESOURCE], "exp": Time::now().0 / 1000 + 3600,
            "sub": "jo", "org": "north", "scope": "openid mcp",
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims
    }

    fn token(&self, changes: Value) -> String {
        let seed = *self.published.lock().unwrap();
        signed(json!({"alg": "EdDSA", "kid": seed.to_string()}), &self.claims(changes), seed)
    }

    fn settings(&self, server: &Web) -> String {
        let (issuer, url) = (&self.web.origin, server.url("/mcp"));
        format!(
            "url: {url}\nlisten: 0\nopenid: {{issuer: '{issuer}', resource: '{RESOURCE}', scopes: mcp, tenant_claim: org}}\n"
        )
    }

    fn guarding(&self, server: &Web) -> (Site, Edge) {
        let site = site_with(&[]);
        site.write("policy.yaml", NORTH_ONLY);
        site.write(
            "proxy.yaml",
            &format!("policy: policy.yaml\nstate: state\n{}", self.settings(server)),
        );
        let edge = Edge::start(&site, &format!("--config proxy.yaml {NO_HURRY}"));
        (site, edge)
    }
}

fn is_allowed(edge: &Edge, token: &str) -> bool {
    let call = tool_call(STATELESS, 1, "echo", json!({}));
    was_carried_out(&edge.door.bearing(token).mirroring(&call).post(&call).json())
}

#[test]
fn only_a_token_from_the_issuer_for_this_resource_gets_in_and_each_failure_is_recorded() {
    let (issuer, server) = (Issuer::new(), Web::new(|asked| asked.mcp()));
    let (site, edge) = issuer.guarding(&server);
    let (now, usual, hello) =
        (Time::now().0 / 1000, issuer.claims(json!({})), initialize(LAST_WITH_SESSIONS));
    let challenge = edge.door.post(&hello).headers["www-authenticate"].clone();
    let path = "/.well-known/oauth-protected-resource/mcp";
    assert_eq!(
        challenge,
        format!(r#"Bearer resource_metadata="https://mcp.corp.test{path}", scope="mcp""#)
    );
    let metadata: Value = get(&edge.door.url.replace("/mcp", path)).1.parse().unwrap();
    assert_eq!(
        [&metadata["resource"], &metadata["authorization_servers"][0]],
        [RESOURCE, &issuer.web.origin]
    );

    let failures = [
        (issuer.token(json!({"exp": now - 1})), 401, "expired"),
        (issuer.token(json!({"exp": null})), 401, "expiry"),
        (issuer.token(json!({"nbf": now + 600})), 401, "not valid yet"),
        (issuer.token(json!({"aud": "https://mcp.corp.test/other"})), 401, "another audience"),
        (issuer.token(json!({"aud": null})), 401, "audience"),
        (issuer.token(json!({"iss": "https://other.test"})), 401, "another issuer"),
        (issuer.token(json!({"org": null})), 401, "names the caller"),
        (issuer.token(json!({"scope": "mcp-other"})), 403, "scope"),
        (signed(json!({"alg": "EdDSA", "kid": "1"}), &usual, 2), 401, "keys signed"),
        (signed(json!({"alg": "HS256", "kid": "1"}), &usual, 1), 401, "keys signed"),
        (signed(json!({"alg": "none"}), &usual, 1), 401, "not a signed JWT"),
    ];
    for (token, status, why) in &failures {
        assert_eq!(edge.door.bearing(token).post(&hello).status, *status, "{why}");
    }
    let mut in_query = edge.door.clone();
    in_query.url += &format!("?access_token={}", issuer.token(json!({})));
    assert_eq!(in_query.post(&hello).status, 401);
    assert!(server.ledger().is_empty());
    let records = site.records("state");
    assert_eq!(records.len(), failures.len());
    for (record, (_, _, why)) in records.iter().zip(&failures) {
        assert!(
            record["event"] == "sign_in_failed" && record["reason"].to_string().contains(why),
            "{why}: {record}"
        );
    }
}

#[test]
fn claims_name_the_caller_who_follows_a_reload_and_whose_token_goes_no_further() {
    let (issuer, server) = (Issuer::new(), Web::new(|asked| asked.mcp()));
    let (site, edge) = issuer.guarding(&server);
    let [north, south] =
        ["north", "south"].map(|org| issuer.token(json!({"org": org, "sub": "idp|7"})));
    assert_eq!([is_allowed(&edge, &north), is_allowed(&edge, &south)], [true, false]);
    assert!(site.records("state")[0]["caller"]["agent"].as_str().unwrap().starts_with("idp_7--"));
    let session = edge.door.bearing(&north).enter(LAST_WITH_SESSIONS);
    let call = tool_call("", 1, "echo", json!({}));
    assert_eq!(session.bearing(&issuer.token(json!({}))).post(&call).status, 404, "another user's");
    assert_eq!(
        session.bearing(&issuer.token(json!({"sub": "idp|7", "jti": 2}))).post(&call).status,
        200
    );
    assert!(server.ledger().iter().all(|it| it.header("authorization").is_empty()));

    site.write("policy.yaml", &NORTH_ONLY.replace("north", "south"));
    edge.process.signal(Signal::HUP);
    eventually(|| site.read("stderr").contains("reloaded").then_some(()));
    assert_eq!([is_allowed(&edge, &north), is_allowed(&edge, &south)], [false, true]);
}

#[test]
fn a_new_key_is_fetched_and_a_withdrawn_one_stops_working() {
    let (issuer, server) = (Issuer::new(), Web::new(|asked| asked.mcp()));
    let (_site, edge) = issuer.guarding(&server);
    let old = issuer.token(json!({}));
    assert!(is_allowed(&edge, &old));
    *issuer.published.lock().unwrap() = 2;
    eventually(|| is_allowed(&edge, &issuer.token(json!({}))).then_some(()));
    assert!(!is_allowed(&edge, &old));
}

#[test]
fn only_a_gateways_bundle_speaks_for_other_callers() {
    let (issuer, server, site) =
        (Issuer::new(), Web::new(|asked| asked.mcp()), Deployment::new(NORTH_ONLY));
    site.succeed(&format!(
        "init --state state --address {} --bundle gateway --gateway",
        site.address
    ));
    for bundle in ["bundle", "gateway"] {
        let file = format!("{bundle}/proxy.yaml");
        site.write(&file, &(site.read(&file) + &issuer.settings(&server)));
    }
    assert!(site.run("proxy --config bundle/proxy.yaml").1.contains("init --gateway"));
    let edge = Edge::start(&site, &format!("--config gateway/proxy.yaml {NO_HURRY}"));
    assert!(is_allowed(&edge, &issuer.token(json!({}))));
    assert_eq!(
        site.records("state")[0]["caller"],
        json!({"agent": "jo", "tenant": "north", "environment": "production"})
    );

    let speaks_for = |bundle: &str, environment: &str| {
        let config =
            firewall_client::bundle::Config::read(&site.path(bundle).join("proxy.yaml")).unwrap();
        let route = firewall_client::route::Route::Remote(config.kernels);
        let caller = firewall_protocol::caller::Caller::new("jo", "north", environment).unwrap();
        let link =
            firewall_client::link::Link::new(route, crate::fixture::PATIENCE).on_behalf_of(caller);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(link.probe()).is_ok()
    };
    let tried = [("gateway", "production"), ("gateway", "staging"), ("bundle", "production")];
    assert_eq!(
        tried.map(|(bundle, environment)| speaks_for(bundle, environment)),
        [true, false, false]
    );
}

#[test]
fn the_listener_serves_tls_and_takes_a_new_certificate_on_sighup() {
    let (outer, inner) = (site_of(&[&Web::new(|asked| asked.mcp())]), site_with(&[]));
    let renew = || {
        let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        outer.write("tls.pem", &certified.cert.pem());
        outer.write("tls.key", &certified.signing_key.serialize_pem());
    };
    renew();
    let secret = token();
    outer.write("token", &secret);
    let tls = "--token-file token --tls-cert tls.pem --tls-key tls.key";
    let edge = Edge::start(&outer, &format!("{} --servers mcp.json --listen 0 {tls}", flags()));
    assert!(edge.door.url.starts_with("https://"));
    // A second proxy is the client.
    let is_served = || {
        let mut command = inner.command(&format!("proxy {} --url {}", flags(), edge.door.url));
        command
            .args(["--header", &format!("Authorization: Bearer {secret}")])
            .env("SSL_CERT_FILE", outer.path("tls.pem"));
        was_carried_out(
            &inner.spawn(&mut command).ask(tool_call(STATELESS, 1, "echo", json!({})).to_string()),
        )
    };
    assert!(is_served());
    renew();
    assert!(!is_served());
    edge.process.signal(Signal::HUP);
    eventually(|| outer.read("stderr").contains("certificate: reloaded").then_some(()));
    assert!(is_served());
}
