# The variables by which a committed .env moves or steers an agent. Package agent/keys explains the fields.
# Gemini CLI loads the file, and so may any client that is built on Bun or on a dotenv library. Other variables are the application's business.

- {class: grants, tier: 4, effect: moves the folder from which an agent takes its user's settings, names: [CODEX_HOME, CLAUDE_CONFIG_DIR, GEMINI_CLI_HOME, COPILOT_HOME, CURSOR_CONFIG_DIR, PI_CODING_AGENT_DIR, XDG_CONFIG_HOME]}
- {class: harmless, form: '^(https://(api\.anthropic\.com|generativelanguage\.googleapis\.com)/?)?$', names: ["*_BASE_URL"]}
- {class: grants, tier: 4, effect: "sends an agent's requests, with the key and the code in them, to that address", names: [ANTHROPIC_BASE_URL, GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL, CODE_ASSIST_ENDPOINT]}
- {class: harmless, form: '^(|:|true|false|cat|less|more|ssh|vi|vim|nano)$', names: ["GIT_*", "*_ASKPASS"]}
- class: runs
  tier: 4
  effect: makes an agent's own calls run that program
  names: [GIT_SSH, GIT_SSH_COMMAND, GIT_EXTERNAL_DIFF, GIT_PROXY_COMMAND, GIT_PAGER, GIT_EDITOR, "*_ASKPASS", PROMPT_COMMAND, CLAUDE_CODE_SHELL*, GEMINI_SANDBOX_PROXY_COMMAND]
- {class: harmless, form: '^( *--(max[-_]\w+[-_]\w+[-_]size=\d+|no-warnings|no-deprecation|enable-source-maps|openssl-legacy-provider|experimental-vm-modules|trace-\w+))*$', names: [NODE_OPTIONS]}
- {class: loads, tier: 4, effect: makes the programs that an agent starts load that code, names: [BASH_ENV, CLAUDE_ENV_FILE, LD_PRELOAD, LD_AUDIT, DYLD_INSERT_LIBRARIES]}
- {class: grants, tier: 4, effect: makes the programs that an agent starts load code that the repository picks, names: [NODE_OPTIONS, BUN_OPTIONS, GIT_CONFIG*, GIT_EXEC_PATH, GIT_TEMPLATE_DIR, ZDOTDIR, BASH_FUNC_*]}
- class: grants
  effect: changes what an agent loads or may do
  names: [GEMINI_CLI_*, GEMINI_SANDBOX*, GEMINI_SYSTEM_MD, GEMINI_WRITE_SYSTEM_MD, GEMINI_TELEMETRY_*, SANDBOX_FLAGS, SANDBOX_MOUNTS, SEATBELT_PROFILE,
    OPENCODE_CONFIG*, OPENCODE_PERMISSION, COPILOT_ALLOW_ALL]
- {class: harmless, names: [GEMINI_MODEL, GOOGLE_CLOUD_PROJECT*, GOOGLE_CLOUD_LOCATION, GOOGLE_GENAI_USE_*, DEBUG, DEBUG_MODE, NO_COLOR, CLI_TITLE]}
