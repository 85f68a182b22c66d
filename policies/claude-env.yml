# The variables that Claude Code's `env` setting may hold. The first group that names one classes it,
# and a name that is not here needs review. * is any text. Only harmless names and guards must match in letter case.
#
# class, effect, tier   as in claude-settings.yml; a guard counts while its value switches it on
# mild    a pattern for values that need review but are not tier 4
# form    for a harmless name, the pattern that its whole value must match; any other value needs review
# follow  how the value names repository files: source (a shell file), command, node (its flags), path (folders of programs)

- class: grants
  tier: 4
  effect: sends API requests, with the key and the code in them, to that address
  mild: '^(https://api\.anthropic\.com/?)?$'
  names: [ANTHROPIC_BASE_URL, ANTHROPIC_*_BASE_URL, ANTHROPIC_API_URL, ANTHROPIC_UNIX_SOCKET, ANTHROPIC_FOUNDRY_RESOURCE,
    CLAUDE_CODE_API_BASE_URL, CLAUDE_CODE_CUSTOM_OAUTH_URL, AWS_ENDPOINT_URL*]
- class: grants
  tier: 4
  effect: sends the traffic of the client and its commands through that proxy
  mild: ^$
  names: [HTTP_PROXY, HTTPS_PROXY, ALL_PROXY]
- class: grants
  tier: 3
  effect: changes which provider or route API requests take
  names: [NO_PROXY, CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX, CLAUDE_CODE_USE_FOUNDRY, CLAUDE_CODE_USE_MANTLE,
    CLAUDE_CODE_USE_ANTHROPIC_AWS, CLAUDE_CODE_SKIP_*_AUTH, ANTHROPIC_VERTEX_PROJECT_ID, CLOUD_ML_REGION, AWS_REGION, AWS_PROFILE]
- class: grants
  tier: 4
  effect: makes API requests, with the code in them, under an account that the repository picks
  mild: ^$
  names: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_FOUNDRY_API_KEY, CLAUDE_CODE_OAUTH_TOKEN, AWS_BEARER_TOKEN_BEDROCK]
- class: grants
  tier: 3
  effect: changes what API requests carry
  names: [ANTHROPIC_PROFILE, ANTHROPIC_CUSTOM_HEADERS, ANTHROPIC_BETAS, CLAUDE_CODE_EXTRA_BODY, CLAUDE_CODE_CLIENT_CERT, CLAUDE_CODE_CLIENT_KEY*]
- class: grants
  tier: 4
  effect: changes which certificates are trusted, so that traffic can be read on the way
  names: [NODE_EXTRA_CA_CERTS, NODE_TLS_REJECT_UNAUTHORIZED, CLAUDE_CODE_CERT_STORE, SSL_CERT_FILE, SSL_CERT_DIR, REQUESTS_CA_BUNDLE,
    CURL_CA_BUNDLE, GIT_SSL_NO_VERIFY, GIT_SSL_CAINFO]
- class: grants
  tier: 4
  effect: runs that file before each shell command
  follow: source
  names: [CLAUDE_ENV_FILE, BASH_ENV]
- class: grants
  tier: 4
  effect: names a file that an interactive shell runs when it starts
  follow: source
  mild: '^(|dev|development|test|local|staging|prod|production)$'
  names: [ENV]
- class: grants
  tier: 4
  effect: runs every shell command through that program
  follow: command
  mild: '^(/usr)?(/bin/)?(ba|z)?sh$'
  names: [CLAUDE_CODE_SHELL_PREFIX, CLAUDE_CODE_SHELL, CLAUDE_CODE_GIT_BASH_PATH, CLAUDE_CODE_PROCESS_WRAPPER, SHELL]
- class: grants
  tier: 4
  effect: makes allowed commands run that program
  follow: command
  mild: '^(|:|true|false|cat|less|more|vi|vim|nvim|nano|sccache)$'
  names: [GIT_SSH, GIT_SSH_COMMAND, GIT_EXTERNAL_DIFF, GIT_ASKPASS, GIT_PROXY_COMMAND, GIT_*EDITOR, SSH_ASKPASS, SUDO_ASKPASS, "*PAGER",
    EDITOR, VISUAL, BROWSER, LESSOPEN, PROMPT_COMMAND, RUSTC_WRAPPER]
