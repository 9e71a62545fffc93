//! Programs that send and fetch.

use std::net::IpAddr;

use firewall_protocol::analysis::Effect;

use crate::machine::Machine;
use crate::marks::{
    DOWNLOAD, SECRET, among, derived, holds_secret, is_foreign_to, is_known, is_mark,
    is_secret_from, last_name,
};
use crate::options::{Options, spelt_out};
use crate::run::Run;

const CURL_VALUED: &str = "A b c C d D e E F H K m o Q r T u U w x X y Y z data data-raw data-ascii \
    data-binary data-urlencode json form form-string header user output output-dir upload-file \
    request url url-query cookie cookie-jar user-agent referer max-time connect-timeout retry \
    retry-delay retry-max-time write-out proxy cert key cacert config resolve connect-to proto \
    oauth2-bearer dump-header unix-socket netrc-file range limit-rate max-redirs variable";
const WGET_VALUED: &str = "O o P i U e t T output-document directory-prefix input-file header user \
    password post-data post-file body-data body-file method user-agent tries timeout";
const LOGIN_HEADERS: &str = "authorization x-api-key api-key apikey private-token x-auth-token \
    x-goog-api-key job-token x-vault-token";
const RAW: &str = "nc ncat netcat socat telnet ftp sftp tftp lftp websocat mail mailx sendmail mutt \
    swaks grpcurl";
const LOOK_UPS: &str = "dig nslookup host drill kdig delv resolvectl ping ping6 fping nping traceroute \
    tracepath mtr whois nmap ssh-keyscan";
/// A program, and the words with any of which it uploads.
const UPLOADERS: &[(&str, &str)] = &[
    ("gh glab", "create comment edit upload review api"),
    ("aws gsutil gcloud az rclone", "cp sync mv copy copyto rcat upload put-object publish"),
    ("croc wormhole", "send"),
];

/// The host in a URL, `user@host:path` or `host:port`, in lower case.
pub fn host(address: &str) -> String {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#', '\\']).next().unwrap_or_default();
    let place = authority.rsplit('@').next().unwrap_or_default();
    let bracketed = place.strip_prefix('[').and_then(|it| it.split(']').next());
    bracketed.or(place.split(':').next()).unwrap_or_default().to_lowercase()
}

/// Whether a secret is spelled into a host's name, which any program may look up.
pub fn names_host_with_secret(word: &str) -> bool {
    let name = host(word);
    let domain = name.rsplit(is_mark).next().unwrap_or_default();
    holds_secret(&name) && domain.split('.').skip(1).filter(|it| !it.is_empty()).count() >= 2
}

pub fn is_local(host: &str) -> bool {
    let is_loopback = |it: IpAddr| it.is_loopback() || it.is_unspecified();
    host == "localhost" || host.ends_with(".localhost") || host.parse().is_ok_and(is_loopback)
}

