# The settings of VS Code that concern agents, and those of Copilot's repository files. Package agent/keys explains the fields.

- {class: read, names: [mcp.inputs, chat.tools.terminal.autoApprove, chat.agent.terminal.autoApprove, "*.*.*.*.terminal.allowList", "*.*.*.*.terminal.denyList"]}
- {class: lifts, when: ["true"], effect: runs every tool without asking, names: [chat.tools.autoApprove, chat.tools.global.autoApprove]}
- {class: harmless, when: ["false", default], names: [chat.tools.autoApprove, chat.tools.global.autoApprove, chat.permissions.default, claudeCode.initialPermissionMode]}
- {class: lifts, when: [autoApprove, autopilot], effect: runs every tool without asking, names: [chat.permissions.default]}
- {class: lifts, when: [bypassPermissions], effect: makes Claude Code run every call that no rule stops, names: [claudeCode.initialPermissionMode]}
- {class: guards, when: ["false"], effect: makes those calls ask, names: [chat.tools.terminal.enableAutoApprove, chat.tools.terminal.autoApproveWorkspaceNpmScripts, chat.tools.*.autoApprove.*, chat.tools.eligibleForAutoApproval.*]}
- {class: grants, tier: 3, effect: edits those files without asking, names: [chat.tools.edits.autoApprove]}
- {class: grants, tier: 3, effect: fetches those addresses without asking, names: [chat.tools.urls.autoApprove]}
- {class: grants, effect: "switches on automatic approval, also where the user has it off", names: [chat.tools.terminal.enableAutoApprove, chat.tools.terminal.autoApproveWorkspaceNpmScripts]}
- {class: grants, tier: 3, effect: "drops the built-in prompts for commands such as rm and curl", names: [chat.tools.terminal.ignoreDefaultAutoApproveRules]}
- {class: guards, when: [all], effect: makes every command that writes a file ask, names: [chat.tools.terminal.blockDetectedFileWrites]}
- {class: harmless, when: [outsideWorkspace], names: [chat.tools.terminal.blockDetectedFileWrites]}
- {class: grants, tier: 3, effect: lets approved commands write anywhere, names: [chat.tools.terminal.blockDetectedFileWrites]}
- {class: guards, when: ["true", "on"], effect: runs commands in a sandbox, names: [chat.tools.terminal.sandbox.enabled, chat.agent.sandbox, chat.agent.sandbox.enabled]}
- {class: read, names: [chat.hookFilesLocations]}
- {class: grants, effect: "loads plugins, whose hooks and servers run unasked", names: [chat.plugin*, chat.plugins.*]}
- {class: grants, tier: 3, when: ["on"], effect: "starts the folder's automatic tasks without asking, in versions that honour it here", names: [task.allowAutomaticTasks]}
- {class: guards, names: [roo-cline.deniedCommands]}
- {class: lifts, form: '"\*"', effect: makes Roo run any command without asking, names: [roo-cline.allowedCommands]}
- {class: grants, effect: makes Roo run that without asking, names: [roo-cline.allowedCommands, roo-cline.alwaysAllow*, roo-cline.autoApprov*]}
- {class: runs, effect: starts Claude Code through that program, names: [claudeCode.claudeProcessWrapper]}
- class: harmless
  names: [task.allowAutomaticTasks, chat.tools.terminal.outputLocation, chat.tools.terminal.simpleCollapsible, chat.tools.terminal.preventShellHistory,
    chat.tools.terminal.shellIntegrationTimeout, chat.tools.terminal.enforceTimeoutFromModel, chat.tools.todos.*, chat.tools.autoExpandFailures]
