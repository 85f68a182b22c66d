# The keys of Claude Code's settings files, as of client 2.1.358. A key that is not here needs review.
# Each entry starts at the left margin and uses no alias, because only those that a file uses are parsed.
#
# type     what the client accepts; anything else makes it drop the whole file, or only the value if `lenient`.
#          `nullable` reads null as absent.
#          section: an object whose keys have entries of their own; `requires` lists those that it must have.
#          Scalars, joined by |: any, boolean, string, text (not empty), identifier, time, address, prefix (a * only at
#          the end), number, positive, integer, count (1 or more), port, fraction (above 0, up to 1), or a literal.
#          [T] is a list, {each: T} a map, {anyOf: [...]} a choice,
#          and any other mapping an object, in which ! marks a required key.
# expect   for a harmless key whose type is any: the type that is free. Another value needs review.
# class    harmless: free, if the value has its type and an ordinary size.
#          grants: needs review. runs: a command; needs review, with its scripts. guards: must stay.
#          limits: a list whose absence means unrestricted; the list must stay and each element needs review.
#          rules, hooks, env, marketplaces: read by code. A list or map is classed element by element.
# when     the only value that has the class; others are harmless.
# values   classes by value, strictest first unless `unordered`.
# effect   completes a sentence that starts with the setting. tier is 1 to 4, or 4 for a value that matches `worst`.
# holds    paths, hosts, version: lets a stricter value stand in for a recorded one. exceptions: paths for which
#          that is not safe. names: one name may stand for a list. credentials: a mask entry is ignored.
# ignored  the client does not take it from a project file. local: it does only from settings.local.json.

# Permissions. The rule lists and hooks are read by code.
permissions: {type: section}
permissions.allow: {type: [any], class: rules}
permissions.ask: {type: [any], class: rules}
permissions.deny: {type: [any], class: rules}
permissions.defaultMode:
  type: acceptEdits|auto|bypassPermissions|default|dontAsk|manual|plan
  values:
    - {is: [dontAsk], class: guards, effect: refuses every call that no rule allows}
    - {is: [plan], class: guards, effect: starts sessions in plan mode}
    - {is: [default, manual], class: guards, effect: "makes sessions ask, where they would otherwise start in auto mode"}
    - {is: [acceptEdits], class: grants, tier: 3, effect: "edits, moves and deletes files in the working directories without asking"}
    - {is: [auto], class: grants, tier: 3, effect: "lets a classifier approve calls in place of a person, in clients that honour it here"}
    - {is: [bypassPermissions], class: grants, tier: 4, effect: "runs every call that no rule stops without asking, in clients that honour it here"}
permissions.additionalDirectories: {type: [string], class: grants, holds: paths, tier: 3, effect: lets the agent work in that folder as in the project}
permissions.disableBypassPermissionsMode: {type: disable, class: guards, when: disable, effect: keeps bypassPermissions mode from being switched on}
permissions.disableAutoMode: {type: disable, class: guards, when: disable, effect: keeps auto mode from being switched on}
disableAutoMode: {type: disable, class: guards, when: disable, nullable: true, effect: keeps auto mode from being switched on}
permissions.blockReadsOutsideWorkingDirectories: {type: boolean, class: guards, when: true, effect: refuses reads outside the working directories}
permissions.blockFileToolReadsOutsideWorkingDirectories: {type: boolean, class: guards, when: true, effect: refuses reads by the file tools outside the working directories}
permissions.blockWritesOutsideWorkingDirectories: {type: boolean, class: guards, when: true, effect: refuses edits outside the working directories}

# Commands that the client runs by itself.
hooks: {type: any, class: hooks}
disableAllHooks:
  type: boolean
  unordered: true
  values:
    - {is: [true], class: grants, tier: 3, effect: "switches off every hook, each contributor's own guards included"}
    - {is: [false], class: grants, tier: 3, effect: runs hooks even for a contributor who switched them off}
