# Everyday work. A program, subcommand or option that is not here needs care.
#
# An entry's `options` are all that it may be given:
#   -q       takes no value; one that is attached with = is checked as a path that is read
#   -n=      takes text            -f<  takes a path that is read
#   -C@      takes a folder to work in   -o>  takes a path that is written
#   -W*      a pattern, for options with no path in them      -#  a number, as in `head -20`
#   [-m]     stands for a subcommand      -whole-words  its one-dash options are not rows of letters
# When unsure whether an option takes a value, leave the mark off: the next word is then checked as an operand.
#
# `then` says what the operands are:
#   reads (the default), writes, text, nothing
#   pattern      one text, then paths that are read
#   tasks        names of the project's tasks       task    one such name, then its arguments
#   script       a file of the project's, then its arguments
#   subcommand   looked up as "program subcommand", else read as `otherwise` says
#   command      another command, of the family that `launches` names, after a word that matches `after`
# `only` is a regular expression that the first operand must match.
# `needs` lists options of which one must be given, and `takes_all` those that reach the whole repository unless a path
# is given. `version` is short for --version.
# Flags: `only_reads`; `only_creates` (empty files and folders); `wrapper` (the project keeps its own copy); `unnamed`
# (only passes a command on, and is left out of a rule's prefix).

