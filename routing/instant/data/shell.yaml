# What "run …" accepts as a shell command. Anything else needs backticks, or goes to a coding agent.

# Programs whose first plain word has to be one of these: "npm test" is a command and "npm tests" is a wish.
subcommands:
  git: >
    add bisect blame branch checkout cherry-pick clean clone commit config describe diff fetch grep init log ls-files
    merge mv pull push rebase reflog remote reset restore rev-parse revert rm shortlog show stash status switch tag
    worktree
  npm: audit ci install list ls outdated publish run start test uninstall update version
  pnpm: add audit build dev install lint list outdated run start test update
  yarn: add audit build dev install lint outdated run start test upgrade
  bun: add build install run test
  deno: check fmt lint run task test
  cargo: add bench build check clean clippy doc fmt run test tree update
  go: build fmt generate get mod run test version vet
  docker: build compose exec images info inspect logs ps pull push restart run stop version
  kubectl: apply delete describe get logs rollout version
  terraform: apply fmt init output plan validate
  pip: check freeze install list show uninstall
  uv: add lock pip run sync tree
  poetry: add check install lock run show update
  ruff: check format
  gh: issue pr release repo run status
  dotnet: build clean restore run test
  mvn: clean compile install package test verify
  gradle: build check clean test
  bundle: exec install update
  make: build check clean dev docs format install lint release run test tests

# Programs that take a bare name, as in "mkdir build".
take_words: cat echo ls mkdir printenv rm rmdir touch which
take_two: cp grep mv npx rg

# Programs that stand alone, or take flags, numbers and paths.
programs: >
  awk bash black cd chmod curl cut date df diff du env eslint exit false find flake8 head hostname id jest jq kill ln
  mypy node nox prettier printf ps pwd pytest python python3 rspec sed seq sh sleep sort tail tar tee tox tr tree true
  tsc uname uniq uptime vitest wc wget whoami xargs yes

# Outside quotes, any of these makes it a sentence about a command.
prose: >
  a about after again against all an and any as at because before but by command commands dash dot each every everything
  everywhere first for from here if in inside instead into is it its later locally me my no not now of on once or our over
  please recursively slash so sure that the them then there these this those times to today tomorrow twice under unless
  until using via when where which while with within without

misheard:
  git: get, gett, kit, git's
  git diff: get def, get deaf, git def, get dif, git dif
  git pull: get pool, git pool, get poll, git poll
  pytest: pie test, py test, pi test, pi-test, pie-test, py-test, pietest, pitest
  npm: n p m, n.p.m., mpm
  ls: l s, l.s, l.s.
  pwd: p w d
  mypy: my pie, my pi
  ruff: rough
