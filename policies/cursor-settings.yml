# The keys of Cursor's files. Package agent/keys explains the fields.

# cli.json, cli-config.json and permissions.json
- {class: read, names: [mcpServers, permissions.allow, permissions.deny, terminalAllowlist, mcpAllowlist]}
- {class: harmless, when: [allowlist], names: [approvalMode]}
- {class: lifts, when: [unrestricted], effect: runs every command that no rule denies, names: [approvalMode]}
- {class: grants, tier: 3, effect: lets a model approve calls in place of a person, names: [approvalMode, autoRun]}

# sandbox.json, and the CLI's sandbox
- {class: guards, when: [enabled, workspace_readonly, deny], names: [sandbox.mode, type, networkPolicy.default]}
- {class: harmless, when: [workspace_readwrite], names: [type]}
- {class: guards, names: [networkPolicy.deny, disableTmpWrite]}
- {class: grants, tier: 3, effect: widens or switches off the sandbox, names: [sandbox, type, networkPolicy, additionalRead*Paths]}

# hooks.json
- {class: hooks, blocking: [beforeShellExecution, beforeMCPExecution, beforeReadFile, beforeTabFileRead, preToolUse, subagentStart], names: [hooks]}

# worktrees.json and environment.json
- {class: runs, effect: runs whenever Cursor makes a worktree, names: [setup-worktree*]}
- {class: runs, effect: runs whenever a cloud agent starts, names: [install, start]}
- {class: read, names: [terminals]}
- {class: loads, effect: builds the cloud agent's machine from that file, names: [build.dockerfile]}

- class: harmless
  names: [$schema, version, name, description, editor, display, model, selectedModel, modelParameters, hasChangedDefaultModel, maxMode, attribution, hints,
    notifications, rewind, suggestNextPrompt, statusIndicators, "*PromptStreak", privacyCache, network.useHttp1ForAgent, build.context, ports]
