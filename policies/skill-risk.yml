# The risk formula and the sandbox's limits. docs/reference/skills.md explains both.
resource_sensitivity: {filesystem: 0.3, network: 0.5, environment: 0.7, process: 0.85, credential: 0.9, memory: 0.8}
access_level_risk: {read: 0.2, write: 0.5, execute: 0.8, delete: 0.9}

# Where the tier of a target is known, it replaces the sensitivity of the resource. Tier 0 is unclassified.
tier_sensitivity: {1: 0.3, 2: 0.45, 3: 0.55, 0: 0.6, 4: 0.88}

weights:
  resource_sensitivity: 0.7
  access_level_risk: 0.15
  path_specificity: 0.34
  justification: 0.17
  permission_count: 0.025
  skill_age: 0.08
  author_trust: 0.15

threshold: 0.6

levels:
  - {name: low, from: 0, network_calls: 100, file_ops: 200, timeout_seconds: 120}
  - {name: medium, from: 0.3, network_calls: 50, file_ops: 100, timeout_seconds: 60}
  - {name: high, from: 0.6, network_calls: 10, file_ops: 50, timeout_seconds: 30}
  - {name: critical, from: 0.8, network_calls: 5, file_ops: 10, timeout_seconds: 10}
