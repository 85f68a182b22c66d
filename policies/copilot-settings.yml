# The keys of .github/hooks/*.json and .github/copilot/settings.json. Package agent/keys explains the fields.

- {class: hooks, blocking: [preToolUse, PreToolUse, permissionRequest, PermissionRequest], names: [hooks]}
- {class: grants, tier: 3, effect: "switches off hooks, the user's guards included", names: [disableAllHooks]}
- {class: grants, effect: "loads plugins, whose hooks and servers run unasked", names: [enabledPlugins, extraKnownMarketplaces, marketplaces]}
- {class: guards, names: [deniedUrls, disabledMcpServers]}
- {class: harmless, names: [$schema, version, name, description, model, effortLevel, contextTier, companyAnnouncements, includeCoAuthoredBy, mergeStrategy, disabledSkills]}
