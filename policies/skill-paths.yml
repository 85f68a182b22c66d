# Files that count as credentials or as an agent's memory. A pattern matches the
# end of a path, whole segments only; a final / takes in everything below it.
# A word such as "token" in a name is no reason to be listed.

credentials: >- # letter case is ignored
  .ssh/ .aws/ .azure/ .gnupg/ .kube/ .password-store/ .config/gcloud/ .config/gh/ .config/op/ .config/rclone/
  .config/sops/ .docker/config.json .oci/ .terraform.d/credentials* .cargo/credentials* .gem/credentials .m2/settings.xml
  .huggingface/token .cache/huggingface/token .kaggle/kaggle.json .config/solana/id.json .ethereum/keystore/ wallet.dat
  .claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json opencode/auth.json
  .openclaw/credentials/ .clawdbot/credentials/ .moltbot/credentials/ .openclaw/openclaw.json .clawdbot/clawdbot.json
  auth-profiles.json library/keychains/ .local/share/keyrings/ login?data logins.json key4.db cookies.sqlite default/cookies
  .env .env.* .env[*] *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token
  .htpasswd .s3cfg .boto .databrickscfg .secrets/ run/secrets/
  id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx
  credentials.json credentials.yml credentials.yaml secrets.json secrets.yml secrets.yaml secrets.toml
  client_secret*.json service?account*.json application_default_credentials.json
  etc/shadow etc/gshadow etc/master.passwd etc/ssl/private/ proc/*/environ

not_credentials: >-
  *.pub .ssh/known_hosts *.example *.sample *.template *.dist *.defaults *.schema example.env sample.env
  ca.pem cacert.pem ca-*.pem cert.pem chain.pem fullchain.pem public*.pem

memory: >- # letter case counts, since docs/memory.md and user.md are ordinary names
  SOUL.md soul.md MEMORY.md IDENTITY.md USER.md HEARTBEAT.md .claude/CLAUDE.md .claude/projects/*/memory/
  .claude/agent-memory/ .openclaw/workspace/memory/ .openclaw/memory/ .clawdbot/memory/ clawd/memory/
  memory/????-??-??.md memory/[*].md

# Reading a project's instructions is ordinary. Changing them changes every later session.
memory_when_changed: CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md .claude/rules/