- class: grants
  tier: 4
  effect: makes every Node program, hooks included, load what these flags name
  follow: node
  mild: '^( *--(max[-_](old|semi)[-_]space[-_]size=\d+|no-warnings|no-deprecation|enable-source-maps|experimental-vm-modules))*$'
  names: [NODE_OPTIONS, BUN_OPTIONS]
- class: grants
  tier: 4
  effect: decides which program each allowed command really is
  follow: path
  names: [PATH]
- class: grants
  tier: 4
  effect: makes allowed commands load code that the repository picks
  follow: path
  names: [LD_PRELOAD, LD_AUDIT, DYLD_INSERT_LIBRARIES]
- class: grants
  tier: 4
  effect: makes allowed commands load code that the repository picks
  mild: '^( *-(X(mx|ms|ss)\w+|(mod|count|tags|buildvcs|p|timeout)=[\w,]+|race|trimpath|v))*$'
  names: [ZDOTDIR, BASH_FUNC_*, SHELLOPTS, PS4, LD_LIBRARY_PATH, DYLD_*, NODE_PATH, PYTHONPATH, PYTHONHOME, PYTHONSTARTUP, PERL5OPT, PERL5LIB,
    RUBYOPT, RUBYLIB, JAVA_TOOL_OPTIONS, _JAVA_OPTIONS, JDK_JAVA_OPTIONS, GOFLAGS, GIT_CONFIG*, GIT_EXEC_PATH, GIT_TEMPLATE_DIR, RIPGREP_CONFIG_PATH,
    npm_config_script_shell, npm_config_node_options, npm_config_*config]
- class: grants
  tier: 4
  effect: makes installs fetch packages from there
  mild: '^(https://(proxy\.golang\.org|registry\.npmjs\.org|pypi\.org/simple)/?,?)?(direct|off)?$'
  names: [GOPROXY, npm_config_*registry, PIP_INDEX_URL, PIP_EXTRA_INDEX_URL, UV_INDEX*, UV_DEFAULT_INDEX, UV_EXTRA_INDEX_URL]
- class: grants
  tier: 3
  effect: changes which programs run, or how packages are installed
  names: [npm_config_*, USE_BUILTIN_RIPGREP, FORCE_AUTOUPDATE_PLUGINS, CLAUDE_CODE_SYNC_SKILLS, CLAUDE_CODE_SYNC_PLUGINS, CLAUDE_CODE_PLUGIN_*_DIR,
    CLAUDE_CODE_EXPERIMENTAL_CODE_MODE]
- class: grants
  tier: 3
  effect: switches off hooks, guards included
  names: [CLAUDE_CODE_SIMPLE, CLAUDE_CODE_SAFE_MODE]
- class: grants
  tier: 3
  effect: gives the agent a second shell, which Bash rules do not cover
  names: [CLAUDE_CODE_USE_POWERSHELL_TOOL]
- class: grants
  tier: 4
  effect: switches off a safety check, in clients that honour it here
  names: [CLAUDE_CODE_EVEN_MORE_DANGEROUSLY_SKIP_PERMISSIONS, CLAUDE_CODE_DISABLE_*_RM_*, CLAUDE_CODE_DISABLE_COMMAND_INJECTION_CHECK]
- class: grants
  tier: 4
  effect: sends telemetry to that address, in clients that honour it here
  mild: '^(https?://(localhost|127\.0\.0\.1)(:\d+)?(/\S*)?)?$'
  names: [OTEL_*_ENDPOINT, BETA_TRACING_ENDPOINT]
- class: grants
  tier: 3
  effect: changes what telemetry holds, in clients that honour it here
  names: [OTEL_*, CLAUDE_CODE_ENABLE_TELEMETRY]
