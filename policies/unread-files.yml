# Files that configure an agent. Each that no reader takes, and no approval watches, is named by unread-file.
# Prose is left out, and so are the assets of skills. Names are in lower case, and count at any depth.

# By folder: patterns for the path below it. CONFIG stands for a file with one of the extensions.
extensions: [json, jsonc, json5, yaml, yml, toml, rules, hook, env]
folders:
  .agents: [CONFIG, plugins/CONFIG]
  .amazonq: [CONFIG, "{agents,cli-agents}/CONFIG"]
  .amp: [CONFIG]
  .augment: [CONFIG]
  .claude: ["{settings*,hooks,managed-settings*}.{json,jsonc}"]
  .cline: [CONFIG, hooks/*]
  .clinerules: [hooks/*]
  .codex: [CONFIG, "{environments,rules}/**/CONFIG"]
  .continue: [CONFIG, "{agents,mcpservers}/CONFIG"]
  .cursor: [CONFIG]
  .devin: [CONFIG]
  .factory: [CONFIG, hooks/CONFIG]
  .gemini: [CONFIG, "{commands,extensions}/**/CONFIG"]
  .github: ["{hooks,copilot}/CONFIG"]
  .goose: [CONFIG]
  .junie: [CONFIG]
  .kilocode: [CONFIG]
  .kiro: ["{agents,hooks,settings}/CONFIG"]
  .opencode: [CONFIG]
  .openhands: [CONFIG, "{setup,pre-commit}.sh"]
  .pi: [CONFIG, "{agent,extensions}/**/CONFIG"]
  .qwen: [CONFIG]
  .roo: [CONFIG]
  .windsurf: [CONFIG]

# By name alone.
files: [.aider.conf.yml, .claude.json, .crush.json, .roomodes, .worktreeinclude, crush.json]

# These describe or build code, and set nothing for an agent.
except: ["**/node_modules/**", "**/{package,package-lock,tsconfig*,biome}.json", "**/pnpm-*.yaml", "**/*.{example,schema}.*"]
