# A real sandbox leaves reading open. It is told to hide these memory files, and all that secret-paths.yml lists.
deny_read: >-
  ~/.claude/CLAUDE.md ~/.openclaw/workspace/SOUL.md ~/.openclaw/workspace/MEMORY.md ~/.openclaw/workspace/memory ./SOUL.md ./MEMORY.md

# What would widen the agent's own permissions, or change its later sessions.
deny_write: ./.claude ./.permgate.yml ./CLAUDE.md ./AGENTS.md ./SOUL.md ./MEMORY.md ./.env ~/.claude ~/.ssh