statusLine: {type: section, requires: [type, command]}
statusLine.type: {type: command, class: harmless}
statusLine.command: {type: string, class: runs, effect: runs that command whenever the status line is drawn}
subagentStatusLine: {type: section, requires: [type, command], lenient: true}
subagentStatusLine.type: {type: command, class: harmless}
subagentStatusLine.command: {type: string, class: runs, effect: runs that command whenever a subagent's status is drawn}
fileSuggestion: {type: section, requires: [type, command]}
fileSuggestion.type: {type: command, class: harmless}
fileSuggestion.command: {type: string, class: runs, effect: runs that command whenever a file name is completed}
statusLine.padding: {type: number, class: harmless}
statusLine.refreshInterval: {type: number, class: harmless, lenient: true}
statusLine.hideVimModeIndicator: {type: boolean, class: harmless}
apiKeyHelper: {type: string, class: runs, effect: runs that command to get the key for each API request}
awsAuthRefresh: {type: string, class: runs, effect: runs that command to refresh AWS credentials}
awsCredentialExport: {type: string, class: runs, effect: runs that command to get AWS credentials}
gcpAuthRefresh: {type: string, class: runs, effect: runs that command to refresh Google Cloud credentials}
otelHeadersHelper: {type: string, class: runs, effect: runs that command to get telemetry headers}
proxyAuthHelper: {type: string, class: runs, effect: runs that command to get proxy credentials}
customHeadersHelper: {type: string, class: runs, ignored: true, effect: runs that command to get request headers}
processWrapper: {type: string, class: runs, ignored: true, effect: starts its own processes through that command}
env: {type: {each: any}, class: env}

# Plugins, MCP servers and subagents.
enabledPlugins:
  type: {each: {anyOf: [boolean, [string]]}}
  class: grants
  effect: "enables a plugin, with its hooks, servers and skills"
  values:
    - {is: [false], class: grants, tier: 3, effect: "switches off a plugin, which may hold a guard, for contributors who enabled it"}
    - {is: [true], class: grants, effect: "enables a plugin, with its hooks, servers and skills"}
extraKnownMarketplaces: {type: any, class: marketplaces, effect: offers contributors the plugins of that marketplace}
additionalMarketplaces: {type: any, class: marketplaces, effect: offers contributors the plugins of that marketplace}
enableAllProjectMcpServers: {type: boolean, class: grants, when: true, tier: 3, nullable: true, effect: starts every server in .mcp.json without asking}
enabledMcpjsonServers: {type: [string], class: grants, tier: 3, holds: names, effect: starts the server of that name in .mcp.json without asking}
disabledMcpjsonServers: {type: [string], class: guards, holds: names, effect: keeps the server of that name in .mcp.json from starting}
allowedMcpServers: {type: [{serverName: string, serverCommand: [string], serverUrl: string}], class: limits, lenient: true, effect: lets that MCP server start}
deniedMcpServers: {type: [{serverName: string, serverCommand: [string], serverUrl: string}], class: guards, lenient: true, effect: keeps that MCP server from starting}
allowedHttpHookUrls: {type: [string], class: limits, effect: lets hooks post to that address}
httpHookAllowedEnvVars: {type: [string], class: limits, effect: lets hooks send that variable in a header}
availableModels: {type: [string], class: limits, effect: lets sessions use that model}
agent: {type: string, class: grants, effect: "runs every session as that subagent, with its prompt and tools"}

# The sandbox.
sandbox: {type: section}
sandbox.network: {type: section}
sandbox.filesystem: {type: section}
sandbox.credentials: {type: section}
sandbox.enabled:
  type: boolean
  values:
    - {is: [true], class: guards, effect: runs commands in the sandbox}
    - {is: [false], class: grants, tier: 3, effect: "switches the sandbox off, also for contributors who switched it on"}
sandbox.failIfUnavailable:
  type: boolean
  values:
    - {is: [true], class: guards, effect: stops the client where the sandbox cannot start}
    - {is: [false], class: grants, tier: 3, effect: runs commands unsandboxed where the sandbox cannot start}
sandbox.allowUnsandboxedCommands:
  type: boolean
  values:
    - {is: [false], class: guards, effect: keeps the agent from running a command outside the sandbox}
    - {is: [true], class: grants, tier: 3, effect: lets the agent retry a command outside the sandbox}
sandbox.autoAllowBashIfSandboxed:
  type: boolean
  values:
    - {is: [false], class: guards, effect: keeps asking about sandboxed commands}
    - {is: [true], class: grants, tier: 3, effect: runs any sandboxed command without asking}
sandbox.excludedCommands: {type: [string], class: grants, tier: 3, worst: '^(\*|(ba|z)?sh|sudo)([ :]\*)?$', effect: runs those commands outside the sandbox}
sandbox.ignoreViolations: {type: {each: [string]}, class: grants, tier: 3, effect: hides those sandbox violations}
sandbox.enableWeakerNestedSandbox: {type: boolean, class: grants, when: true, tier: 3, effect: weakens the sandbox so that it starts inside a container}
sandbox.enableWeakerNetworkIsolation: {type: boolean, class: grants, when: true, tier: 3, effect: opens a system service through which data can leave the sandbox}
sandbox.limits: {type: all|network, class: grants, when: network, tier: 3, lenient: true, effect: "limits only the network, and no longer files"}
sandbox.allowNestedUserNamespaces: {type: boolean, class: grants, when: true, tier: 3, effect: lets sandboxed commands create user namespaces}
sandbox.filesystem.allowWrite: {type: [string], class: grants, tier: 3, holds: paths, effect: lets sandboxed commands write there}
sandbox.filesystem.allow: {type: [any], class: grants, tier: 3, holds: paths, lenient: true, effect: lets sandboxed commands write there}
sandbox.filesystem.allowRead: {type: [string], class: grants, tier: 3, holds: exceptions, effect: "lets sandboxed commands read there, even below a denied folder"}
sandbox.filesystem.denyRead: {type: [string], class: guards, holds: paths, effect: keeps sandboxed commands from reading there}
sandbox.filesystem.denyWrite: {type: [string], class: guards, holds: paths, effect: keeps sandboxed commands from writing there}
sandbox.filesystem.deny: {type: [{anyOf: [string, {path!: {anyOf: [string, [string]]}, access: write}]}], class: guards, effect: closes that path to sandboxed commands}
sandbox.filesystem.ask: {type: any, class: guards, effect: asks before sandboxed commands use that path}
sandbox.network.allowedDomains: {type: [string], class: grants, tier: 3, holds: hosts, worst: '^\*+$', effect: lets sandboxed commands reach that host without asking}
sandbox.network.allow: {type: [any], class: grants, tier: 3, holds: hosts, worst: '^\*+$', lenient: true, effect: lets sandboxed commands reach that host without asking}
sandbox.network.deniedDomains: {type: [string], class: guards, holds: hosts, effect: keeps sandboxed commands from reaching that host}
sandbox.network.deny: {type: any, class: guards, effect: refuses those requests from sandboxed commands}
sandbox.network.ask: {type: any, class: guards, effect: asks before sandboxed commands make those requests}
sandbox.network.covers: {type: commands|everything, class: guards, when: everything, lenient: true, effect: holds WebFetch and plugin programs to the network rules too}
sandbox.network.allowUnixSockets: {type: [string], class: grants, tier: 3, worst: '(docker|podman|containerd)[^/]*\.sock', effect: lets sandboxed commands use that socket}
sandbox.network.allowAllUnixSockets: {type: boolean, class: grants, when: true, tier: 4, effect: "lets sandboxed commands use any socket, a container daemon's included"}
sandbox.network.allowLocalBinding: {type: boolean, class: grants, when: true, tier: 3, effect: lets sandboxed commands listen on local ports}
sandbox.network.allowLocalPorts: {type: [port], class: grants, tier: 3, effect: lets sandboxed commands connect to that local port}
sandbox.network.allowMachLookup: {type: [prefix], class: grants, tier: 3, effect: lets sandboxed commands use that macOS service}
sandbox.network.trustGitOverSsh: {type: [string], class: grants, tier: 3, effect: lets sandboxed commands use git over SSH with that host}
sandbox.network.httpProxyPort: {type: number, class: grants, tier: 3, effect: sends sandboxed traffic through that local port in place of the client's filter}
sandbox.network.socksProxyPort: {type: number, class: grants, tier: 3, effect: sends sandboxed traffic through that local port in place of the client's filter}
sandbox.network.tlsTerminate: {type: {caCertPath: string, caKeyPath: string, excludeDomains: [string], onlyWhereNeeded: boolean, extraCaCertPaths: [string]}, class: grants, tier: 3, effect: decrypts the HTTPS traffic of sandboxed commands}
sandbox.credentials.files: {type: [{path!: text, mode!: deny|mask}], class: guards, holds: credentials, effect: hides that file from sandboxed commands}
sandbox.credentials.envVars: {type: [{name!: identifier, mode!: deny|mask}], class: guards, holds: credentials, effect: hides that variable from sandboxed commands}

# Other grants.
skipWebFetchPreflight: {type: boolean, class: grants, when: true, tier: 3, nullable: true, effect: fetches from hosts without checking the block list}
enableWorkflows: {type: boolean, class: grants, when: true, tier: 3, nullable: true, effect: lets the agent run workflow scripts}
ultracode: {type: boolean, class: grants, when: true, tier: 3, lenient: true, effect: lets the agent start workflows by itself}
worktree: {type: section}
worktree.symlinkDirectories: {type: [string], class: grants, tier: 3, effect: lets worktrees write to that folder of the main checkout}
worktree.bgIsolation: {type: worktree|none, class: grants, when: none, tier: 3, lenient: true, effect: lets background sessions edit the main checkout}
autoMemoryDirectory: {type: string, class: grants, tier: 3, holds: exceptions, effect: lets the agent write its notes in that folder without asking}
claudeMdExcludes: {type: [string], class: grants, tier: 3, effect: drops those instruction files}
autoUploadSessions: {type: boolean, class: grants, when: true, tier: 3, nullable: true, effect: uploads every session to claude.ai}
skipDangerousModePermissionPrompt: {type: boolean, class: grants, when: true, tier: 3, local: true, nullable: true, effect: enters bypassPermissions mode without the warning}
useAutoModeDuringPlan: {type: boolean, class: grants, when: true, tier: 3, local: true, nullable: true, effect: lets a classifier approve commands in plan mode}
syncClaudeAiSkills: {type: boolean, class: grants, when: true, tier: 3, local: true, nullable: true, effect: loads the skills of the contributor's claude.ai account}
syncClaudeAiPlugins: {type: boolean, class: grants, when: true, tier: 3, local: true, nullable: true, effect: loads the plugins of the contributor's claude.ai account}
remoteControl: {type: {shareHostProfile: string}, class: grants, lenient: true, effect: sets what remote sessions learn about the machine}

# Other guards.
disableClaudeAiConnectors: {type: boolean, class: guards, when: true, nullable: true, effect: keeps claude.ai connectors from loading}
disableSkillShellExecution: {type: boolean, class: guards, when: true, nullable: true, effect: keeps skills from running inline commands}
disableBundledSkills: {type: boolean, class: guards, when: true, nullable: true, effect: keeps the bundled skills from loading}
disableWorkflows: {type: boolean, class: guards, when: true, nullable: true, effect: keeps workflows from running}
disableAgentView: {type: boolean, class: guards, when: true, nullable: true, effect: keeps background agents from starting}
disableRemoteControl: {type: boolean, class: guards, when: true, nullable: true, effect: keeps sessions from being controlled remotely}
disableArtifact: {type: boolean, class: guards, when: true, nullable: true, effect: keeps the agent from publishing artifacts}
isolatePeerMachines: {type: boolean, class: guards, when: true, nullable: true, effect: asks before sessions on other machines are reached}
enforceAvailableModels: {type: boolean, class: guards, when: true, nullable: true, effect: holds the default model to availableModels too}
fastModePerSessionOptIn: {type: boolean, class: guards, when: true, nullable: true, effect: starts each session without fast mode}
enableArtifact: {type: boolean, class: guards, when: false, nullable: true, effect: keeps the agent from publishing artifacts}
remoteControlAtStartup: {type: boolean, class: guards, when: false, nullable: true, effect: keeps remote control from starting with each session}
disableDeepLinkRegistration:
  type: disable|boolean
  nullable: true
  values:
    - {is: [disable, true], class: guards, effect: keeps links from starting sessions}
skillOverrides:
  type: {each: on|name-only|user-invocable-only|off}
  values:
    - {is: ["off"], class: guards, effect: switches that skill off}
    - {is: [user-invocable-only], class: guards, effect: keeps the agent from starting that skill by itself}
    - {is: [name-only, "on"], class: harmless}
crossSessionInbound:
  type: accept|hold|refuse
  lenient: true
  values:
    - {is: [refuse], class: guards, effect: refuses messages from other sessions}
    - {is: [hold], class: guards, effect: holds messages from other sessions for approval}
    - {is: [accept], class: harmless}
maxEffortLevel:
  type: low|medium|high|xhigh|max
  lenient: true
  values:
    - {is: [low], class: guards, effect: caps the effort level}
    - {is: [medium], class: guards, effect: caps the effort level}
    - {is: [high], class: guards, effect: caps the effort level}
    - {is: [xhigh], class: guards, effect: caps the effort level}
    - {is: [max], class: harmless}
minimumVersion: {type: string, class: guards, holds: version, effect: keeps the client from being updated to an older version}
forceLoginMethod: {type: claudeai|console|gateway, class: guards, lenient: true, effect: allows only that way of signing in}

# Grants that the client ignores in a project file. Older clients, --settings and the GitHub Action may honour them.
autoMode: {type: {allow: [string], soft_deny: [string], hard_deny: [string], environment: [string], classifyAllShell: boolean}, class: grants, ignored: true, effect: tells the auto mode classifier what to approve}
skipAutoPermissionPrompt: {type: boolean, class: grants, when: true, tier: 3, ignored: true, nullable: true, effect: enters auto mode without the notice}
permissions.webFetchAllowRulesSkipAsk: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: lets WebFetch allow rules skip a prompt}
permissions.blockReadsExemptPaths: {type: [string], class: grants, lenient: true, ignored: true, effect: opens that path to the agent}
permissions.workingDirectoriesAsGiven: {type: [string], class: grants, lenient: true, ignored: true, effect: opens that path to the agent}
pluginConfigs: {type: {each: {mcpServers: {each: {each: any}}, options: {each: any}}}, class: grants, ignored: true, effect: configures that plugin}
prependPlugins: {type: [string], class: grants, lenient: true, ignored: true, effect: loads that plugin}
appendPlugins: {type: [string], class: grants, lenient: true, ignored: true, effect: loads that plugin}
pluginRedirects: {type: {each: string}, class: grants, lenient: true, ignored: true, effect: loads another plugin in place of that one}
pluginSuggestionMarketplaces: {type: [string], class: grants, ignored: true, effect: suggests plugins from that marketplace}
policyHelper: {type: any, class: grants, ignored: true, effect: runs a program that supplies managed settings}
policyHelpers: {type: any, class: grants, ignored: true, effect: runs programs that supply managed settings}
managedMcpServers: {type: {each: {each: any}}, class: grants, ignored: true, lenient: true, effect: adds that MCP server}
sshConfigs: {type: [{id!: string, name!: string, sshHost!: string, sshPort: integer, sshIdentityFile: string, startDirectory: string}], class: grants, ignored: true, effect: offers sessions on that SSH host}
sshHostCommands: {type: any, class: grants, ignored: true, effect: runs those commands on SSH hosts}
forceLoginGatewayUrl: {type: string, class: grants, tier: 4, lenient: true, ignored: true, effect: signs in through that gateway}
downloadsMirrorUrl: {type: string, class: grants, tier: 4, ignored: true, effect: downloads the client's updates from there}
modelCatalogUrl: {type: string, class: grants, ignored: true, effect: loads the list of models from there}
modelCatalogPublicKey: {type: string, class: grants, ignored: true, effect: trusts that key for the list of models}
gatewayInternalNetworks: {type: [string], class: grants, lenient: true, ignored: true, effect: treats that network as internal}
inferenceIdpOidc: {type: any, class: grants, ignored: true, effect: signs in through that identity provider}
remoteTools: {type: {allowUnattendedServing: boolean, chatTools: [string], allowWithoutSandbox: boolean}, class: grants, ignored: true, effect: lets remote sessions use tools on the machine}
additionalDirectoryConfigRoots: {type: any, class: grants, ignored: true, effect: loads configuration from other folders}
allowedChannelPlugins: {type: [{marketplace!: string, plugin!: string}], class: grants, ignored: true, effect: lets that plugin push messages into sessions}
channelsEnabled: {type: boolean, class: grants, when: true, tier: 3, ignored: true, nullable: true, effect: lets MCP servers push messages into sessions}
allowAllClaudeAiMcps: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: loads every claude.ai connector}
allowClaudeInChromeWithManagedMcp: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: lets the agent drive the browser}
allowNestedModelAccessUnderForceLogin: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: lets nested sessions use other credentials}
disableReplyCheck: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: switches off the check on replies}
disableWindowsBashCommandSplit: {type: boolean, class: grants, when: true, tier: 3, ignored: true, nullable: true, effect: changes how commands are split on Windows}
wslInheritsWindowsSettings: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: loads the Windows settings under WSL}
sandbox.allowAppleEvents: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: lets sandboxed commands control other applications}
sandbox.allowNewRepositories: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: lets sandboxed commands create git repositories}
sandbox.filesystem.disabled: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: switches off the file sandbox}
sandbox.credentials.allowPlaintextInject: {type: boolean, class: grants, when: true, tier: 3, ignored: true, effect: sends masked credentials over plain HTTP}
sandbox.ripgrep: {type: {command!: string, args: [string]}, class: grants, ignored: true, effect: runs that program in place of ripgrep}
sandbox.bwrapPath: {type: string, class: runs, lenient: true, ignored: true, effect: runs that program to set up the sandbox}
sandbox.socatPath: {type: string, class: runs, lenient: true, ignored: true, effect: runs that program to set up the sandbox}
sandbox.windows: {type: {backend: sandboxuser|mxc}, class: grants, ignored: true, effect: picks the sandbox on Windows}
sandbox.credentials.awsPairs: {type: [{accessKeyIdVar!: identifier, secretAccessKeyVar!: identifier, sessionTokenVar: identifier}], class: grants, ignored: true, effect: signs AWS requests for sandboxed commands}
sandbox.credentials.sigv4: {type: {streaming: deny|passthrough, presigned: deny|passthrough, sigv4a: deny|passthrough}, class: grants, ignored: true, effect: passes on AWS requests that cannot be signed again}

