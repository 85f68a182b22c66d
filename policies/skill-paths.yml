# Files that count as an agent's memory, as patterns like those of secret-paths.yml.

memory: >- # letter case counts, since docs/memory.md and user.md are ordinary names
  SOUL.md soul.md MEMORY.md IDENTITY.md USER.md HEARTBEAT.md .claude/CLAUDE.md .claude/projects/*/memory/
  .claude/agent-memory/ .openclaw/workspace/memory/ .openclaw/memory/ .clawdbot/memory/ clawd/memory/
  memory/????-??-??.md memory/[*].md

# Reading a project's instructions is ordinary. Changing them changes every later session.
memory_when_changed: CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md .claude/rules/
