- id: permgate
  name: permgate
  description: Stop a push that gives coding agents unreviewed permissions.
  entry: permgate pre-push
  language: golang
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
