# JavaScript runtimes, package managers and tools.

node nodejs tsx ts-node vite-node esno babel-node zx:
  - version: -v
  - takes: -r --require --import --loader --env-file -P --project --tsconfig
  - 1 checks a script's syntax: --check|-c not:-r|--require|--import
  - 2 runs the project's tests or scripts: --test, --run=*
    eg: --test ; --run build
  - 4 runs any code: -e|--eval|-p|--print, $
    eg: -e 'console.log(1)' ; $
  - 1 runs a script: watch not:--test|--run <script>
    for: tsx
    eg: watch src/main.ts
  - 1 runs a script: not:--test|--run <script>
    eg: scripts/build.js

deno:
  - version: -V
  - takes: -c --config
  - 4 runs any code: eval|repl|x, $, run npm:*|jsr:*
    eg: eval 'console.log(1)' ; run npm:some-package
  - 4 publishes a package or site: publish|deploy not:--dry-run
  - 2 runs the project's tasks, tests or checks: task|test|lint|fmt|check|bench|compile|coverage|serve
  - 1 shows modules or documentation: info|doc|outdated|types
  - 3 changes dependencies: add|remove|install|cache|upgrade|init
  - 1 runs a script: run <script>, <script>
    eg: run main.ts ; main.ts

npm:
  - version: -v
  - global: --silent ; --prefix .
  - takes: --prefix -w --workspace --registry --tag --loglevel --cache --userconfig --otp --access
  - escape 4 runs any program as the script shell: run|run-script|test|t|start --script-shell|--node-options=*
    eg: test --script-shell=./other ; run build --script-shell=./other
  - 1 shows what it would do: publish|install|pack|unpublish --dry-run
  - 4 publishes or withdraws a package: publish|unpublish|deprecate, dist-tag add|rm
    eg: publish
  - 4 hands out access to packages: token|adduser, owner add|rm, access grant|set|revoke
    eg: token create
  - named 4 prints the registry token: config get ~*_authToken*
    eg: config get //registry.example.com/:_authToken
  - 1 runs a package: exec|x not:-y|--yes <package>, exec|x <download>, exec|x -c|--call=<line>, explore * <command>
    eg: exec tsc ; exec -y tsc ; exec -c tsc ; explore lodash -- ls
  - 2 runs one of the project's scripts: run|run-script *, run|run-script|test|t|tst|start|stop|restart|pack
    eg: run build ; run test ; test
  - 3 changes dependencies: audit fix
  - 1 reads package information: ls|list|ll|view|info|show|v|outdated|audit|search|why|explain|fund|doctor|ping|whoami|root|prefix|bin|query|diff|docs|help|get|sbom, config|pkg get|list|ls, cache|dist-tag|owner ls|verify, version $
    eg: ls ; view react version
  - 3 changes dependencies or settings: install|i|add|ci|uninstall|un|remove|rm|update|up|upgrade|dedupe|prune|link|unlink|rebuild|init|create|version|login|logout|set|config|pkg|cache|shrinkwrap
    eg: install ; install lodash ; ci
  - usual: uninstall lodash ; view react version ; info react version

npx bunx:
  - version: -v
  - takes: --prefix -w --workspace
  - named 3 installs a package and runs it: -p|--package=* <download>
    eg: -p typescript tsc
  - 1 runs a package: not:-y|--yes <package>, <download>, -c|--call=<line>, $
    eg: tsc ; -y tsc ; -c tsc

pnpx uvx:
  - takes: --from --with -p --python
  - 1 runs a package: <download>, $
    eg: ruff check

