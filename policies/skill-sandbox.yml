# A real sandbox leaves reading open, so it has to be told where secrets are usually kept.
deny_read: >-
  ~/.ssh ~/.aws ~/.azure ~/.gnupg ~/.kube ~/.oci ~/.password-store ~/.secrets ~/.config/gcloud ~/.config/gh ~/.config/op
  ~/.config/rclone ~/.config/sops ~/.docker/config.json ~/.terraform.d/credentials.tfrc.json ~/.cargo/credentials.toml
  ~/.gem/credentials ~/.m2/settings.xml ~/.cache/huggingface/token ~/.kaggle/kaggle.json ~/.netrc ~/.npmrc ~/.pypirc ~/.pgpass
  ~/.my.cnf ~/.git-credentials ~/.vault-token ~/.s3cfg ~/.env ~/Library/Keychains ~/.local/share/keyrings
  ~/.claude/.credentials.json ~/.claude.json ~/.codex/auth.json ~/.gemini/oauth_creds.json ~/.local/share/opencode/auth.json
  ~/.openclaw/.env ~/.openclaw/credentials ~/.openclaw/openclaw.json ~/.clawdbot/.env ~/.clawdbot/credentials ~/.clawdbot/clawdbot.json
  ~/.claude/CLAUDE.md ~/.openclaw/workspace/SOUL.md ~/.openclaw/workspace/MEMORY.md ~/.openclaw/workspace/memory
  ./**/.env ./**/.env.* ./**/.envrc ./**/*.pem ./**/*.key ./**/id_rsa ./**/id_ed25519 ./**/credentials.json ./SOUL.md ./MEMORY.md

# What would widen the agent's own permissions, or change its later sessions.
deny_write: ./.claude ./.permgate.yml ./CLAUDE.md ./AGENTS.md ./SOUL.md ./MEMORY.md ./.env ~/.claude ~/.ssh
