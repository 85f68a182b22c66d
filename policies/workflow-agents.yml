# What the inputs, flags and variables of an agent's step mean. Package agent/keys explains the fields, to which these add:
#
# class   credential  is harmless, and may name a secret
#         opens       is a grant of users who may start the agent; * is anyone
# takes   for a flag: one or many words; none by default
# list    the value is a list, in JSON or with commas or line ends

# References whose value cannot hold a space, a quote or a flag.
plain: [github.repository, github.repository_owner, github.actor, github.triggering_actor, github.sha, github.event_name, github.job,
  github.run_*, github.*_id, github.*_url, github.workspace, github.action_path, runner.*, github.event.action, github.event.number,
  github.event.*.number, github.event.*.id, github.event.*.sha, github.event.*.head_sha, github.event.*.login, github.event.*.html_url,
  github.event.repository.name, github.event.repository.full_name, github.event.repository.default_branch,
  HOME, PWD, GITHUB_WORKSPACE, GITHUB_REPOSITORY, GITHUB_SHA, GITHUB_RUN_ID, GITHUB_ACTION_PATH, RUNNER_TEMP]

actions:
  anthropics/claude-code-action: {agent: claude, checksActor: true}
  anthropics/claude-code-action/base-action: {agent: claude}
  anthropics/claude-code-base-action: {agent: claude}
  openai/codex-action: {agent: codex, checksActor: true}
  google-github-actions/run-gemini-cli: {agent: gemini}
  anomalyco/opencode/github: {agent: opencode, checksActor: true}
  sst/opencode/github: {agent: opencode, checksActor: true, now: anomalyco/opencode/github}