pnpm:
  - version: -v
  - global: --silent
  - takes: -F --filter -C --dir --reporter
  - 1 shows what it would do: publish --dry-run
  - 4 publishes a package: publish|unpublish
    eg: publish
  - 2 runs a command with the project's packages: exec <command>
    eg: exec tsc
  - 1 runs a package: dlx <download>
    eg: dlx prettier --check .
  - 2 runs one of the project's scripts: run|run-script *, run|test|t|start|pack
    eg: run build
  - 3 changes dependencies: audit --fix
  - 1 reads package information: ls|list|ll|why|outdated|audit|view|info|search|licenses|root|bin|whoami|help, config get|list, store path|status
  - 3 changes dependencies or settings: install|i|add|remove|rm|uninstall|update|up|upgrade|link|unlink|dedupe|prune|rebuild|import|fetch|init|create|patch|patch-commit|approve-builds|store|config|setup|env|self-update|version|login, $
    eg: install
  - 2 runs one of the project's scripts or tools: <tool>
    eg: build

yarn:
  - version: -v
  - global: --silent
  - takes: --cwd
  - 4 publishes a package: publish, npm publish, workspace * publish
    eg: publish
  - 2 runs a command with the project's packages: exec <command>, workspace * exec <command>
    eg: exec tsc ; workspace web exec tsc
  - 1 runs a package: dlx <download>
    eg: dlx prettier --check .
  - 2 runs one of the project's scripts: run *, run|test|start|pack, workspaces foreach|run
    eg: run build
  - 1 reads package information: list|why|info|outdated|audit|licenses|bin|explain|help, config get|list, workspaces list|info, npm audit|info|whoami
  - 3 changes dependencies or settings: install|add|remove|upgrade|up|upgrade-interactive|link|unlink|dedupe|init|create|global|cache|config|set|plugin|version|login|patch, workspace * add|remove|up|upgrade, $
    eg: install
  - 2 runs one of the project's scripts or tools: workspace * <tool>, <tool>
    eg: build ; workspace web build

bun:
  - version: -v
  - global: --silent
  - takes: --cwd -F --filter -r --preload --env-file
  - 2 runs the project's tests or build: test|build
    eg: test
  - 4 runs any code: ^-e|--eval|-p|--print not:~install|i|add|x, run -e|--eval|-p|--print, repl|exec
    eg: -e 'console.log(1)' ; run -e 'console.log(1)'
  - 4 publishes a package: publish not:--dry-run
  - 1 runs a package: x <package>
    eg: x tsc
  - 1 reads package information: outdated|why|info|audit, pm ls|bin|view, run $, $
  - 3 changes dependencies: install|i|add|a|remove|rm|update|link|unlink|init|create|upgrade|pm|patch
  - 2 runs one of the project's scripts or tools: run <tool>, <tool>
    eg: run build ; dev

corepack:
  - 3 sets up package managers: enable|disable|prepare|install|use|up
  - 1 runs a package manager: <command>
    eg: pnpm test

tsc tsgo vue-tsc svelte-check eslint eslint_d prettier biome @biomejs/biome oxlint oxfmt dprint stylelint standard xo markdownlint markdownlint-cli markdownlint-cli2 cspell knip depcheck madge ts-prune publint attw jscpd expo-doctor size-limit htmlhint secretlint textlint ultracite license-checker dependency-cruiser depcruise tslint flow spectral redocly:
  - version: -v
  - 2 checks or formats the project: any
    eg: .

jest vitest mocha ava tap tape uvu jasmine karma c8 nyc cucumber-js stryker wdio detox lighthouse lhci newman k6 artillery pa11y:
  - 2 runs the project's tests: run
    for: vitest stryker wdio k6 artillery newman
    eg: run
  - 2 runs the project's tests: any
    eg: $

playwright @playwright/test cypress:
  - named 3 installs browsers or drives one: install|install-deps|codegen|screenshot|pdf|open
    for: playwright @playwright/test
  - 2 runs the project's tests: test|run|show-report|show-trace, any
    eg: test

