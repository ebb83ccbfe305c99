rules:
  launch: start [up] | launch | spawn | spin up | fire up | kick off
  # These also begin coding requests ("create an agent that …"), so they count only when a project follows.
  launch_there: open | create | run | put | use | get [me] | give me | i (need | want | would like)
  # What Whisper writes for "start an".
  misheard_launch: started | start and | start in | star an | starting an
  article: "[a | an | one] [{fresh}]"
  worker: "[{provider}] ([{role}] agent | {person}) | {role} {provider} agent | {provider} session"
  workers: "[{number}] [{fresh}] [{provider}] agents"
  who: <article> <worker> | <workers>
  inside: in | on | inside
  projects: "{project} [and [in] {project}]+"
  where: (<inside> | for | at) <projects>
  where_first: in {project} <before>
  using: (with | using) {provider} | as a {person}
  an_issue: "[github] issue [number | no] {number}"
  take_on: work on | fix | do | take | pick up | handle
  one_on: >
    (<launch> | <launch_there>) (<article> <worker> | {exact_provider}) (on | for | to <take_on>)
    | have (a | an | another) <worker> <take_on>
  from_branch: (from | off | based on) [the] branch {branch} | (from | off | based on) the {branch} branch
  have_it: (tell | ask | get) (it | them) to | (have | let | make) (it | them)
  task: "[and [then] | then] <have_it> {text} | (and [then] | then | to | ,) {text} | {work}"
  listener: "{agent} [and {agent}]+ | {everyone}"
  # What can follow "and" as a command of its own, rather than as more of a task.
  next_command: >
    <launch> (<who> | {exact_provider} in {project}) | (tell | ask | have | stop | close) {agent_name}
    | have (a | an | another) <worker> | remind me | switch to {mode} mode
  next_agent: (<article> <worker> | another [one] | one | {exact_provider}) in {project} | another (<worker> | one) to

lists:
  fresh:
    "yes": another | new | fresh | second | separate | more
  role:
    coding: coding
    research: research
    devops: devops | dev ops
    security: security
    data: data
    writing: writing | documentation | docs
    design: design
    finance: finance
    communication: communication
    automation: automation
    architecture: architecture
    qa: qa | q a | testing | test
    review: review | code review
    ai: ml | machine learning
    pm: pm | planning
  person:
    coding: coder
    research: researcher
    writing: writer | technical writer
    design: designer
    architecture: architect
    qa: tester
    review: reviewer | code reviewer
    security: security (auditor | reviewer)
    pm: project manager

intents:
  # Whisper often writes "and" for "in".
  run:
    tier: 3
    sentences: |
      (run | execute) [the command] {words} (in | inside | on | and) {project}
      [<where_first>] (run | execute) [the command] {words}
  tell:
    tier: 4
    sentences: |
      (tell | ask | remind) <listener> to {text}
      (tell | ask) {certain_agent} , {text}
      (tell | ask | message) {agent_name} [and {agent_name}]+ {text}
      tell <listener> that {statement}
      ask <listener> {question}
      let {certain_agent} know [that] {text}
      (say | send [a message]) to {agent_name} {text}
      (have {agent_name} | get {agent_name} to | have it) {work}
      {agent_name} , {text}
  issue:
    tier: 3
    sentences: |
      [<where_first>] <one_on> <an_issue> [<where>]
      <one_on> <an_issue> in {topic}
      (<launch> | <launch_there>) <article> <worker> <where> (on | for | to <take_on>) <an_issue>
  start:
    tier: 3
    sentences: |
      [<where_first>] <launch> <who> [<using>] [<task>]
      [<where_first>] <launch> [a] [{fresh}] {exact_provider} [<task>]
      <launch> [the] <who> [<using>] <where> [<using>] [<from_branch>] [<task>]
      <launch_there> <who> [<using>] <inside> <projects> [<using>] [<task>]
      <misheard_launch> agent in {project} [<task>]
      <launch> <who> and {plain_project} [<task>]
      <launch> [a] [{fresh}] {provider} <where> [<task>]
      (open | run | use) [a] [{fresh}] {provider} <inside> <projects> [<task>]
      <launch> {fresh} [one] (<where> [<task>] | to {work})
      <launch> one <where> [<task>]
      [a] {fresh} <worker> <where> [<task>]
      [<where_first>] (have | let) ((a | an) [{fresh}] | {fresh}) <worker> {work}
      [<where_first>] (ask | get) ((a | an) [{fresh}] | {fresh}) <worker> to {work}
      [<where_first>] ((ask | get | tell) {exact_provider} to | have {exact_provider}) {work}
      (have | ask | get | tell) (<article> <worker> | {provider}) <where> [to] {work}