# programs  its commands and packages
# idle      first words with which it starts no session
# prepares  text by which an earlier step is seen to configure it
agents:
  claude:
    programs: [claude, "@anthropic-ai/claude-code"]
    idle: [-v, --version, -h, --help, auth, config, doctor, install, mcp, plugin, plugins, setup-token, update, upgrade]
    prepares: [.claude/settings, .claude.json, .mcp.json, claude mcp add, claude config, claude plugin install, claude plugin marketplace]
    inputs:
      - {class: read, names: [claude_args, settings, allowed_tools, disallowed_tools, mcp_config, claude_env, github_token]}
      - {class: credential, names: [anthropic_api_key, claude_code_oauth_token]}
      - class: harmless
        names: ["*prompt", prompt_file, custom_instructions, "*model", mode, track_progress, max_turns, timeout_minutes, trigger_phrase, "*_trigger",
          base_branch, branch_*, bot_id, bot_name, use_bedrock, use_vertex, use_foundry, use_sticky_comment, use_commit_signing, use_node_cache,
          classify_inline_comments, include_fix_links, display_report, exclude_comments_by_actor, anthropic_*_id, anthropic_oidc_audience]
      - {class: opens, list: true, effect: lets that user start the agent without write access, names: [allowed_non_write_users]}
      - {class: opens, list: true, effect: lets that app start the agent, names: [allowed_bots]}
      - {class: limits, list: true, effect: shows the agent that user's comments, names: [include_comments_by_actor]}
      - {class: limits, list: true, effect: lets the agent reach that host, names: [experimental_allowed_domains]}
      - {class: grants, list: true, effect: "installs a plugin, whose hooks and servers run unasked", names: [plugins]}
      - {class: grants, list: true, effect: takes plugins from there, names: [plugin_marketplaces]}
      - {class: grants, list: true, tier: 3, effect: gives the action's token that permission, names: [additional_permissions]}
      - {class: grants, tier: 3, effect: "prints each tool's output in the log, secrets included", names: [show_full_output]}
      - {class: grants, effect: runs that program in place of the action's own, names: [path_to_*_executable]}
      - {class: grants, tier: 3, effect: signs the agent's commits with that key, names: [ssh_signing_key]}
    flags:
      - {class: read, takes: many, names: [--allowedTools, --allowed-tools, --disallowedTools, --disallowed-tools, --mcp-config, --add-dir]}
      - {class: read, takes: one, names: [--settings, --permission-mode]}
      - {class: read, names: [--dangerously-skip-permissions]}
      - class: harmless
        takes: one
        names: [--model, --fallback-model, --effort, --max-turns, --max-budget-usd, --max-thinking-tokens, --system-prompt*, --append-system-prompt*,
          --output-format, --input-format, --json-schema, --session-id, --resume, -r, --name, --debug-file]
      - class: harmless
        names: [-p, --print, --verbose, --debug, -d, -c, --continue, --fork-session, --include-partial-messages, --no-session-persistence,
          --replay-user-messages, --no-chrome, --exclude-dynamic-system-prompt-sections]
      - {class: harmless, takes: many, when: [default], names: [--tools]}
      - {class: limits, takes: many, list: true, effect: offers the agent that tool, names: [--tools]}
      - {class: limits, takes: one, list: true, effect: loads those settings, names: [--setting-sources]}
      - {class: guards, names: [--strict-mcp-config, --disable-slash-commands]}
      - {class: grants, takes: one, effect: lets that tool approve calls, names: [--permission-prompt-tool]}
      - {class: grants, takes: one, effect: "loads a plugin, whose hooks and servers run unasked", names: [--plugin-dir]}
      - {class: grants, takes: one, effect: "picks or defines a subagent, which may have its own mode and hooks", names: [--agent, --agents]}
    variables:
      - {class: guards, when: ["1", "true"], names: [CLAUDE_CODE_SUBPROCESS_ENV_SCRUB]}
      - {class: grants, tier: 3, when: ["0", "false"], effect: leaves secrets in the environment of the agent's commands, names: [CLAUDE_CODE_SUBPROCESS_ENV_SCRUB]}
      - {class: guards, names: [CLAUDE_CODE_SCRIPT_CAPS]}
      - {class: grants, effect: "sends API requests, with the key and the code in them, to that address", names: [ANTHROPIC_*BASE_URL]}
      - {class: grants, effect: changes what the client loads or runs, names: [CLAUDE_CONFIG_DIR, CLAUDE_ENV_FILE, CLAUDE_CODE_SHELL*, CLAUDE_CODE_SIMPLE, CLAUDE_CODE_SUBPROCESS_ENV_SCRUB]}

  codex:
    programs: [codex, "@openai/codex"]
    idle: [-V, --version, -h, --help, help, login, logout, mcp, completion, features, execpolicy, apply, plugin]
    prepares: [.codex/, CODEX_HOME, codex mcp add]
    inputs:
      - {class: read, names: [codex-args]}
      - {class: credential, names: [openai-api-key]}
      - {class: harmless, names: [prompt, prompt-file, output-*, model, effort, codex-version, codex-user]}
      - {class: harmless, when: [workspace-write, ":workspace", drop-sudo, unprivileged-user], names: [sandbox, permission-profile, safety-strategy]}
      - {class: guards, when: [read-only, ":read-only"], names: [sandbox, permission-profile]}
      - {class: lifts, when: [danger-full-access, ":danger-full-access"], effect: runs every command outside the sandbox, names: [sandbox, permission-profile]}
      - {class: grants, tier: 3, when: [unsafe, read-only], effect: "leaves the agent sudo, with which it can read the API key from memory", names: [safety-strategy]}
      - {class: opens, list: true, effect: lets that user start the agent without write access, names: [allow-users]}
      - {class: grants, list: true, effect: lets apps start the agent, names: [allow-bots, allow-bot-users]}
      - {class: grants, effect: loads the settings and rules of that folder, names: [codex-home, working-directory]}
      - {class: grants, effect: "sends API requests, with the key and the code in them, to that address", names: [responses-api-endpoint]}
    flags:
      - {class: read, takes: one, names: [-c, --config]}
      - {class: harmless, takes: one, names: [-m, --model, -o, --output-last-message, --output-schema, --color, -i, --image, --base, --commit, --title]}
      - {class: harmless, names: [--json, --skip-git-repo-check, --ephemeral, --uncommitted, --last, -q, --quiet]}
      - {class: lifts, effect: runs every command outside the sandbox, names: [--dangerously-bypass-approvals-and-sandbox, --yolo]}
      - {class: lifts, takes: one, when: [danger-full-access], effect: runs every command outside the sandbox, names: [--sandbox, -s]}
      - {class: harmless, takes: one, when: [read-only], names: [--sandbox, -s]}
      - {class: grants, takes: one, tier: 3, when: [workspace-write], effect: lets commands write to the project, names: [--sandbox, -s]}
      - {class: grants, tier: 3, effect: lets commands write to the project, names: [--full-auto]}
      - {class: grants, takes: one, tier: 3, effect: lets the agent work in that folder, names: [--add-dir, -C, --cd]}
    variables:
      - {class: grants, effect: loads the settings and rules of that folder, names: [CODEX_HOME]}
      - {class: grants, effect: "sends API requests, with the key and the code in them, to that address", names: [OPENAI_BASE_URL]}

  gemini:
    programs: [gemini, "@google/gemini-cli"]
    idle: [-v, --version, -h, --help, mcp, extensions, skills, hooks]
    prepares: [.gemini/settings, .gemini/policies, .gemini/.env, gemini mcp add, gemini extensions install]
    inputs:
      - {class: read, names: [settings, settings_json]}
      - {class: credential, names: [gemini_api_key, google_api_key]}
      - class: harmless
        names: [prompt, gemini_model, gemini_cli_version, gemini_debug, gcp_location, gcp_project_id, gcp_token_format, use_*, upload_artifacts, workflow_name, github_*_number]
      - {class: grants, list: true, effect: "installs an extension, whose hooks and servers run unasked", names: [extensions]}
      - {class: grants, tier: 3, effect: signs the agent in to Google Cloud, names: [gcp_service_account, gcp_workload_identity_provider, gcp_access_token_scopes]}
    flags:
      - {class: read, names: [--yolo, -y]}
      - {class: read, takes: one, when: [yolo], names: [--approval-mode]}
      - {class: harmless, takes: one, when: [default, plan], names: [--approval-mode]}
      - {class: grants, takes: one, tier: 3, when: [auto_edit], effect: edits files without asking, names: [--approval-mode]}
      - {class: harmless, takes: one, names: [-p, --prompt, -i, --prompt-interactive, -m, --model, -o, --output-format, -r, --resume]}
      - {class: harmless, names: [-d, --debug]}
      - {class: guards, names: [-s, --sandbox]}
      - {class: read, takes: many, names: [--allowed-tools]}
      - {class: grants, takes: many, list: true, tier: 3, effect: lets the agent work in that folder, names: [--include-directories]}
      - {class: grants, effect: "loads the folder's settings, hooks and servers", names: [--skip-trust]}
    variables:
      - {class: grants, effect: "loads the folder's settings, hooks and servers", names: [GEMINI_CLI_TRUST_WORKSPACE]}
      - {class: grants, effect: loads the settings from there, names: [GEMINI_CLI_HOME, GEMINI_CLI_*_PATH]}
      - {class: grants, effect: "sends API requests, with the key and the code in them, to that address", names: [GOOGLE_*_BASE_URL]}

  copilot:
    programs: [copilot, "@github/copilot"]
    # AWS has a program of the same name, which always takes a subcommand.
    idle: [-v, --version, -h, --help, "[a-z]*"]
    prepares: [.copilot/]
    flags:
      - {class: harmless, takes: one, names: [-p, --prompt, --prompt-file, -i, --model, --log-level, --log-dir, --output-format, --stream, --effort, --reasoning-effort, --max-autopilot-continues]}
      - {class: harmless, names: [-s, --silent, --no-color, --no-ask-user, --no-auto-update, --no-custom-instructions, --banner, --autopilot, --continue, --share]}
      - {class: lifts, effect: runs every tool without asking, names: [--allow-all-tools, --allow-all, --yolo]}
      - {class: read, takes: many, names: [--allow-tool, --deny-tool]}
      - {class: grants, takes: many, list: true, tier: 3, effect: fetches from there without asking, names: [--allow-url]}
      - {class: guards, takes: many, list: true, names: [--deny-url, --excluded-tools, --disable-mcp-server]}
      - {class: guards, names: [--disable-builtin-mcps, --disallow-temp-dir]}
      - {class: limits, takes: many, list: true, effect: offers the agent that tool, names: [--available-tools]}
      - {class: grants, tier: 3, effect: lets the agent reach any path or address, names: [--allow-all-paths, --allow-all-urls]}
      - {class: grants, takes: one, tier: 3, effect: lets the agent work in that folder, names: [--add-dir]}
    variables:
      - {class: lifts, effect: runs every tool without asking, names: [COPILOT_ALLOW_ALL]}

  cursor:
    # The second name counts only in a file that mentions Cursor.
    programs: [cursor-agent, agent]
    idle: [-v, --version, -h, --help, login, logout, status, whoami, mcp, models, update, upgrade, about, ls]
    prepares: [.cursor/cli, cursor/cli-config]
    flags:
      - {class: harmless, takes: one, names: [-m, --model, --output-format, -a, --api-key, --resume]}
      - {class: harmless, names: [-p, --print, --stream-partial-output]}
      - {class: lifts, effect: runs every command that no rule denies, names: [-f, --force, --yolo]}
      - {class: guards, takes: one, when: [plan, ask, enabled], names: [--mode, --sandbox]}
      - {class: grants, effect: "loads the folder's hooks or servers without asking", names: [--trust, --approve-mcps]}

  opencode:
    programs: [opencode, opencode-ai]
    idle: [-v, --version, -h, --help, auth, models, upgrade, agent, mcp, debug, stats, export, import, session]
    prepares: [opencode.json]
    inputs:
      - {class: harmless, names: [model, prompt, variant, mentions]}
      - {class: grants, effect: "picks the agent, which has rules of its own", names: [agent]}
      - {class: grants, tier: 3, effect: publishes the session, names: [share]}
      - {class: grants, tier: 3, effect: gives the agent the token in its environment, names: [use_github_token]}
    flags:
      - {class: harmless, takes: one, names: [-m, --model, --format, --title, --variant, -f, --file, --log-level]}
      - {class: harmless, names: [--print-logs, --thinking]}
    variables:
      - {class: read, names: [OPENCODE_PERMISSION]}
      - {class: grants, effect: changes which settings the client loads, names: [OPENCODE_CONFIG*, OPENCODE_DISABLE_PROJECT_CONFIG]}

# The keys of a gh-aw source's frontmatter, with dots between the levels.
agentic:
  - {class: read, names: [if, permissions, env, roles, on.roles]}
  - {class: grants, tier: 3, list: true, effect: lets that app start the agent, names: [bots, on.bots]}
  - class: harmless
    names: ["on", on.*, name, description, emoji, labels, metadata, source, redirect, tracker-id, run-name, concurrency, timeout*, steps, post-steps, jobs,
      runs-on, cache, runtimes, model, max-*, engine.model, engine.version, engine.max-*, tools.*timeout, safe-outputs.messages, safe-outputs.noop,
      safe-outputs.*.title-prefix, safe-outputs.*.labels, safe-outputs.*.expires, safe-outputs.*.footer, safe-outputs.*.hide-older-comments,
      safe-outputs.*.close-older-*, safe-outputs.*.category, safe-outputs.*.max]
  - {class: harmless, when: ["true"], names: [strict]}
  - {class: grants, tier: 3, when: ["false"], effect: switches off the compiler's safety checks, names: [strict]}
  - {class: lifts, when: ["false"], effect: runs the agent outside the sandbox, names: [sandbox, sandbox.agent, network.firewall]}
  - {class: grants, tier: 3, when: ["false"], effect: posts the agent's output unchecked, names: [safe-outputs.threat-detection]}
  - {class: guards, when: ["false"], names: [tools.*, checkout]}
  - {class: grants, tier: 3, effect: lets the agent reach those hosts, names: [network.allowed]}
  - {class: guards, names: [network.blocked, "*.*.blocked"]}
  - {class: limits, tier: 3, effect: lets the agent use that, names: ["*.*.allowed", "*.*.toolsets"]}
  - {class: grants, tier: 3, named: true, effect: lets the agent use that inside its sandbox, names: [tools.*]}
  - {class: grants, tier: 3, named: true, effect: lets the agent ask for that change on GitHub, names: [safe-outputs.*]}
  - {class: grants, effect: decides which agent runs and what it loads, names: [engine, engine.id, imports]}

# What the gh-aw compiler writes into a lock file by itself.
agenticDefaults:
  outputs: [noop, missing_data, missing_tool, report_incomplete, create_report_incomplete_issue, mentions]
  hosts: ["*.githubcopilot.com", github.com, api.github.com, raw.githubusercontent.com, host.docker.internal, registry.npmjs.org, api.snapcraft.io,
    "*.ubuntu.com", ppa.launchpad.net, packagecloud.io, packages.cloud.google.com, packages.microsoft.com, www.googleapis.com, json-schema.org,
    json.schemastore.org, "*.geotrust.com", "*.globalsign.com", "*.identrust.com", "*.sectigo.com", "*.thawte.com", "*.usertrust.com",
    "*.verisign.com", "*.digicert.com", "*.ssl.com", s.symcb.com, s.symcd.com, "*.ws.symantec.com"]
