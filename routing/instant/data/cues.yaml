# Words and phrases by which routing/instant/classifier.py guesses what a message needs. Inflections count and articles do not.
file_system: >
  file, folder, directory, codebase, source code, repo, repository, readme, changelog, function, module, bug, refactor,
  implement, fix, edit, rename, rewrite, typo, endpoint, component, unit test, write test, add test, write code, docstring,
  stylesheet, config, migration, dependency, stack trace
shell: >
  run test, test suite, run script, run command, run build, rebuild, compile, install, deploy, git, commit, rebase,
  npm, pip, pytest, docker, kubectl, terraform, lint, linter, shell, terminal, bash, restart server, start server, disk space
web: >
  search web, search online, on web, on internet, online, google it, web search, look up, latest version, latest release,
  news, weather, research
page: >
  open settings, go to settings, go back, show changes, open insights, switch view, switch conversation, new conversation,
  rename conversation
coordination: >
  start agent, stop agent, close agent, tell agent, ask agent, list agents, which agent, another agent, new agent,
  agent status, agent doing, remind me, switch mode

# Work that reaches across a project.
sweeping: >
  refactor, migrate, redesign, rewrite, overhaul, architecture, across, every file, entire, whole project, whole codebase,
  from scratch, end to end

# A question with one of these may be a polite order.
suggesting: >
  can you, could you, would you, will you, can we, could we, shall we, should we, please, mind, possible to, able to,
  any way, any chance, you could, you can, you think, you want, you going to, time to, okay to, ok to, what do you say,
  stopping you, why haven t you, why don t, why can t you
