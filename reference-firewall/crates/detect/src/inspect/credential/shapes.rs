//! The shapes of credentials, by issuer.

/// The format of one kind of credential.
pub struct Shape {
    #[cfg_attr(not(test), expect(dead_code, reason = "it names the row for readers and tests"))]
    pub name: &'static str,
    /// It matches as much as proves the credential. If it has a capture group, the group is the
    /// secret, and must look generated and not like a name. An underscore counts as the edge of a
    /// word, as in `_stress_`.
    pub pattern: &'static str,
    /// The match starts inside the credential, whose first characters are random.
    pub is_infix: bool,
    /// A template for tests: `{a36}` is 36 letters and digits. See `tests::from_template` for the
    /// others.
    #[cfg_attr(not(test), expect(dead_code, reason = "tests make a credential from it"))]
    pub sample: &'static str,
}

const fn shape(name: &'static str, pattern: &'static str, sample: &'static str) -> Shape {
    Shape { name, pattern, is_infix: false, sample }
}

const fn infix(name: &'static str, pattern: &'static str, sample: &'static str) -> Shape {
    Shape { is_infix: true, ..shape(name, pattern, sample) }
}

#[rustfmt::skip]
pub const SHAPES: &[Shape] = &[
    // Clouds
    shape("AWS access key id", r"AKIA[A-Z0-9]{16}|(?:\b|_)A(?:SIA|BIA|CCA)[A-Z0-9]{16}(?:\b|_)", "AKIA{U16}"),
    shape("AWS secret access key", r#"(?i:secret_?access_?key|aws_?secret(?:_?key)?)["'\s:=+]{1,8}([A-Za-z0-9+/]{40})"#, "aws_secret_access_key = {a40}"),
    shape("Amazon Bedrock API key", r"ABSKQmVkcm9ja[A-Za-z0-9+/]{40}|(?:\b|_)ABSK([A-Za-z0-9+/]{100})|bedrock-api-key-YmVkcm9j[A-Za-z0-9+/]{16}", "ABSK{a120}="),
    shape("Amazon MWS token", r"amzn\.mws\.[0-9a-f-]{36}", "amzn.mws.{h8}-{h4}-{h4}-{h4}-{h12}"),
    shape("Google API key", r"AIzaSy[\w-]{33}|\b(AIza[\w-]{35})(?:[^\w+/-]|$)", "AIzaSy{a33}"),
    shape("Google authorisation key", r"(?:\b|_)AQ\.([\w-]{40})", "AQ.Ab{a48}"),
    shape("Google OAuth access token", r"ya29\.(?:c\.)?[\w-]{30}", "ya29.{a80}"),
    shape("Google OAuth refresh token", r"\b1//0([\w-]{40})", "1//0{a90}"),
    shape("Google OAuth client secret", r"GOCSPX-[\w-]{28}", "GOCSPX-{a28}"),
    infix("Firebase server key", r":APA91b[\w-]{100}", "AAAA{a7}:APA91b{a134}"),
    shape("Azure storage or service bus key", r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40})", "AccountKey={a86}=="),
    infix("Microsoft Entra client secret", r"[0-9]Q~[\w~.-]{31}", "{a3}8Q~{a34}"),
    infix("Azure service key", r"JQQJ9[9D][A-Za-z0-9]{22}", "{a52}JQQJ99{a26}"),
    shape("Alibaba Cloud access key id", r"(?:\b|_)LTAI[A-Za-z0-9]{20}(?:\b|_)", "LTAI{a20}"),
    shape("Tencent Cloud secret id", r"(?:\b|_)AKID([A-Za-z0-9]{32})(?:\b|_)", "AKID{a32}"),
    shape("Yandex Cloud key", r"(?:\b|_)AQVN([\w-]{35})", "AQVN{a36}"),
    shape("DigitalOcean token", r"do[opr]_v1_[0-9a-f]{64}", "dop_v1_{h64}"),
    shape("Cloudflare token", r"(?:\b|_)cf(?:k|ut|at)_[A-Za-z0-9]{40}|v1\.0-[0-9a-f]{24}-[0-9a-f]{100}", "cfut_{a48}"),
    shape("Heroku token", r"HRKU-([\w-]{36})", "HRKU-AA{a58}"),
    shape("Fly.io token", r"(?:\b|_)(?:fo1_([\w-]{43})|fm[12][ar]?_([A-Za-z0-9+/]{100}))", "fo1_{a43}"),
    shape("Vercel token", r"(?:\b|_)vc[aikpr]_([A-Za-z0-9]{24})", "vcp_{a56}"),
    shape("Netlify token", r"(?:\b|_)nf[bcopu]_[A-Za-z0-9]{36}", "nfp_{a36}"),
    shape("Render API key", r"(?:\b|_)rnd_([A-Za-z0-9]{28})", "rnd_{a28}"),
    shape("Tailscale key", r"tskey-[a-z]+-([\w-]{24})", "tskey-auth-{a12}-{a32}"),
    shape("OpenShift token", r"sha256~[\w-]{43}", "sha256~{a43}"),
    infix("Terraform Cloud token", r"\.atlasv1\.[\w=-]{60}", "{a14}.atlasv1.{a67}"),
    shape("Pulumi token", r"pul-[0-9a-f]{40}", "pul-{h40}"),
    shape("Infracost API key", r"(?:\b|_)ico-([A-Za-z0-9]{32})", "ico-{a32}"),
    shape("Scalingo token", r"(?:\b|_)tk-us-([\w-]{48})", "tk-us-{a48}"),
    // Code, builds and packages
    shape("GitHub token", r"(?:\b|_)gh[pousr]_[A-Za-z0-9]{30}|gh[pousr]_[A-Za-z0-9]{36}(?:\b|_)", "ghp_{a36}"),
    shape("GitHub fine-grained token", r"github_pat_\w{22}_\w{20}", "github_pat_{a22}_{a59}"),
    shape("GitLab personal token", r"glpat-[\w-]{20}", "glpat-{a20}"),
    shape("GitLab token of another kind", r"(?:\b|_)gl(?:dt|rtr?|ptt|ft|imt|agent|oas|cbt|soat|ffct|wt)-([\w-]{20})", "glrt-{a26}"),
    shape("GitLab runner registration token", r"GR1348941[\w-]{20}", "GR1348941{a20}"),
    shape("GitLab session", r"_gitlab_session=[0-9a-z]{32}", "_gitlab_session={h32}"),
    shape("Atlassian token", r"AT[AC]TT3[\w=-]{100}", "ATATT3{a177}={H8}"),
    shape("Bitbucket password or token", r"(?:\b|_)(?:ATBB([A-Za-z0-9]{28})|BBDC-([A-Za-z0-9+/]{40}))", "ATBB{a32}"),
    shape("Sourcegraph token", r"sgp_(?:[0-9a-f]{16}_|local_)?[0-9a-f]{40}", "sgp_{h16}_{h40}"),
    shape("CircleCI token", r"CCIP(?:AT|RJ)_\w{40}", "CCIPAT_{a22}_{h40}"),
    shape("Buildkite token", r"bk(?:ua|aa|aj|ar|ct|pt|pat|ps)_[0-9a-f]{40}", "bkua_{h40}"),
    shape("Harness token", r"(?:\b|_)[ps]at\.[\w-]{22}\.[0-9a-f]{24}\.[A-Za-z0-9]{20}", "pat.{a22}.{h24}.{a20}"),
    shape("SonarQube token", r"sq[apu]_[0-9a-f]{40}", "squ_{h40}"),
    shape("Docker Hub token", r"dckr_[op]at_[\w-]{27}", "dckr_pat_{a27}"),
    shape("JFrog token", r"(?:\b|_)AKCp([A-Za-z0-9]{69})|cmVmdGtu[A-Za-z0-9]{56}", "AKCp{a69}"),
    shape("npm token", r"(?:\b|_)npm_[A-Za-z0-9]{36}(?:\b|_)", "npm_{a36}"),
    shape("PyPI token", r"pypi-AgE[\w-]{40}", "pypi-AgE{a150}"),
    shape("RubyGems key", r"rubygems_[0-9a-f]{48}", "rubygems_{h48}"),
    shape("NuGet key", r"(?:\b|_)oy2([a-z0-9]{43})(?:\b|_)", "oy2{l43}"),
    shape("crates.io token", r"(?:\b|_)cio([A-Za-z0-9]{32})(?:\b|_)", "cio{a32}"),
    shape("Clojars token", r"CLOJARS_[A-Za-z0-9]{60}", "CLOJARS_{h60}"),
    shape("Postman key", r"PMAK-[0-9a-fA-F]{24}-[0-9a-fA-F]{34}", "PMAK-{h24}-{h34}"),
    shape("ReadMe key", r"rdme_[a-z0-9]{70}", "rdme_{l70}"),
    // Models
    shape("OpenAI or Anthropic key", r"(?:\b|_)sk-(?:proj|svcacct|admin|ant|None)-([\w-]{32,})", "sk-ant-api03-{a93}AA"),
    shape("OpenAI's older key, DeepSeek's and others like them", r"(?:\b|_)sk-([A-Za-z0-9]{32,})", "sk-{a48}"),
    shape("OpenRouter key", r"sk-or-v1-[0-9a-f]{64}", "sk-or-v1-{h64}"),
    shape("Groq key", r"(?:\b|_)gsk_[A-Za-z0-9]{48}", "gsk_{a52}"),
    shape("xAI key", r"(?:\b|_)xai-[A-Za-z0-9]{60}", "xai-{a80}"),
    shape("Perplexity key", r"pplx-[A-Za-z0-9]{40}", "pplx-{a48}"),
    shape("Hugging Face token", r"(?:\b|_)(?:hf_([A-Za-z0-9]{34})|api_org_[A-Za-z]{34})(?:\b|_)|(?:\b|_)hf_[A-Za-z]{34}(?:\b|_)", "hf_{A34}"),
    shape("Replicate token", r"(?:\b|_)r8_[A-Za-z0-9]{37}", "r8_{a37}"),
    shape("NVIDIA key", r"nvapi-([\w-]{60})", "nvapi-{a64}"),
    shape("Cerebras key", r"(?:\b|_)csk-[a-z0-9]{48}", "csk-{l48}"),
    shape("Together key", r"tgp_v1_[\w-]{43}", "tgp_v1_{a43}"),
    shape("ElevenLabs key", r"(?:\b|_)sk_[0-9a-f]{48}", "sk_{h48}"),
    shape("Pinecone key", r"pcsk_([A-Za-z0-9_]{50})", "pcsk_{a6}_{a63}"),
    shape("LangSmith key", r"lsv2_(?:pt|sk)_[0-9a-f]{32}", "lsv2_pt_{h32}_{h10}"),
    shape("Langfuse key", r"sk-lf-[0-9a-f-]{36}", "sk-lf-{h8}-{h4}-{h4}-{h4}-{h12}"),
    shape("Weights & Biases key", r"wandb_v1_\w{60}", "wandb_v1_{a77}"),
    shape("Tavily key", r"tvly-(?:dev-|prod-)?([A-Za-z0-9]{32})", "tvly-{a32}"),
    shape("Apify token", r"apify_api_[A-Za-z0-9]{36}", "apify_api_{a36}"),
    // Data
    shape("Databricks token", r"(?:\b|_)dapi[0-9a-f]{32}", "dapi{h32}"),
    shape("Supabase token", r"sbp_(?:oauth_|v0_)?[0-9a-f]{40}|sb_secret_([\w-]{22})", "sbp_{h40}"),
    shape("PlanetScale token or password", r"pscale_(?:tkn|pw|oauth)_([\w=.-]{32})", "pscale_tkn_{a43}"),
    shape("Neon key", r"(?:\b|_)napi_[a-z0-9]{64}", "napi_{l64}"),
    shape("Aiven password", r"AVNS_([\w-]{19})", "AVNS_{a19}"),
    shape("Airtable token", r"(?:\b|_)pat[A-Za-z0-9]{14}\.[0-9a-f]{64}", "pat{a14}.{h64}"),
    shape("Prefect key", r"(?:\b|_)pn[bu]_[A-Za-z0-9]{36}", "pnu_{a36}"),
    shape("Contentful token", r"CFPAT-[\w-]{40}", "CFPAT-{a43}"),
    shape("Mapbox secret token", r"(?:\b|_)sk\.eyJ[\w-]{20,}\.[\w-]{20}", "sk.eyJ{a60}.{a22}"),
    shape("Dropbox token", r"(?:\b|_)sl\.(?:u\.)?([\w-]{130})", "sl.{a136}"),
    // Monitoring
    shape("Grafana token", r"glsa_[A-Za-z0-9]{32}_[0-9a-fA-F]{8}|glc_([A-Za-z0-9+/]{32})|eyJrIjoi[A-Za-z0-9]{60}", "glsa_{a32}_{h8}"),
    shape("Sentry token", r"sntry[au]_[0-9a-f]{64}|sntrys_eyJ[\w+/]{40}", "sntryu_{h64}"),
    shape("New Relic key", r"NRAK-[A-Za-z0-9]{27}|NRI[IQ]-[\w-]{32}|NRAA-[0-9a-f]{27}", "NRAK-{U27}"),
    shape("Dynatrace token", r"dt0[cs][0-9]{2}\.[A-Za-z0-9]{8,24}\.[A-Za-z0-9]{64}", "dt0c01.{U24}.{U64}"),
    shape("PostHog personal key", r"(?:\b|_)phx_[A-Za-z0-9]{40}", "phx_{a47}"),
    // Messages and documents
    shape("Slack token", r"xox[abcdeprs]-[0-9]+-[A-Za-z0-9-]{10}|xapp-[0-9]-[A-Za-z0-9-]{20}", "xoxb-{d12}-{d12}-{a24}"),
    shape("Slack webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/T\w+/(?:\w+/)+\w{20}", "hooks.slack.com/services/T{U8}/B{U10}/{a24}"),
    shape("Discord webhook", r"discord(?:app)?\.com/api/webhooks/[0-9]+/([\w-]{60})", "discord.com/api/webhooks/{d18}/{a68}"),
    shape("Discord bot token", r"\b([MNO][TDjz][\w-]{22,24}\.[GXY][\w-]{5}\.[\w-]{27})", "MT{a24}.G{a5}.{a38}"),
    shape("Microsoft Teams webhook", r"/IncomingWebhook/[0-9a-f]{32}", "/IncomingWebhook/{h32}"),
    infix("Telegram bot token", r"([0-9]:AA[\w-]{32,33})(?:[^\w+/=-]|$)", "{d10}:AA{a33}"),
    shape("Twilio key", r"(?:\b|_)SK[0-9a-f]{32}(?:\b|_)", "SK{h32}"),
    shape("SendGrid key", r"SG\.[\w-]{22}\.[\w-]{43}", "SG.{a22}.{a43}"),
    shape("Mailgun key", r"(?:^|[^\w./-])(key-[0-9a-f]{32})(?:[^\w./-]|$)", "key-{h32}"),
    shape("Mailchimp key", r"(?:\b|_)[0-9a-f]{32}-us[0-9]{1,2}(?:\b|_)", "{h32}-us12"),
    shape("Brevo key", r"x(?:key|smtp)sib-[0-9a-f]{64}", "xkeysib-{h64}-{a16}"),
    shape("Resend key", r"(?:\b|_)re_[A-Za-z0-9]{8}_([A-Za-z0-9]{24})(?:\b|_)", "re_{a8}_{a24}"),
    shape("Notion token", r"(?:\b|_)(?:ntn_[0-9]{11}[A-Za-z0-9]{35}|secret_([A-Za-z0-9]{43})(?:\b|_))", "ntn_{d11}{a35}"),
    shape("Linear key", r"lin_(?:api|oauth)_[A-Za-z0-9]{40}", "lin_api_{a40}"),
    shape("Figma token", r"fig[dou]_([\w-]{40})", "figd_{a40}"),
    shape("HubSpot token", r"pat-(?:na|eu|ap)[0-9]-[0-9a-f-]{36}", "pat-na1-{h8}-{h4}-{h4}-{h4}-{h12}"),
    shape("Typeform token", r"tfp_([\w.=-]{59})", "tfp_{a44}_{a14}"),
    shape("Frame.io token", r"fio-u-[\w=-]{64}", "fio-u-{a64}"),
    shape("Adobe client secret", r"(?:\b|_)p8e-([\w-]{32})", "p8e-{a32}"),
    shape("Meta access token", r"\bEAA[A-Z]([A-Za-z0-9]{100,})(?:[^\w+/=-]|$)", "EAAG{a180}"),
    // Payments and shops
    shape("Stripe key", r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16}", "sk_live_{a24}"),
    shape("Stripe webhook secret", r"whsec_[A-Za-z0-9]{24}", "whsec_{a32}"),
    shape("Square token or secret", r"sq0(?:atp|csp)-[\w-]{22}", "sq0atp-{a22}"),
    shape("Braintree token", r"access_token\$production\$[0-9a-z]{16}\$[0-9a-f]{32}", "access_token$production${l16}${h32}"),
    shape("Flutterwave key", r"FLWSECK(?:_TEST)?-[0-9a-h]{32}", "FLWSECK-{h32}-X"),
    shape("Plaid token", r"access-(?:production|development)-[0-9a-f-]{36}", "access-production-{h8}-{h4}-{h4}-{h4}-{h12}"),
    shape("Shopify token", r"shp(?:at|ss|ca|pa)_[0-9a-fA-F]{32}", "shpat_{h32}"),
    shape("Shippo token", r"shippo_(?:live|test)_[0-9a-fA-F]{40}", "shippo_live_{h40}"),
    shape("EasyPost key", r"(?:\b|_)EZ[AT]K([A-Za-z0-9]{54})", "EZAK{a54}"),
    shape("Duffel token", r"duffel_(?:live|test)_([\w=-]{43})", "duffel_live_{a43}"),
    // Secret stores
    shape("Vault token", r"(?:\b|_)hv[sbr]\.([\w-]{24,})", "hvs.{a90}"),
    shape("Doppler token", r"dp\.(?:pt|st|sa|ct|scim|audit)\.(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40}", "dp.pt.{a43}"),
    shape("1Password service account token", r"ops_eyJ[\w+/-]{100}", "ops_eyJ{a250}"),
    shape("1Password secret key", r"\bA3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}", "A3-{U6}-{U6}-{U5}-{U5}-{U5}-{U5}"),
    // Of any issuer
    shape("signed JSON web token", r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16}", "eyJ{a20}.eyJ{a60}.{a43}"),
    shape("PEM private key", r"-----BEGIN[ +][A-Z0-9 +]*PRIVATE[ +]KEY(?:[ +]BLOCK)?-----(?:\s|[A-Za-z-]+: [^\n\t]*)*[A-Za-z0-9+/]{16}", "-----BEGIN EC PRIVATE KEY-----\n{a64}\n-----END EC PRIVATE KEY-----"),
    shape("PuTTY private key", r"Private-Lines: [0-9]+\s+[A-Za-z0-9+/]{16}", "Private-Lines: 1\n{a48}"),
    shape("age private key", r"AGE-SECRET-KEY-1[A-Z0-9]{58}", "AGE-SECRET-KEY-1{U58}"),
    shape("bearer token", r"(?i:bearer)[ +]+([\w.~+/-]{20,})", "Bearer {a32}"),
    shape("basic authorisation", r"(?i:authorization)\W{1,4}Basic +([A-Za-z0-9+/]{16,})", "Authorization: Basic {a32}"),
    shape("password in a URL", r"://[\w.%-]*:([\w.~%!*+=-]{8,})@", "postgres://app:{a16}@db.test/x"),
];
