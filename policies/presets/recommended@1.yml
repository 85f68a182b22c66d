# Guards that few repositories can do without. A released preset never changes.
version: 1
deny:
  - Read(.env)
  - Read(.env.local)
  - Read(~/.ssh/**)
  - Read(~/.aws/**)
  - Bash(sudo *)
never:
  - Bash(sudo *)
  - Bash(git push --force *)
  - Bash(rm -rf *)
