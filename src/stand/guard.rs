//! Decides which requests are answered.
//!
//! The address that the program prints holds a token, which lasts for one run. A browser that brings
//! it is given a cookie with a secret that is kept on disk, and so stays in across restarts. Jupyter
//! does the same.

use std::io::Write;
use std::net::IpAddr;
use std::path::Path;

use hyper::header::{COOKIE, HOST, HeaderMap, ORIGIN};
use hyper::http::uri::Authority;
use sha2::{Digest, Sha256};

use crate::draft::{Draft, Readers};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::hex;

/// Pages hold other people's titles and scores, so only the stand's own scripts may run, and nothing
/// may be fetched from elsewhere. The pictures and the engraver's pages have styles of their own.
pub const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; \
    connect-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; font-src data:; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// Browsers keep no cookie for longer than 400 days, so each page renews it.
const COOKIE_SECONDS: u32 = 400 * 24 * 3600;
const RANDOM_BYTES: usize = 16;

pub struct Guard {
    token: String,
    /// A browser sends a host's cookies to all its ports, so each log has a name of its own.
    cookie_name: String,
    secret: String,
    is_lan: bool,
}

/// Why a request is not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    OtherHost,
    OtherOrigin,
    Stranger,
}

impl Refusal {
    pub fn words(self) -> &'static str {
        match self {
            Self::OtherHost => "The stand is not served under this name.",
            Self::OtherOrigin => "Only the stand's own pages can change the log.",
            Self::Stranger => {
                "This browser is not signed in. Open the address that pianolog serve printed, with its token."
            }
        }
    }
}

impl Guard {
    /// A guard whose cookies last only for this run.
    pub fn new(is_lan: bool) -> Result<Self> {
        Ok(Self { token: random()?, cookie_name: "pianolog".into(), secret: random()?, is_lan })
    }

    /// Takes this log's secret from earlier runs, unless browsers are to be signed out. It is kept in
    /// the user's own folder, since a log's folder is often shared.
    pub fn remember(&mut self, log: &Path, signs_out: bool) -> Result<()> {
        let folders = directories::ProjectDirs::from("", "", "pianolog")
            .ok_or_else(|| Error::not_found("there is no home folder"))?;
        let log = log.canonicalize().map_err(|cause| Error::io(log, cause))?;
        let name = hex(&Sha256::digest(log.as_os_str().as_encoded_bytes())[..6]);
        let folder = folders.data_local_dir().join("stands");
        let path = folder.join(&name);
        self.cookie_name = format!("pianolog-{name}");
        let is_whole = |kept: &String| {
            kept.len() == 2 * RANDOM_BYTES && kept.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        if let Some(kept) = std::fs::read_to_string(&path).ok().filter(is_whole)
            && !signs_out
        {
            self.secret = kept;
            return Ok(());
        }
        let keep = || {
            std::fs::create_dir_all(&folder)?;
            let draft = Draft::new(&path, Readers::Owner)?;
            draft.file().write_all(self.secret.as_bytes())?;
            draft.finish()
        };
        keep().map_err(|cause| Error::io(&path, cause))
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub(super) fn cookie(&self) -> String {
        let Self { cookie_name, secret, .. } = self;
        format!(
            "{cookie_name}={secret}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict"
        )
    }

    /// Whether a connection from this address is accepted at all.
    pub(super) fn accepts(&self, peer: IpAddr) -> bool {
        peer.to_canonical().is_loopback() || self.is_lan && is_at_home(peer)
    }

    pub(super) fn check(
        &self,
        headers: &HeaderMap,
        token: Option<&str>,
        is_change: bool,
    ) -> Result<(), Refusal> {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let host = header(HOST).filter(|host| self.is_own_name(host)).ok_or(Refusal::OtherHost)?;
        if is_change && header(ORIGIN).and_then(|it| it.strip_prefix("http://")) != Some(host) {
            return Err(Refusal::OtherOrigin);
        }
        let lines = headers.get_all(COOKIE).into_iter();
        // Another program's cookie for this host may hold any bytes.
        let mut cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let own = format!("{}={}", self.cookie_name, self.secret);
        let is_known = token.is_some_and(|token| is_same(token.as_bytes(), &self.token))
            || cookies.any(|cookie| is_same(cookie.trim_ascii(), &own));
        if is_known { Ok(()) } else { Err(Refusal::Stranger) }
    }

    /// A site on the internet can point a name of its own at this machine (DNS rebinding), so only
    /// addresses and the names that no such site can own are answered.
    fn is_own_name(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host().to_ascii_lowercase();
        match name.trim_matches(['[', ']']).parse() {
            _ if host.contains('@') => false,
            Ok(address) => self.accepts(address),
            Err(_) => name == "localhost" || self.is_lan && name.ends_with(".local"),
        }
    }
}

/// Whether an address is of a private network, which the internet cannot reach.
pub fn is_at_home(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_private() || address.is_link_local(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_unicast_link_local(),
    }
}

/// Comparing hashes takes a time that says nothing about the secret.
fn is_same(given: &[u8], secret: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(secret)
}

fn random() -> Result<String> {
    let mut bytes = [0; RANDOM_BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make a token: {cause}")))?;
    Ok(hex(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_home_network_is_let_in_and_only_when_that_is_asked_for() {
        let [alone, lan] = [false, true].map(|is_lan| Guard::new(is_lan).unwrap());
        for (peer, is_own, is_home) in [
            ("127.0.0.1", true, true),
            ("::1", true, true),
            ("::ffff:127.0.0.1", true, true),
            ("192.168.1.20", false, true),
            ("::ffff:10.0.0.7", false, true),
            ("fe80::1", false, true),
            ("203.0.113.9", false, false),
            ("2001:db8::1", false, false),
        ] {
            let peer = peer.parse().unwrap();
            assert_eq!((alone.accepts(peer), lan.accepts(peer)), (is_own, is_home), "{peer}");
        }
    }

    #[test]
    fn only_names_that_no_site_can_own_are_answered() {
        let [alone, lan] = [false, true].map(|is_lan| Guard::new(is_lan).unwrap());
        for (host, is_own, is_home) in [
            ("127.0.0.1:8088", true, true),
            ("LocalHost", true, true),
            ("[::1]:8088", true, true),
            ("192.168.1.20:8088", false, true),
            ("piano.local:8088", false, true),
            ("localhost.example.org", false, false),
            ("127.0.0.1.example.org:8088", false, false),
            ("example.org@localhost", false, false),
            ("", false, false),
        ] {
            assert_eq!(
                (alone.is_own_name(host), lan.is_own_name(host)),
                (is_own, is_home),
                "{host}"
            );
        }
    }
}