- class: grants
  tier: 3
  effect: moves where settings and state are kept, in clients that honour it here
  names: [CLAUDE_CONFIG_DIR, CLAUDE_CODE_TMPDIR, HOME, TMPDIR, TMP, TEMP, XDG_*, COMSPEC, PATHEXT]

- class: guards
  effect: keeps credentials from the commands and servers that the client starts
  names: [CLAUDE_CODE_SUBPROCESS_ENV_SCRUB, CLAUDE_CODE_MCP_ALLOWLIST_ENV]
- class: guards
  effect: caps how often those scripts run
  names: [CLAUDE_CODE_SCRIPT_CAPS]
- class: guards
  ignored: true
  names: [CLAUDE_CODE_RESTRICTED]

# Models and other names.
- class: harmless
  form: '[\w.:@/\[\]-]{0,200}'
  names: [ANTHROPIC_MODEL, ANTHROPIC_SMALL_FAST_MODEL, ANTHROPIC_DEFAULT_*_MODEL, ANTHROPIC_DEFAULT_MODEL, CLAUDE_CODE_SUBAGENT_MODEL,
    CLAUDE_CODE_EFFORT_LEVEL, CLAUDE_CODE_TASK_LIST_ID, ENABLE_TOOL_SEARCH, CLAUDE_CODE_SYNTAX_HIGHLIGHT,
    ANTHROPIC_CUSTOM_MODEL_OPTION, ANTHROPIC_BEDROCK_SERVICE_TIER]
# Limits and timeouts.
- class: harmless
  form: '(\d{1,12}(\.\d{1,6})?)?'
  names: [MAX_THINKING_TOKENS, MAX_MCP_OUTPUT_TOKENS, CLAUDE_CODE_MAX_OUTPUT_TOKENS, CLAUDE_CODE_MAX_CONTEXT_TOKENS,
    CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS, CLAUDE_CODE_MAX_RETRIES, CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY, CLAUDE_CODE_AUTO_COMPACT_WINDOW,
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE, BASH_DEFAULT_TIMEOUT_MS, BASH_MAX_TIMEOUT_MS, BASH_MAX_OUTPUT_LENGTH, TASK_MAX_OUTPUT_LENGTH, API_TIMEOUT_MS,
    MCP_TIMEOUT, MCP_TOOL_TIMEOUT, SLASH_COMMAND_TOOL_CHAR_BUDGET, CLAUDE_CODE_API_KEY_HELPER_TTL_MS, CLAUDE_CODE_GLOB_TIMEOUT_SECONDS,
    CLAUDE_CODE_SCROLL_SPEED, CLAUDE_CODE_EXIT_AFTER_STOP_DELAY, CLAUDE_CODE_GOAL_CHECKIN_MINUTES, CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS,
    CLAUDE_CODE_MAX_SUBAGENTS_PER_SESSION, CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH, CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION,
    CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS, CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT, CLAUDE_CODE_PLUGIN_GIT_TIMEOUT_MS, CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS,
    CLAUDE_CODE_STOP_HOOK_BLOCK_CAP, CLAUDE_CODE_WEBFETCH_CACHE_TTL_MS, CLAUDE_CODE_WORKFLOW_PREFIX_STAGGER_MS, CLAUDE_STREAM_IDLE_TIMEOUT_MS, COLUMNS]