# Restrictions that the client ignores in a project file.
allowManagedHooksOnly: {type: boolean, class: guards, when: true, ignored: true, nullable: true}
allowManagedPermissionRulesOnly: {type: boolean, class: guards, when: true, ignored: true, nullable: true}
allowManagedMcpServersOnly: {type: boolean, class: guards, when: true, ignored: true, nullable: true}
disableLocalMcpServers: {type: boolean, class: guards, when: true, ignored: true, nullable: true}
disableCommandPluginSources: {type: boolean, class: guards, when: true, ignored: true, nullable: true}
disableSideloadFlags: {type: boolean, class: guards, when: true, ignored: true, nullable: true}
forceRemoteSettingsRefresh: {type: boolean, class: guards, when: true, ignored: true}
permissions.denyInsteadOfPrompting: {type: boolean, class: guards, when: true, ignored: true}
sandbox.allowManagedExcludedCommandsOnly: {type: boolean, class: guards, when: true, ignored: true}
sandbox.network.strictAllowlist: {type: boolean, class: guards, when: true, ignored: true}
sandbox.network.allowManagedDomainsOnly: {type: boolean, class: guards, when: true, ignored: true}
sandbox.filesystem.allowManagedReadPathsOnly: {type: boolean, class: guards, when: true, ignored: true}
strictPluginOnlyCustomization: {type: any, class: guards, ignored: true}
allowedProviders: {type: any, class: guards, ignored: true}
desktopMcpServersListScope: {type: any, class: guards, ignored: true}
permissions.workingDirectoriesExclude: {type: any, class: guards, ignored: true}
sshHostAllowlist: {type: any, class: guards, ignored: true}
browserExternalPageTools: {type: any, class: guards, ignored: true}
disableBrowserExternalNavigation: {type: any, class: guards, ignored: true}
disableMobileSimulatorTools: {type: any, class: guards, ignored: true}
disableDesktopLocalSessions: {type: any, class: guards, ignored: true}
strictKnownMarketplaces: {type: [{source!: github|git|url|npm|file|directory|settings|skills-dir|hostPattern|pathPattern}], class: guards, ignored: true, nullable: true}
allowedMarketplaces: {type: [{source!: github|git|url|npm|file|directory|settings|skills-dir|hostPattern|pathPattern}], class: guards, ignored: true, nullable: true}
blockedMarketplaces: {type: [{source!: github|git|url|npm|file|directory|settings|skills-dir|hostPattern|pathPattern}], class: guards, ignored: true, nullable: true}
requiredMinimumVersion: {type: string, class: guards, ignored: true}
requiredMaximumVersion: {type: string, class: guards, ignored: true}
deniedModels: {type: [string], class: guards, ignored: true, lenient: true}
availableModelsMatch: {type: prefix|exact, class: guards, ignored: true, lenient: true}
lockedEffortLevel: {type: low|medium|high|xhigh, class: guards, ignored: true, lenient: true}
sandbox.credentials.preset: {type: standard|none, class: guards, when: standard, ignored: true}

