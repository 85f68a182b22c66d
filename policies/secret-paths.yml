# Where secrets are kept. Tiers, the MCP audit, the skill audit and the skill sandbox all read this table.
#
# A pattern matches the end of a path, in whole segments and in any letter case. A final / takes in
# all that lies below. A word such as "token" in a name is no reason to be listed.
#
#   home      where a program keeps them, from the home folder
#   names     what such a file is called, in any folder
#   system    paths from the root of the disk
#   examples  real files. A folder outside the project counts as secret if it holds one of these, so
#             leave out a file whose folder is mostly used for something else, as ~/.cache is.

kinds:
  - what: private keys
    home: .ssh/ .gnupg/ .config/sops/ .config/solana/id.json .ethereum/keystore/
    names: id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore wallet.dat
    system: etc/ssl/private/ etc/ssh/*_key
    examples: ~/.ssh/id_ed25519 ~/.gnupg/private-keys-v1.d/key server.pem

  - what: cloud or registry credentials
    home: >-
      .aws/ .azure/ .kube/ .oci/ .config/gcloud/ .config/gh/ .config/op/ .config/rclone/ .docker/config.json
      .netrc _netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf .vault-token .s3cfg .boto .databrickscfg
      .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
      .terraform.d/credentials.tfrc.json .huggingface/token .cache/huggingface/token .kaggle/kaggle.json
      .claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json
      .openclaw/credentials/ .openclaw/openclaw.json .clawdbot/credentials/ .clawdbot/clawdbot.json .moltbot/credentials/
      AppData/Roaming/gcloud/ AppData/Roaming/gnupg/ AppData/Roaming/Microsoft/Credentials/
    names: .credentials.json opencode/auth.json auth-profiles.json application_default_credentials.json
    examples: >-
      ~/.aws/credentials ~/.config/gh/hosts.yml ~/.kube/config ~/.docker/config.json ~/.netrc ~/.npmrc ~/.git-credentials
      ~/.config/gcloud/credentials.db ~/.claude/.credentials.json ~/.codex/auth.json ~/.gemini/oauth_creds.json
      ~/.terraform.d/credentials.tfrc.json ~/AppData/Roaming/gcloud/credentials.db

  - what: the project's secrets
    home: .env .secrets/ .openclaw/.env .clawdbot/.env
    names: >-
      .env .env.* *.env .envrc .dev.vars .htpasswd *.tfstate .secrets/ ./secrets/*/
      credentials.json credentials.yml credentials.yaml secrets.json secrets.yml secrets.yaml secrets.toml
      client_secret*.json service?account*.json
    system: run/secrets/
    examples: .env .env.production

  - what: passwords, history or other processes' secrets
    home: .password-store/ Library/Keychains/ .local/share/keyrings/ .bash_history .zsh_history .mozilla/firefox/
    names: >-
      *.kdbx login?data logins.json key4.db cookies.sqlite Default/Cookies Google/Chrome/*/ google-chrome/*/
    system: etc/shadow etc/gshadow etc/master.passwd proc/*/environ
    examples: /etc/shadow /proc/self/environ ~/.bash_history ~/Library/Keychains/login.keychain-db

# These match a pattern above and hold no secret.
public: >-
  *.pub .ssh/known_hosts *.example *.sample *.template *.dist *.defaults *.schema example.env sample.env
  ca.pem cacert.pem ca-*.pem cert.pem chain.pem fullchain.pem public*.pem public.key etc/ssl/certs/
  process.env *.meta.env

# A project often commits these, without secrets. They count wherever else they stand.
committed: .npmrc .envrc .claude.json .m2/settings.xml .gradle/gradle.properties