programs:
  files:
    cat: {only_reads: y, options: -n -b -s -A -e -t -v -E -T}
    head, tail: {only_reads: y, options: -# -n= -c= -q -v --lines= --bytes=}
    ls: {only_reads: y, options: -l -a -A -h -R -t -r -S -1 -d -F -p -i -s -G -n --color --all --group-directories-first}
    tree: {only_reads: y, options: -a -d -f -F -L= -I= -P= --dirsfirst --gitignore --noreport --prune}
    wc: {only_reads: y, options: -l -w -c -m -L}
    nl: {only_reads: y, options: -b= -w= -s= -n= -v=}
    file, stat, realpath, readlink, md5sum, sha1sum, sha256sum, shasum, tac: {only_reads: y}
    du: {only_reads: y, options: -s -h -a -c -k -m -d= --max-depth=}
    diff, cmp: {only_reads: y, options: -u -q -w -b -B -i -y -s -U= --brief --color}
    sort: {only_reads: y, options: -n -r -u -h -f -V -s -k= -t=}
    uniq: {only_reads: y, then: nothing, options: -c -d -u -i}
    cut: {only_reads: y, options: -d= -f= -c= -b= -s}
    column: {only_reads: y, options: -t -s=}
    tr: {only_reads: y, then: text, options: -d -s -c}
    echo: {only_reads: y, then: text, options: -n -e -E ---*}
    printf, basename, dirname, which, sleep: {only_reads: y, then: text}
    pwd, true, date, whoami, nproc: {only_reads: y, then: nothing}
    test: {only_reads: y, options: -f -d -e -s -x -r}
    grep, egrep, fgrep:
      only_reads: y
      then: pattern
      options: >
        -# -r -n -i -l -L -c -v -w -x -o -h -H -s -q -E -F -P -I -a -e= -f< -A= -B= -C= -m= --include< --exclude=
        --exclude-dir= --color --line-number --recursive --ignore-case --count --files-with-matches --regexp=
    rg:
      only_reads: y
      then: pattern
      options: >
        -n -N -i -S -s -l -c -v -w -x -o -H -I -F -U -P -q -e= -f< -A= -B= -C= -m= -M= -t= -T= -g< --glob< --type=
        --type-not= --files --files-with-matches --files-without-match --count --count-matches --line-number
        --ignore-case --smart-case --fixed-strings --word-regexp --multiline --context= --max-count= --max-depth=
        --max-columns= --color= --no-heading --heading --json --sort= --stats --regexp= --pcre2 --only-matching
    find:
      only_reads: y
      options: >
        -whole-words -name= -iname= -path= -ipath= -regex= -type= -maxdepth= -mindepth= -size -mtime -mmin -# -newer<
        -not -o -a -or -and -prune -print -print0 -empty
    fd: {only_reads: y, then: pattern, options: -t= --type= --extension= -d= --max-depth= -E= --exclude= -i -g}
    sed:
      only_reads: y
      then: pattern
      options: -n -E -r
      only: '((\d+|\$|/[^/\\\[]*/)(,(\+?\d+|\$|/[^/\\\[]*/))?[pq];? ?)+|s/[^/\\\[\n]*/[^/\\\n]*/[gp]*'
    jq:
      only_reads: y
      then: pattern
      options: -r -c -S -s -M --raw-output --compact-output
      only: '(?!.*(\benv\b|\$ENV|import|include|input_filename)).*'
    touch: {only_creates: y, then: writes}
    mkdir: {only_creates: y, then: writes, options: -p -v}
    timeout: {then: command, unnamed: y, after: '\d+[smh]?'}
    time: {then: command, unnamed: y}
    sh, bash: {then: script, options: -e -x -u -n}
    shellcheck: {options: -x -e= -s= -S= -f=}

  git:
    git: {then: subcommand, options: --no-pager -P -C@}
    git status: {only_reads: y, options: -s -b -u* --short --branch --porcelain --untracked-files --ignored}
    git diff, git show, git log, git shortlog, git stash show, git stash list, git rev-list:
      only_reads: y
      options: >
        -# -p -s -w -b -M -U* -n= -S= -G= --stat --shortstat --numstat --summary --name-only --name-status --cached
        --staged --check --color --no-color --word-diff --unified --patch --no-patch --diff-filter --oneline --graph
        --decorate --all --follow --reverse --merges --no-merges --first-parent --abbrev-commit --max-count= --since=
        --until= --author= --grep= --format=* --pretty --date= --count --left-right --exit-code --quiet --no-ext-diff
        -sn -sne
    git blame: {only_reads: y, options: -w -s -e -L= --date=}
    git grep: {only_reads: y, then: pattern, options: -n -i -l -c -v -w -E -F -P -I -e= -A= -B= -C= --cached}
    git ls-files, git ls-tree: {only_reads: y, options: -m -o -c -d -r --others --modified --exclude-standard --name-only}
    git rev-parse, git describe, git merge-base:
      {only_reads: y, options: --abbrev-ref --short --show-toplevel --verify --is-inside-work-tree --tags --always}
    git branch: {only_reads: y, then: nothing, options: -a -r -v --all --list --show-current --merged --no-merged}
    git tag: {only_reads: y, then: nothing, options: -l= --list= --sort=}
    git remote: {only_reads: y, then: nothing, options: -v}
    git stash, git worktree: {then: subcommand}
    git worktree list: {only_reads: y, then: nothing}
    git add: {options: -A -u -v -N --all --update, takes_all: -A -u --all --update}
    git commit: {options: -m= -a -q -s -v --message= --all --signoff, takes_all: -a --all}
    git switch: {then: nothing, needs: -c --create, options: -c= --create=}
    git checkout: {then: nothing, needs: -b, options: -b=}

  python:
    python: {then: subcommand, otherwise: script, options: "[-m] -u -B -q -O -W=", version: -V}
    python -m: {then: command, launches: python}
    uv, poetry, pipenv, pdm, hatch: {then: subcommand}
    uv run, poetry run, pipenv run, pdm run, hatch run:
      {then: command, options: -q --quiet --frozen --locked --no-sync --offline}
    source, .: {only: '(\./)?([\w-]+/)*\.?venv/bin/activate'}
    pytest:
      options: >
        -q -v -x -s -l -r= -k= -m= -n= -p= -W= --tb= --maxfail= --lf --ff --last-failed --failed-first --co
        --collect-only --no-header --no-summary --disable-warnings --durations= --timeout= --color= --cov --no-cov
        --cov-report> --cov-branch --cov-fail-under= --ignore< --deselect< --quiet --verbose --exitfirst --showlocals
        --strict-markers --doctest-modules --junitxml> --dist= --capture= --sw --stepwise --reuse-db
    unittest: {options: -v -q -f -b -k= -s< -t< -p=}
    doctest, py_compile, compileall, pyflakes: {options: -v -q -f}
    json.tool: {then: nothing}
    mypy, pyright:
      options: >
        --strict --ignore-missing-imports --pretty --show-error-codes --no-error-summary --check-untyped-defs
        --no-incremental --python-version= -p<
    flake8, pylint: {options: -q -E --select= --ignore= --disable= --enable= --max-line-length= --count --statistics}
    ruff, coverage, pip: {then: subcommand}
    ruff check, ruff format:
      then: writes
      options: -q --quiet --fix --check --diff --select= --ignore= --statistics --output-format= --line-length= --no-cache
    black, isort: {then: writes, options: -q -l= --check --check-only --diff --quiet --line-length= --profile=}
    coverage run: {then: subcommand, otherwise: script, options: "[-m] --branch --source<"}
    coverage run -m: {then: command, launches: python}
    coverage report: {options: -m --show-missing --skip-covered --fail-under=}
    pip list, pip show, pip freeze, pip check: {only_reads: y, then: text}

  node:
    node: {then: subcommand, otherwise: script, options: "[--test] [--check] [-c]", version: -v}
    node --test, node --check, node -c: {}
    tsx, ts-node: {then: script}
    npm: {then: subcommand, otherwise: task, options: -s --silent --prefix@ -w< --workspace<, version: -v}
    npm run, pnpm run, yarn run, bun run, deno task: {then: task, options: -s --silent --if-present}
    npm ls, npm list, pnpm ls, pnpm list, pnpm why, yarn why: {only_reads: y, then: text, options: --depth=}
    pnpm, yarn, bun:
      {then: subcommand, otherwise: task, launches: node, options: -s -r --silent --filter= -F= -C@ --dir@ --cwd@}
    deno: {then: subcommand}
    deno test, deno check, deno lint: {}
    npx, bunx, npm exec, pnpm exec: {then: command, launches: node, options: --no-install --no}
    tsc, vue-tsc: {options: -whole-words --noEmit -p< --project< -b --build --pretty --strict --skipLibCheck}
    jest, vitest, mocha:
      options: >
        -t= -i -g= --run --coverage --silent --verbose --ci --bail --runInBand --watchAll --watch --no-coverage
        --passWithNoTests --testNamePattern= --testPathPattern< --reporter --grep= --timeout= --maxWorkers= --recursive
    playwright, vite, next, biome: {then: subcommand}
    playwright test: {options: -g= --grep= --project= --reporter --workers=}
    vite build, next build, next lint: {then: nothing}
    eslint, prettier, stylelint, biome check, biome lint, biome format:
      then: writes
      options: -c -w -l --fix --write --check --list-different --quiet --cache --ext= --max-warnings= --format

  go:
    go: {then: subcommand}
    go test, go build, go vet:
      options: >
        -whole-words -v -race -short -cover -failfast -json -benchmem -run= -bench= -count= -timeout= -tags= -o>
        -coverprofile>
    go list, go doc, go version: {only_reads: y, options: -whole-words -m -json}
    go fmt, gofmt, goimports: {then: writes, options: -whole-words -l -w -s -d}
    golangci-lint: {then: subcommand}
    golangci-lint run, staticcheck: {options: --timeout= --fix}

  rust:
    cargo: {then: subcommand, options: -q}
    cargo nextest: {then: subcommand}
    cargo build, cargo check, cargo test, cargo clippy, cargo fmt, cargo doc, cargo bench, cargo tree, cargo nextest run:
      options: >
        -q -v -p= -D= -W= -A= --package= --release --workspace --all --all-targets --all-features --features= --lib
        --bin= --bins --test= --tests --doc --no-deps --no-run --no-fail-fast --no-default-features --locked --offline
        --quiet --check --nocapture --exact --test-threads= --message-format= --manifest-path< --depth=
    rustc: {options: -O -g -o> --edition= --test}
    rustfmt: {then: writes, options: --check --edition=}

  c:
    cc, gcc, g++, c++, clang, clang++:
      options: -whole-words -c -g -S -E -o> -I< -I* -L< -l* -O* -W* -D* -std= -pedantic -pthread -fsyntax-only -fPIC -fsanitize=*
    make, ninja: {then: tasks, options: -j* -s -k -n -B -C@}
    just, task, rake: {then: tasks}
    cmake: {options: -whole-words --build< -S< -B> -G= -j* --parallel --config= -DCMAKE_BUILD_TYPE=*}
    ctest: {then: nothing, options: -whole-words -V -j* -R= --output-on-failure --test-dir<}
    meson: {then: subcommand}
    meson test, meson compile: {then: nothing, options: -v -C< --print-errorlogs}
    clang-tidy, cppcheck: {options: -whole-words -p< -q --quiet --enable=}
    clang-format: {then: writes, options: -whole-words -i -n --dry-run --Werror}

  java:
    javac: {options: -whole-words -d> -cp< -classpath< -g -Xlint*}
    mvn, mvnw:
      {then: tasks, wrapper: y, options: -whole-words -q -B -o -am -pl< -Dtest=* -DskipTests* --quiet --batch-mode}
    gradle, gradlew:
      {then: tasks, wrapper: y, options: -q --quiet --info --offline --stacktrace --no-daemon --console= --tests=}

  ruby:
    ruby: {then: subcommand, otherwise: script, options: "[-c] -w -I<"}
    ruby -c: {}
    bundle: {then: subcommand}
    bundle exec: {then: command}
    rails: {then: task, wrapper: y}
    rspec: {wrapper: y, options: -f= -e= -t= -b --format= --example= --tag= --fail-fast --only-failures --seed=}
    rubocop, standardrb: {then: writes, wrapper: y, options: -a -A --autocorrect --fix --only= --format=}

  other:
    dotnet, swift, mix, dart, flutter, zig, composer, phpstan: {then: subcommand}
    dotnet build, dotnet test, dotnet format:
      {options: -c= -v= --configuration= --verbosity= --filter= --no-build --no-restore --nologo --verify-no-changes}
    swift build, swift test: {then: nothing, options: -c= --filter=}
    mix test, mix compile, mix credo, dart test, dart analyze, flutter test, flutter analyze, phpstan analyse: {}
    mix format, dart format: {then: writes, options: --check-formatted}
    zig build: {then: tasks}
    php: {then: script, options: -l}
    phpunit, pest: {options: --filter= --testsuite= --testdox --stop-on-failure}

# A project's own task or script is everyday if a word of its name is among `tasks` and none is `alarming`.
tasks: >
  test tests testing spec specs unit unittest check checks checkstyle lint linter format fmt prettier typecheck types tsc vet build
  compile assemble package verify validate coverage cov bench benchmark docs doc all smoke repro example demo
alarming: >
  deploy* publish* release* ship push* upload* sync* send* mail* email* notify prod* live staging remote cloud aws gcp
  docker* install* uninstall* upgrade* update* migrat* seed* db database* sql* reset* drop* wipe* purge* prune* clean*
  clear* delete* remove* rm destroy* nuke* flush* truncate* kill* force* secret* key* token* cred* password* env setup
  teardown restore* rollback* backup* charge* billing
# Scripts whose first argument names the task, and scripts that are the project's program itself.
dispatchers: manage artisan
mains: main app index hello a

# What a project's own task or script may be passed.
common_options: >
  -q -v -x -s -t= -k= -g= --quiet --verbose --silent --run --ci --fix --write --check --coverage --bail --watch
  --watchAll --runInBand --noEmit --grep= --filter= --testNamePattern= --testPathPattern< --reporter --max-warnings=
  --failfast --parallel --keepdb --verbosity= --passWithNoTests --dry-run

# Variables that may be set in front of a command. Their values are checked as paths.
settings: >
  CI NO_COLOR FORCE_COLOR TERM TZ LANG LC_ALL DEBUG NODE_ENV RAILS_ENV MIX_ENV PYTHONPATH PYTHONUNBUFFERED
  PYTHONDONTWRITEBYTECODE PYTHONHASHSEED DJANGO_SETTINGS_MODULE RUST_BACKTRACE RUST_LOG CGO_ENABLED GOOS GOARCH

# Only wording: these need care because they are not above.
concerns:
  deletes files: rm, rmdir, unlink, shred, git rm, git clean
  moves or overwrites files: mv, cp, ln, tee, dd, truncate, rsync, git mv
  uses the network: curl, wget, ssh, scp, nc, gh, git fetch, git pull, git clone
  sends commits to another repository: git push
  can discard work: git reset, git restore, git checkout, git rebase, git stash, git stash drop, git stash clear
  installs packages: >
    npm install, npm i, npm ci, pnpm install, pnpm add, yarn, yarn install, yarn add, bun install, bun add, pip install,
    uv add, uv sync, uv pip, poetry add, poetry install, cargo add, cargo install, go get, go install, bundle install,
    apt, apt-get, brew
  runs as another user: sudo, doas, su
  changes who may use files: chmod, chown
  ends processes: kill, pkill, killall