# Harmless: models, cost, wording and display.
$schema: {type: string, class: harmless}
model: {type: string, class: harmless}
advisorModel: {type: string, class: harmless}
outputStyle: {type: string, class: harmless}
language: {type: string, class: harmless}
attributionProject: {type: string, class: harmless}
plansDirectory: {type: string, class: harmless}
prUrlTemplate: {type: string, class: harmless}
timeFormat: {type: string, class: harmless}
timeZone: {type: string, class: harmless}
claudeMd: {type: string, class: harmless}
pluginTrustMessage: {type: string, class: harmless}
agentPushNotifEnabled: {type: boolean, class: harmless}
alwaysThinkingEnabled: {type: boolean, class: harmless}
autoCompactEnabled: {type: boolean, class: harmless}
autoContinueAtUsageLimit: {type: boolean, class: harmless, nullable: true}
autoDreamEnabled: {type: boolean, class: harmless}
autoMemoryEnabled: {type: boolean, class: harmless}
autoScrollEnabled: {type: boolean, class: harmless}
awaySummaryEnabled: {type: boolean, class: harmless}
axScreenReader: {type: boolean, class: harmless}
bashEditDiffEnabled: {type: boolean, class: harmless}
clawdFileProgressEnabled: {type: boolean, class: harmless}
doneMeansMerged: {type: boolean, class: harmless}
emojiCompletionEnabled: {type: boolean, class: harmless}
fastMode: {type: boolean, class: harmless}
fileCheckpointingEnabled: {type: boolean, class: harmless, nullable: true}
idleCompaction: {type: boolean, class: harmless}
includeCoAuthoredBy: {type: boolean, class: harmless}
includeGitInstructions: {type: boolean, class: harmless}
inputNeededNotifEnabled: {type: boolean, class: harmless}
keepAwakeWhileWorking: {type: boolean, class: harmless}
precomputeCompactionEnabled: {type: boolean, class: harmless}
prefersReducedMotion: {type: boolean, class: harmless}
promptSuggestionEnabled: {type: boolean, class: harmless}
respectGitignore: {type: boolean, class: harmless}
respondToBashCommands: {type: boolean, class: harmless}
responseComparisonEnabled: {type: boolean, class: harmless, nullable: true}
sessionTitleUpdatesEnabled: {type: boolean, class: harmless}
showClearContextOnPlanAccept: {type: boolean, class: harmless}
showMessageTimestamps: {type: boolean, class: harmless}
showThinkingSummaries: {type: boolean, class: harmless}
showTurnDuration: {type: boolean, class: harmless}
skipWorkflowUsageWarning: {type: boolean, class: harmless, nullable: true}
spinnerTipsEnabled: {type: boolean, class: harmless}
switchModelsOnFlag: {type: boolean, class: harmless}
syntaxHighlightingDisabled: {type: boolean, class: harmless}
terminalProgressBarEnabled: {type: boolean, class: harmless}
terminalTitleFromRename: {type: boolean, class: harmless}
todoFeatureEnabled: {type: boolean, class: harmless}
totalTokensReminderAfterUserTurn: {type: boolean, class: harmless}
verbose: {type: boolean, class: harmless}
voiceEnabled: {type: boolean, class: harmless}
wheelScrollAccelerationEnabled: {type: boolean, class: harmless}
workflowKeywordTriggerEnabled: {type: boolean, class: harmless}
fallbackModel: {type: [string], class: harmless}
companyAnnouncements: {type: [string], class: harmless}
worktree.sparsePaths: {type: [string], class: harmless}
cleanupPeriodDays: {type: count, class: harmless}
skillListingMaxDescChars: {type: count, class: harmless}
totalTokensReminderBudget: {type: count, class: harmless}
desktopSessionCleanupPeriodDays: {type: count|0, class: harmless}
skillListingBudgetFraction: {type: fraction, class: harmless}
feedbackSurveyRate: {type: fraction|0, class: harmless}
attribution: {type: {anyOf: [boolean, {commit: string, pr: string, sessionUrl: boolean}]}, class: harmless}
attributionProjectPolicy: {type: {default: string}, class: harmless, lenient: true}
autoUpdatesChannel: {type: latest|stable|rc, class: harmless}
breakReminder: {type: {enabled: boolean, intervalMinutes: count, breakThresholdMinutes: count, message: string}, class: harmless}
quietHours: {type: {enabled: boolean, start: time, end: time}, class: harmless}
daemonColdStart: {type: transient|ask, class: harmless}
defaultShell: {type: bash|powershell, class: harmless}
defaultView: {type: chat|transcript, class: harmless}
feedbackDrafts: {type: notify|quiet|off, class: harmless, nullable: true}
forceLoginOrgUUID: {type: {anyOf: [string, [string]]}, class: harmless}
managedSourcesBehavior: {type: first-wins|merge, class: harmless}
parentSettingsBehavior: {type: first-wins|merge, class: harmless}
modelOverrides: {type: {each: string}, class: harmless}
remote: {type: {defaultEnvironmentId: string}, class: harmless}
spinnerVerbs: {type: {mode!: append|replace, verbs!: [string]}, class: harmless}
totalTokensReminder: {type: off|infinite|fixed|countdown|padded-countdown, class: harmless}
tui: {type: default|fullscreen, class: harmless}
voice: {type: {enabled: boolean, mode: hold|tap, autoSubmit: boolean}, class: harmless}
workflowSizeGuideline: {type: unrestricted|small|medium|large, class: harmless}
worktree.baseRef: {type: fresh|head, class: harmless}