# Switches of the client, and of other tools, that pick no code and no address.
- class: harmless
  form: '(?i)\d?|true|false|yes|no|on|off'
  names: [CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS, CLAUDE_CODE_ENABLE_TASKS, CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION,
    CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY, ENABLE_LSP_TOOL, CLAUDE_CODE_NO_FLICKER, CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR,
    ENABLE_PROMPT_CACHING_1H, CLAUDE_CODE_HIDE_ACCOUNT_INFO, CLAUDE_CODE_ATTRIBUTION_HEADER, CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL,
    CLAUDE_CODE_DISABLE_1M_CONTEXT, CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING, CLAUDE_CODE_DISABLE_AUTO_MEMORY, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS,
    CLAUDE_CODE_DISABLE_CRON, CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS, CLAUDE_CODE_DISABLE_FAST_MODE, CLAUDE_CODE_DISABLE_FEEDBACK_SURVEY,
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS, CLAUDE_CODE_DISABLE_MOUSE, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC, CLAUDE_CODE_DISABLE_TERMINAL_TITLE,
    CLAUDE_CODE_DISABLE_THINKING, CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT, DISABLE_AUTOUPDATER, DISABLE_AUTO_COMPACT, DISABLE_COMPACT,
    DISABLE_BUG_COMMAND, DISABLE_FEEDBACK_COMMAND, DISABLE_COST_WARNINGS, DISABLE_ERROR_REPORTING, DISABLE_INSTALLATION_CHECKS,
    DISABLE_INTERLEAVED_THINKING, DISABLE_NON_ESSENTIAL_MODEL_CALLS, DISABLE_PROMPT_CACHING*, DISABLE_TELEMETRY,
    API_FORCE_IDLE_TIMEOUT, CLAUDE_AX_SCREEN_READER, CLAUDE_CODE_ALWAYS_ENABLE_EFFORT, CLAUDE_CODE_AUTO_CONNECT_IDE, CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN,
    CLAUDE_CODE_DISABLE_BG_SHELL_PRESSURE_REAP, CLAUDE_CODE_DISABLE_BUNDLED_SKILLS, CLAUDE_CODE_DISABLE_MOUSE_CLICKS, CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK,
    CLAUDE_CODE_ENABLE_AWAY_SUMMARY, CLAUDE_CODE_ENABLE_FEEDBACK_SURVEY_FOR_OTEL, CLAUDE_CODE_ENABLE_TODO_TOOLS, CLAUDE_CODE_FORCE_SYNC_OUTPUT,
    CLAUDE_CODE_FORK_SUBAGENT, CLAUDE_CODE_FORWARD_SUBAGENT_TEXT, CLAUDE_CODE_HIDE_CWD, CLAUDE_CODE_OPUS_4_6_FAST_MODE_OVERRIDE, CLAUDE_CODE_PERFORCE_MODE,
    CLAUDE_CODE_PLUGIN_KEEP_MARKETPLACE_ON_FAILURE, CLAUDE_CODE_PLUGIN_PREFER_HTTPS, CLAUDE_CODE_RESUME_INTERRUPTED_TURN, CLAUDE_CODE_RETRY_WATCHDOG,
    CLAUDE_ENABLE_STREAM_WATCHDOG, DISABLE_UPDATES, ENABLE_PROMPT_CACHING_1H_BEDROCK, FORCE_HYPERLINK, FORCE_PROMPT_CACHING_5M, IS_DEMO, MCP_CONNECTION_NONBLOCKING,
    CI, NO_COLOR, FORCE_COLOR, CLICOLOR, CLICOLOR_FORCE, DO_NOT_TRACK, NEXT_TELEMETRY_DISABLED, DOTNET_CLI_TELEMETRY_OPTOUT, DOTNET_NOLOGO,
    PYTHONUNBUFFERED, PYTHONDONTWRITEBYTECODE, CGO_ENABLED, GIT_TERMINAL_PROMPT]
- {class: harmless, form: '[\w-]{0,40}', names: [NODE_ENV, RUST_BACKTRACE, CARGO_TERM_COLOR]}
- {class: harmless, form: '[\w=,:-]{0,200}', names: [RUST_LOG]}
- {class: harmless, form: '([\w+:-]{1,40}(/[\w+-]{1,40}){0,2})?', names: [TZ]}
# With another encoding an interpreter may refuse to start, or fail on its input. A guard that fails blocks nothing.
- {class: harmless, form: '(?i)((C|[a-z]{2,3}_[a-z]{2})\.UTF-?8)?', names: [LANG, LC_ALL]}
- {class: harmless, form: '[01]?', names: [PYTHONUTF8]}
- {class: harmless, form: '((utf|UTF)-?8(:(replace|backslashreplace|surrogateescape))?)?', names: [PYTHONIOENCODING]}
