# Other languages, build tools, linters and version managers.

make gmake mingw32-make nmake:
  - version: -v
  - takes: -C --directory -I -o -W
  - escape 4 runs any command: --eval|-E=*, -f|--file|--makefile=-|/tmp/*|/dev/stdin, ~SHELL=*|.SHELLFLAGS=*
    eg: --eval='x:;rm -rf src' x ; test SHELL=./other
    deny: -E* ; * -E* ; *--eval* ; *SHELL*=* ; *-f -* ; *-f /*
  - 2 runs one of the project's targets: _, any
    eg: test ; build ; $

just task mage ninja scons xmake earthly mask cargo-make:
  - takes: -f --justfile -d --dir -t --taskfile -C
  - escape 4 runs any command: ^--command|--shell=*
    for: just
    eg: --command rm -rf src
  - 1 lists the project's targets: --list|-l|--list-all|--summary|--show
  - 2 runs one of the project's targets: _, any
    eg: test ; $

cmake ctest meson autoconf automake autoreconf premake gn msbuild xcodegen tuist:
  - escape 3 installs or changes files: -E, --install
    for: cmake
    eg: -E copy a b
  - 2 builds or tests the project: any
    eg: --build build

bazel bazelisk buck2 pants please:
  - 1 reads the build graph: query|cquery|aquery|info|version|targets
  - 2 builds, tests or runs the project: build|test|run|coverage|clean|fetch|fmt|lint|check|mod|shutdown
    eg: test //...

gcc g++ cc c++ clang clang++ rustc javac kotlinc swiftc ghc gfortran nvcc nasm as ld ar cl tinygo emcc wasm-pack protoc flatc thrift sqlc mockgen mockery wire swag templ stringer controller-gen setup-envtest oapi-codegen openapi-generator openapi-generator-cli air gotestsum ginkgo ctags doxygen mdbook hugo jekyll zola pdflatex xelatex latexmk bibtex tectonic typst quarto bats lcov genhtml gcov gcovr pio platformio godot:
  - 2 builds or tests the project: any
    eg: src

shellcheck:
  - 1 checks shell scripts: any
    eg: build.sh

shfmt yamllint yamlfmt actionlint zizmor hadolint tflint tfsec checkov terraform-docs kubeconform kube-linter kubeval conftest semgrep trivy grype syft osv-scanner gitleaks trufflehog snyk codeql sonar-scanner vale typos lychee taplo editorconfig-checker clang-format clang-tidy cppcheck cpplint swiftlint swiftformat swift-format xcpretty xcbeautify ktlint detekt checkstyle google-java-format scalafmt stylua luacheck selene hlint ormolu nixfmt alejandra statix treefmt trunk buildifier ansible-lint cfn-lint:
  - 2 checks or formats the project: any
    eg: .

buf:
  - 4 publishes a module: push
  - 3 changes dependencies: dep|mod
  - 2 checks or builds the project: lint|generate|build|format|breaking
    eg: lint

gdb lldb dlv:
  - 4 runs any command in a debugger: -ex|-o|--eval-command|--one-line
    for: gdb lldb
    eg: -ex 'shell rm -rf src'
  - 2 debugs the project: any
    eg: build/app

go:
  - style: words
  - global: -C .
  - takes: -C -o -run -tags -ldflags -gcflags -bench -count -timeout -coverprofile -p
  - escape 4 runs any program: test|run -exec=*, build|test|run|vet|install -toolexec=*, vet -vettool=*
    eg: test -exec 'rm -rf src' ./... ; build -toolexec 'rm -rf src' ./... ; vet -vettool=./other ./...
  - 4 downloads and runs any module: run *@*
    eg: run example.com/tool@latest
  - escape 3 changes Go's settings: env -w|-u
    eg: env -w GOFLAGS=-mod=mod
  - 1 reads package information: version|env|list|doc|help, mod graph|why|verify
    eg: list ./...
  - 2 builds, tests or runs the project: test|build|vet|run|fmt|generate|fix|clean, tool *, tool
    eg: test ./... ; build ./... ; run . ; run ./cmd/app ; tool cover -func=cover.out
  - 3 changes dependencies: mod tidy|download|init|edit|vendor, get|install|work
    eg: mod tidy

gofmt gofumpt goimports golines gci golangci-lint staticcheck govulncheck gosec golint revive errcheck deadcode gocyclo gopls benchstat rustfmt rust-analyzer:
  - 2 checks or formats the project: run|fmt
    for: golangci-lint
    eg: run ./...
  - 2 checks or formats the project: any
    eg: .

goreleaser:
  - 2 builds or checks a release: check|build|healthcheck, --snapshot
    eg: check
  - 4 publishes a release: release|publish, $
    eg: release --clean

cargo cross:
  - style: plus
  - version: -V --list
  - global: --quiet
  - takes: -p --package --manifest-path --features -F --target --bin --example -Z -j --color --profile
  - escape 4 runs any program through a setting: build|check|test|run|clippy|bench --config=*runner*|*rustc*|*linker*
    eg: test --config 'build.rustc-wrapper="./other"'
  - 2 checks a package without publishing it: publish --dry-run
  - 4 publishes or withdraws a crate: publish|yank|owner, release --execute|-x
    eg: publish
    bundled: v q
  - escape 2 runs a command on each change: watch -s|--shell=<line>
    eg: watch -s 'make test'
  - 1 reads package information: tree|metadata|search|info|version|help|outdated|pkgid|locate-project|verify-project
    eg: tree
  - 2 builds, tests or runs the project: build|b|check|c|test|t|run|r|clippy|fmt|doc|bench|clean|fix|package|rustc|rustdoc|nextest|audit|deny|bloat|expand|udeps|machete|llvm-cov|tarpaulin|miri|insta|watch|make|xtask|hack|fuzz|mutants|flamegraph|semver-checks|tauri|leptos|criterion|msrv|shear|sort|geiger|zigbuild|ndk|pgrx|component|lambda|dist|about|careful|kani
    eg: build ; test
  - escape 4 drops the database: sqlx database drop|reset
    eg: sqlx database drop -y
  - 3 changes the database or its query cache: sqlx
  - 3 changes dependencies: add|remove|rm|update|upgrade|install|binstall|uninstall|fetch|vendor|new|init|generate-lockfile|login

rustup:
  - 1 runs a command: run * <command>
    eg: run stable cargo test
  - 1 lists toolchains: show|which|check, toolchain|target|component list
  - 3 installs or selects a toolchain: install|update|default|override|toolchain|target|component

java:
  - style: words
  - version: -version
  - takes: -cp -classpath -p
  - 2 runs a class or archive: -jar=<script>, <script>
    eg: -jar build/app.jar ; Main

mvn mvnw mvnd:
  - style: local words
  - version: -v
  - takes: -f -pl -P -s -T
  - 4 publishes artifacts: ~deploy
    eg: deploy
  - named 4 publishes artifacts: ~deploy:*|release:perform|jib:build
    eg: release:perform
  - escape 4 runs any program: -Dexec.executable
    eg: exec:exec -Dexec.executable=rm
  - 2 builds or tests the project: _, any
    eg: test ; clean install ; $

gradle gradlew sbt mill lein ant:
  - style: local
  - version: -v
  - takes: -p -x --tests
  - escape 4 publishes artifacts: ~publish|*:publish|publishPlugins|publishSigned|publishToSonatype|publishToMavenCentral|uploadArchives
    eg: publish
  - 2 runs one of the project's tasks: _, any
    eg: test ; $

dotnet:
  - version: --info --list-sdks --list-runtimes
  - takes: --project -c --configuration --filter -o -f
  - 4 publishes or withdraws a package: nuget push|delete
    eg: nuget push App.nupkg
  - 4 drops the database: ef database drop
    eg: ef database drop --force
  - 4 prints stored secrets: user-secrets list
  - 1 reads project information: list, sln|tool|workload|package|nuget list, ef migrations list
  - 2 builds, tests or runs the project: build|test|run|format|clean|watch|publish|pack|msbuild|restore|csharpier, _/*.dll
    eg: build ; bin/App.dll
  - 3 changes dependencies, files or the database: add|remove|new|sln|tool|workload|ef|nuget|user-secrets|dev-certs

nuget:
  - 4 publishes or withdraws a package: push|delete
    eg: push App.nupkg
  - 3 changes dependencies: install|restore|update

ruby jruby:
  - version: -v
  - takes: -I -r
  - 1 checks a script's syntax: -c
  - 4 runs any code: -e=*, $
    eg: -e 'puts 1'
  - 1 runs a script: <script>
    eg: scripts/report.rb

perl:
  - version: -v
  - takes: -I -M
  - 4 runs any code: -e|-E, $
    eg: -e 'print 1' ; -pi -e s/a/b/ README.md
  - 1 runs a script: <script>
    eg: scripts/report.pl

lua luajit rscript julia elixir groovy scala kotlin clojure clj bb racket guile runghc octave:
  - version: -v
  - 4 runs any code: -e|--eval|-E=*, $
    eg: -e 'print(1)'
  - 1 runs a script: <script>
    eg: scripts/report

irb pry jshell ghci erl r:
  - 2 builds or checks the project: CMD build|check
    for: r
  - 4 runs any code: any
    eg: $

bundle bundler:
  - version: -v
  - 2 runs a command with the project's gems: exec <command>
    eg: exec rspec
  - 1 reads package information: list|show|info|outdated|check|audit|platform
  - 3 changes dependencies: install|update|add|remove|lock|config|clean|binstubs|init, $

gem:
  - version: -v
  - 4 publishes or withdraws a gem: push|yank|owner
    eg: push app.gem
  - 1 reads package information: list|search|info|which|env|environment|outdated|contents
  - 2 builds the project: build
  - 3 changes dependencies: install|uninstall|update|cleanup

rails rake:
  - 4 runs any code or SQL: runner|r|console|c|dbconsole
    for: rails
    eg: runner 'puts 1'
  - 4 drops or empties the database: ~db:drop|db:drop:all|db:reset|db:purge|db:truncate_all|db:migrate:reset|db:schema:load
    eg: db:drop
  - 4 prints credentials or publishes a gem: credentials:show|release
  - 2 shows the state of migrations: db:migrate:status|db:version
  - 3 changes the database or adds files: generate|g|destroy|new|db:migrate|db:rollback|db:seed|db:create|db:setup|db:prepare
  - 2 runs one of the project's tasks: _, any
    eg: test ; $

rspec rubocop standardrb brakeman reek srb erb_lint cucumber foreman prove phpunit pest paratest phpstan psalm pint php-cs-fixer phpcs phpcbf phpmd rector behat codecept busted:
  - 2 tests, checks or formats the project: any
    eg: tests

php:
  - version: -v -m -i --ini
  - takes: -d -c -t
  - 1 checks a script's syntax: -l
  - 2 serves the project: -S=*
    eg: -S localhost:8000
  - 4 runs any code: -r=*, -a, $
    eg: -r 'echo 1;'
  - 1 runs a script: <script>
    eg: scripts/report.php

artisan console:
  - style: local
  - 4 drops or empties the database: migrate:fresh|migrate:reset|migrate:refresh|db:wipe
    for: artisan
    eg: migrate:fresh
  - 4 drops the database: doctrine:database:drop|doctrine:schema:drop
    for: console
  - 4 runs any code: tinker
    for: artisan
    eg: tinker --execute 'echo 1;'
  - 3 changes the database or adds files: migrate|migrate:rollback|db:seed|key:generate|vendor:publish|doctrine:migrations:migrate|make:*
    eg: make:model User
  - 2 runs one of the project's commands: _, any
    eg: test ; $

sail ddev lando:
  - 3 starts or stops the project's containers: up|down|start|stop|restart|build
  - 2 runs a command in the project's containers: exec <command>, <command>
    eg: exec make test ; artisan test

composer:
  - version: -V
  - escape 2 runs a command with the project's packages: exec <command>
    eg: exec phpunit
  - 1 reads package information: show|info|outdated|validate|audit|why|why-not|depends|licenses|search|diagnose
  - 3 changes dependencies: install|update|require|remove|create-project|global|config|init|self-update|clear-cache
  - 2 runs one of the project's scripts: run|run-script *, _
    eg: test ; run lint

wp drush:
  - 4 runs any code or empties the database: eval|eval-file|shell|php:eval|sql:drop, db drop|reset|clean, site empty
    eg: db reset --yes
  - 3 runs SQL: db query <sql>
    eg: db query 'SELECT 1'
  - 1 reads the site: status, plugin|theme|post|user|option|core list|get|status|version
  - 3 changes the site: plugin|theme|post|user|option|core|cache|db|search-replace|cr

mix:
  - 4 runs any code: run -e|--eval, eval
    eg: run -e 'IO.puts(1)'
  - 4 publishes a package or drops the database: hex.publish|ecto.drop|ecto.reset
  - 3 changes dependencies or the database: deps.get|deps.update|deps.clean|ecto.create|ecto.migrate|ecto.rollback|ecto.setup|ecto.gen.migration|new
  - 2 runs one of the project's tasks: _, any
    eg: test ; $

swift:
  - 4 runs any code: ^-e=*, repl
    eg: -e 'print(1)'
  - 1 reads package information: package describe|dump-package|show-dependencies
  - 2 builds, tests or runs the project: build|test|run|format, package clean
  - 3 changes dependencies: package
  - 1 runs a script: <script>
    eg: scripts/report.swift

xcodebuild:
  - style: words
  - 1 reads project information: -list|-version|-showsdks|-showBuildSettings|-showdestinations
  - 2 builds or tests the project: any
    eg: test -scheme App

xcrun:
  - takes: --sdk -sdk
  - 1 finds a tool: -f|--find|--show-sdk-path|--show-sdk-version
  - 1 runs a developer tool: <command>
    eg: simctl list

simctl devicectl xcresulttool xccov xctrace xcode-select codesign emulator avdmanager sdkmanager:
  - 1 lists devices or results: list|listapps|get|view|get_app_container, -p|--verify|--list|-list-avds
  - 3 controls a simulator, device or toolchain: boot|install|launch|shutdown|erase|io, any
    eg: boot iPhone

pod carthage:
  - 4 publishes a package: trunk push|delete
    for: pod
  - 1 reads package information: outdated|search|list|env
  - 3 changes dependencies: install|update|init|repo|deintegrate|bootstrap|cache
    eg: install

fastlane:
  - 4 publishes an app or revokes its certificates: ~deliver|pilot|supply|release|beta|deploy|nuke
    eg: deliver
  - 2 runs one of the project's lanes: _
    eg: test

adb:
  - takes: -s
  - 3 runs a command on a device: shell|exec-out <line>
    eg: shell ls
  - 1 reads from a device: devices|logcat|version|get-state
  - 3 changes a device: install|uninstall|push|pull|reverse|forward|connect|reboot|kill-server|start-server

flutter dart fvm melos:
  - 4 publishes a package: pub publish not:--dry-run
    eg: pub publish
  - 1 reads project information: doctor|devices|emulators, pub deps|outdated
  - 2 builds, tests or runs the project: test|analyze|build|run|format|fix|clean|compile|gen-l10n|drive, pub run
  - 3 changes dependencies: pub get|add|remove|upgrade|global|cache, create|upgrade|install|use|bootstrap|config
  - 1 runs a tool: <tool>
    for: fvm
    eg: flutter test

zig cabal stack dune opam rebar3 nimble gleam elm crystal forge conan vcpkg luarocks cpanm:
  - 4 publishes a package: upload
    for: cabal stack conan luarocks
    eg: upload
  - 4 publishes a package: publish
    for: opam nimble gleam elm
  - 4 sends transactions to a chain: script|create --broadcast
    for: forge
  - escape 2 runs a command in the project's environment: exec <command>
    for: cabal stack dune opam
    eg: exec make test
  - 1 reads package information: list|search|info|version|env
  - 2 builds, tests or runs the project: build|test|run|fmt|format|check|compile|make|clean|bench|runtest|eunit|spec
  - 3 changes dependencies: install|update|add|remove|init|new|fetch

mise rtx asdf:
  - global: --quiet
  - 2 runs a command with the project's tools: exec|x --=<command>, exec|x -c|--command=<line>, exec|x re:@ <command>, exec|x $
    eg: exec -- make test ; exec -c 'make test' ; exec node@22 make test
  - 1 lists tools: ls|list|ls-remote|current|search|which|where|doctor|outdated|latest|registry|version|activate, tasks $, tasks|plugin|plugins|config|settings ls|list|get|info
  - 3 installs or selects tools: install|i|use|u|uninstall|upgrade|up|self-update|prune|trust|reshim|plugin|plugins|set|settings|global|local
  - 2 runs one of the project's tasks: run|r *, _
    eg: run test ; test

nix:
  - takes: --extra-experimental-features
  - 2 runs a command in the project's environment: develop|shell -c|--command=<command>
    eg: develop -c make test
  - 4 downloads and runs any package: run ~re:^(nixpkgs|github:|https?:|git\+)
    eg: run nixpkgs#cowsay
  - 1 reads package information: search|eval|log|path-info|why-depends, flake show|metadata|info
  - 2 builds or checks the project: build|run|develop|fmt, flake check
  - 3 changes dependencies or the store: flake|profile|store|shell|registry

nix-shell nix-build:
  - 2 runs a command in the project's environment: --run|--command=<line>
    for: nix-shell
    eg: --run 'make test'
  - 2 builds the project's environment: any
    eg: $

nixos-rebuild darwin-rebuild home-manager nix-env nix-collect-garbage chezmoi stow:
  - 1 shows what it would do: diff|status|dry-build|dry-run|generations|doctor|managed
  - 3 changes the machine's configuration: any
    eg: switch

devenv devbox flox:
  - 2 runs a command in the project's environment: shell|run <command>
    eg: shell make test
  - 1 shows the environment: info|search|list|version
  - 2 builds or tests the project: test|build|up|shell
  - 3 changes dependencies: add|rm|install|update|init|gc
