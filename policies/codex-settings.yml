# The keys of Codex's config.toml, hooks.json and subagents. Package agent/keys explains the fields.

- {class: lifts, when: [danger-full-access], effect: runs every command outside the sandbox without asking, names: [sandbox_mode]}
- {class: grants, tier: 3, when: [workspace-write], looser: [danger-full-access], effect: lets commands write to the project without asking, names: [sandbox_mode]}
- {class: guards, when: [read-only], effect: keeps commands from writing, names: [sandbox_mode]}
- {class: invalid, effect: "must be read-only, workspace-write or danger-full-access; Codex does not start", names: [sandbox_mode]}

- {class: lifts, when: [":danger-full-access"], effect: runs every command outside the sandbox without asking, names: [default_permissions, permissions.*.extends]}
- {class: guards, when: [":read-only"], effect: keeps commands from writing, names: [default_permissions, permissions.*.extends]}
- {class: grants, tier: 3, when: [":workspace"], looser: [":danger-full-access"], effect: lets commands write to the project without asking, names: [default_permissions, permissions.*.extends]}
- {class: grants, tier: 3, effect: picks the profile that sets the sandbox, names: [default_permissions, permissions.*.extends]}
- {class: guards, when: [deny, none], looser: [read], effect: keeps commands from that path or host, names: [permissions.*.filesystem.*, permissions.*.filesystem.*.*, permissions.*.network.domains.*]}
- {class: read, names: [permissions.*.filesystem.*, permissions.*.filesystem.*.*], when: [read]}
- {class: harmless, names: [permissions.*.description, permissions.*.filesystem.glob_scan_max_depth]}
- {class: grants, tier: 3, effect: lets commands write there without asking, names: [permissions.*.filesystem, permissions.*.workspace_roots, sandbox_workspace_write.writable_roots]}
- {class: guards, when: ["false"], effect: keeps commands off the network, names: [sandbox_workspace_write.network_access, permissions.*.network.enabled]}
- {class: grants, tier: 3, effect: lets commands use the network without asking, names: [sandbox_workspace_write.network_access, permissions.*.network]}
- {class: guards, effect: keeps commands from writing to the temporary folder, names: [sandbox_workspace_write.exclude_*]}

- {class: harmless, when: [on-request, on-failure, never], names: [approval_policy]}
- {class: invalid, form: '^[^{]', effect: must be on-request or never; Codex does not start, names: [approval_policy]}
- {class: guards, when: ["false"], effect: refuses those calls in place of asking, names: [approval_policy.granular.*]}
- {class: harmless, when: ["true"], names: [approval_policy.granular.*]}
- {class: harmless, when: [user], names: [approvals_reviewer]}
- {class: grants, tier: 3, effect: lets a model approve calls in place of a person, names: [approvals_reviewer, auto_review]}

- {class: hooks, blocking: [PreToolUse, PermissionRequest], names: [hooks]}
- {class: guards, when: ["false"], effect: takes the shell away, names: [features.shell_tool]}
- {class: grants, tier: 3, when: ["false"], effect: "switches off hooks, guards included", names: [features.hooks, features.codex_hooks]}
- {class: grants, when: ["false"], effect: changes the shell's flags that the rules see, names: [allow_login_shell]}
- {class: harmless, when: ["true"], names: [allow_login_shell, features.shell_tool, features.hooks, features.codex_hooks]}
- class: harmless
  names: [features.multi_agent*, features.collab*, features.steer, features.unified_exec, features.undo, features.personality, features.fast_mode,
    features.shell_snapshot, features.memories, features.goals, features.runtime_metrics, features.prevent_idle_sleep, features.child_agents_md]
- {class: grants, effect: switches on a feature that may give the agent more tools, names: [features, tools]}
- {class: harmless, when: [cached], names: [web_search]}
- {class: guards, when: [disabled], effect: takes web search away, names: [web_search]}
- {class: grants, tier: 1, effect: lets the agent search the live web without asking, names: [web_search]}
- {class: guards, when: [none, core], effect: keeps variables from commands, names: [shell_environment_policy.inherit]}
- {class: guards, effect: keeps variables from commands, names: [shell_environment_policy.exclude]}
- {class: limits, tier: 3, effect: hands commands that variable, names: [shell_environment_policy.include_only]}
- {class: read, names: [shell_environment_policy.set, mcp_servers]}
- {class: grants, tier: 3, effect: changes the environment of every command, names: [shell_environment_policy]}
- {class: harmless, names: [marketplaces.*.last_updated, marketplaces.*.last_revision]}
- {class: grants, effect: "loads a plugin or an app, whose tools and hooks come from elsewhere", names: [plugins, marketplaces, apps]}
- {class: loads, effect: gives a subagent the settings of that file, names: [agents.*.config_file]}

# Codex 0.177 takes none of these from a project. Earlier versions do.
- {class: runs, takes: words, effect: "runs that command after each turn, in versions that honour it here", names: [notify]}
- class: grants
  tier: 3
  effect: changes where requests or telemetry go, in versions that honour it here
  names: [model_provider, model_providers, otel, "*_base_url", responses_api_metadata, apps_mcp_product_sku]
- {class: grants, effect: "picks or defines other settings, in versions that honour it here", names: [profile, profiles]}

- {class: invalid, form: '^(?:[^tf]|t[^r]|f[^a])', effect: must be true or false; Codex does not start, names: [hide_agent_reasoning, show_raw_agent_reasoning, check_for_update_on_startup]}
- class: harmless
  names: [$schema, name, description, nickname_candidates, model, review_model, model_reasoning_*, model_verbosity, model_context_window, model_auto_compact_*,
    model_supports_*, plan_mode_*, service_tier, personality, project_doc_*, "*instructions*", "*compact_prompt*", commit_attribution, history, memories, tui, desktop,
    notice, analytics, feedback, file_opener, hide_agent_reasoning, show_raw_agent_reasoning, check_for_update_on_startup, disable_paste_burst,
    suppress_unstable_features_warning, tool_output_token_limit, background_terminal_*, skills, projects, agents.max_*, agents.job_*, agents.default_*,
    agents.enabled, agents.*.description, agents.*.nickname_candidates]
