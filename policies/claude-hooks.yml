# Claude Code's hooks, as of client 2.1.358. Types are written as in claude-settings.yml.

# The events besides PreToolUse, PermissionRequest and PreSkillShellCommand, which can block a call.
events: [PostToolUse, PostToolUseFailure, PostToolBatch, PermissionDenied, UserPromptSubmit, UserPromptExpansion, SessionStart, SessionEnd,
  Setup, Stop, StopFailure, Interrupt, SubagentStart, SubagentStop, PreCompact, PostCompact, PreModelSwitch, PostModelSwitch, Notification,
  MessageDisplay, TeammateIdle, TaskCreated, TaskCompleted, Elicitation, ElicitationResult, ConfigChange, WorktreeCreate, WorktreeRemove,
  InstructionsLoaded, CwdChanged, FileChanged, DirectoryAdded]

group: {matcher: string, hooks!: [any]}
handler: {type!: command|http|mcp_tool|prompt|agent, if: string, timeout: positive, statusMessage: string, once: boolean}
types:
  command: {command!: string, args: [string], shell: bash|powershell, onFailure: continue|block, async: boolean, asyncRewake: boolean,
    holdsTools: boolean, rewakeMessage: text, rewakeSummary: text}
  http: {url!: address, headers: {each: string}, allowedEnvVars: [string], onFailure: continue|block}
  mcp_tool: {server!: string, tool!: string, input: {each: any}}
  prompt: {prompt!: string, model: string, continueOnBlock: boolean}
  agent: {prompt!: string, model: string}
