# recommended@1, with every grant reviewed under its own name and every tier-4
# grant closed or accepted with a reason. A released preset never changes.
version: 1
extends: [recommended@1]
ask:
  - Edit(/.permgate.yml)
  - Edit(/.github/workflows/**)
never:
  - Bash(git reset --hard *)
  - Bash(permgate approve *)
checks:
  covered-grant: error
  tier4-allowed: error
  tier4-used: error
  dead-rule: error
  stale-approval: error