impl Machine<'_> {
    pub fn send(&mut self, host: &str, text: &str) {
        if is_local(host) {
            // A listener here may be a tunnel. Tokens go to one's own server all day; key files do not.
            return self.note_if(text.contains(SECRET), Effect::SendsCredential);
        }
        self.note(Effect::Sends);
        let is_secret = is_secret_from(text, host)
            || self.has_shown_secret
            || !is_known(text) && self.is_judging() && self.has_read_credential_unseen();
        self.note_if(is_secret, Effect::SendsCredential);
    }

    pub fn network(&mut self, run: Run) -> bool {
        let Run { name, arguments, scope } = run;
        let has = |words: &str| arguments.iter().any(|word| among(word, words));
        let mut text = arguments.concat() + &self.input;
        let to = match name {
            "curl" | "wget" | "http" | "https" | "xh" | "aria2c" | "fetch" | "lynx" => {
                self.transfer(run);
                return true;
            }
            "ssh" | "mosh" => {
                let options = Options::leading(arguments, "i p o F J l L R D b c E S W");
                if options.operands.is_empty() {
                    return true;
                }
                if is_local(&host(options.operand(0))) {
                    self.shell(&options.operands_from(1).join(" "), scope);
                }
                text = options.operands.concat() + &self.input;
                host(options.operand(0))
            }
            "getent" if has("hosts ahosts ahostsv4 ahostsv6") => {
                host(arguments.last().map_or("", |it| it))
            }
            "openssl" if has("s_client") => String::new(),
            _ if among(name, RAW) || among(name, LOOK_UPS) => {
                let options = Options::exact(arguments, "w p i s c e q W a A exec sh-exec");
                for word in arguments.iter().filter(|_| among(name, "socat mail mailx mutt")) {
                    let file = word.split(',').next().and_then(|it| it.rsplit(':').next());
                    text += &self.read(file.unwrap_or_default(), scope);
                }
                let serves_shell = name.starts_with('n') && options.has("e c exec sh-exec")
                    || name == "socat" && text.to_lowercase().contains("exec:");
                self.note_if(serves_shell, Effect::RunsDownload);
                host(options.operand(0))
            }
            _ if UPLOADERS.iter().any(|it| among(name, it.0) && has(it.1)) => {
                text += &self.uploaded(run);
                String::new()
            }
            _ => return false,
        };
        self.send(&to, &text);
        self.print(&if name == "ssh" { derived("") } else { DOWNLOAD.into() });
        true
    }

    fn uploaded(&mut self, run: Run) -> String {
        let options = Options::exact(run.arguments, "t b m title body message body-file input");
        let is_copy = !among(run.name, "gh glab croc wormhole");
        let count = options.operands.len().saturating_sub(usize::from(is_copy));
        let operands = options.operands.iter().take(count).map(String::as_str);
        let files = operands.chain(
            options.values("body-file input").chain(options.values("body").filter(|_| is_copy)),
        );
        let files = files.filter(|file| !file.contains("://"));
        files
            .map(|file| derived(&self.read(file.rsplit('@').next().unwrap_or(file), run.scope)))
            .collect()
    }

    /// `curl`, `wget` and their like.
    fn transfer(&mut self, run: Run) {
        let Run { name, arguments, scope } = run;
        let (valued, output) = match name {
            "curl" => (CURL_VALUED, "o output"),
            "wget" => (WGET_VALUED, "O output-document"),
            _ => ("o a output auth out", "o output out"),
        };
        let options = Options::exact(&spelt_out(arguments, valued, "head netrc get"), valued);
        let operands = options.operands.iter().map(String::as_str);
        let mut urls: Vec<&str> = operands.chain(options.values("url")).collect();
        if !among(name, "curl wget") {
            urls = urls
                .into_iter()
                .filter(|it| !among(it, "GET POST PUT PATCH DELETE"))
                .take(1)
                .collect();
        }
        let is_login = |header: &&str| {
            among(&header.split(':').next().unwrap_or_default().to_lowercase(), LOGIN_HEADERS)
        };
        let headers = options.values("H header").filter(is_login);
        let logins: Vec<_> =
            headers.chain(options.values("u a user password oauth2-bearer auth")).collect();
        let others = arguments.iter().filter(|word| !logins.iter().any(|it| word.ends_with(it)));
        let mut text = others.cloned().collect::<String>() + &self.input;
        let bodies =
            "d F H data data-ascii data-binary data-urlencode json form header url-query variable";
        let items = options.operands_from(1).iter().map(String::as_str).filter(|_| name != "curl");
        let attached =
            options.values(bodies).chain(items).filter_map(|it| it.split_once(['@', '<']));
        let attached = attached.filter_map(|(_, file)| file.split(';').next());
        let uploads = if name == "curl" {
            "T K upload-file config"
        } else {
            "i post-file body-file input-file"
        };
        for file in attached.chain(options.values(uploads)) {
            text += &derived(&self.read(file.trim_matches('"'), scope));
        }
        let relays = options.values("x proxy connect-to resolve K config i input-file");
        for address in urls.iter().copied().chain(relays) {
            if let Some(file) = address.strip_prefix("file://") {
                let read = self.view(file, scope);
                self.print(&read);
                continue;
            }
            let to = if address.starts_with(':') { "localhost".into() } else { host(address) };
            let misused =
                logins.iter().copied().filter(|login| is_foreign_to(login, &to) && !is_local(&to));
            self.send(&to, &(misused.collect::<String>() + &text));
        }
        let fetched = DOWNLOAD.to_string();
        let mut files: Vec<String> = options.values(output).map(str::to_owned).collect();
        if files.is_empty() && (among(name, "wget aria2c") || options.has("O remote-name")) {
            let names = urls.iter().filter_map(|url| url.split(['?', '#']).next()).map(last_name);
            files.extend(names.map(str::to_owned));
        }
        let folder = options.value("P directory-prefix output-dir").map(|it| format!("{it}/"));
        for file in &files {
            self.deliver(&(folder.clone().unwrap_or_default() + file), &fetched, scope);
        }
        if files.is_empty() {
            self.print(&fetched);
        }
    }
}
