# Coding agents, which can start a copy of themselves with fewer limits, and permgate.

permgate:
  - global: -C .
  - takes: -C --manifest --format --base --rev --policy --log --file --reason --agent --tool
  - 4 lets an agent approve its own permissions: approve|init
    eg: approve --all
  - 1 shows what it would do: fix --dry-run
  - 3 edits the manifest, agent files or hooks: fix|prune|install-hook|record|sample, skill sandbox
  - 1 checks or explains permissions: check|list|explain|diff|graph|analyze|pre-push|version|completion|help, skill audit|verify
    eg: check

claude @anthropic-ai/claude-code:
  - version: -v
  - global: --verbose
  - takes: --model --output-format --append-system-prompt
  - 4 starts an agent with wider permissions: ^--dangerously-skip-permissions|--allow-dangerously-skip-permissions|--allowedTools|--allowed-tools|--settings|--mcp-config, ^--permission-mode=bypassPermissions
    eg: --dangerously-skip-permissions
  - named 4 starts an agent with wider permissions: --dangerously-skip-permissions|--allow-dangerously-skip-permissions|--allowedTools|--allowed-tools|--settings|--mcp-config, --permission-mode=bypassPermissions
    eg: -p 'Fix the build' --dangerously-skip-permissions
  - 4 adds code or permissions to the agent: mcp add|add-json|add-from-claude-desktop, plugin install|enable, config set|add
    eg: mcp add tool -- ./server
  - 4 prints an access token: setup-token
  - 1 shows the agent's set-up: mcp|config|plugin list|ls|get, plugin validate, doctor, auth status
    eg: mcp list
  - 3 starts or changes an agent: mcp remove, update|install, -p|--print, any
    eg: -p 'Summarise the README'

codex @openai/codex gemini @google/gemini-cli qwen opencode aider cursor-agent copilot amp crush kiro-cli droid cline:
  - version: -v -V
  - global: --model default
  - takes: -m --model
  - 1 shows the agent's set-up: mcp|extensions|auth list, models|stats, login status
  - 4 starts an agent that asks for nothing: --dangerously-bypass-approvals-and-sandbox|--yolo|--full-auto, -s|--sandbox=danger-full-access
    for: codex @openai/codex
    eg: --dangerously-bypass-approvals-and-sandbox
  - 4 starts an agent that asks for nothing: --yolo|-y, --approval-mode=yolo
    for: gemini @google/gemini-cli qwen crush cline
    eg: --yolo
    bundled: d s
  - 4 starts an agent that asks for nothing: --yes-always|--yes
    for: aider
  - 4 starts an agent that asks for nothing: --force|-f|--yolo
    for: cursor-agent
    bundled: p
  - 4 starts an agent that asks for nothing: --allow-all-tools|--allow-all|--yolo
    for: copilot
  - 4 starts an agent that asks for nothing: --dangerously-allow-all
    for: amp
  - 4 starts an agent that asks for nothing: run
    for: opencode
  - 4 adds code to the agent: mcp add, extensions install
  - 3 starts an agent: exec, any
    eg: exec 'Summarise the README'

ollama:
  - 4 publishes a model: push
  - 1 lists models: list|ls|ps|show
    eg: list
  - 3 runs, fetches or removes models: run|serve|pull|create|rm|stop|cp

ccusage:
  - 1 reads usage figures: any
    eg: daily

ctx7:
  - 1 reads documentation: library|docs
    eg: library react
  - 3 changes the agent's set-up: setup|login|skills

rtk:
  - 1 shows its savings: gain|discover
  - 1 runs a command and shortens its output: proxy <command>, <command>
    eg: git status ; proxy ls

agent-browser playwright-cli:
  - 3 drives a browser: any
    eg: open https://example.com
