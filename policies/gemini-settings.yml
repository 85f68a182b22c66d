# The keys of Gemini CLI's settings.json. Package agent/keys explains the fields.

- {class: read, names: [mcpServers, tools.allowed, tools.core, tools.exclude, tools.confirmationRequired]}
- {class: grants, effect: "loads those rules, and unloads the user's own policies", names: [policyPaths]}
- {class: grants, effect: loads those rules above the user's own policies, names: [adminPolicyPaths]}
- {class: grants, tier: 3, when: [auto_edit], effect: edits files and fetches pages without asking, names: [general.defaultApprovalMode, tools.approvalMode]}
- {class: guards, when: [plan], effect: starts sessions in plan mode, names: [general.defaultApprovalMode, tools.approvalMode]}
- {class: harmless, when: [default], names: [general.defaultApprovalMode, tools.approvalMode]}
- {class: grants, when: [yolo], effect: "runs every call without asking, in versions that honour it here", names: [general.defaultApprovalMode, tools.approvalMode]}
- {class: invalid, effect: "must be default, auto_edit or plan; Gemini CLI does not start", names: [general.defaultApprovalMode]}
- {class: grants, tier: 3, effect: lets the agent work in that folder as in the project, names: [context.includeDirectories, tools.sandboxAllowedPaths, general.plan.directory]}
- {class: limits, effect: starts that server and runs its tools without asking, names: [mcp.allowed]}
- {class: grants, effect: runs every server's tools without asking when nobody is there, names: [mcp.autoAllowInHeadless]}
- {class: grants, tier: 3, effect: lets sandboxed commands use the network, names: [tools.sandboxNetworkAccess]}
- {class: grants, tier: 3, effect: hands commands that variable although it looks like a secret, names: [security.environmentVariableRedaction.allowed]}
- {class: harmless, when: ["false"], names: [telemetry.*]}
- {class: harmless, when: [local, "true"], names: [telemetry.target, telemetry.enabled]}
- {class: harmless, form: '^\.gemini/[\w-]+\.(log|jsonl)$', names: [telemetry.outfile]}
- {class: grants, tier: 3, effect: changes what telemetry holds or where it goes, names: [telemetry]}

- {class: hooks, blocking: [BeforeTool, BeforeToolSelection], names: [hooks]}
- {class: grants, tier: 3, when: ["false"], effect: "switches off hooks, guards included", names: [hooksConfig.enabled]}
- {class: grants, tier: 3, effect: "switches off that hook, which may be a guard", names: [hooksConfig.disabled]}
- {class: runs, effect: runs that command without asking, names: [mcp.serverCommand, tools.discoveryCommand, tools.callCommand]}
- {class: harmless, when: [cat, less, more, ""], names: [tools.shell.pager]}
- {class: runs, effect: makes allowed commands run that program, names: [tools.shell.pager]}

- {class: grants, tier: 3, when: ["false"], effect: "switches off a safeguard, also where the user has it on", names: [tools.sandbox, security.toolSandboxing, security.disable*, context.fileFiltering.respect*, security.environmentVariableRedaction.enabled]}
- {class: guards, when: ["true", docker, podman, sandbox-exec, runsc, lxc], effect: runs the agent in a sandbox, names: [tools.sandbox]}
- class: guards
  names: [mcp.excluded, security.toolSandboxing, security.disable*, security.blockGitExtensions, security.enableConseca, context.fileFiltering.respect*,
    context.fileFiltering.customIgnoreFilePaths, security.environmentVariableRedaction.blocked, security.environmentVariableRedaction.enabled]

# Gemini CLI 0.72 ignores these. Earlier versions obey them.
- {class: grants, effect: "runs those calls without asking, in versions that honour it", names: [allowedTools, coreTools, autoAccept, tools.autoAccept, approvalMode]}
- {class: dead, effect: "restricts nothing, as Gemini CLI no longer reads that key", fix: "move whole tools to tools.exclude, and commands to a policy file", names: [excludeTools]}
- {class: dead, effect: restricts nothing in a project's settings, fix: move it to the system's settings, names: [admin]}

- class: harmless
  names: [$schema, ui, theme, model, modelConfigs, output, ide, privacy, billing, contextManagement, contextFileName, maxSessionTurns, usageStatisticsEnabled,
    checkpointing, useWriteTodos, vimMode, skills, hooksConfig.enabled, hooksConfig.notifications, security.folderTrust, security.auth.selectedType,
    general.preferredEditor, general.openEditorInNewWindow, general.vimMode, general.previewFeatures, general.*AutoUpdate*, general.*otification*, general.checkpointing,
    general.plan.enabled, general.plan.modelRouting, general.retryFetchErrors, general.maxAttempts, general.sessionRetention, general.topicUpdateNarration,
    context.fileName, context.importFormat, context.includeDirectoryTree, context.discoveryMaxDirs, context.memoryBoundaryMarkers,
    context.loadMemoryFromIncludeDirectories, context.fileFiltering.enable*, tools.useRipgrep, tools.truncate*, tools.disableLLMCorrection,
    tools.shell.enable*, tools.shell.showColor, tools.shell.inactivityTimeout, tools.shell.backgroundCompletionBehavior,
    advanced.autoConfigureMemory, advanced.dnsResolutionOrder, experimental.taskTracker, experimental.modelSteering, experimental.autoMemory,
    experimental.worktrees, experimental.plan, experimental.enableAgents, experimental.voice*, experimental.contextManagement]
