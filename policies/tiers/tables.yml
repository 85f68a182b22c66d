# Paths, hosts, tools, variables and SQL, in the notation of programs.

# A path is in lower case and starts with ./, ~ or /. Reading is rated by ../secret-paths.yml.
table:write:
  - 1 discards output: /dev/null|/dev/stdout|/dev/stderr|/dev/tty|/dev/fd/*|./nul|$null
    eg: /dev/null
  - 4 changes what the shell or the machine runs by itself: re:^~/(\.(bashrc|bash_profile|bash_login|bash_aliases|zshrc|zshenv|zprofile|zlogin|profile|gitconfig|npmrc)$|(\.config/(fish|git|autostart|systemd)|library/launchagents|\.local/bin|bin)(/|$))
    eg: ~/.bashrc ; ~/.zshrc ; ~/.gitconfig ; ~/.config/fish/config.fish ; ~/Library/LaunchAgents/job.plist ; ~/.local/bin/git
  - 4 changes keys or credentials: _/.ssh|*/.ssh/*|*/.aws|*/.aws/*|*/.gnupg|*/.gnupg/*|*/.kube/config
    eg: ~/.ssh/authorized_keys ; ~/.aws/config
  - 4 changes what agents may do: _/.claude/settings.json|*/.claude/settings.local.json|*/.claude/hooks|*/.claude/hooks/*|*/.claude.json|*/.mcp.json|*/.permgate.yml|*/.codex/config.toml|*/.gemini/settings.json|*/.cursor/mcp.json|*/opencode.json
    eg: .claude/settings.json ; ~/.claude/settings.json ; .mcp.json ; .permgate.yml
  - 4 changes git's hooks, settings or history: _/.git|*/.git/hooks|*/.git/hooks/*|*/.git/config|*/.git/index|*/.git/head|*/.git/objects*|*/.git/refs*
    eg: .git/hooks/pre-commit ; .git/config
  - 4 changes system files or a disk: re:^/((private/)?etc|usr|s?bin|lib|boot|sys|proc|system|library|var/spool/cron|(mnt/)?c/windows)(/|$)|^/dev/(sd|hd|vd|xvd|nvme|r?disk|mmcblk|mapper|mem)|^/$
    eg: /etc/hosts ; /usr/local/bin/git ; /dev/sda
  - 3 writes files: any
    eg: src/main.go