vite next nuxt nuxi astro svelte-kit remix react-router gatsby docusaurus vitepress eleventy @11ty/eleventy react-scripts craco vue-cli-service ng @angular/cli nest @nestjs/cli webpack webpack-cli webpack-dev-server rollup rspack rsbuild parcel esbuild tsup tsdown swc babel tailwindcss @tailwindcss/cli postcss sass storybook typedoc jsdoc gulp grunt electron electron-vite electron-builder tauri react-native cap ionic serve http-server live-server graphql-codegen openapi-typescript orval svgo mmdc wait-on run-s run-p npm-run-all mastra payload:
  - 3 adds files or dependencies: add|new|init|create|generate|g|update|upgrade
    for: nuxt nuxi astro ng @angular/cli nest @nestjs/cli storybook tauri cap ionic
  - 2 builds or serves the project: build|dev|start|lint|test|check|preview|serve
    for: vite next nuxt nuxi astro remix react-router gatsby docusaurus vitepress react-scripts craco vue-cli-service ng @angular/cli nest @nestjs/cli storybook tauri
    eg: build
  - 2 builds or serves the project: any
    eg: $

turbo nx moon rush:
  - escape 1 runs a command in each package: exec <command>
    for: nx
    eg: exec -- make test
  - escape 4 publishes packages: release|publish not:--dry-run
    for: nx rush
    eg: release
  - 2 runs the project's tasks: run *, _, any
    eg: run build ; test ; $

lerna changeset @changesets/cli vsce @vscode/vsce ovsx jsr:
  - 4 publishes packages: publish|unpublish not:--dry-run
    eg: publish
  - 1 runs a command in each package: exec <command>
    for: lerna
    eg: exec -- make test
  - 1 lists packages or changes: ls|list|changed|status|diff
  - 2 runs the project's scripts: run|package
  - 3 changes versions or dependencies: version|add|init|bootstrap, $

semantic-release release-it np gh-pages surge:
  - 2 shows what it would do: --dry-run
  - 4 publishes a release or site: any
    eg: --ci

nodemon:
  - takes: -w --watch -e --ext
  - escape 2 runs a command on each change: -x|--exec=<line>
    eg: --exec 'make test'
  - 2 runs a script on each change: <script>, $
    eg: src/main.js

concurrently:
  - 4 runs any commands: any
    eg: -k 'rm -rf src'

rimraf del-cli:
  - 4 deletes folders recursively: any
    eg: src

shx:
  - 1 runs a file command: <command>
    eg: ls

shadcn shadcn-ui create-next-app create-vite create-react-app create-expo-app create-astro degit sv npm-check-updates ncu patch-package syncpack sort-package-json jscodeshift repomix plop hygen standard-version:
  - 3 adds components: add|init
    for: shadcn shadcn-ui
    eg: add button
  - 3 adds files or changes dependencies: any
    eg: $

expo:
  - escape 4 publishes an app: publish
    eg: publish
  - 3 changes dependencies or native projects: install|prebuild|login|customize
  - 1 shows the project's set-up: config|whoami|doctor
  - 2 builds or serves the project: start|export|lint|run:ios|run:android, $

eas eas-cli:
  - 4 publishes an app or update: submit|update|deploy
    eg: submit
  - 3 starts a build or changes the set-up: build|build:configure|init|login
  - 1 shows the project's set-up: config|whoami|build:list|build:view

pm2:
  - 1 shows processes: list|ls|status|logs|show|describe|monit|jlist
    eg: list
  - 3 starts or stops processes: start|stop|restart|reload|delete|kill|save|flush|startup

nvm fnm volta pyenv rbenv nodenv goenv jenv sdk rvm tfenv:
  - escape 1 runs a command: exec <command>
    for: fnm pyenv rbenv nodenv goenv jenv
    eg: exec make test
  - 1 lists versions: ls|list|ls-remote|current|which|versions|version|root|prefix|env|init
    eg: list
  - 3 installs or selects a version: install|uninstall|use|local|global|shell|alias|default|pin|rehash