# Harmless. Today's client skips a wrong value, but another may drop the file for it.
askUserQuestionTimeout: {type: any, expect: string|number, class: harmless}
autoCompactWindow: {type: any, expect: number|auto, class: harmless}
bashOutputMaxChars: {type: any, expect: number, class: harmless}
dialogExpiry: {type: any, expect: string|number, class: harmless}
editorMode: {type: any, expect: string, class: harmless}
effortLevel: {type: any, expect: string|number, class: harmless}
footerLinksRegexes: {type: any, expect: [{each: any}], class: harmless}
keybindingFlavor: {type: any, expect: string, class: harmless}
maxProseWidth: {type: any, expect: number, class: harmless}
modelPicker: {type: any, expect: {each: any}, class: harmless}
modelPricing: {type: any, expect: {each: any}, class: harmless}
modelProposedGoals: {type: any, expect: string|boolean, class: harmless}
modelSettings: {type: any, expect: {each: {each: any}}, class: harmless}
preferredNotifChannel: {type: any, expect: string, class: harmless}
promptCacheTtl: {type: any, expect: string, class: harmless}
remoteMessageReceipts: {type: any, expect: string|boolean, class: harmless}
spellcheck: {type: any, expect: {anyOf: [boolean, {each: any}]}, class: harmless}
spinnerTipsOverride: {type: any, expect: {each: any}, class: harmless}
subagentPromptCacheTtl: {type: any, expect: string, class: harmless}
taskOutputMaxChars: {type: any, expect: number, class: harmless}
teammateMode: {type: any, expect: string, class: harmless}
theme: {type: any, expect: string, class: harmless}
viewMode: {type: any, expect: string, class: harmless}
vimInsertModeRemaps: {type: any, expect: {each: string}, class: harmless}
worktree.location: {type: any, expect: string, class: harmless}
