
const asJSON = (value) => JSON.stringify(value, null, 2) + "\n";
const exampleDenies = ["Bash(git push --force *)", "Read(./.env)"];

// Each example fills the fields of those ids.
const examples = {
  "Claude Code": {
    config: asJSON({
      permissions: { allow: ["Bash(npm test *)", "Bash(git push *)", "WebFetch(domain:docs.example.com)"], deny: exampleDenies },
      hooks: { Stop: [{ hooks: [{ type: "command", command: "npm run lint" }] }] },
    }),
    command: "npm test && git push origin main -f",
    after: asJSON({ permissions: { allow: ["Bash(npm *)", "Bash(git push *)"], deny: exampleDenies.slice(0, 1) } }),
  },
  "MCP servers": {
    config: asJSON({
      mcpServers: {
        files: { command: "npx", args: ["-y", "@example/files-server", "/"] },
        tickets: { url: "http://tickets.example.com/mcp", headers: { Authorization: "Bearer ${TICKETS_TOKEN}" } },
        notes: { command: "uvx", args: ["example-notes==1.2.0"], disabled: true },
      },
    }),
    allow: "tickets.*",
    deny: "tickets.delete_ticket",
    tool: "mcp__tickets__delete_ticket",
    after: asJSON({ mcpServers: { files: { command: "npx", args: ["-y", "@example/files-server@1.4.0", "./docs"] } } }),
  },
  "Codex": {
    config: 'prefix_rule(pattern = ["git", "push"], decision = "allow")\nprefix_rule(pattern = ["git", "push", "--force"], decision = "forbidden")\n',
    command: "git push origin main --force",
    after: 'prefix_rule(pattern = ["git"], decision = "allow")\n',
  },
};