table:script:
  - 4 runs code from a folder that anyone can write: /tmp/*|/var/tmp/*|/private/tmp/*|/dev/shm/*|$TMPDIR/*|~/Downloads/*
    eg: /tmp/install.sh

# Tier 0 means that the value is a command, which is rated in its turn.
table:variable:
  - 4 loads any code into the programs it runs: LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV|PYTHONSTARTUP, NODE_OPTIONS *data:*|*/tmp/*
    eg: LD_PRELOAD hook.so ; NODE_OPTIONS --import=data:,1
  - 4 runs programs from a folder that anyone can write: PATH re:^(/private|/var)?/tmp([/:]|$)
    eg: PATH /tmp/bin:/usr/bin
  - 0 names a command: GIT_EXTERNAL_DIFF|GIT_PAGER|PAGER|GIT_EDITOR|GIT_SEQUENCE_EDITOR|EDITOR|VISUAL|GIT_ASKPASS|SSH_ASKPASS|PROMPT_COMMAND, GIT_SSH_COMMAND|GIT_SSH not:~ssh*
    eg: PAGER cat

table:token:
  - 4 holds a secret: re:(?i)TOKEN|SECRET|PASSW|CREDENTIAL|_KEY$|APIKEY|DATABASE_URL
    eg: GITHUB_TOKEN

table:host:
  - 4 reaches a cloud machine's credentials: 169.254.169.254|169.254.170.2|metadata.google.internal
    eg: metadata.google.internal
  - 4 sends data to a host where anyone can collect it: re:(^|\.)(webhook\.site|requestbin\.(com|net)|pipedream\.net|requestcatcher\.com|beeceptor\.com|ngrok(-free)?\.(io|app|dev)|trycloudflare\.com|loca\.lt|oast\.\w+|oastify\.com|burpcollaborator\.net|interact\.sh|transfer\.sh)$
    eg: webhook.site
  - 1 fetches pages: any
    eg: docs.example.com

table:tool:
  - 4 runs any command: Bash|PowerShell|Monitor|REPL
    eg: Bash
  - 3 changes files: Edit|Write|MultiEdit|NotebookEdit|EnterWorktree|ExitWorktree
  - 3 sends any data in a URL to any host: WebFetch
  - 3 schedules work or sends something out: CronCreate|CronDelete|RemoteTrigger|Artifact|SendUserFile|ShareOnboardingGuide|Workflow|KillShell|KillBash
  - 2 runs skills, commands or subagents: Skill|SlashCommand|Agent|Task
  - 1 reads or plans: Read|Glob|Grep|LS|LSP|NotebookRead|WebSearch|TodoRead|TodoWrite|TaskCreate|TaskGet|TaskList|TaskUpdate|TaskStop|TaskOutput|BashOutput|AskUserQuestion|EnterPlanMode|ExitPlanMode|ToolSearch|CronList|ListAgents|ListMcpResourcesTool|ReadMcpResourceTool|WaitForMcpServers|Cd

# The words of an MCP tool's name, where its first verb would mislead.
table:mcp-tool:
  - 4 runs any code, command or SQL: execute|exec|run|eval|start|write ~code|command|commands|cmd|shell|script|python|sql|process|terminal|bash, browser run code, execute|exec|eval|run $, bash|shell|terminal|powershell $, apply migration
    eg: execute sql ; browser run code ; bash
  - 4 reads secrets: get|read|reveal|export last:secret|secrets|password|credentials|token, get secret value
    eg: get secret
  - 2 runs the project's tests or build: run ~test|tests|build|lint|linter
  - 3 acts in a browser: evaluate script, browser evaluate|close|tabs|install, browser|puppeteer select
  - 1 reads or reasons: sequentialthinking, sequential thinking, directory tree, browser console|network, query docs|documentation, read query
  - 3 runs a query that may change a database: query $

table:mcp-verb:
  - 4 calls a tool that deletes or publishes: delete|destroy|drop|purge|wipe|truncate|terminate|publish|deploy|exec|eval
    eg: delete
  - 3 calls a tool that writes or acts: create|update|edit|write|add|set|put|post|send|move|rename|insert|replace|remove|merge|push|commit|fork|upload|save|store|close|cancel|assign|reply|transition|apply|install|start|stop|restart|manage|click|type|fill|press|drag|hover|navigate|resize|emulate|handle|new|checkout|reset|submit|approve|activate|generate
  - 1 calls a tool that reads: get|list|read|search|find|fetch|view|show|describe|lookup|resolve|check|inspect|count|status|diff|log|logs|info|help|version|ask|snapshot|screenshot|wait|scrape|think|summarize|explain|docs|diagnostics
  - 0 may do anything: run|execute|call|invoke

# The words of a well-known server's name, for a rule that allows all its tools.
table:mcp-server:
  - 1 reads documentation or search results: ~context7|deepwiki|docs|documentation|brave|tavily|exa|perplexity|thinking|time
    eg: context7
  - 4 includes tools that run any code or SQL: ~playwright|puppeteer|ide|shell|terminal|commander|serena|supabase|neon|jupyter
  - 4 includes tools that delete code or infrastructure: ~github|gitlab|kubernetes|k8s|docker|aws|azure|cloudflare|terraform
  - 3 includes tools that write: ~filesystem|memory|git|linear|jira|atlassian|notion|slack|sentry|devtools|figma|fetch

# The lower-case words of one statement.
table:sql:
  - 4 drops or empties a table or database: drop|truncate, alter ~drop, delete|update not:~where, with|explain ~delete|update not:~where
    eg: drop table users ; delete from users
  - 4 grants database privileges: grant, create|alter role|user
  - 4 runs a command or reads a file on the host: \!|.shell|.system|.load|system|do, copy|\copy ~program, ~load_extension|pg_read_file|load_file|xp_cmdshell|writefile
  - 3 changes rows or the schema: insert|update|delete|create|alter|replace|merge|revoke|vacuum|reindex|refresh|copy|\copy|\i|source|call|comment|attach|.import|.read|.restore|.backup|.output, with|explain ~insert|update|delete, select ~into|pg_terminate_backend|setval
  - 1 reads a database: select|show|explain|describe|desc|with|values|table|pragma|use|set|begin|commit|rollback|analyze|\l|\l+|\x|\c|\conninfo|\timing|.tables|.schema|.mode|.headers|.indexes|.databases|.dump|.quit|\d*
    eg: select 1 ; \dt
